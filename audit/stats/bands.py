"""Round numbers that cut a numeric field into bands: for a breakdown, and as the thresholds of a sweep."""

import math
from collections.abc import Sequence
from decimal import Decimal

from ccaudit_audit.engine import Merged

_OUTLYING = 1  # Percentiles at either end that do not widen the range.
_ROUND_STEPS = ("5", "2.5", "2", "1")
_STEPS_IN_A_DECADE = ((1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7), (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8))


def round_cuts(percentiles: Sequence[float], fewest: int, whole: bool = False) -> list[float]:
    """At least `fewest` ascending cuts across values with these percentiles (0 to 100), if they differ.

    `whole` allows only whole numbers, which may be fewer.
    """
    low, high = percentiles[_OUTLYING], percentiles[-1 - _OUTLYING]
    if low == high:
        low, high = percentiles[0], percentiles[-1]
    if low == high:
        return [low]
    median = percentiles[len(percentiles) // 2]
    # Lengths and perplexities have a long tail, and even steps would leave most documents in the first band.
    if low > 0 and high > 20 * low and median - low < (high - low) / 6:
        cuts = _growing(low, high, fewest, whole)
        if len(cuts) >= fewest:
            return cuts
    return _even(low, high, fewest, whole)


def _even(low: float, high: float, fewest: int, whole: bool) -> list[float]:
    """In decimal arithmetic, so that a cut is the very number that a user gets by typing it."""
    start, end, power = Decimal(low), Decimal(high), math.ceil(math.log10(high - low))
    while True:
        for step in (Decimal(digits).scaleb(power) for digits in _ROUND_STEPS):
            multiples = range(math.floor(start / step) + 1, math.floor(end / step) + 1)
            if not (whole and step != int(step)) and (len(multiples) >= fewest or (whole and step == 1)):
                return [float(step * multiple) for multiple in multiples]
        power -= 1


def _growing(low: float, high: float, fewest: int, whole: bool) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in _STEPS_IN_A_DECADE:
        ladder = [float(f"{step}e{power}") for power in powers for step in steps]
        cuts = [cut for cut in ladder if low < cut <= high and (cut.is_integer() or not whole)]
        if len(cuts) >= fewest:
            break
    return cuts


def percentiles_in(merged: Merged, number: str, table: str) -> list[float]:
    """Percentiles 0 to 100 of an SQL expression. Counting each value first lets the query spill to disk."""
    found = merged.query(
        f"""WITH counted AS (
            SELECT {number} AS number, count(*) AS n FROM {table} WHERE isfinite({number}) GROUP BY 1
        ), running AS (
            SELECT number, sum(n) OVER (ORDER BY number) * 100 // sum(n) OVER () AS reached FROM counted
        )
        SELECT reached::BIGINT AS reached, min(number) AS number FROM running GROUP BY 1 ORDER BY 1"""
    )
    return [float(number) for number in found["number"].iloc[found["reached"].searchsorted(range(101))]]


def number_text(number: float) -> str:
    """As a user would type it: 3 and not 3.0."""
    return str(int(number)) if number.is_integer() and abs(number) < 1e15 else repr(float(number))
