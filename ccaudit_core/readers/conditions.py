"""Conditions on a field, as `score >= 3` or `language = en,de`. They are parsed, never run as code."""

import math
import operator
import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ccaudit_core.errors import InputError
from ccaudit_core.readers.dates import WRITING_YEARS, timestamp
from ccaudit_core.readers.fields import is_blank
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CONDITION = re.compile(r"([^<>=!]+)(<=|>=|!=|==|=|<|>)(.*)", re.DOTALL)
_VALUE = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,<>="'\s][^,<>=]*?))\s*(?:,(?!\s*$)|$)""")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_NEGATIVE = re.compile(r"\((\d[\d.,]*)\)|(\d[\d.,]*)-")
_AMBIGUOUS = re.compile(r"\s*[-+]?[1-9]\d{0,2},\d{3}\s*")
_GROUPED = re.compile(
    r"[-+]?[1-9]\d{0,2}(?P<between>[,. '])\d{3}((?P=between)\d{3})*((?!(?P=between))[.,]\d+)?"
)
_PERIOD = re.compile(r"\d{4}(-\d\d(-\d\d(T\d\d:\d\d(:\d\dZ?)?)?)?)?", re.ASCII)
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Outcomes(NamedTuple):
    met: Mask
    has_field: Mask
    """False also where the value cannot be compared, as a word cannot with `< 3`."""


@dataclass(frozen=True)
class Condition:
    field: str
    operator: str
    """One of `=`, `!=`, `<`, `<=`, `>` and `>=`."""
    values: tuple[str, ...]
    """As typed. Only `=` and `!=` take more than one."""

    @classmethod
    def parse(cls, text: str, option: str = "--where") -> "Condition":
        """`option` names where it was typed, for a refusal."""
        parts = _CONDITION.fullmatch(unicodedata.normalize("NFC", text))
        if not (parts and parts[1].strip() and (values := _values(parts[3]))):
            raise InputError(
                f"{option} {text!r}: this is no condition. Write a field, one of = != < <= > >= and a value, "
                f"all in quotes, as 'score >= 3' or 'language = en,de'. Repeat {option} for each condition, "
                "and put a value that holds a comma, < > or = in quotes of its own."
            )
        condition = cls(parts[1].strip(), parts[2].replace("==", "="), values)
        is_ordered = condition.number is not None or (len(values) == 1 and _PERIOD.fullmatch(values[0]))
        if condition.operator in ORDERS and not is_ordered:
            raise InputError(
                f"{option} {text!r}: {condition.operator} compares with one number or date. "
                "Write it as 2.5 or 2019-04-25."
            )
        return condition

    def __str__(self) -> str:
        return f"{self.field} {self.operator} {','.join(map(_as_typed, self.values))}"

    @cached_property
    def number(self) -> float | None:
        """The value, where it is one number."""
        return as_number(self.values[0]) if len(self.values) == 1 else None

    def judge(self, documents: Documents) -> Outcomes:
        """The documents must carry the field."""
        answers = [self.holds(value) for value in documents.field(self.field)]
        met = np.fromiter(map(bool, answers), np.bool_, len(answers))
        return Outcomes(met, np.fromiter((each is not None for each in answers), np.bool_, len(answers)))

    def holds(self, value: Any) -> bool | None:
        """None where there is no value to compare. A list is judged by its items: one that fits is enough."""
        if is_blank(value) or isinstance(value, dict):
            return None
        items = value if isinstance(value, list) else [value]
        if self.operator not in ORDERS:
            return any(map(self._is_listed, items)) == (self.operator == "=")
        answers = [answer for answer in map(self._is_in_order, items) if answer is not None]
        return any(answers) if answers else None

    @cached_property
    def _numbers(self) -> set[float]:
        return {number for number in map(as_number, self.values) if number is not None}

    def _is_listed(self, value: Any) -> bool:
        text = unicodedata.normalize("NFC", str(value).strip())
        if text in self.values:
            return True
        if text.lower() in ("true", "false") and text.lower() in map(str.lower, self.values):
            return True
        if (number := as_number(value)) is not None:
            return number in self._numbers
        # A day lies in its month and its year.
        moment = (
            timestamp(value, None, WRITING_YEARS) if isinstance(value, date) or _ISO_DAY.match(text) else None
        )
        return bool(
            moment and any(_PERIOD.fullmatch(each) and moment.startswith(each) for each in self.values)
        )

    def _is_in_order(self, value: Any) -> bool | None:
        compare, limit = ORDERS[self.operator], self.values[0]
        if self.number is not None and (number := as_number(value)) is not None:
            return bool(compare(number, self.number))
        if isinstance(value, str) and _AMBIGUOUS.fullmatch(value):
            raise InputError(
                f"{self.field} holds {value.strip()}, where the comma could mark thousands or decimals. "
                "Save its numbers with a decimal point and no other marks."
            )
        if _PERIOD.fullmatch(limit) and (moment := timestamp(value, None, WRITING_YEARS)):
            return bool(compare(moment[: len(limit)], limit))
        return None


def as_number(value: object) -> float | None:
    """A number, also one that a table holds as text. Whole numbers stay whole, so long ids stay apart."""
    if isinstance(value, str):
        return _number_in(value) if len(value) < 100 else None
    if isinstance(value, int | np.integer):
        return int(value)
    if isinstance(value, float | Decimal | np.floating) and not math.isnan(value):
        return float(value)
    return None


@lru_cache(maxsize=10_000)
def _number_in(text: str) -> float | None:
    """Also as spreadsheets write it: `2,5`, `1,234.5`, `1 234`, `(3)`. `1,234` is ambiguous, so None."""
    text = unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")
    if negative := _NEGATIVE.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    if not _NUMBER.fullmatch(text):
        if _AMBIGUOUS.fullmatch(text):
            return None
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped["between"], "")
        if not _NUMBER.fullmatch(text := text.replace(",", ".")):
            return None
    return int(text) if text.lstrip("+-").isdecimal() else float(text)


def _values(text: str) -> tuple[str, ...]:
    """Empty unless all of the text is a list of values."""
    values, at = [], 0
    while at < len(text):
        if not (found := _VALUE.match(text, at)):
            return ()
        values.append(found[1] or found[2] or found[3] or "")
        at = found.end()
    return tuple(values) if all(values) else ()


def _as_typed(value: str) -> str:
    if _values(value) == (value,):
        return value
    return f"'{value}'" if '"' in value else f'"{value}"'
