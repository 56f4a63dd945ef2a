"""What every task of a collection knows, and where it keeps its results for a later run."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import pyarrow as pa
from upath import UPath

from ccaudit_collect.crawl.index import index_file
from ccaudit_collect.crawl.listing import wet_listing
from ccaudit_collect.crawl.source import Reader, Source
from ccaudit_collect.plan.settings import PAGES
from ccaudit_collect.study.model import Study
from ccaudit_core.files.storage import key_of
from ccaudit_core.ledger import LedgerFile
from ccaudit_core.ledger.files import WORK, StoredFile, finished, store
from ccaudit_core.runtime.libraries import library_versions

STATE = f"{WORK}/collect"
SCANS = f"{STATE}/scans"
ROWS_PER_GROUP = 250
METHOD = 2
"""Raised when our own code comes to judge pages otherwise. Scans and index reads outlast it."""
EXTRACTING = ("trafilatura", "lxml")
"""The libraries that decide a page's main text."""

_TYPES = {"": pa.string(), "strings": pa.list_(pa.string())}

Row = dict[str, Any]
Columns = list[str] | None
Item = TypeVar("Item")


def schema_of(columns: str, **others: pa.DataType) -> pa.Schema:
    """From `url year:int32 terms:strings`, where a column with no type holds text. `others` come last."""
    typed = (column.partition(":") for column in columns.split())
    return pa.schema({name: _TYPES.get(kind, kind) for name, _, kind in typed} | others)


def in_groups(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    waiting = iter(items)
    while group := list(islice(waiting, size)):
        yield group


@dataclass(frozen=True)
class WetFile:
    year: int
    crawl: str
    path: str
    stamp: str
    """Changes when the source may hold other bytes under this path."""


@dataclass(frozen=True)
class Job:
    """Each result's path holds a key of all that decides it, so a changed setting never meets a stale one."""

    folder: UPath
    study: Study
    source: Source
    blocklist: tuple[str, ...] | None
    fetch: str = PAGES
    """In no key, so that a run can go on the other way."""
    megabytes_per_second: float | None = None
    """The speed of the connection, if the user gave it."""

    def reader(self, crawl: str) -> AbstractContextManager[Reader]:
        """The source has served the crawl's listing. If that fails too, it is down."""
        return self.source.open(known_file=wet_listing(crawl))

    def scan_path(self, file: WetFile) -> str:
        sought = sorted((term.name, term.pattern, term.near, term.within_chars) for term in self.study.terms)
        scan = self.study.scan
        key = key_of(file.path, file.stamp, sought, scan.min_chars, scan.background_one_in, self.study.seed)
        return f"{SCANS}/{file.crawl}/{key}.parquet"

    def is_scanned(self, file: WetFile) -> bool:
        return (self.folder / self.scan_path(file)).exists()

    def triage_path(self, file: WetFile) -> str:
        libraries = library_versions(("py3langid", "tldextract"))
        rules = self.study.triage.model_dump(exclude={"domain_cap"})
        key = key_of(self.scan_path(file), rules, self.study.pages.language, libraries, METHOD)
        return f"{STATE}/triage/{file.crawl}/{key}.parquet"

    def index_folder(self, file: WetFile) -> str:
        stamp = self.source.stamp(index_file(file.crawl)) or file.stamp
        return f"{STATE}/index/{file.crawl}/{key_of(stamp)}"

    def extraction_folder(self, file: WetFile) -> str:
        """Only a change of something in this key means fetching pages again."""
        pages, libraries = self.study.pages, library_versions((*EXTRACTING, "htmldate"))
        key = key_of(self.scan_path(file), pages.extraction, pages.dates, libraries, METHOD)
        return f"{STATE}/pages/{file.crawl}/{key}"

    def measured_folder(self, file: WetFile) -> str:
        pages, libraries = self.study.pages, library_versions(("datatrove", "spacy", "py3langid"))
        settings = (pages.substance, pages.quality.short_line_length, pages.language)
        return f"{STATE}/measured/{file.crawl}/{key_of(self.extraction_folder(file), settings, libraries)}"

    def keep(
        self, path: str, rows: Iterable[Row], schema: pa.Schema, notes: Mapping[str, Any] | None = None
    ) -> StoredFile:
        tables = (pa.Table.from_pylist(group, schema) for group in in_groups(rows, ROWS_PER_GROUP))
        return store(self.folder, path, tables, schema, notes)

    def batches(self, files: Iterable[StoredFile], columns: Columns = None) -> Iterator[pa.RecordBatch]:
        return (batch for stored in files for batch in LedgerFile(self.folder, stored).batches(columns))

    def rows(self, *files: StoredFile, columns: Columns = None) -> Iterator[Row]:
        return (row for batch in self.batches(files, columns) for row in batch.to_pylist())

    def rows_under(self, folder: str, columns: Columns = None) -> Iterator[Row]:
        """Of every whole file in a folder. What a damaged one held counts as not done yet."""
        for name in sorted(file.name for file in (self.folder / folder).glob("*.parquet")):
            if stored := finished(self.folder, f"{folder}/{name}"):
                yield from self.rows(stored, columns=columns)
