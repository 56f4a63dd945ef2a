"""Addresses such as s3://: whether they may be contacted, and what to say when that fails."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import fsspec.config
from upath import UPath

from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.ledger import is_ledger
from ccaudit_core.ledger.files import MANIFEST
from ccaudit_core.ledger.schema import FORMAT_NAME
from ccaudit_core.net.downloads import hub_address
from ccaudit_core.net.network import is_offline, require_reachable
from ccaudit_core.readers.formats import format_by_name
from ccaudit_core.readers.hub import GLOB, HubAddress, HubRepository
from ccaudit_core.readers.remote_files import Refused, in_one_line

_REMOTE = re.compile(r"\b(?!(?:file|local|memory)://)(?P<protocol>\w+)://.*")


def _endpoint(protocol: str, address: str) -> str:
    """Where the address really leads."""
    if protocol == "hf":
        return hub_address()
    if protocol in ("s3", "s3a"):
        stated = fsspec.config.conf.get("s3", {})
        choices = (
            stated.get("endpoint_url") or stated.get("client_kwargs", {}).get("endpoint_url"),
            *map(os.environ.get, ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")),
        )
        return next(filter(None, choices), "https://s3.amazonaws.com")
    # Elsewhere than on the web, what stands in the host's place may be a bucket's name.
    return address if protocol in ("http", "https", "ftp", "sftp") else f"{protocol}://{protocol}"


def require_allowed(source: object, offline: bool) -> None:
    """Refuses a remote address when offline. Anything else passes."""
    if address := _REMOTE.search(str(source)):
        require_reachable(_endpoint(address["protocol"], address[0]), offline)


@contextmanager
def reaching(source: PathLike, offline: bool) -> Iterator[None]:
    """Refuses a remote address when offline, and turns its library's failures into one line."""
    if not _REMOTE.search(str(source)):
        yield
        return
    require_allowed(source, offline)
    if is_offline(offline):  # Or an S3 client with no credentials would ask the cloud's metadata service.
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    try:
        yield
    except CcauditError:
        raise
    except Exception as error:  # Each kind of storage has errors of its own.
        raise InputError(
            f"{source}: cannot be read ({in_one_line(error)}). Check the address and your credentials."
        ) from error


def corpus_folder(source: object, offline: bool) -> PathLike | None:
    """The source, if it is a folder that `build` or `collect` wrote. No remote data is fetched to tell."""
    if not isinstance(source, str | os.PathLike | UPath):
        return None
    if address := HubAddress.of(source):
        if address.config or address.split or GLOB.search(address.path) or format_by_name(address.path):
            return None
        repository = HubRepository.open(address, offline)
        try:
            manifest = repository.content(f"{address.path}/{MANIFEST}".lstrip("/"))
        except Refused:  # No folder. If it is no file either, opening it will say so.
            return None
        if f'"{FORMAT_NAME}"'.encode() not in manifest:
            return None
        return locate(f"hf://datasets/{address.repository}@{repository.commit}/{address.path}")
    if "://" in str(source) and ("*" in str(source) or format_by_name(str(source).partition("?")[0])):
        return None
    with reaching(source, offline):
        return source if is_ledger(source) else None
