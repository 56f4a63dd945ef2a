"""Tells a file's format from its opening bytes and its name, and reads its records accordingly."""

import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import IO

from upath import UPath

from ccaudit_core.readers import json_records, limits, tables
from ccaudit_core.readers.records import WHOLE, ChooseColumns, DamagedFile, Fault, Numbered, Part
from ccaudit_core.readers.responses import page_records
from ccaudit_core.readers.streams import (
    COMPRESSED_SUFFIXES,
    as_utf8,
    blocks_of,
    inflated,
    is_compressed,
    joined,
    refuse_bomb,
)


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
    ".json": Format.JSON,
    ".xlsx": Format.EXCEL,
    ".arrow": Format.ARROW,
    ".wet": Format.WET,
    ".warc": Format.WARC,
}
_JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"')
_ARCHIVE = Fault("the file is an archive, or a spreadsheet other than .xlsx", "Unpack it, or save it as CSV.")


def format_by_name(name: str) -> Format | None:
    name = name.lower()
    for suffix in COMPRESSED_SUFFIXES:
        name = name.removesuffix(suffix)
    stem, dot, ending = name.rpartition(".")
    found = SUFFIXES.get(dot + ending)
    # Notepad adds .txt to whatever name it is given.
    return (format_by_name(stem) or found) if found is Format.TEXT else found


def find_format(path: UPath, encoding: str | None, name: str) -> Format | None:
    """The content has the last word wherever it is telling. None where neither it nor the name is."""
    named = format_by_name(path.name)
    with path.open("rb") as file:
        refuse_bomb(file, name)
        file.seek(0)
        head = next(inflated(blocks_of(file), name), b"")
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
    if named in (Format.JSON, Format.JSON_LINES) or _JSON_START.match(head):
        one_line = named is Format.JSON_LINES and head.lstrip().startswith(b"{") and b"}\r{" not in head
        lines = json_records.holds_lines(head) if b"\n" in head.strip() else one_line
        return Format.JSON_LINES if lines else Format.JSON
    return Format.TABLE if named is Format.EXCEL else named


@dataclass(frozen=True)
class RecordFile:
    path: UPath
    name: str
    """As messages show it."""
    format: Format
    encoding: str | None = None
    headings: Collection[str] = ()
    """Names that help to find a table's header."""
    pads_rows: bool = False
    """Whether a table's rows may leave out their last cells."""

    def place(self, number: int) -> str:
        return f"{self.name}, {self.format.unit} {number}"

    def records(self, part: Part = WHOLE, columns: ChooseColumns = list) -> Iterator[Numbered]:
        with self.path.open("rb") as file:
            if self.format in (Format.PARQUET, Format.ARROW):
                yield from self._columnar(file, part, columns)
                return
            blocks = inflated(blocks_of(file), self.name)
            if self.format in (Format.WET, Format.WARC):
                yield from page_records(blocks, part, self.name)
            elif self.format is Format.EXCEL:
                content = joined(blocks, limits.MAX_USER_FILE_BYTES, self.name)
                yield from part.stripe(tables.sheet_records(content, self.headings, self.name))
            else:
                yield from self._textual(as_utf8(blocks, self.encoding, self.name), part)

    def _textual(self, blocks: Iterator[bytes], part: Part) -> Iterator[Numbered]:
        if self.format is Format.JSON_LINES:
            return json_records.line_records(blocks, part)
        if self.format is Format.JSON:
            return part.stripe(json_records.value_records(blocks, self.name))
        return part.stripe(tables.delimited_records(blocks, self.headings, self.name, pad=self.pads_rows))

    def _columnar(self, file: IO[bytes], part: Part, columns: ChooseColumns) -> Iterator[Numbered]:
        from ccaudit_core.readers import columnar

        if is_compressed(file.read(10)):  # These formats need to seek, so the whole is inflated first.
            file.seek(0)
            content = joined(inflated(blocks_of(file), self.name), limits.MAX_USER_FILE_BYTES, self.name)
            file = io.BytesIO(content)
        file.seek(0)
        if self.format is Format.ARROW:
            return part.stripe(columnar.arrow_records(file, columns, self.name))
        return columnar.parquet_records(file, part, columns, self.name)
