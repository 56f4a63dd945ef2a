"""Judges the pages of one input shard and writes them as one shard of the ledger."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import pyarrow as pa
from upath import UPath

from ccaudit_collect.build.deduplication import DeduplicatedShard
from ccaudit_collect.build.inputs import InputShard
from ccaudit_core.filters.blocklist import matcher_of
from ccaudit_core.filters.c4.judging import Repeats, c4_columns
from ccaudit_core.filters.c4.rules import RuleSet
from ccaudit_core.ledger.files import NEXT, StoredFile, place_for, store
from ccaudit_core.ledger.schema import C4_VARIANTS, ledger_batch, page_columns
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.runtime.progress import report_documents
from ccaudit_core.text.documents import Documents

READ = "read"


@dataclass(frozen=True)
class BuildJob:
    source: InputShard
    rules: RuleSet
    blocklist: tuple[str, ...]
    folder: UPath
    path: str
    deduplicated: DeduplicatedShard | None = None

    def finished(self) -> StoredFile | None:
        waiting = self.source.finished(self.folder, NEXT + self.path)
        return waiting or self.source.finished(self.folder, self.path)

    def write(self) -> StoredFile:
        """The notes hold the reader's log, and the pages left at each stage as [year, stage, count]."""
        notes: dict[str, Any] = {"skip_bad": self.source.skip_bad}
        return store(self.folder, place_for(self.folder, self.path), self._judged_batches(notes), notes=notes)

    def _judged_batches(self, notes: dict[str, Any]) -> Iterator[pa.RecordBatch]:
        log, read = ReadLog(), 0
        funnel: Counter[tuple[int | None, str]] = Counter()
        repeated: Counter[str] = Counter()
        for pages, repeats in self._read(log):
            columns = page_columns(pages) | c4_columns(pages, self.rules, matcher_of(self.blocklist), repeats)
            funnel.update((year, READ) for year in pages.years)
            for variant in C4_VARIANTS:
                funnel.update((year, variant) for year in compress(pages.years, columns[f"in_{variant}"]))
            if repeats:
                repeated.update(pages=len(repeats.lines), lines=sum(map(len, repeats.lines.values())))
            report_documents(read := read + len(pages))
            yield ledger_batch(columns | self.source.columns(pages))
        notes.update(
            vars(log), repeated_lines=repeated, funnel=[[*key, count] for key, count in funnel.items()]
        )

    def _read(self, log: ReadLog) -> Iterator[tuple[Documents, Repeats | None]]:
        if self.deduplicated:
            return self.deduplicated.read(log)
        return ((pages, None) for pages in self.source.shard.read(log))
