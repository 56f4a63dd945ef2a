"""What becomes of a value that the copy's format cannot hold: it is changed and counted, or refused."""

from collections import Counter

import pyarrow as pa

from ccaudit_core.errors import InputError
from ccaudit_core.readers.records import Record
from ccaudit_core.readers.texts import mended

FieldPath = tuple[str, ...]
"""A field's name, then the names within it. The items of a list have the list's path."""


def stored_row(record: Record) -> pa.RecordBatch | None:
    """Of a record from Parquet or Arrow."""
    return row if isinstance(row := getattr(record, "stored", None), pa.RecordBatch) else None


class Changes(Counter[str]):
    """Values that the copy holds in another form, by a description of the change."""

    def note(self, path: FieldPath, what: str, written_as: str, count: int = 1) -> None:
        # Only the outermost name, since inner ones may be data, and without number.
        if count:
            self[f"{what} in {path[0]!r}, written as {written_as}"] += count

    def sound_text(self, text: str, path: FieldPath) -> str:
        """Half a surrogate pair has no form in UTF-8, and other readers refuse its escape."""
        if (sound := mended(text)) != text:
            self.note(path, "text with broken characters", "U+FFFD")
        return sound


class Unfit(Exception):
    """A value that cannot be written."""

    def __init__(self, path: FieldPath, why: str, remedy: str) -> None:
        self.path, self.why, self.remedy = path, why, remedy

    def at(self, place: str) -> InputError:
        return InputError(f"{place}: the field {'.'.join(self.path)[:200]!r} {self.why}. {self.remedy}")
