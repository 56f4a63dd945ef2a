"""CSV and TSV: finds the separator and the kind of quoting, and reads the rows under the header."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from ccaudit_core.readers import limits
from ccaudit_core.readers.expected import Expected
from ccaudit_core.readers.headers import Row, column_names, find_header, is_empty, width_of
from ccaudit_core.readers.records import (
    TOO_LARGE,
    WRONG_ENCODING,
    DamagedFile,
    Fault,
    Numbered,
    Original,
    Record,
)
from ccaudit_core.readers.streams import BLOCK_BYTES, whole_lines

SAMPLE_ROWS = 300
_QUOTING_ADVICE = "Put a cell that holds the separator, a quote or a line break in double quotes."
ROW_ABOVE_HEADER = "full row above the header, skipped"
BAD_QUOTES = Fault("a quoted cell is not closed properly", _QUOTING_ADVICE)
LONG_ROW = Fault("the row has more cells than the header", _QUOTING_ADVICE)
SHORT_ROW = Fault("the row has fewer cells than the header", _QUOTING_ADVICE)
SWALLOWED_ROWS = Fault(
    "a quotation mark seems to run over whole rows, in a file whose earlier cells were quoted",
    _QUOTING_ADVICE,
)
# Excel's hint at the separator, and the fence around a table copied from Markdown. Both start in the
# first three lines: further down, such a row is a document.
_NO_ROW = re.compile(r"sep=.?|```\w*")
_QUOTED_CELL = re.compile(rb'(?<![^\t\r\n])"(?:[^"]++|"")*+"(?![^\t\r\n])')


class TableStyle(NamedTuple):
    delimiter: str
    quoting: Any = csv.QUOTE_MINIMAL
    skipinitialspace: bool = False


QUOTED_TABS, PLAIN_TABS = TableStyle("\t"), TableStyle("\t", csv.QUOTE_NONE)
STYLES = (
    *(TableStyle(","), QUOTED_TABS, PLAIN_TABS, TableStyle(";"), TableStyle("|")),
    *(TableStyle(mark, skipinitialspace=True) for mark in ",;"),
)
"""The first wins a tie."""


def delimited_records(
    blocks: Iterator[bytes], expected: Expected, name: str, *, pad: bool
) -> Iterator[Numbered]:
    """Rows by their first line. `pad` accepts short rows."""
    csv.field_size_limit(limits.MAX_RECORD_BYTES)
    head = next(blocks, b"")
    # Where every line ends as on Windows, so do the lines within a cell, and that is no part of the text.
    windows = head.count(b"\r\n") == head.count(b"\n")
    line_end = b"\r" if b"\r" in head.partition(b"\n")[0][:-1] else b"\n"
    sample = head.decode(errors="replace").encode().splitlines(keepends=True)
    # With one column, all fit alike, and only the name tells whether quotation marks need be quoting.
    styles = (QUOTED_TABS, PLAIN_TABS, *STYLES) if ".tsv" in name.lower() else STYLES
    style = max(styles, key=lambda style: _fit(sample, style, expected))

    def line_blocks() -> Iterator[bytes]:
        for block in whole_lines(chain([head], blocks), line_end):
            if block is None:
                raise DamagedFile(name, TOO_LARGE)
            yield block

    if style.delimiter == "\t":
        header = find_header(_some_rows(_rows(sample, style, name), SAMPLE_ROWS)[0], expected)
        rows = _tab_rows(line_blocks(), len(header.cells) - 1 if header else 0, expected, name)
    else:
        rows = _rows(_lines(line_blocks()), style, name)
    for number, record in table_records(rows, expected, name, pad=pad):
        yield number, _with_plain_line_ends(record) if windows and isinstance(record, dict) else record


def _with_plain_line_ends(record: Record) -> Record:
    """A text reads the same whichever system saved its file. `as_spelt` gives its own line ends back."""
    spelt = {name: text for name, text in record.items() if "\r\n" in text}
    plain = {name: text.replace("\r\n", "\n") for name, text in spelt.items()}
    return Original(record | plain, spelt) if spelt else record


def _lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    return (line for block in blocks for line in block.splitlines(keepends=True))


def _tab_rows(blocks: Iterator[bytes], tabs: int, expected: Expected, name: str) -> Iterator[Row]:
    """Some programs quote TSV as they do CSV, others never. The first block with a quotation mark tells."""
    lines_before = 0
    for block in blocks:
        if b'"' in block:
            is_quoted, is_certain = _is_quoted(block, tabs)
            meaning = "enclosing cells" if is_quoted else "part of the text"
            expected.say(f"quotation marks are read as {meaning}")
            style = QUOTED_TABS if is_quoted else PLAIN_TABS
            for number, cells in _rows(_lines(chain([block], blocks)), style, name, lines_before):
                is_suspect = is_quoted and not is_certain and _swallows_rows(cells, tabs)
                yield number, SWALLOWED_ROWS if is_suspect else cells
            return
        lines = block.splitlines(keepends=True)
        yield from _rows(lines, PLAIN_TABS, name, lines_before)
        lines_before += len(lines)


def _is_quoted(block: bytes, tabs: int) -> tuple[bool, bool]:
    """Whether cells are quoted, and whether that is certain, as it is where only one way gives even rows."""
    lines = block.splitlines(keepends=True)
    rows, damage = _some_rows(_rows(lines, QUOTED_TABS, ""), len(lines))
    plain_uneven = sum(line.count(b"\t") != tabs for line in lines if line.strip())
    uneven = sum(
        isinstance(row, Fault) or len(row) != tabs + 1 or _swallows_rows(row, tabs) for _, row in rows
    )
    # A full block may end within a cell.
    uneven += bool(damage) and len(block) < BLOCK_BYTES // 2
    if uneven != plain_uneven:
        return uneven < plain_uneven, True
    return not damage and b'"' not in _QUOTED_CELL.sub(b"", block), b'""' in block


def _swallows_rows(cells: Any, tabs: int) -> bool:
    """Whether a row runs over several lines, each of which is a whole row by itself."""
    if isinstance(cells, Fault) or not tabs or not any("\t" in cell for cell in cells):
        return False
    lines = [line for line in re.split("\r?\n", "\t".join(cells)) if line]
    return len(lines) > 1 and all(line.count("\t") == tabs for line in lines)


def _rows(lines: Iterable[bytes], style: TableStyle, name: str, lines_before: int = 0) -> Iterator[Row]:
    undecodable = is_fenced = False

    def texts() -> Iterator[str]:
        nonlocal undecodable
        for line in lines:
            try:
                yield line.decode()
            except UnicodeDecodeError:
                undecodable = True
                yield line.decode(errors="replace")

    reader = csv.reader(texts(), strict=True, **style._asdict())
    while True:
        number, undecodable = lines_before + reader.line_num + 1, False
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            fault = TOO_LARGE if "field limit" in str(error) else BAD_QUOTES
            if lines_before + reader.line_num > number:  # Where its rows end can no longer be told.
                raise DamagedFile(f"{name}, line {number}", fault) from None
            yield number, fault
            continue
        if undecodable:
            yield number, WRONG_ENCODING
        elif (width := width_of(cells)) == 1 and (number <= 3 or is_fenced) and _NO_ROW.fullmatch(cells[0]):
            is_fenced |= cells[0].startswith("`")
        elif width:
            yield number, cells


def _some_rows(rows: Iterator[Row], count: int) -> tuple[list[Row], DamagedFile | None]:
    some: list[Row] = []
    try:
        some.extend(islice(rows, count))
    except DamagedFile as damage:
        return some, damage
    return some, None


def _fit(lines: list[bytes], style: TableStyle, expected: Expected) -> tuple[float, ...]:
    """How well a style explains the opening of a file: known names, several columns, then even rows."""
    rows, damage = _some_rows(_rows(lines, style, ""), SAMPLE_ROWS)
    if (header := find_header(rows, expected)) is None:
        return (-1,)
    body, width = [cells for _, cells in rows[header.position + 1 :]], width_of(header.cells)
    even = sum(not isinstance(cells, Fault) and width_of(cells) <= width <= len(cells) for cells in body)
    # A sample may end within a cell, which is not the style's fault.
    is_whole = sum(map(len, lines)) < BLOCK_BYTES - len(codecs.BOM_UTF8)
    share = (even + 1) / (len(body) + 1 + bool(damage and is_whole))
    is_trim = not any(cell.startswith(" ") for cell in header.cells)
    return len(expected.among(header.cells)), width > 1 and share > 0.5, share, width, is_trim


def table_records(rows: Iterator[Row], expected: Expected, name: str, *, pad: bool) -> Iterator[Numbered]:
    """The rows under the header, each with the header's names."""
    opening, damage = _some_rows(rows, SAMPLE_ROWS)
    header = find_header(opening, expected)
    above = opening[: header.position] if header else opening
    yield from ((number, cells) for number, cells in above if isinstance(cells, Fault))
    if header:
        if header.rival:
            what = f"cannot tell whether row {header.number} or row {header.rival} is the header"
            or_else = ", or name the text with --text-field" if expected.is_guess else ""
            raise DamagedFile(name, Fault(what, f"Remove any rows above the header{or_else}."))
        if above:
            expected.say(f"row {header.number} is the header, and what stands above it is not read")
        names = column_names(header.cells)
        for _, cells in above:
            if not isinstance(cells, Fault) and sum(not is_empty(cell) for cell in cells) >= len(names):
                expected.pass_over(ROW_ABOVE_HEADER)
        for number, cells in chain(opening[header.position + 1 :], rows):
            if isinstance(cells, Fault):
                yield number, cells
            elif (width := width_of(cells)) > max(len(names), len(header.cells) if pad else 0):
                yield number, LONG_ROW
            elif len(cells) < len(names) and not pad:
                yield number, SHORT_ROW
            else:  # A workbook may have cells under no heading.
                own = column_names(header.cells, width) if width > len(names) else names
                yield number, dict(zip(own, chain(cells, repeat("")), strict=False))
    if damage:
        raise damage
