"""The released C4's two corpus-wide rules: one page for each URL, and one place for each cleaned line.

The input is read once, into scratch files. URLs are decided first, since only their winners' lines compete.
"""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from upath import UPath

from ccaudit_collect.build.duplicate_finder import CLAIM_WIDTH, DuplicateFinder
from ccaudit_collect.build.inputs import InputShard
from ccaudit_core.filters.c4.judging import Repeats, cleaning_failures
from ccaudit_core.filters.c4.lines import clean_page
from ccaudit_core.filters.c4.rules import RuleSet
from ccaudit_core.ledger import LedgerFile
from ccaudit_core.ledger.files import SCRATCH, StoredFile, store
from ccaudit_core.ledger.schema import PAGE_COLUMNS, documents_of
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.runtime.workers import Execution
from ccaudit_core.text.arrays import Hashes, Ints, Mask
from ccaudit_core.text.documents import Documents

# So much gzipped prose has about a million lines, whose claims take 50 MB.
INPUT_BYTES_PER_PARTITION = 100_000_000
_STAGED = pa.schema([(name, pa.string()) for name in (*PAGE_COLUMNS, "raw_text")])
_SCHEME = re.compile(r"https?://(www\.)?")
_TRACKING = re.compile(r"\?(utm_|ref|feed).*")


def url_key(url: str) -> str:
    """The form in which C4 compares URLs."""
    return _TRACKING.sub("", _SCHEME.sub("", url)).rstrip("/")


@dataclass(frozen=True)
class DeduplicatedShard:
    """One shard's part in both rules. Its `read` gives each batch with what the batch lost."""

    source: InputShard
    number: int
    rules: RuleSet
    urls: DuplicateFinder
    lines: DuplicateFinder

    def claim_urls(self) -> None:
        """Of pages with one URL, the one whose text has the highest MD5 stays."""
        self._stage()
        if self.urls.has_claims_of(self.number):
            return
        claims = [np.empty((0, CLAIM_WIDTH), np.uint64)]
        for first_row, pages in self._batches():
            limit = self.rules.max_page_characters or math.inf
            rows = [row for row, url in enumerate(pages.url) if url and len(pages.text[row]) <= limit]
            keys = _md5([url_key(pages.url[row] or "") for row in rows])
            ranks = ~_md5([pages.text[row] for row in rows])[:, 0]
            places = np.array(rows, np.int64)
            claims.append(_claims(keys, ranks, _tie_breaks(pages)[places], first_row + places, 0 * places))
        self.urls.add_claims(self.number, np.concatenate(claims))

    def claim_lines(self) -> None:
        """A line stays in the page whose URL key has the lowest MD5; without a URL, whose text has."""
        if self.lines.has_claims_of(self.number):
            return
        claims, lost_urls = [np.empty((0, CLAIM_WIDTH), np.uint64)], self.urls.losers(self.number)
        for first_row, pages in self._batches():
            cleaned = [clean_page(text, self.rules) for text in pages.text]
            failures = cleaning_failures(pages.text, cleaned, self.rules).values()
            out = np.any([_lost_pages(lost_urls, first_row, len(pages)), *failures], axis=0)
            lines = [[] if is_out else page.lines for page, is_out in zip(cleaned, out, strict=True)]
            rows = np.repeat(np.arange(len(pages)), [len(each) for each in lines])
            numbers = np.arange(len(rows)) - np.searchsorted(rows, rows)
            keys = _md5([line.strip().lower() for each in lines for line in each])
            names = [url_key(url) if url else text for url, text in zip(pages.url, pages.text, strict=True)]
            claims.append(
                _claims(keys, _md5(names)[rows, 0], _tie_breaks(pages)[rows], first_row + rows, numbers)
            )
        self.lines.add_claims(self.number, np.concatenate(claims))

    def read(self, log: ReadLog) -> Iterator[tuple[Documents, Repeats]]:
        notes = self._stage().notes
        log.counts.update(notes["counts"])
        log.examples += notes["examples"]
        log.slice.update(notes.get("slice", {}))
        lost_urls, lost_lines = self.urls.losers(self.number), self.lines.losers(self.number)
        for first_row, pages in self._batches():
            lines: dict[int, set[int]] = {}
            for row, line in _within(lost_lines, first_row, len(pages)).tolist():
                lines.setdefault(row, set()).add(line)
            yield pages, Repeats(_lost_pages(lost_urls, first_row, len(pages)), lines)

    def _stage(self) -> StoredFile:
        folder, path, log = self.urls.folder, f"{SCRATCH}/pages-{self.source.key}.parquet", ReadLog()
        batches = (
            pa.record_batch([*(getattr(pages, name) for name in PAGE_COLUMNS), pages.text], _STAGED)
            for pages in self.source.shard.read(log)
        )
        notes = {**vars(log), "skip_bad": self.source.skip_bad}  # Filled as the pages are read.
        return self.source.finished(folder, path) or store(folder, path, batches, _STAGED, notes)

    def _batches(self) -> Iterator[tuple[int, Documents]]:
        first_row = 0
        for batch in LedgerFile(self.urls.folder, self._stage()).batches():
            yield first_row, documents_of(batch, "raw_text")
            first_row += batch.num_rows


def deduplicate(
    sources: Sequence[InputShard], rules: RuleSet, folder: UPath, key: str, execution: Execution
) -> list[DeduplicatedShard]:
    sizes = [source.shard.size for source in sources]
    partitions = 1 + sum(sizes) // INPUT_BYTES_PER_PARTITION
    urls, lines = (
        DuplicateFinder(folder, f"{SCRATCH}/{name}-{key}", len(sources), partitions)
        for name in ("urls", "lines")
    )
    shards = [DeduplicatedShard(source, number, rules, urls, lines) for number, source in enumerate(sources)]
    execution.run(DeduplicatedShard.claim_urls, shards, "Reading pages", sizes)
    execution.run(urls.decide, range(partitions), "Finding repeated URLs")
    execution.run(DeduplicatedShard.claim_lines, shards, "Cleaning lines", sizes)
    execution.run(lines.decide, range(partitions), "Finding repeated lines")
    return shards


def _md5(texts: Sequence[str]) -> Hashes:
    """Two numbers for each text, which sort as the hexadecimal digests do."""
    digests = b"".join([hashlib.md5(text.encode(), usedforsecurity=False).digest() for text in texts])
    return np.frombuffer(digests, ">u8").astype(np.uint64).reshape(-1, 2)


def _tie_breaks(pages: Documents) -> Hashes:
    """C4 leaves ties to chance. Here they go by what else is known of a page, and never by file order."""
    rows = zip(*(getattr(pages, name) for name in PAGE_COLUMNS), strict=True)
    return _md5([repr(row) for row in rows])[:, 0]


def _claims(keys: Hashes, ranks: Hashes, tie_breaks: Hashes, rows: Ints, lines: Ints) -> Hashes:
    return np.column_stack((keys, ranks, tie_breaks, rows.astype(np.uint64), lines.astype(np.uint64)))


def _within(places: Ints, first_row: int, rows: int) -> Ints:
    """The places that fall in one batch, with rows counted from its start."""
    start, stop = np.searchsorted(places[:, 0], [first_row, first_row + rows])
    shifted: Ints = places[start:stop] - np.array([first_row, 0])
    return shifted


def _lost_pages(places: Ints, first_row: int, rows: int) -> Mask:
    return np.isin(np.arange(rows), _within(places, first_row, rows)[:, 0])
