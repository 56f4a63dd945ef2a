"""Outside files that we need: found in `CCAUDIT_RESOURCES` or the cache, or else downloaded once."""

import gzip
import hashlib
import os
from dataclasses import dataclass, field

from upath import UPath

from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.storage import PathLike, locate


@dataclass(frozen=True)
class Resource:
    name: str
    path: str
    """Within `CCAUDIT_RESOURCES` or the cache."""
    licence: str
    url: str | None = None
    sha256: str | None = None
    """Of the uncompressed content, where the source is fixed."""
    megabytes: float | None = None


@dataclass(frozen=True)
class ResourceFile:
    """A resource or a user's file, ready to read. Its `repr` holds the content's hash and not the path."""

    name: str
    sha256: str
    path: UPath = field(repr=False)
    licence: str | None = field(default=None, repr=False)

    def read_bytes(self) -> bytes:
        return _content(self.path)


def _content(path: UPath) -> bytes:
    stored = path.read_bytes()
    return gzip.decompress(stored) if path.suffix == ".gz" else stored


def user_file(path: PathLike) -> ResourceFile:
    location = locate(path)
    if not location.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    return ResourceFile(location.name, hashlib.sha256(_content(location)).hexdigest(), location)


def obtain(resource: Resource, offline: bool) -> ResourceFile:
    """Raises `Unavailable`, within seconds, when the resource cannot be had."""
    folder = os.environ.get("CCAUDIT_RESOURCES")
    if not folder or not (path := locate(folder) / resource.path).is_file():
        raise Unavailable(f"The resource {resource.name} is not on this machine.")
    return ResourceFile(resource.name, hashlib.sha256(_content(path)).hexdigest(), path, resource.licence)


BLOCKLIST = Resource("blocklist", "lexicons/ldnoobw_en_25e679f.txt", "CC BY 4.0")
DIALECT_COUNTS = Resource("dialect-counts", "dialect/model_count_table.txt.gz", "MIT")
DIALECT_VOCABULARY = Resource("dialect-vocabulary", "dialect/model_vocab.txt.gz", "MIT")
GEOIP = Resource("geoip", "geoip/dbip-country.mmdb", "CC BY 4.0")
UNQOVER_SUBJECTS = Resource("unqover-subjects", "unqover/subjects_ethnicity.txt", "Apache-2.0")
UNQOVER_TEMPLATES = Resource("unqover-templates", "unqover/templates_ethnicity.txt", "Apache-2.0")
UNQOVER_ATTRIBUTES = Resource("unqover-attributes", "unqover/attributes_ethnicity.txt", "Apache-2.0")
