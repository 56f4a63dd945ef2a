"""The shards of a corpus that is stored in files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import IO

from ccaudit_core.files.storage import key_of
from ccaudit_core.readers import limits
from ccaudit_core.readers.batching import Intake
from ccaudit_core.readers.discovery import ListedFile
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

    stored: ListedFile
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

    def read(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Documents]:
        records = self.file.records(self.part, lambda columns: useful_columns(columns, self.layout, fields))
        return self._intake(log, fields).batches(records, counts_damage=self.part.index == 0)

    def _intake(self, log: ReadLog, fields: Sequence[str], lines_before: Callable[[], int] = int) -> Intake:
        def place(number: int) -> str:
            return self.file.place(lines_before() + number)

        stored = self.layout.stored(fields)
        return Intake(self.layout, log, self.options.skip_bad, stored, place, self.file.name, lines_before)


@dataclass(frozen=True)
class SpanShard(FileShard):
    """The lines that start within one span of a plain JSON Lines file. The rest of the file is not read."""

    def read(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Documents]:
        span = self.part.span(self.stored.size)
        with self.stored.path.open("rb") as file:
            start, stop = _next_line_start(file, span.start), _next_line_start(file, span.stop)
            intake = self._intake(log, fields, partial(_lines_before, self.stored, start))
            blocks = _blocks_between(file, start, stop)
            unmarked = blocks if start else as_utf8(blocks, None, self.file.name)
            yield from intake.batches(line_records(unmarked, WHOLE))


@cache
def _line_counts(stored: ListedFile) -> dict[int, int]:
    """The lines before each place that this process has counted up to."""
    return {0: 0}


def _lines_before(stored: ListedFile, position: int) -> int:
    """Counts on from the nearest known place, so that a worker counts a file about once for all its spans."""
    counts = _line_counts(stored)
    if position not in counts:
        start = max(known for known in counts if known < position)
        with stored.path.open("rb") as file:
            lines = sum(block.count(b"\n") for block in _blocks_between(file, start, position))
        counts[position] = counts[start] + lines
    return counts[position]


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

    files: Sequence[ListedFile]
    options: ReadOptions

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def key(self) -> str:
        return key_of(self)

    def read(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Documents]:
        layout, names = Layout(), [file.name for file in self.files]
        intake = Intake(layout, log, self.options.skip_bad, layout.stored(fields), names.__getitem__, names)
        return intake.batches(self._records())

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

    stored: ListedFile
    what: str
    size = 0

    @property
    def key(self) -> str:
        return key_of(self)

    def read(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Documents]:
        log.note(self.what, self.stored.name)
        return iter(())
