"""Lists and fetches the outside files that ccaudit uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from ccaudit.arguments import takes_options
from ccaudit.options.resources import ResourceOptions
from ccaudit_audit.measures.included.contamination.choice import RESOURCES as BENCHMARKS
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.net.resources import RESOURCES, Resource, find, obtain
from ccaudit_core.runtime.notebook import notebook_html


@dataclass(frozen=True)
class ResourceStatus:
    name: str
    licence: str
    megabytes: float | None
    """On this machine where it is present; else the download's, where that is known."""
    path: str | None = None
    """None where the resource is missing."""
    sha256: str | None = None
    can_be_fetched: bool = True
    failure: str | None = None
    """Why it could not be fetched."""


class Resources(list[ResourceStatus]):
    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self)

    def _repr_html_(self) -> str:
        return notebook_html("", {"resources": self.table.drop(columns="sha256")})


@takes_options
def resources(names: Sequence[str] = (), **options: Unpack[ResourceOptions]) -> Resources:
    """The blocklist, dialect model, IP database, probe lists and benchmarks, or only those named.

    With `fetch`, missing ones are downloaded first. One that fails has a `failure`, and stops no other.
    """
    known = {resource.name.lower(): resource for resource in (*RESOURCES, *BENCHMARKS)}
    wanted = [name.lower() for name in ([names] if isinstance(names, str) else names)]
    if unknown := [name for name in wanted if name not in known]:
        raise InputError(f"No resource is named {unknown[0]}. Choose among {', '.join(known)}.")
    chosen = [known[name] for name in wanted or known]
    return Resources(
        _status(each, options["fetch"] and (each.can_be_fetched or bool(wanted)), options["offline"])
        for each in chosen
    )


def _status(resource: Resource, fetch: bool, offline: bool) -> ResourceStatus:
    failure = None
    try:
        file = obtain(resource, offline) if fetch else find(resource)
    except Unavailable as error:
        file, failure = None, str(error)
    if file is None:
        return ResourceStatus(
            resource.name, resource.licence, resource.megabytes, None, None, resource.can_be_fetched, failure
        )
    size = file.path.stat().st_size / 1e6
    return ResourceStatus(resource.name, resource.licence, size, str(file.path), file.sha256)
