"""Turns records into batches of documents, and counts each one that is irregular."""

import ipaddress
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ccaudit_core.errors import InputError
from ccaudit_core.readers import limits
from ccaudit_core.readers.dates import is_ambiguous, timestamp
from ccaudit_core.readers.fields import MISSING, field_value, value_of
from ccaudit_core.readers.layout import Layout
from ccaudit_core.readers.records import WRONG_ENCODING, DamagedFile, Fault, Numbered, Record
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.text.documents import BATCH_BYTES, BATCH_DOCUMENTS, Documents

NO_TEXT = "null or missing text, skipped"
EMPTY = "empty document, kept"
MENDED = "broken characters replaced, kept"
UNKNOWN_DATE = "date not understood, kept without it"
AMBIGUOUS_DATE = "date whose day and month cannot be told apart, kept without it"
UNKNOWN_ADDRESS = "server address not understood, kept without it"
NOT_TEXT = Fault("the text field does not hold text", "Name the right one with --text-field.")
LONG_DOCUMENT = Fault(
    f"the document is over the limit of {limits.megabytes(limits.MAX_DOCUMENT_BYTES)}", "Split it."
)
SKIP_ADVICE = " --skip-bad goes on without it."

Row = tuple[Any, ...]
"""One document: its text, URL, capture time, address, publication date, id and number, then its fields."""


@dataclass(frozen=True)
class Intake:
    """Reads one shard's records into batches."""

    layout: Layout
    log: ReadLog
    skip_bad: bool
    fields: Sequence[str]
    place: Callable[[int], str]
    """Names the file and the line or row of a record's number."""
    file: str | Sequence[str]
    """The file's name. Where each file is one document, a name for each record's number."""
    positions_before: Callable[[], int] = int

    def batches(self, records: Iterable[Numbered], *, counts_damage: bool = True) -> Iterator[Documents]:
        """Every stripe of a damaged file meets the damage; only one should count it."""
        held: list[Row] = []
        size = 0
        for row in self._rows(records, counts_damage):
            held.append(row)
            size += len(row[0])
            if size >= BATCH_BYTES or len(held) >= BATCH_DOCUMENTS:
                yield self._documents(held)
                held, size = [], 0
        if held:
            yield self._documents(held)

    def _documents(self, rows: Sequence[Row]) -> Documents:
        text, url, captured, address, published, record_id, numbers, *values = map(
            list, zip(*rows, strict=True)
        )
        if isinstance(self.file, str):
            files = [self.file] * len(rows)
        else:
            files, numbers = [self.file[number] for number in numbers], [1] * len(rows)
        fields = dict(zip(self.fields, values, strict=True))
        return Documents(
            text, url, captured, address, published, record_id, files, numbers, self.positions_before, fields
        )

    def _rows(self, records: Iterable[Numbered], counts_damage: bool) -> Iterator[Row]:
        try:
            for number, record in records:
                row = record if isinstance(record, Fault) else self._row(record, number)
                if isinstance(row, Fault):
                    if not (self.skip_bad or row.harmless):
                        raise InputError(row.at(self.place(number)) + SKIP_ADVICE)
                    self._note(f"{row.what}, skipped", number)
                elif row:
                    yield row
        except DamagedFile as damage:
            if not self.skip_bad:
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
            if not isinstance(text, bytes):
                return NOT_TEXT
            try:
                text = text.decode()
            except UnicodeDecodeError:
                return WRONG_ENCODING
        url, captured, address, published, record_id, _ = self.layout.metadata(record)
        url = (url.strip().strip("<>") or None) if isinstance(url, str) else None
        try:
            size = len(text) if text.isascii() else len(text.encode())
            (url or "").encode()
        except UnicodeEncodeError:
            text, url = _mended(text), url and _mended(url)
            size = len(text.encode())
            self._note(MENDED, number)
        if size > limits.MAX_DOCUMENT_BYTES:
            return LONG_DOCUMENT
        if not text or text.isspace():
            self._note(EMPTY, number)
        if address is not None and (address := _address(str(address))) is None:
            self._note(UNKNOWN_ADDRESS, number)
        if published is not None and (published := self._date(published, number)):
            published = published[:10]
        captured = None if captured is None else self._date(captured, number)
        record_id = None if record_id is None else _mended(str(record_id))
        values = [field_value(record, name) for name in self.fields]
        return text, url, captured, address, published, record_id, number, *values

    def _date(self, value: object, number: int) -> str | None:
        if (moment := timestamp(value, self.layout.day_first)) is None:
            self._note(AMBIGUOUS_DATE if is_ambiguous(value) else UNKNOWN_DATE, number)
        return moment


def _mended(text: str) -> str:
    """Joins surrogates that belong together, and puts U+FFFD for each lone one."""
    return (
        text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    )


@lru_cache(maxsize=10_000)
def _address(text: str) -> str | None:
    try:
        return str(ipaddress.ip_address(text.strip()))
    except ValueError:
        return None
