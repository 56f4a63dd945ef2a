"""The shards of a corpus that is stored in files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import IO

from ccaudit_core.readers import limits
from ccaudit_core.readers.attachments import joined_with
from ccaudit_core.readers.batching import Intake
from ccaudit_core.readers.fields import WHOLE_RECORD, is_score
from ccaudit_core.readers.folder_fields import in_their_folders
from ccaudit_core.readers.formats import Format, RecordFile, refuse_pointer
from ccaudit_core.readers.inspection import Inspection, inspect, kind_of_text
from ccaudit_core.readers.json_records import line_records
from ccaudit_core.readers.layout import Layout, expected_of, useful_columns
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import WHOLE, DamagedFile, Fault, Numbered, Original, Part
from ccaudit_core.readers.shards import ReadLog, ReadOptions, Shard
from ccaudit_core.readers.streams import BLOCK_BYTES, as_utf8
from ccaudit_core.readers.user_files import spelt_text, with_newlines
from ccaudit_core.text.documents import Documents

OTHER_TEXT_FIELD = "file whose text is in another field than the first file's, read"
_LINE_SEARCH_BYTES = 1 << 14
_NOT_ONE_TEXT = Fault(
    "the file holds records, unlike the other .txt files", "Give it the ending of its format."
)


@dataclass(frozen=True)
class FileShard(Shard):
    """A file, or a part of one. That is a span of Parquet rows or of plain JSON lines, or else a stripe.

    Every stripe's worker inflates the whole file, and parses only its own share.
    """

    stored: ListedFile
    options: ReadOptions
    part: Part = WHOLE
    seen: Inspection | None = field(default=None, repr=False)
    """None leaves the look at the file to the worker that reads it."""
    usual_text_field: str | None = field(default=None, repr=False)

    @property
    def size(self) -> int:
        return 0 if self.seen and self.seen.note else self.stored.size // self.part.count

    def read(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Documents]:
        stored, is_first = self.stored if self.seen else self.stored.afresh(), self.part.index == 0
        seen = self.seen or inspect(stored, self.options)

        def note(what: str) -> None:
            if is_first:  # Every part of the file would say the same.
                log.note(what, stored.name)

        if seen.format is None:
            note(seen.note)
            return iter(())
        if seen.format is Format.TEXT:
            return TextFilesShard([stored] if is_first else [], self.options).read(log, fields)
        if self.usual_text_field not in (None, seen.layout.text_field):
            note(OTHER_TEXT_FIELD)
        expected = replace(expected_of(self.options), pass_over=note)
        file = RecordFile(stored, seen.format, self.options.encoding, expected)
        layout, unit = _with_folder_names(seen.layout, [stored]), self.part.name_in(stored.name)
        intake = Intake(layout, log, self.options, fields, file.place, stored.name, unit=unit)
        if self.part.count > 1 and seen.has_spans and seen.format is Format.JSON_LINES:
            return _read_lines(stored, self.part, intake)
        columns = partial(useful_columns, layout=layout, fields=fields)
        records = file.records(self.part, columns, WHOLE_RECORD in fields)
        if seen.format is Format.EXCEL and WHOLE_RECORD in fields:
            records = _with_nulls(records, layout.text_field)
        records = in_their_folders(records, stored)
        paths = {*layout.stored(fields).values(), *layout.named.values()} - {WHOLE_RECORD}
        if stored.attached and any(is_score(path) or path not in layout.names for path in paths):
            records = joined_with(records, file)
        return intake.batches(records, counts_damage=is_first)


def _read_lines(stored: ListedFile, part: Part, intake: Intake) -> Iterator[Documents]:
    """The lines that start within one span of the file. The rest of it is not read."""
    name, span = stored.name, part.span(stored.size)
    with stored.open() as file:
        start, stop = _next_line_start(file, span.start), _next_line_start(file, span.stop)
        lines_before = partial(_lines_before, stored, start)

        def place(number: int) -> str:
            if stored.origin and start:  # Counting the lines before would fetch them again.
                return f"{name}, line {number} after byte {start:,}"
            return f"{name}, line {lines_before() + number}"

        blocks = _blocks_between(file, start, stop)
        blocks = blocks if start else as_utf8(blocks, None, name)
        records = in_their_folders(line_records(blocks, WHOLE, WHOLE_RECORD in intake.fields), stored)
        yield from replace(intake, place=place, positions_before=lines_before).batches(records)


def _with_folder_names(layout: Layout, files: Sequence[ListedFile]) -> Layout:
    in_folders = (name for file in files for name in file.folder_fields)
    return replace(layout, names=tuple(dict.fromkeys([*layout.names, *in_folders])))


def _with_nulls(records: Iterator[Numbered], text_field: str) -> Iterator[Numbered]:
    """A workbook's empty cell is no text: among numbers, it would give its column two types."""
    for number, record in records:
        if not isinstance(record, Fault):
            record |= {name: None for name, cell in record.items() if cell == "" and name != text_field}
        yield number, record


@cache
def _line_counts(stored: ListedFile) -> dict[int, int]:
    """The lines before each place that this process has counted up to."""
    return {0: 0}


def _lines_before(stored: ListedFile, position: int) -> int:
    """Counts on from the nearest known place, so that a worker counts a file about once for all its spans."""
    counts = _line_counts(stored)
    if position not in counts:
        start = max(known for known in counts if known < position)
        with stored.open() as file:
            lines = sum(block.count(b"\n") for block in _blocks_between(file, start, position))
        counts[position] = counts[start] + lines
    return counts[position]


def _next_line_start(file: IO[bytes], position: int) -> int:
    if position == 0:
        return 0
    file.seek(position - 1)
    while block := file.read(_LINE_SEARCH_BYTES):
        if (end := block.find(b"\n")) >= 0:
            return file.tell() - len(block) + end + 1
    return file.tell()


def _blocks_between(file: IO[bytes], start: int, stop: int) -> Iterator[bytes]:
    file.seek(start)
    return (file.read(min(BLOCK_BYTES, stop - position)) for position in range(start, stop, BLOCK_BYTES))


@dataclass(frozen=True)
class TextFilesShard(Shard):
    """Text files, each one document."""

    files: Sequence[ListedFile]
    options: ReadOptions

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    def read(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Documents]:
        layout = _with_folder_names(Layout(named=self.options.named_fields), self.files)
        names = [file.name for file in self.files]
        intake = Intake(layout, log, self.options, fields, names.__getitem__, names)
        return intake.batches(self._records())

    def _records(self) -> Iterator[Numbered]:
        for number, stored in enumerate(self.files):
            try:
                refuse_pointer(content := stored.content(limits.MAX_RECORD_BYTES), "")
                # Remote files are not all looked at beforehand.
                kind = stored.origin and kind_of_text(content, stored, self.options)
                if kind in (Format.JSON_LINES, Format.TABLE):
                    raise DamagedFile("", _NOT_ONE_TEXT)
                text = spelt_text(content, self.options.encoding, "")
                record = Original({"text": with_newlines(text)}, {"text": text})
                yield from in_their_folders([(number, record)], stored)
            except DamagedFile as damage:
                yield number, damage.fault
