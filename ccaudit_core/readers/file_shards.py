"""The shards of a corpus that is stored in files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import IO

from ccaudit_core.files.storage import key_of
from ccaudit_core.readers import limits
from ccaudit_core.readers.attachments import joined_with
from ccaudit_core.readers.batching import Intake
from ccaudit_core.readers.fields import WHOLE_RECORD, is_score
from ccaudit_core.readers.folder_fields import in_their_folders
from ccaudit_core.readers.formats import Format, RecordFile, is_named_as_data, refuse_pointer
from ccaudit_core.readers.inspection import Inspection, inspect, kind_of_text
from ccaudit_core.readers.json_records import line_records
from ccaudit_core.readers.layout import Layout, NoTextField, expected_of, useful_columns
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import WHOLE, DamagedFile, Fault, Numbered, Original, Part
from ccaudit_core.readers.shards import ReadLog, ReadOptions
from ccaudit_core.readers.streams import BLOCK_BYTES, as_utf8, blocks_of, inflated, is_utf8, joined
from ccaudit_core.readers.user_files import spelt_text, with_newlines
from ccaudit_core.text.documents import Documents

NO_RECORDS = "file with no records"
OTHER_TEXT_FIELD = "file whose text is in another field than the first file's, read"
NO_DOCUMENTS = "file that holds no documents, passed over"
_LINE_SEARCH_BYTES = 1 << 14
_NOT_ONE_TEXT = Fault(
    "the file holds records, unlike the other .txt files", "Give it the ending of its format."
)


@dataclass(frozen=True)
class FileShard:
    """A file, or a part of one. That is a span of Parquet rows or of plain JSON lines, or else a stripe.

    Every stripe's worker inflates the whole file, and parses only its own share.
    """

    stored: ListedFile
    options: ReadOptions
    part: Part = WHOLE
    unit: str | None = None
    """The name under which `--read` drew this part."""
    seen: Inspection | None = field(default=None, repr=False)
    """None leaves the look at the file to the worker that reads it."""
    usual_text_field: str | None = field(default=None, repr=False)

    @property
    def size(self) -> int:
        return self.stored.size // self.part.count

    @property
    def key(self) -> str:
        return key_of(self)

    def read(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Documents]:
        if self.seen is None:
            return self._look_and_read(log, fields)
        expected = expected_of(self.options)
        if self.part.index == 0:
            expected = replace(expected, pass_over=partial(log.note, place=self.stored.name))
        file = RecordFile(self.stored, self.seen.format, self.options.encoding, expected)
        layout = _with_folder_names(self.seen.layout, [self.stored])
        intake = Intake(layout, log, self.options, fields, file.place, self.stored.name, unit=self.unit)
        if self.part.count > 1 and has_line_spans(self.stored, self.seen, self.options):
            return self._read_lines(intake)
        records = file.records(
            self.part, partial(useful_columns, layout=layout, fields=fields), WHOLE_RECORD in fields
        )
        if self.seen.format is Format.EXCEL and WHOLE_RECORD in fields:
            records = _with_nulls(records, layout.text_field)
        if self.stored.folder_fields:
            records = in_their_folders(records, self.stored)
        paths = [*layout.stored(fields).values(), *layout.named.values()]
        if self.stored.attached and any(
            is_score(path) or path not in (*layout.names, WHOLE_RECORD) for path in paths
        ):
            records = joined_with(records, file)
        return intake.batches(records, counts_damage=self.part.index == 0)

    def _look_and_read(self, log: ReadLog, fields: Sequence[str]) -> Iterator[Documents]:
        stored, what = self.stored.afresh(), NO_DOCUMENTS
        try:
            seen = inspect(stored, self.options)
        except NoTextField as refusal:
            if not refusal.describes_corpus:
                raise
            seen = None
        except DamagedFile as damage:
            seen = None
            if is_named_as_data(stored.name):
                if not self.options.skip_bad:
                    raise
                what = f"{damage.fault.what}, file skipped"
        if seen and seen.format is Format.TEXT:
            return TextFilesShard([stored] * (self.part.index == 0), self.options).read(log, fields)
        if seen is None or seen.is_empty or seen.is_own_output:
            if self.part.index == 0:
                log.note(NO_RECORDS if seen and seen.is_empty else what, stored.name)
            return iter(())
        if self.part.index == 0 and self.usual_text_field not in (None, seen.layout.text_field):
            log.note(OTHER_TEXT_FIELD, stored.name)
        return replace(self, stored=stored, seen=seen).read(log, fields)

    def _read_lines(self, intake: Intake) -> Iterator[Documents]:
        """The lines that start within one span of the file. The rest of it is not read."""
        name, span = self.stored.name, self.part.span(self.stored.size)
        with self.stored.open() as file:
            start, stop = _next_line_start(file, span.start), _next_line_start(file, span.stop)
            lines_before: Callable[[], int] = partial(_lines_before, self.stored, start)

            def place(number: int) -> str:
                if self.stored.origin and start:  # Counting the lines before would fetch them again.
                    return f"{name}, line {number} after byte {start:,}"
                return f"{name}, line {lines_before() + number}"

            blocks = _blocks_between(file, start, stop)
            records = line_records(
                blocks if start else as_utf8(blocks, None, name), WHOLE, WHOLE_RECORD in intake.fields
            )
            if self.stored.folder_fields:
                records = in_their_folders(records, self.stored)
            yield from replace(intake, place=place, positions_before=lines_before).batches(records)


def _with_folder_names(layout: Layout, files: Sequence[ListedFile]) -> Layout:
    in_folders = (name for file in files for name in file.folder_fields)
    return replace(layout, names=tuple(dict.fromkeys([*layout.names, *in_folders])))


def _with_nulls(records: Iterator[Numbered], text_field: str) -> Iterator[Numbered]:
    """A workbook's empty cell is no text: among numbers, it would give its column two types."""
    for number, record in records:
        if not isinstance(record, Fault):
            record = {
                name: None if cell == "" and name != text_field else cell for name, cell in record.items()
            }
        yield number, record


def has_line_spans(stored: ListedFile, seen: Inspection, options: ReadOptions) -> bool:
    is_plain = not (seen.is_compressed or stored.attached) and is_utf8(options.encoding)
    return is_plain and seen.format is Format.JSON_LINES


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
        layout = _with_folder_names(Layout(named=self.options.named_fields), self.files)
        names = [file.name for file in self.files]
        intake = Intake(layout, log, self.options, fields, names.__getitem__, names)
        return intake.batches(self._records())

    def _records(self) -> Iterator[Numbered]:
        for number, stored in enumerate(self.files):
            try:
                with stored.open(to_the_end=True) as file:
                    content = joined(inflated(blocks_of(file), ""), limits.MAX_RECORD_BYTES, "")
                refuse_pointer(content, "")
                # Remote files are not all looked at beforehand.
                if stored.origin and kind_of_text(content, stored, self.options) in (
                    Format.JSON_LINES,
                    Format.TABLE,
                ):
                    raise DamagedFile("", _NOT_ONE_TEXT)
                text = spelt_text(content, self.options.encoding, "")
                record = Original({"text": with_newlines(text)}, {"text": text})
                yield from in_their_folders([(number, record)], stored)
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
