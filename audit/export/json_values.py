"""A record as a line of JSON that every parser accepts."""

import base64
import json
import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np

from ccaudit_audit.export.values import Changes, FieldPath, Unfit
from ccaudit_core.readers.records import IMPOSSIBLE_VALUE, Original, Record, RepeatedKeys

# orjson writes no number of more than 64 bits.
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
_AS_PARQUET = "End --out in .parquet."


@dataclass(frozen=True)
class JsonWriter:
    changes: Changes
    text_fields: Collection[str]
    """Bytes in these are text: older programs do not mark a Parquet file's strings as such."""

    def line(self, record: Record) -> bytes:
        """A sound line of JSON Lines is copied byte for byte, with any added fields at its end."""
        if not (isinstance(record, Original) and isinstance(record.stored, bytes)):
            return self._encoded(record)
        if not record.added:
            return record.stored
        added = self._encoded({name: record[name] for name in record.added})
        return record.stored.removesuffix(b"}") + b"," + added.removeprefix(b"{")

    def _encoded(self, record: Record) -> bytes:
        plain = {}
        for name, value in record.items():
            try:
                plain[self.changes.sound_text(name, (name,))] = self._plain(value, (name,))
            except RecursionError:
                raise Unfit((name,), "nests too deeply", "Flatten it.") from None
        return _ENCODER.encode(plain).encode()

    def _plain(self, value: Any, path: FieldPath) -> Any:
        if value is IMPOSSIBLE_VALUE:
            raise Unfit(path, "holds a value that has no form as text, such as a far-off date", _AS_PARQUET)
        if isinstance(value, str):
            return self.changes.sound_text(value, path)
        if isinstance(value, float) and not math.isfinite(value):
            self.changes.note(path, "NaN or infinity", "null")
            return None
        if value is None or isinstance(value, int | float):
            return value
        if isinstance(value, RepeatedKeys):
            raise Unfit(path, "is a map that has one key twice, which JSON cannot hold", _AS_PARQUET)
        if isinstance(value, dict):
            return {self._key(key, path): self._plain(each, (*path, str(key))) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self._plain(each, path) for each in value]
        if isinstance(value, np.generic | np.ndarray):
            return self._plain(value.tolist(), path)
        return self._as_text(value, path)

    def _key(self, key: Any, path: FieldPath) -> str:
        if isinstance(plain := self._plain(key, path), str):
            return plain
        self.changes.note(path, "key", "text")
        return _ENCODER.encode(plain)

    def _as_text(self, value: Any, path: FieldPath) -> str:
        """Values of Parquet or Excel for which JSON has no type."""
        if isinstance(value, bytes):
            if any(f"{'.'.join(path)}.".startswith(f"{name}.") for name in self.text_fields):
                self.changes.note(path, "bytes", "text")
                return self.changes.sound_text(value.decode(errors="surrogateescape"), path)
            self.changes.note(path, "bytes", "base64")
            return base64.b64encode(value).decode()
        if isinstance(value, date | time):
            self.changes.note(path, "date or time", "text")
            return value.isoformat()
        if isinstance(value, Decimal | UUID | timedelta):
            self.changes.note(path, type(value).__name__.lower(), "text")
            return f"{value:f}" if isinstance(value, Decimal) else str(value)
        raise Unfit(path, f"holds a {type(value).__name__}, which JSON has no form for", "Make it text.")
