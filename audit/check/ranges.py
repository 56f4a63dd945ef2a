"""The values that a fact can take, so that a condition which holds for all of them is refused."""

import re
import sys
from numbers import Integral, Real
from typing import Any

from ccaudit_audit.check.facts import Cell

_SHARE = re.compile(
    r"(\w+_)?share(?!_of_us)(_\w+)?|(removal|leaked|ngram|other|paper)_rate|rate(_low|_high)?"
    r"|coverage|precision|recall|(\w+_)?p(_value)?"
)
LARGEST = sys.float_info.max


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def is_share(cell: Cell) -> bool:
    """By its name. A `rate` of a study is per million tokens."""
    name = "share" if cell.name in ("low", "high") and "share" in cell.beside else cell.name
    if name == "rate" and "examples" not in cell.beside:
        return False
    return bool(_SHARE.fullmatch(name)) and is_number(cell.value) and 0 <= cell.value <= 1


def is_count(cell: Cell) -> bool:
    is_whole = is_number(cell.value) and isinstance(cell.value, Integral)
    return is_whole and not is_share(cell) and not cell.name.endswith("direction")


def possible(cell: Cell, change: str | None) -> tuple[float, float]:
    """The lowest and highest that the value, its `change` or its `ratio` can be."""
    if not (is_share(cell) or is_count(cell)):
        return -LARGEST, LARGEST
    highest = 1 if is_share(cell) else LARGEST
    return (0, LARGEST) if change == "ratio" else (-highest if change else 0, highest)
