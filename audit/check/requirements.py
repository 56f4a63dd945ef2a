"""Conditions that a datasheet must meet. Whatever cannot be tested fails."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple

from ccaudit_audit.check.facts import NoValue, values_named
from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import wording
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike
from ccaudit_core.readers.conditions import Condition, as_number
from ccaudit_core.readers.user_files import read_text

CHANGES = ("change", "ratio")
"""Before a fact's name, these mean the new value less the old, and the new value over the old."""
ROWS_NAMED = 3
NEED_THE_WHOLE = ("contamination", "duplicates", "near_duplicates")
"""Even their shares grow with the part that is read."""
_PERCENT = re.compile(r"(?<=[<>=])\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*%$")


class Outcome(NamedTuple):
    condition: str
    passed: bool
    found: str
    """The value, or why there is none."""

    def __str__(self) -> str:
        return wording.text(f"{'pass' if self.passed else 'FAIL'}  {self.condition}: {self.found}")


@dataclass(frozen=True)
class Requirement:
    typed: str
    condition: Condition
    """On the fact itself: without `change.` or `ratio.`, and with a percentage as a share."""
    change: str | None
    in_percent: bool

    @classmethod
    def parse(cls, typed: str, place: str) -> "Requirement":
        typed = " ".join(typed.split())
        if re.search(r"[<>=] ?-?\d{1,3}(,\d{3})+$", typed):
            raise InputError(f"{place} {typed!r}: write the number without commas.")
        plain, percents = _PERCENT.subn(lambda found: str(Decimal(found[1]) / 100), typed)
        condition = Condition.parse(plain, place)
        change, _, fact = condition.field.partition(".")
        if change not in CHANGES:
            return cls(typed, condition, None, bool(percents))
        if change == "change" and percents:
            raise InputError(
                f"{place} {typed!r}: a change in % could be relative or in points. Write ratio.{fact} for "
                "the new value over the old, as >= 95%, or give the difference as a plain number."
            )
        return cls(typed, replace(condition, field=fact), change, bool(percents))

    def judge(self, new: Results, old: Results | None) -> Outcome:
        try:
            values = self._values(new)
            earlier = self._earlier(old, values) if self.change else {}
        except NoValue as lack:
            return Outcome(self.typed, False, str(lack))
        if old is not None and not self.change:
            with suppress(NoValue):  # It is only shown, so the condition does not need it.
                earlier = self._values(old)
        tested = {
            row: self._changed(value, earlier[row]) if self.change else value for row, value in values.items()
        }
        failing = [row for row, value in tested.items() if not self.condition.holds(value)]

        def worded(row: str) -> str:
            both = f" (from {_shown(earlier[row])} to {_shown(values[row])})" if self.change else ""
            if row in earlier and not self.change:
                both = f" (was {_shown(earlier[row], self.in_percent)})"
            return _shown(tested[row], self.in_percent) + both + (f" for {row}" if len(values) > 1 else "")

        if len(values) == 1:
            return Outcome(
                self.typed, not failing, worded(*values) + ", an estimate" * bool(new.run.get("read"))
            )
        if not failing:
            return Outcome(self.typed, True, f"holds in all {len(values):,} rows")
        named = "; ".join(map(worded, failing[:ROWS_NAMED]))
        return Outcome(self.typed, False, f"fails in {len(failing):,} of {len(values):,} rows: {named}")

    def _values(self, results: Results) -> dict[str, Any]:
        section, values = values_named(results, self.condition.field)
        for row, value in values.items():
            is_count = isinstance(value, Integral) and not isinstance(value, bool)
            if results.run.get("read") and (
                section in NEED_THE_WHOLE or (is_count and section != "overview")
            ):
                raise NoValue("not measured for the whole corpus, since --read took only a part.")
            if results.one_in(section) and (is_count or value == 0):
                raise NoValue("not counted for the whole corpus. Write the datasheet with --filter c4.")
            if wording.missing(value):
                raise NoValue(f"the datasheet gives no value{row and f' for {row}'}.")
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            if self.change and not is_number:
                raise NoValue(f"{_shown(value)} is no number, so it has no {self.change}.")
            if is_number and not all(map(_is_number, self.condition.values)):
                raise NoValue(f"it is a number, {_shown(value)}. Compare it with one.")
            if self.in_percent and not self.change and is_count and value > 1:
                raise NoValue(f"it is a count, {_shown(value)}, and no share. Leave out the %.")
        return values

    def _earlier(self, old: Results | None, values: dict[str, Any]) -> dict[str, Any]:
        if old is None:
            raise NoValue("give the earlier datasheet with --against.")
        try:
            earlier = self._values(old)
            for row in values.keys() ^ earlier.keys():
                raise NoValue(f"the rows are not the same: only one of the two has {row}.")
        except NoValue as lack:
            raise NoValue(f"in the earlier datasheet, {lack}") from None
        return earlier

    def _changed(self, new: float, old: float) -> float:
        """Rounded, so that 0.3 less 0.2 is 0.1. From zero to zero is no change, so its ratio is 1."""
        if self.change == "change":
            return round(new - old, 12)
        return round(new / old, 12) if old else math.copysign(math.inf, new) if new else 1


def requirements_in(path: PathLike) -> Iterator[Requirement]:
    """One to a line. `#` starts a comment."""
    lines = [re.sub(r"(^|\s)#.*", "", line).strip() for line in read_text(path).split("\n")]
    if not any(lines):
        raise InputError(f"{path}: the file holds no condition. Write one to a line.")
    return (Requirement.parse(line, f"{path}, line {n}:") for n, line in enumerate(lines, 1) if line)


def _is_number(typed: str) -> bool:
    return as_number(typed) is not None


def _shown(value: Any, in_percent: bool = False) -> str:
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value).lower() if isinstance(value, bool) else str(value)
    if in_percent:
        return f"{100 * float(value):.6g}%"
    return f"{value:,}" if isinstance(value, Integral) else f"{float(value):.6g}"
