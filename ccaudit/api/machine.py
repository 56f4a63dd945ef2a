"""The functions for what ccaudit keeps on this machine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from ccaudit.arguments import takes_options, work_folder
from ccaudit.options.machine import CacheOptions, ResourceOptions
from ccaudit_audit.engine import store
from ccaudit_audit.measures.included.contamination.choice import RESOURCES as BENCHMARKS
from ccaudit_audit.measures.included.contamination.downloads import LAMA_ARCHIVE, hub_question
from ccaudit_audit.render import wording
from ccaudit_audit.sources.robots import ROBOTS_INDEX
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.files.prepared import SUFFIX
from ccaudit_core.files.storage import PathLike, cache_folder, locate
from ccaudit_core.net.checks import TIMEOUT_SECONDS, ServiceChecks, ask_each, download_question
from ccaudit_core.net.resources import BLOCKLIST, GEOIP, RESOURCES, Resource, announce_downloads, find, obtain
from ccaudit_core.readers.remote import reaching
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
    revision: str | None = None


class Resources(list[ResourceStatus]):
    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self)

    def _repr_html_(self) -> str:
        return notebook_html("", {"resources": self.table.drop(columns=["sha256", "revision"])})


@takes_options
def resources(names: Sequence[str] = (), **options: Unpack[ResourceOptions]) -> Resources | ServiceChecks:
    """The blocklist, dialect model, IP database, probe lists and benchmarks, or only those named.

    With `fetch`, missing ones are downloaded first. One that fails has a `failure`, and stops no other.
    With `check`, each outside service is asked one small question instead. Print the result for a bug report.
    """
    if options["check"]:
        if names or options["fetch"]:
            raise InputError("--check asks every service and keeps nothing. Leave out --fetch and any names.")
        return _check_services(options["source"], options["wayback_url"], options["offline"])
    known = {resource.name.lower(): resource for resource in (*RESOURCES, *BENCHMARKS)}
    wanted = [name.lower() for name in names]
    if unknown := [name for name in wanted if name not in known]:
        raise InputError(f"No resource is named {unknown[0]}. Choose among {', '.join(known)}.")
    chosen = [known[name] for name in wanted or known]
    if options["fetch"]:
        announce_downloads(chosen, options["offline"])
    return Resources(
        _status(each, options["fetch"] and (each.can_be_fetched or bool(wanted)), options["offline"])
        for each in chosen
    )


def _check_services(source: PathLike | None, wayback_url: str | None, offline: bool) -> ServiceChecks:
    from ccaudit_audit.lookup.service_check import lookup_questions
    from ccaudit_audit.lookup.settings import INTERNET_ARCHIVE, LookupSettings
    from ccaudit_collect.crawl.service_check import crawl_question

    lookups = LookupSettings(wayback_url or INTERNET_ARCHIVE, rate=24, timeout=TIMEOUT_SECONDS, resolver=None)
    lama = next(each for each in BENCHMARKS if each.url == LAMA_ARCHIVE)
    questions = [
        crawl_question(source, offline),
        *lookup_questions(lookups, offline),
        hub_question(),
        download_question("GitHub", BLOCKLIST, b"", offline),
        download_question("DB-IP", GEOIP, b"\x1f\x8b", offline),
        download_question("LAMA", lama, b"PK", offline),
    ]
    return ask_each(questions, offline)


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
    return ResourceStatus(
        resource.name, resource.licence, size, str(file.path), file.sha256, revision=file.revision
    )


@dataclass(frozen=True)
class CacheUse:
    """Sizes are in bytes."""

    folder: str
    size: int
    corpora: int
    limit: int
    index_size: int
    """Of the indexes of benchmarks and robots.txt files, which all corpora share."""
    freed: int | None
    """None unless it was cleared."""

    def __str__(self) -> str:
        lines = [] if self.freed is None else [f"Freed {wording.size(self.freed)}."]
        if self.freed is not None and self.size:
            lines.append("The rest belongs to a run that is going on.")
        corpora, limit = wording.plural(self.corpora, "corpus", "corpora"), wording.size(self.limit)
        lines += [
            f"Partial results: {wording.size(self.size)} of {corpora}, in {self.folder}",
            f"After each run, the least recently used are pruned to {limit} ({store.LIMIT_VARIABLE}).",
        ]
        if self.index_size:
            lines.append(
                f"Indexes of benchmarks and robots.txt files take {wording.size(self.index_size)} more."
            )
        if self.size and self.freed is None:
            lines.append(
                "Partial results hold unmasked samples of text. `ccaudit cache --clear` removes them."
            )
        return "\n".join([*lines, "Downloads, look-up answers and review keys are never removed."])


@takes_options
def cache(**options: Unpack[CacheOptions]) -> CacheUse:
    """How much room the partial results take. With `clear`, they are removed first."""
    work = work_folder(options)
    with reaching(locate(work or "."), options["offline"]):
        indexes = [] if work else list((cache_folder() / store.BENCHMARK_INDEX).glob(f"*{SUFFIX}"))
        indexes += [] if work else (cache_folder() / ROBOTS_INDEX).glob("*/*.sqlite*")
        index_size, freed = sum(file.stat().st_size for file in indexes), None
        if options["clear"]:
            index_size, freed = 0, index_size + store.prune(work, limit=0)
            for file in indexes:
                file.unlink(missing_ok=True)
        stored = store.entries(work)
    size, corpora = sum(entry.size for entry in stored), len({entry.folder for entry in stored})
    return CacheUse(str(store.partials_folder(work)), size, corpora, store.size_limit(), index_size, freed)
