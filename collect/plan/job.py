"""What every task of a collection knows, and where it keeps its results for a later run."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import islice
from typing import Any, TypeVar

import pyarrow as pa
from upath import UPath

from ccaudit_collect.crawl.index import index_file
from ccaudit_collect.crawl.source import Source
from ccaudit_collect.study.model import Study
from ccaudit_core.files.storage import key_of
from ccaudit_core.ledger import LedgerFile
from ccaudit_core.ledger.files import WORK, StoredFile, finished, store

TREND, CORPUS = "trend", "corpus"
TRACKS = (TREND, CORPUS)
STATE = f"{WORK}/collect"
ROWS_PER_GROUP = 250

Row = dict[str, Any]
Item = TypeVar("Item")


def in_groups(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    waiting = iter(items)
    while group := list(islice(waiting, size)):
        yield group


@cache
def deciding_libraries() -> dict[str, str]:
    """The versions on which a page's fate in the study depends."""
    return {
        name: version(name) for name in ("trafilatura", "htmldate", "datatrove", "py3langid", "tldextract")
    }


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

    def scan_path(self, file: WetFile) -> str:
        sought = sorted((term.name, term.pattern, term.near, term.within_chars) for term in self.study.terms)
        scan = self.study.scan
        key = key_of(file.path, file.stamp, sought, scan.min_chars, scan.background_one_in, self.study.seed)
        return f"{STATE}/scans/{file.crawl}/{key}.parquet"

    def is_scanned(self, file: WetFile) -> bool:
        return (self.folder / self.scan_path(file)).exists()

    def triage_path(self, file: WetFile) -> str:
        key = key_of(self.scan_path(file), self.study.triage, self.study.pages.language, deciding_libraries())
        return f"{STATE}/triage/{file.crawl}/{key}.parquet"

    def index_folder(self, file: WetFile) -> str:
        stamp = self.source.stamp(index_file(file.crawl)) or file.stamp
        return f"{STATE}/index/{file.crawl}/{key_of(stamp)}"

    def verdict_folder(self, file: WetFile) -> str:
        settings = self.study.pages.model_dump(exclude={"duplicates", "mentions"})
        key = key_of(self.scan_path(file), settings, deciding_libraries())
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
