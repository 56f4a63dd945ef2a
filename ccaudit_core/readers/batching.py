"""Turns records into batches of documents, and counts each one that is irregular."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ccaudit_core.errors import InputError
from ccaudit_core.net.network import as_ip_address
from ccaudit_core.readers import limits
from ccaudit_core.readers.dates import WRITING_YEARS, YEARS, is_ambiguous, start_of_period, timestamp
from ccaudit_core.readers.fields import DAY_FIRST, MISSING, PLACE, UNIT, field_value, only_path, value_of
from ccaudit_core.readers.layout import Layout
from ccaudit_core.readers.records import WRONG_ENCODING, DamagedFile, Fault, Numbered, Record, grouped
from ccaudit_core.readers.shards import ReadLog, ReadOptions
from ccaudit_core.readers.texts import as_text, mended
from ccaudit_core.text.documents import BATCH_BYTES, BATCH_DOCUMENTS, Documents

NO_TEXT = "null or missing text, skipped"
EMPTY = "empty document, kept"
MENDED = "broken characters replaced, kept"
UNKNOWN_DATE = "date not understood, kept without it"
AMBIGUOUS_DATE = "date whose day and month cannot be told apart, kept without it"
PERIOD = "date that is only a year or month, taken as its first day"
UNKNOWN_ADDRESS = "server address not understood, kept without it"
NOT_TEXT = Fault("the text field does not hold text", "Name the right one with --text-field.")
LONG_DOCUMENT = Fault(
    f"the document is over the limit of {limits.megabytes(limits.MAX_DOCUMENT_BYTES)}", "Split it."
)
SKIP_ADVICE = " --skip-bad goes on without it."

Row = tuple[Any, ...]
"""Text, URL, capture time, address, publication date, id, source, number and UTF-8 text; then its fields."""


class _Place(NamedTuple):
    """Put into words only on demand, since that may have to count a file's lines."""

    name: Callable[[int], str]
    number: int

    def __str__(self) -> str:
        return self.name(self.number)


@dataclass(frozen=True)
class Intake:
    """Reads one shard's records into batches."""

    layout: Layout
    log: ReadLog
    options: ReadOptions
    fields: Sequence[str]
    """Those that the run asks for."""
    place: Callable[[int], str]
    """Names the file and the line or row of a record's number."""
    file: str | Sequence[str]
    """The file's name. Where each file is one document, a name for each record's number."""
    positions_before: Callable[[], int] = int
    unit: str | None = None
    """What `--read` draws as a whole, where that is not the file."""

    @cached_property
    def _paths(self) -> Mapping[str, str]:
        """Without the fields that are to be derived."""
        return {
            name: path
            for name, path in self.layout.stored(self.fields).items()
            if name not in self.options.derived or only_path(name, self.layout.names)
        }

    def batches(self, records: Iterable[Numbered], *, counts_damage: bool = True) -> Iterator[Documents]:
        """Every stripe of a damaged file meets the damage; only one should count it."""
        rows = self._rows(records, counts_damage)
        return map(self._documents, grouped(rows, lambda row: len(row[0]), BATCH_BYTES, BATCH_DOCUMENTS))

    def _documents(self, rows: Sequence[Row]) -> Documents:
        columns: list[Any] = list(map(list, zip(*rows, strict=True)))
        text, url, captured, address, published, record_id, source, numbers, utf8, *values = columns
        fields = dict(zip(self._paths, values, strict=True))
        for name, path in self._paths.items():
            if path in self.layout.day_orders:
                fields[DAY_FIRST + name] = [self.layout.day_orders[path]] * len(rows)
        if PLACE in self.fields:
            fields[PLACE] = [_Place(self.place, number) for number in numbers]
        if isinstance(self.file, str):
            files = [self.file] * len(rows)
        else:
            files, numbers = [self.file[number] for number in numbers], [1] * len(rows)
        if UNIT in self.fields:
            fields[UNIT] = [self.unit] * len(rows) if self.unit else files
        described = text, url, captured, address, published, record_id, source, files, numbers
        source_is_named, derived = "source" in self.layout.named, self.options.derived
        return Documents(*described, self.positions_before, fields, source_is_named, derived).encoded_as(utf8)

    def _rows(self, records: Iterable[Numbered], counts_damage: bool) -> Iterator[Row]:
        try:
            for number, record in records:
                row = record if isinstance(record, Fault) else self._row(record, number)
                if isinstance(row, Fault):
                    if not (self.options.skip_bad or row.harmless):
                        raise InputError(row.at(self.place(number)) + SKIP_ADVICE)
                    self._note(f"{row.what}, skipped", number)
                elif row:
                    yield row
        except DamagedFile as damage:
            if not self.options.skip_bad:
                raise InputError(f"{damage} --skip-bad keeps what comes before.") from None
            if counts_damage:
                self.log.note(f"{damage.fault.what}, rest of the file skipped", damage.place)

    def _note(self, what: str, number: int) -> None:
        self.log.note(what, self.place(number))

    def _row(self, record: Record, number: int) -> Row | Fault | None:
        text = value_of(record, self.layout.text_field)
        if not isinstance(text, str):
            if text is None or text is MISSING or (isinstance(text, float) and text != text):
                self._note(NO_TEXT, number)
                return None
            try:
                if (text := as_text(text)) is None:
                    return NOT_TEXT
            except UnicodeDecodeError:
                return WRONG_ENCODING
        found = self.layout.metadata(record)
        url = found["url"][0] if "url" in found else None
        url = (url.strip().strip("<>") or None) if isinstance(url, str) else None
        try:
            utf8 = text.encode()
            (url or "").encode()
        except UnicodeEncodeError:
            text, url = mended(text), url and mended(url)
            utf8 = text.encode()
            self._note(MENDED, number)
        if len(utf8) > limits.MAX_DOCUMENT_BYTES:
            return LONG_DOCUMENT
        if not text or text.isspace():
            self._note(EMPTY, number)
        captured = address = published = record_id = source = None
        if "captured" in found:
            captured = self._date(found["captured"][0], number, is_named="captured" in self.layout.named)
        if "address" in found and (address := as_ip_address(str(found["address"][0]))) is None:
            self._note(UNKNOWN_ADDRESS, number)
        if "published" in found and (published := self._date(found["published"][0], number, WRITING_YEARS)):
            published = published[:10]
        if "record_id" in found:
            record_id = _label(found["record_id"][0])
        if "source" in found and (url is None or "source" in self.layout.named):
            source = _label(found["source"][0])
        values = [field_value(record, path, len(text)) for path in self._paths.values()]
        values = [mended(value) if isinstance(value, str) else value for value in values]
        return text, url, captured, address, published, record_id, source, number, utf8, *values

    def _date(self, value: object, number: int, years: range = YEARS, is_named: bool = False) -> str | None:
        """The field that the user named is taken at its word: it may hold any year, or a year alone."""
        if moment := timestamp(value, self.layout.day_first, WRITING_YEARS if is_named else years):
            return moment
        moment = start_of_period(value) if is_named else None
        self._note(PERIOD if moment else AMBIGUOUS_DATE if is_ambiguous(value) else UNKNOWN_DATE, number)
        return moment


def _label(value: object) -> str:
    """pandas turns a column of whole numbers into floats where one is missing."""
    return mended(str(int(value) if isinstance(value, float) and value.is_integer() else value))
