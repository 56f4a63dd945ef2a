"""The shards of a corpus that is stored in files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import IO

from ccaudit_core.files.storage import key_of
from ccaudit_core.readers import limits
from ccaudit_core.readers.batching import Intake, batches
from ccaudit_core.readers.discovery import StoredFile
from ccaudit_core.readers.formats import RecordFile
from ccaudit_core.readers.json_records import line_records
from ccaudit_core.readers.layout import Layout, useful_columns
from ccaudit_core.readers.records import WHOLE, DamagedFile, Numbered, Part
from ccaudit_core.readers.shards import ReadLog, ReadOptions
from ccaudit_core.readers.streams import BLOCK_BYTES, as_utf8, blocks_of, inflated, joined
from ccaudit_core.readers.user_files import text_of
from ccaudit_core.text.documents import Documents


@dataclass(frozen=True)
class FileShard:
    """A file, a span of Parquet rows, or a stripe: each worker inflates it all and parses its own part."""

    stored: StoredFile
    file: RecordFile
    layout: Layout
    options: ReadOptions
    part: Part = WHOLE

    @property
    def size(self) -> int:
        return self.stored.size // self.part.count

    @property
    def key(self) -> str:
        return key_of(self)

    def read(self, log: ReadLog) -> Iterator[Documents]:
        records = self.file.records(self.part, lambda columns: useful_columns(columns, self.layout))
        intake = Intake(self.layout, log, self.options.skip_bad, self.file.place)
        return batches(intake.rows(records, counts_damage=self.part.index == 0))


@dataclass(frozen=True)
class SpanShard(FileShard):
    """The lines that start within one span of a plain JSON Lines file. The rest of the file is not read."""

    def read(self, log: ReadLog) -> Iterator[Documents]:
        span = self.part.span(self.stored.size)
        with self.stored.path.open("rb") as file:
            start, stop = _next_line_start(file, span.start), _next_line_start(file, span.stop)

            @cache
            def lines_before() -> int:
                """Counted only when a place must be named."""
                with self.stored.path.open("rb") as again:
                    return sum(block.count(b"\n") for block in _blocks_between(again, 0, start))

            intake = Intake(
                self.layout, log, self.options.skip_bad, lambda n: self.file.place(lines_before() + n)
            )
            blocks = _blocks_between(file, start, stop)
            unmarked = blocks if start else as_utf8(blocks, None, self.file.name)
            yield from batches(intake.rows(line_records(unmarked, WHOLE)))


def _next_line_start(file: IO[bytes], position: int) -> int:
    if position == 0:
        return 0
    file.seek(position - 1)
    for block in blocks_of(file):
        if (end := block.find(b"\n")) >= 0:
            return file.tell() - len(block) + end + 1
    return file.tell()


def _blocks_between(file: IO[bytes], start: int, stop: int) -> Iterator[bytes]:
    file.seek(start)
    return (file.read(min(BLOCK_BYTES, stop - position)) for position in range(start, stop, BLOCK_BYTES))


@dataclass(frozen=True)
class TextFilesShard:
    """Text files, each one document."""

    files: Sequence[StoredFile]
    options: ReadOptions

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def key(self) -> str:
        return key_of(self)

    def read(self, log: ReadLog) -> Iterator[Documents]:
        intake = Intake(Layout(), log, self.options.skip_bad, lambda number: self.files[number].name)
        return batches(intake.rows(self._records()))

    def _records(self) -> Iterator[Numbered]:
        for number, stored in enumerate(self.files):
            try:
                with stored.path.open("rb") as file:
                    content = joined(inflated(blocks_of(file), ""), limits.MAX_RECORD_BYTES, "")
                yield number, {"text": text_of(content, self.options.encoding, "")}
            except DamagedFile as damage:
                yield number, damage.fault


@dataclass(frozen=True)
class UnreadableShard:
    """A file that is empty, or damaged from its start and skipped. It is still counted."""

    stored: StoredFile
    what: str
    size = 0

    @property
    def key(self) -> str:
        return key_of(self)

    def read(self, log: ReadLog) -> Iterator[Documents]:
        log.note(self.what, self.stored.name)
        return iter(())
