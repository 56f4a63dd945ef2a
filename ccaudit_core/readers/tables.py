"""CSV, TSV and Excel sheets: finds the separator, and the header wherever it stands."""

import codecs
import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from ccaudit_core.readers import limits
from ccaudit_core.readers.fields import plain_name
from ccaudit_core.readers.records import TOO_LARGE, WRONG_ENCODING, DamagedFile, Fault, Numbered
from ccaudit_core.readers.streams import BLOCK_BYTES, whole_lines

HEADER_SEARCH_ROWS = 30
SAMPLE_ROWS = 300
_QUOTING_ADVICE = "Put a cell that holds the separator, a quote or a line break in double quotes."
BAD_QUOTES = Fault("a quoted cell is not closed properly", _QUOTING_ADVICE)
LONG_ROW = Fault("the row has more cells than the header", _QUOTING_ADVICE)
SHORT_ROW = Fault("the row has fewer cells than the header", _QUOTING_ADVICE)
NOT_A_WORKBOOK = Fault("the file is not an Excel workbook that can be read", "Save it as .xlsx or CSV.")
# Excel's hint at the separator, and the fence around a table copied from Markdown.
_NO_ROW = re.compile(r"sep=.?|```\w*")

Row = tuple[int, Sequence[Any] | Fault]


class TableStyle(NamedTuple):
    delimiter: str
    quoting: Any = csv.QUOTE_MINIMAL
    skipinitialspace: bool = False


def delimited_records(
    blocks: Iterator[bytes], expected: Collection[str], name: str, *, pad: bool
) -> Iterator[Numbered]:
    """Rows by their first line. `expected` names help to find the header; `pad` accepts short rows."""
    csv.field_size_limit(limits.MAX_RECORD_BYTES)
    head = next(blocks, b"")
    # Where every line ends as on Windows, so do the lines within a cell, and that is no part of the text.
    windows = head.count(b"\r\n") == head.count(b"\n")
    line_end = b"\r" if b"\r" in head.partition(b"\n")[0][:-1] else b"\n"
    sample = head.decode(errors="replace").encode().splitlines(keepends=True)
    dialect = max(_dialects(head), key=lambda dialect: _fit(sample, dialect, expected))

    def lines() -> Iterator[bytes]:
        for block in whole_lines(chain([head], blocks), line_end):
            if block is None:
                raise DamagedFile(name, TOO_LARGE)
            yield from (block.replace(b"\r\n", b"\n") if windows else block).splitlines(keepends=True)

    return _records(_rows(lines(), dialect, name), expected, pad)


def _dialects(head: bytes) -> list[TableStyle]:
    """The first wins a tie. Many programs write TSV with no quoting at all."""
    tabs = [TableStyle("\t"), TableStyle("\t", csv.QUOTE_NONE)]
    if b'"' in head and not (head.startswith(b'"') or b'\t"' in head or b'\n"' in head):
        tabs.reverse()
    return [
        TableStyle(","),
        *tabs,
        TableStyle(";"),
        TableStyle("|"),
        *(TableStyle(mark, skipinitialspace=True) for mark in ",;"),
    ]


def _rows(lines: Iterable[bytes], dialect: TableStyle, name: str) -> Iterator[Row]:
    undecodable = False

    def texts() -> Iterator[str]:
        nonlocal undecodable
        for line in lines:
            try:
                yield line.decode()
            except UnicodeDecodeError:
                undecodable = True
                yield line.decode(errors="replace")

    reader = csv.reader(texts(), strict=True, **dialect._asdict())
    while True:
        number, undecodable = reader.line_num + 1, False
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            fault = TOO_LARGE if "field limit" in str(error) else BAD_QUOTES
            if reader.line_num > number:  # Where its rows end can no longer be told.
                raise DamagedFile(f"{name}, line {number}", fault) from None
            yield number, fault
            continue
        if undecodable:
            yield number, WRONG_ENCODING
        elif (width := _width(cells)) > 1 or (width and not _NO_ROW.fullmatch(cells[0])):
            yield number, cells


def _opening(rows: Iterator[Row]) -> tuple[list[Row], DamagedFile | None]:
    opening: list[Row] = []
    try:
        opening.extend(islice(rows, SAMPLE_ROWS))
    except DamagedFile as damage:
        return opening, damage
    return opening, None


def _fit(lines: list[bytes], dialect: TableStyle, expected: Collection[str]) -> tuple[float, ...]:
    """How well a dialect explains the opening of a file: known names, several columns, then even rows."""
    rows, damage = _opening(_rows(lines, dialect, ""))
    if (found := _header(rows, expected)) is None:
        return (-1,)
    position, header = found
    body, width = [cells for _, cells in rows[position + 1 :]], _width(header)
    even = sum(not isinstance(cells, Fault) and _width(cells) <= width <= len(cells) for cells in body)
    # A sample may end within a cell, which is not the dialect's fault.
    is_whole = sum(map(len, lines)) < BLOCK_BYTES - len(codecs.BOM_UTF8)
    share = (even + 1) / (len(body) + 1 + bool(damage and is_whole))
    is_trim = not any(cell.startswith(" ") for cell in header)
    return _known(header, expected), width > 1 and share > 0.5, share, width, is_trim


def _header(rows: Sequence[Row], expected: Collection[str]) -> tuple[int, Sequence[Any]] | None:
    """The first row as wide as the table, or an expected name's row. What stands above it is a title."""
    sound = [(position, cells) for position, (_, cells) in enumerate(rows) if not isinstance(cells, Fault)]
    if not sound:
        return None
    usual = Counter(min(_filled(cells), 2) for _, cells in sound).most_common(1)[0][0]
    opening = sound[:HEADER_SEARCH_ROWS]
    wide = [row for row in opening if _filled(row[1]) >= usual]
    widest = Counter(_width(cells) for _, cells in sound).most_common(1)[0][0]
    named = [row for row in opening if _known(row[1], expected)]
    full = [row for row in wide if _width(row[1]) >= widest]
    return ([row for row in named if row in wide] or named or full or opening)[0]


def _known(cells: Sequence[Any], expected: Collection[str]) -> int:
    return len({plain_name(str(cell)[:200]) for cell in cells} & {plain_name(name) for name in expected})


def _is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and (not cell or cell.isspace()))


def _filled(cells: Sequence[Any]) -> int:
    return sum(not _is_blank(cell) for cell in cells)


def _width(cells: Sequence[Any]) -> int:
    """Without the blank cells that spreadsheets leave at the end."""
    width = len(cells)
    while width and _is_blank(cells[width - 1]):
        width -= 1
    return width


def _records(rows: Iterator[Row], expected: Collection[str], pad: bool) -> Iterator[Numbered]:
    opening, damage = _opening(rows)
    position, header = _header(opening, expected) or (len(opening), ())
    yield from ((number, cells) for number, cells in opening[:position] if isinstance(cells, Fault))
    names: list[str] = []
    for column, cell in enumerate(header[: _width(header)], 1):
        heading = "" if _is_blank(cell) else str(cell).strip()
        names.append(heading if heading and heading not in names else f"{heading} (column {column})".strip())
    for number, cells in chain(opening[position + 1 :], rows):
        if isinstance(cells, Fault):
            yield number, cells
        elif _width(cells) > max(len(names), len(header) if pad else 0):
            yield number, LONG_ROW
        elif len(cells) < len(names) and not pad:
            yield number, SHORT_ROW
        else:
            yield number, dict(zip(names, chain(cells, [""] * len(names)), strict=False))
    if damage:
        raise damage


def sheet_records(content: bytes, expected: Collection[str], name: str) -> Iterator[Numbered]:
    """The sheet with the most expected names in its header, else the first. Empty cells read as in a CSV."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > limits.MAX_USER_FILE_BYTES:
            limit = limits.megabytes(limits.MAX_USER_FILE_BYTES)
            raise DamagedFile(name, Fault(f"the workbook is over the limit of {limit}", "Save it as CSV."))
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)

        def fit(sheet: Any) -> int:
            found = _header(list(islice(_sheet_rows(sheet), HEADER_SEARCH_ROWS)), expected)
            return _known(found[1], expected) if found else -1

        yield from _records(_sheet_rows(max(workbook.worksheets, key=fit)), expected, pad=True)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError):
        raise DamagedFile(name, NOT_A_WORKBOOK) from None


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state the size wrongly.
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        if _width(cells):
            yield number, ["" if cell is None else cell for cell in cells]
