"""Conditions that a datasheet must meet. Whatever cannot be tested fails."""

import math
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple

from ccaudit_audit.check.estimates import bounds
from ccaudit_audit.check.facts import Cell, NoValue, values_named
from ccaudit_audit.check.unseen import UNSEEN, Unseen, bearing_on, failed_downloads
from ccaudit_audit.engine import Results
from ccaudit_audit.engine.migrations import are_comparable
from ccaudit_audit.render import wording
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike
from ccaudit_core.readers.conditions import Condition, as_number, split_at_and
from ccaudit_core.readers.user_files import read_text

CHANGES = ("change", "ratio")
"""Before a fact's name, these mean the new value less the old, and the new value over the old."""
ROWS_NAMED = 3
_PERCENT = re.compile(r"(?<=[<>=])\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*%$")


class Outcome(NamedTuple):
    condition: str
    passed: bool
    found: str
    """The value, or why there is none."""

    def __str__(self) -> str:
        return wording.text(f"{'pass' if self.passed else 'FAIL'}  {self.condition}: {self.found}")


class _Reading(NamedTuple):
    row: str
    value: Any
    interval: tuple[Any, Any] | None
    """Of an estimate."""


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

    def judge(self, new: Results, old: Results | None, gate: Sequence["Requirement"]) -> Outcome:
        """`gate` is all the conditions, since one on `unseen` may accept what was not seen."""
        try:
            values = self._readings(new)
            earlier = self._earlier(new, old, values) if self.change else {}
        except NoValue as lack:
            return Outcome(self.typed, False, str(lack))
        if old is not None and not self.change:
            with suppress(NoValue):  # It is only shown, so the condition does not need it.
                earlier = {each.row: each for each in self._readings(old)}
        passed, found = self._tested(values, earlier)
        if passed and (lack_of_sight := self._not_seen(new, old if self.change else None, gate)):
            return Outcome(self.typed, False, f"{found}, but {lack_of_sight}")
        if passed and self._is_over_all_benchmarks and (missing := failed_downloads(new)):
            found += f", without {wording.plural(len(missing), 'known benchmark')} that could not be had"
        return Outcome(self.typed, passed, found)

    @property
    def _is_over_all_benchmarks(self) -> bool:
        return self.condition.field.rpartition(".")[0] == "contamination"

    def _tested(self, values: list[_Reading], earlier: dict[str, _Reading]) -> tuple[bool, str]:
        tested = [self._change_in(each, earlier[each.row]) if self.change else each for each in values]
        failing = [pair for pair in zip(tested, values, strict=True) if not self._holds(pair[0])]

        def worded(each: _Reading, now: _Reading) -> str:
            words = _shown(each.value, self.in_percent)
            if each.interval:
                low, high = (_shown(end, self.in_percent) for end in each.interval)
                words += f", an estimate between {low} and {high}"
            if self.change:
                words += f" (from {_shown(earlier[each.row].value)} to {_shown(now.value)})"
            elif each.row in earlier:
                words += f" (was {_shown(earlier[each.row].value, self.in_percent)})"
            return words + (f" for {each.row}" if len(values) > 1 else "")

        if len(values) == 1:
            return not failing, worded(tested[0], values[0])
        if not failing:
            return True, f"holds in all {len(values):,} rows"
        named = "; ".join(worded(*pair) for pair in failing[:ROWS_NAMED])
        return False, f"fails in {len(failing):,} of {len(values):,} rows: {named}"

    def _holds(self, reading: _Reading) -> bool:
        holds = bool(self.condition.holds(reading.value))
        return holds and (reading.interval is None or self._holds_throughout(*reading.interval))

    def _holds_throughout(self, low: float, high: float, is_whole: bool = False) -> bool:
        named = (number for number in map(as_number, self.condition.values) if number is not None)
        within = [each for each in named if low <= each <= high and not (is_whole and each % 1)]
        return self.condition.operator != "=" and all(map(self.condition.holds, (low, high, *within)))

    def _readings(self, results: Results) -> list[_Reading]:
        section, cells = values_named(results, self.condition.field)
        for cell in cells:
            if wording.missing(cell.value) or cell.value == "":
                raise NoValue(f"the datasheet gives no value{cell.row and f' for {cell.row}'}.")
            if _was_not_tested(cell):
                raise NoValue(f"there was too little to test{cell.row and f' for {cell.row}'}.")
            self._require_a_test(cell)
        return [
            _Reading(each.row, each.value, None if section == UNSEEN else bounds(results, section, each))
            for each in cells
        ]

    def _require_a_test(self, cell: Cell) -> None:
        """Refuses a comparison that could not fail, or that is not the one that was meant."""
        value, typed = cell.value, self.condition.values
        if not cell.is_number:
            words = {each.casefold() for each in typed}
            if self.change:
                raise NoValue(f"{_shown(value)} is no number, so it has no {self.change}.")
            if isinstance(value, bool) and words not in ({"true"}, {"false"}):
                raise NoValue(f"it is {_shown(value)}. Compare it with true or with false.")
            if isinstance(value, str) and value not in typed and value.casefold() in words:
                raise NoValue(f"it is {value}. Write it in the same letter case.")
            return
        if any(as_number(each) is None for each in typed):
            raise NoValue(f"it is a number, {_shown(value)}. Compare it with one.")
        if self.in_percent and not self.change and cell.is_count:
            raise NoValue(f"it is a count, {_shown(value)}, and no share. Leave out the %.")
        if cell.is_share and self.change != "ratio" and not self.in_percent:
            limit = max(abs(as_number(each) or 0) for each in typed)
            if limit > 1 or (limit == 1 and self.condition.operator == "<"):
                meant = f"{limit / 100:g}" if self.change else f"{limit:g}%"
                raise NoValue(
                    f"it is a share, {_shown(value)}, and shares run from 0 to 1. Is {meant} meant?"
                )
        if self._holds_throughout(*self._possible(cell), cell.is_count and self.change != "ratio"):
            raise NoValue("this holds whatever the value is, so it tests nothing.")

    def _possible(self, cell: Cell) -> tuple[float, float]:
        """The lowest and highest that the value, its change or its ratio can be."""
        highest = 1 if cell.is_share and self.change != "ratio" else sys.float_info.max
        is_never_negative = (cell.is_share or cell.is_count) and self.change != "change"
        return 0 if is_never_negative else -highest, highest

    def _earlier(self, new: Results, old: Results | None, values: list[_Reading]) -> dict[str, _Reading]:
        if old is None:
            raise NoValue("give the earlier datasheet with --against.")
        section, _ = values_named(new, self.condition.field)
        if section in old.facts and not are_comparable(new.sections[section], old.sections[section]):
            raise NoValue("one of the two datasheets was measured by an earlier method. Write it again.")
        try:
            earlier = {each.row: each for each in self._readings(old)}
            for row in {each.row for each in values} ^ earlier.keys():
                raise NoValue(f"the rows are not the same: only one of the two has {row}.")
        except NoValue as lack:
            raise NoValue(f"in the earlier datasheet, {lack}") from None
        return earlier

    def _not_seen(self, new: Results, old: Results | None, gate: Sequence["Requirement"]) -> str | None:
        fact = self.condition.field
        section, _ = values_named(new, fact)
        if section == UNSEEN:
            return None
        # Its figures come from two audits, whose notes on what they did not see are not kept.
        if new.run["compared"] and (new.run["variant"] is None or "contaminat" in fact):
            return "a comparison cannot tell what was not seen. Check each datasheet, with --against."
        for title, results in (("the datasheet", new), ("the earlier datasheet", old)):
            bearing = bearing_on(results, section, fact) if results else ()
            if unmet := [unseen for unseen in bearing if not any(each._accepts(unseen) for each in gate)]:
                conditions = " and ".join(f"{UNSEEN}.{each.name} <= {each.amount}" for each in unmet)
                return (
                    f"{title} did not see {', nor '.join(each.what for each in unmet)}. "
                    f"To accept that, add the condition {conditions}."
                )
        if old and self._is_over_all_benchmarks:
            before, now = (set(each.tables[section]["benchmark"]) for each in (old, new))
            if dropped := sorted(before - now):
                return f"only the earlier datasheet looked for {', '.join(dropped)}."
        return None

    def _accepts(self, unseen: Unseen) -> bool:
        is_about_it = self.condition.field == f"{UNSEEN}.{unseen.name}" and not self.change
        return is_about_it and bool(self.condition.holds(unseen.amount))

    def _change_in(self, new: _Reading, old: _Reading) -> _Reading:
        now, before = (each.interval or (each.value,) for each in (new, old))
        ends = [self._changed(one, other) for one in now for other in before]
        interval = (min(ends), max(ends)) if len(ends) > 1 else None
        return _Reading(new.row, self._changed(new.value, old.value), interval)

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
    typed = ((each, number) for number, line in enumerate(lines, 1) if line for each in split_at_and(line))
    return (Requirement.parse(each, f"{path}, line {number}:") for each, number in typed)


def _was_not_tested(cell: Cell) -> bool:
    """Then nothing was found, whatever is so."""
    if cell.name == "finding" and "adjusted_p_value" in cell.beside:
        return wording.missing(cell.beside["adjusted_p_value"])
    return cell.name.endswith("_found") and cell.beside.get(cell.name.replace("_found", "_tested")) == 0


def _shown(value: Any, in_percent: bool = False) -> str:
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value).lower() if isinstance(value, bool) else str(value)
    if in_percent:
        return f"{100 * float(value):.6g}%"
    return f"{value:,}" if isinstance(value, Integral) else f"{float(value):.6g}"
