"""What every task of a collection knows, and where it keeps its results for a later run."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

import pyarrow as pa
from upath import UPath

from ccaudit_collect.crawl.index import index_file
from ccaudit_collect.crawl.source import Source
from ccaudit_collect.study.model import Study
from ccaudit_core.files.storage import key_of
from ccaudit_core.ledger import LedgerFile
from ccaudit_core.ledger.files import MANIFEST, WORK, StoredFile, finished, store
from ccaudit_core.ledger.reading import STARTED
from ccaudit_core.runtime.libraries import JUDGING_PAGES, library_versions

STATE = f"{WORK}/collect"
ROWS_PER_GROUP = 250

Row = dict[str, Any]
Item = TypeVar("Item")


def in_groups(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    waiting = iter(items)
    while group := list(islice(waiting, size)):
        yield group


def page_libraries(folder: UPath) -> Mapping[str, str]:
    """The versions that key the verdicts on pages.

    The first release named fewer libraries. Its folders keep their keys until a recorded version changes.
    """
    now = library_versions(JUDGING_PAGES)
    with suppress(OSError, ValueError, LookupError, TypeError):
        earlier = json.loads((folder / (MANIFEST if (folder / MANIFEST).exists() else STARTED)).read_bytes())
        keyed = dict(earlier["settings"]["libraries"])
        recorded = keyed | earlier.get("libraries", {})
        if all(recorded.get(name, own) == own for name, own in now.items()):
            return keyed
    return now


@dataclass(frozen=True)
class WetFile:
    year: int
    crawl: str
    path: str
    stamp: str
    """Changes when the source may hold other bytes under this path."""
    gate: bool
    """Whether the corpus track can come to need its pages."""


@dataclass(frozen=True)
class Job:
    """Each result's path holds a key of all that decides it, so a changed setting never meets a stale one."""

    folder: UPath
    study: Study
    source: Source
    blocklist: tuple[str, ...] | None
    libraries: Mapping[str, str] = field(default_factory=dict)

    def scan_path(self, file: WetFile) -> str:
        sought = sorted((term.name, term.pattern, term.near, term.within_chars) for term in self.study.terms)
        scan = self.study.scan
        key = key_of(file.path, file.stamp, sought, scan.min_chars, scan.background_one_in, self.study.seed)
        return f"{STATE}/scans/{file.crawl}/{key}.parquet"

    def is_scanned(self, file: WetFile) -> bool:
        return (self.folder / self.scan_path(file)).exists()

    def triage_path(self, file: WetFile) -> str:
        key = key_of(self.scan_path(file), self.study.triage, self.study.pages.language, self.libraries)
        return f"{STATE}/triage/{file.crawl}/{key}.parquet"

    def index_folder(self, file: WetFile) -> str:
        stamp = self.source.stamp(index_file(file.crawl)) or file.stamp
        return f"{STATE}/index/{file.crawl}/{key_of(stamp)}"

    def verdict_folder(self, file: WetFile) -> str:
        settings = self.study.pages.model_dump(exclude={"duplicates", "mentions"})
        key = key_of(self.scan_path(file), settings, self.libraries)
        return f"{STATE}/pages/{file.crawl}/{key}"

    def keep(
        self, path: str, rows: Iterable[Row], schema: pa.Schema, notes: Mapping[str, Any] | None = None
    ) -> StoredFile:
        tables = (pa.Table.from_pylist(group, schema) for group in in_groups(rows, ROWS_PER_GROUP))
        return store(self.folder, path, tables, schema, notes)

    def rows(self, stored: StoredFile, columns: list[str] | None = None) -> Iterator[Row]:
        for batch in LedgerFile(self.folder, stored).batches(columns):
            yield from batch.to_pylist()

    def rows_under(self, folder: str, columns: list[str] | None = None) -> Iterator[Row]:
        """Of every whole file in a folder. What a damaged one held counts as not done yet."""
        for name in sorted(file.name for file in (self.folder / folder).glob("*.parquet")):
            if stored := finished(self.folder, f"{folder}/{name}"):
                yield from self.rows(stored, columns)
