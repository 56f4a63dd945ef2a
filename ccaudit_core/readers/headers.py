"""Finds a table's header: its first row of full width. Only a title may stand above it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from ccaudit_core.readers.expected import Expected
from ccaudit_core.readers.records import Fault

HEADER_SEARCH_ROWS = 30
MAX_HEADING_WORDS = 6
_VALUE = re.compile(r"[-+−]?[\d.,:/ %-]+|\d{4}-\d\d-\d\d.*|\w+://.*", re.DOTALL)

Row = tuple[int, Sequence[Any] | Fault]


class Header(NamedTuple):
    position: int
    """Among the rows that are not empty."""
    number: int
    cells: Sequence[Any]
    rival: int | None = None
    """The number of a later row that could as well be the header."""


def find_header(rows: Sequence[Row], expected: Expected) -> Header | None:
    sound = [
        Header(position, number, cells)
        for position, (number, cells) in enumerate(rows)
        if not isinstance(cells, Fault)
    ]
    if not sound:
        return None
    opening = sound[:HEADER_SEARCH_ROWS]
    # A title fills one cell, and the rows of a table with several columns fill more.
    least_filled = Counter(min(_filled(row.cells), 2) for row in sound).most_common(1)[0][0]
    usual_width = Counter(width_of(row.cells) for row in sound).most_common(1)[0][0]
    no_titles = [
        row
        for row in opening
        # pandas gives its index no heading.
        if _filled(row.cells) >= least_filled or (is_empty(row.cells[0]) and expected.among(row.cells))
    ]
    first = next((row for row in no_titles if width_of(row.cells) >= usual_width), opening[0])
    named = [row for row in no_titles if expected.among(row.cells)]
    headings = [row for row in named if _holds_only_names(row.cells)]
    named = headings or [row for row in named if row.number <= first.number]
    if not named:
        return first
    if named[0].number <= first.number or _stands_under_a_title(named[0], first, expected):
        return named[0]
    return first._replace(rival=named[0].number)


def _stands_under_a_title(row: Header, first: Header, expected: Expected) -> bool:
    """Whether a later row with an expected name is the header, and not data that holds the same word."""
    known = len(expected.among(row.cells))
    return (
        not _holds_only_names(first.cells)
        or row.number - first.number > row.position - first.position  # An empty row sets the title apart.
        or width_of(row.cells) > width_of(first.cells)
        or known > 1
        or (row.position == first.position + 1 and (known == _filled(row.cells) or len(expected.names) == 1))
    )


def _holds_only_names(cells: Sequence[Any]) -> bool:
    return all(
        is_empty(cell)
        or (isinstance(cell, str) and len(cell.split()) <= MAX_HEADING_WORDS and not _VALUE.fullmatch(cell))
        for cell in cells
    )


def column_names(header: Sequence[Any], width: int = 0) -> list[str]:
    """An empty or repeated heading gets its column's number."""
    names: list[str] = []
    for column, cell in enumerate(header[: width or width_of(header)], 1):
        heading = "" if is_empty(cell) else str(cell).strip()
        names.append(heading if heading and heading not in names else f"{heading} (column {column})".strip())
    return names


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and (not cell or cell.isspace()))


def _filled(cells: Sequence[Any]) -> int:
    return sum(not is_empty(cell) for cell in cells)


def width_of(cells: Sequence[Any]) -> int:
    """Without the empty cells that spreadsheets leave at the end."""
    width = len(cells)
    while width and is_empty(cells[width - 1]):
        width -= 1
    return width
