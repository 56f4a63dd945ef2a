"""A result table as a reader sees it: chosen columns, formatted, and cut to a length."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from audit.render import wording

EMPTY_CELL = "–"
WORD_STYLES = ("text", "reason")
Key = str | tuple[str, str]
"""A column, or the pair of columns that bound an interval."""
Spec = str | Sequence[Any]
"""A heading, or (heading, style) or (heading, style, digits)."""


@dataclass(frozen=True)
class Column:
    heading: str
    numeric: bool
    cells: Sequence[str]
    order: Sequence[float | None]
    """What a numeric column sorts by."""


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    columns: Sequence[Column]
    csv: str | None
    """The file that holds every row."""

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def shown_column(frame: pd.DataFrame, key: Key, spec: Spec) -> Column:
    heading, *format_ = [spec] if isinstance(spec, str) else spec
    values = frame[key if isinstance(key, str) else key[0]]
    style, *digits = format_ or [_natural_style(values)]
    if isinstance(key, str):
        cells = [
            wording.STYLES[style](value, *digits) if not wording.missing(value) else None for value in values
        ]
    else:
        cells = [
            None if any(map(wording.missing, bounds)) else wording.interval(bounds, style, *digits)
            for bounds in zip(values, frame[key[1]], strict=True)
        ]
    numeric = style not in WORD_STYLES
    order = [float(value) if numeric and not wording.missing(value) else None for value in values]
    return Column(wording.text(heading), numeric, [cell or EMPTY_CELL for cell in cells], order)


def every_column(frame: pd.DataFrame) -> Mapping[Key, Spec]:
    return {name: str(name).replace("_", " ").capitalize() for name in frame.columns}


def _natural_style(values: pd.Series) -> str:
    if values.name == "year":
        return "text"
    kind = pd.api.types.infer_dtype(values)
    return {"integer": "count", "floating": "number", "mixed-integer-float": "number"}.get(kind, "text")
