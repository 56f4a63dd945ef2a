"""Tells a file's format from its opening bytes and its name, and reads its records accordingly."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from ccaudit_core.readers import columnar, json_records, tables, workbooks
from ccaudit_core.readers.expected import Expected
from ccaudit_core.readers.json_shapes import value_records
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import WHOLE, ChooseColumns, DamagedFile, Fault, Numbered, Part
from ccaudit_core.readers.responses import page_records
from ccaudit_core.readers.side_files import DASK_PART
from ccaudit_core.readers.streams import COMPRESSED_SUFFIXES, as_utf8, is_compressed, refuse_bomb


class Format(StrEnum):
    JSON_LINES = "JSON Lines"
    JSON = "JSON"
    TABLE = "CSV or TSV"
    EXCEL = "Excel"
    PARQUET = "Parquet"
    ARROW = "Arrow"
    WET = "WET"
    WARC = "WARC"
    TEXT = "text"

    @property
    def unit(self) -> str:
        """What a record's number counts."""
        if self in (Format.JSON_LINES, Format.TABLE):
            return "line"
        return "row" if self in (Format.EXCEL, Format.PARQUET, Format.ARROW) else "record"


SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson", ".jl", ".jsonlines"), Format.JSON_LINES),
    **dict.fromkeys((".csv", ".tsv", ".tab"), Format.TABLE),
    **dict.fromkeys((".parquet", ".pq"), Format.PARQUET),
    **dict.fromkeys((".txt", ".text", ".md"), Format.TEXT),
    **dict.fromkeys((".arrow", ".arrows", ".feather", ".ipc"), Format.ARROW),
    ".json": Format.JSON,
    ".xlsx": Format.EXCEL,
    ".wet": Format.WET,
    ".warc": Format.WARC,
}
MARK_BYTES = 200
"""Enough of a file's start to tell a pointer, Parquet, Arrow or a kind of compression."""
_LFS_START = re.compile(rb"version https://(git-lfs|hawser)\.github\.com/spec/v\d+\s+(ext-|oid )")
_JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"')
_ARCHIVE = Fault("the file is an archive, or a spreadsheet other than .xlsx", "Unpack it, or save it as CSV.")


def format_by_name(name: str) -> Format | None:
    name = name.lower()
    for suffix in COMPRESSED_SUFFIXES:
        name = name.removesuffix(suffix)
    stem, dot, ending = name.rpartition(".")
    found = Format.JSON_LINES if DASK_PART.fullmatch(name) else SUFFIXES.get(dot + ending)
    # Notepad adds .txt to whatever name it is given.
    return (format_by_name(stem) or found) if found is Format.TEXT else found


def stem_of(name: str) -> str:
    """Without the endings that tell its format and compression."""
    stem, dot, ending = name.rpartition(".")
    is_telling = (dot + ending).lower() in (*SUFFIXES, *COMPRESSED_SUFFIXES, ".snappy")
    return stem_of(stem) if is_telling and stem else name


def is_named_as_data(name: str) -> bool:
    """In a folder, a file that cannot be read is an error if so, and otherwise no part of the corpus."""
    return bool(format_by_name(name)) or name.lower().endswith(COMPRESSED_SUFFIXES)


def refuse_pointer(head: bytes, name: str) -> None:
    if _LFS_START.match(head):
        what = "this is a Git LFS pointer, which only stands in for the real file"
        raise DamagedFile(name, Fault(what, "Run `git lfs pull` in its repository."))


def find_format(stored: ListedFile, encoding: str | None) -> Format | None:
    """The content has the last word wherever it is telling. None where neither it nor the name is."""
    name, named = stored.name, format_by_name(stored.path.name)
    refuse_pointer(mark := stored.head(MARK_BYTES), name)
    if mark.startswith(columnar.FEATHER_MARK):
        return Format.ARROW
    if mark.startswith(b"FEA1"):
        raise DamagedFile(
            name, Fault("the file is in Feather's first version", "Save it again with pyarrow.")
        )
    if mark.startswith(b"PAR1"):
        return Format.PARQUET
    with stored.open() as file:
        refuse_bomb(file, name)
    head = stored.first_block()
    if head.startswith(b"PAR1"):
        return Format.PARQUET
    if head.startswith(b"WARC/"):
        return Format.WET if b"\nWARC-Type: conversion" in head or named is Format.WET else Format.WARC
    if head.startswith(b"PK\x03\x04") and (named is Format.EXCEL or b"xl/workbook" in head):
        return Format.EXCEL
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or head[257:262] == b"ustar":
        raise DamagedFile(name, _ARCHIVE)
    if named in (Format.PARQUET, Format.ARROW, Format.WET, Format.WARC):
        return named
    head = next(as_utf8(iter([head]), encoding, name))
    if DASK_PART.fullmatch(name) and not head.lstrip().startswith((b"{", b"[")):  # Dask names CSV so too.
        return Format.TABLE
    if named in (Format.JSON, Format.JSON_LINES) or _JSON_START.match(head):
        one_line = named is Format.JSON_LINES and head.lstrip().startswith(b"{") and b"}\r{" not in head
        lines = json_records.holds_lines(head) if b"\n" in head.strip() else one_line
        return Format.JSON_LINES if lines else Format.JSON
    return Format.TABLE if named is Format.EXCEL else named


@dataclass(frozen=True)
class RecordFile:
    stored: ListedFile
    format: Format
    encoding: str | None = None
    expected: Expected = field(default_factory=Expected)
    pads_rows: bool = False
    """Whether a table's rows may leave out their last cells."""

    def place(self, number: int) -> str:
        return f"{self.stored.name}, {self.format.unit} {number}"

    def records(
        self, part: Part = WHOLE, columns: ChooseColumns = list, as_stored: bool = False
    ) -> Iterator[Numbered]:
        """With `as_stored`, each record of JSON Lines, Parquet or Arrow is an `Original`."""
        stored, name = self.stored, self.stored.name
        if self.format in (Format.PARQUET, Format.ARROW):
            yield from self._columnar(part, columns, as_stored)
        elif self.format in (Format.WET, Format.WARC):
            yield from page_records(stored.blocks(), part, name)
        elif self.format is Format.EXCEL:
            yield from part.stripe(workbooks.sheet_records(stored.content(), self.expected, name))
        else:
            blocks = as_utf8(stored.blocks(), self.encoding, name)
            if self.format is Format.JSON_LINES:
                yield from json_records.line_records(blocks, part, as_stored)
            elif self.format is Format.JSON:
                yield from part.stripe(value_records(blocks, self.expected, name))
            else:
                rows = tables.delimited_records(blocks, self.expected, name, pad=self.pads_rows)
                yield from part.stripe(rows)

    def _columnar(self, part: Part, columns: ChooseColumns, as_stored: bool) -> Iterator[Numbered]:
        stored, is_arrow = self.stored, self.format is Format.ARROW
        # These formats need to seek, so a compressed file is inflated first.
        is_packed = is_compressed(stored.head(MARK_BYTES))
        with io.BytesIO(stored.content()) if is_packed else stored.open(to_the_end=is_arrow) as file:
            if is_arrow:
                yield from part.stripe(columnar.arrow_records(file, columns, stored.name, as_stored))
            else:
                yield from columnar.parquet_records(file, part, columns, stored.name, as_stored)
