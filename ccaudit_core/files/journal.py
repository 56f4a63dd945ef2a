"""A JSON Lines file that only grows, for answers that are slow to get. A kill costs at most its last line.

The first line names the format, its version and the settings under which the rows were made.
"""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError
from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import write_bytes
from ccaudit_core.runtime.progress import log

Row = TypeVar("Row")
MAX_HEADER_BYTES = 100_000


class UnreadableJournal(InputError):
    def __init__(self, path: UPath, problem: str) -> None:
        super().__init__(f"{path}: {problem}")
        self.publishable = f"{path.name}: {problem}"


@dataclass(frozen=True)
class Journal(Generic[Row]):
    path: UPath
    format: str
    version: int
    """The newest that this release reads, and the one that it writes."""
    row_type: type[Row]
    """A dataclass. Fields that it does not know are ignored."""

    def header(self) -> dict[str, Any] | None:
        """The settings; None while there is no file."""
        if not self.path.exists():
            return None
        with self.path.open("rb") as file:
            first_line = file.readline(MAX_HEADER_BYTES)
        try:
            header = dict(json.loads(first_line))
            is_ours, version = header.pop("format") == self.format, int(header.pop("version"))
        except (ValueError, TypeError, KeyError):
            is_ours = False
        if not is_ours:
            problem = f"its first line is not that of a {self.format} file. Move it away."
        elif version > self.version:
            problem = (
                f"it has format version {version}; this ccaudit reads up to {self.version}. Upgrade ccaudit."
            )
        else:
            return header
        raise UnreadableJournal(self.path, problem)

    def rows(self) -> list[Row]:
        """Every whole row, oldest first."""
        if self.header() is None:
            return []
        adapter, rows, damaged = TypeAdapter(self.row_type), [], 0
        for line in filter(bytes.strip, self.path.read_bytes().split(b"\n")[1:]):
            try:
                rows.append(adapter.validate_json(line))
            except ValidationError:
                damaged += 1
        if damaged:
            log.warning("%s: passed over %d damaged line(s).", self.path, damaged)
        return rows

    def write(self, header: Mapping[str, Any], rows: Iterable[Row] = ()) -> None:
        """Starts the file anew, whole or not at all."""
        first_line = json.dumps({"format": self.format, "version": self.version, **header})
        write_bytes(self.path, first_line.encode() + b"\n" + self._lines(rows))

    def append(self, rows: Iterable[Row]) -> None:
        """The caller holds the folder's lock, and has written the header."""
        with self.path.open("rb") as file:
            file.seek(-1, os.SEEK_END)
            was_cut_short = file.read(1) != b"\n"
        with self.path.open("ab") as file:
            file.write(b"\n" * was_cut_short + self._lines(rows))

    def _lines(self, rows: Iterable[Row]) -> bytes:
        adapter = TypeAdapter(self.row_type)
        return b"".join(adapter.dump_json(row) + b"\n" for row in rows)
