"""A corpus's totals, estimated from the files or parts of files that `--read` drew.

The stored size of every unit is known, so a total is the count per stored byte in the drawn units, times the
stored bytes of all. This is done for each family of units apart (Cochran's separate ratio estimator).
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import special

from ccaudit_audit.stats.intervals import SIGNIFICANCE, Estimate, Z
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE
from ccaudit_core.fields import OwnField
from ccaudit_core.readers.drawing import FEW_FAMILIES, FEWEST_DRAWN, DrawnPart, Family
from ccaudit_core.readers.fields import UNIT
from ccaudit_core.readers.shards import Corpus


def unit_field(corpus: Corpus) -> OwnField | None:
    """It names the drawn unit that holds each document. None where the whole corpus is read."""
    return OwnField(UNIT) if corpus.drawn else None


class Scaling:
    def __init__(self, part: DrawnPart) -> None:
        self._share_drawn = part.share
        self._strata = sorted(part.families, key=lambda family: -len(family.drawn))
        # Families with too few drawn units to show their own spread are taken together.
        pool: list[Family] = []
        if len(self._strata) > FEW_FAMILIES:
            while self._strata and len(self._strata[-1].drawn) < FEWEST_DRAWN:
                pool.append(self._strata.pop())
            if pool and sum(len(each.drawn) for each in pool) < FEWEST_DRAWN:
                pool.append(self._strata.pop())
        if pool:
            units, size = sum(each.units for each in pool), sum(each.size for each in pool)
            self._strata.append(Family(units, size, [unit for each in pool for unit in each.drawn]))

    def total(self, counts: Mapping[str, float]) -> Estimate:
        """From the count in each drawn unit, with a 95% interval. A unit that is left out counts zero."""
        value, reach = self._scaled(counts)
        if not (seen := sum(counts.values())):  # Finding none says little of the units that were not read.
            return Estimate(0)
        return Estimate(round(value), round(max(seen, value - reach)), round(value + reach))

    def share(
        self, parts: Mapping[str, float], wholes: Mapping[str, float], is_sampled: bool = False
    ) -> Estimate:
        """One total over another. There is no interval where the part, or the rest, was seen too seldom.

        `is_sampled` says that only some documents of each drawn unit were counted.
        """
        whole, _ = self._scaled(wholes)
        if not whole:
            return Estimate(None)
        value, seen = self._scaled(parts)[0] / whole, sum(parts.values())
        if min(seen, sum(wholes.values()) - seen) < MIN_FOR_A_SHARE:
            return Estimate(value)
        _, reach = self._scaled({unit: parts.get(unit, 0) - value * wholes[unit] for unit in wholes})
        reach /= whole
        if is_sampled:
            # The jackknife takes the drawn units for known, and so lacks their part of the sample's error.
            error = (self._share_drawn * value * (1 - value) / sum(wholes.values())) ** 0.5
            reach = math.hypot(reach, Z * error)
        return Estimate(value, max(0, value - reach), min(1, value + reach))

    def _scaled(self, counts: Mapping[str, float]) -> tuple[float, float]:
        """The total and half its interval, by the jackknife: each drawn unit is left out in turn."""
        value, variances, freedoms = 0.0, [], []
        for stratum in self._strata:
            found = np.array([counts.get(unit.name, 0) for unit in stratum.drawn], np.float64)
            sizes, drawn = np.array([unit.size for unit in stratum.drawn], np.float64), len(found)
            value += stratum.size * found.sum() / sizes.sum()
            if drawn < stratum.units:
                left_out = stratum.size * (found.sum() - found) / (sizes.sum() - sizes)
                variances.append((1 - drawn / stratum.units) * (drawn - 1) * left_out.var())
                # A few large units outweigh the rest, and then count as fewer (Kish's effective number).
                freedoms.append(max(1, sizes.sum() ** 2 / np.square(sizes).sum() - 1))
        if not (variance := sum(variances)):
            return float(value), 0.0
        freedom = variance**2 / (np.square(variances) / freedoms).sum()  # Satterthwaite's.
        return float(value), float(special.stdtrit(freedom, 1 - SIGNIFICANCE / 2) * variance**0.5)

    def totals(self, by_unit: pd.DataFrame, names: Sequence[str]) -> dict[str, float | None]:
        """The columns NAME, NAME_low, NAME_high and NAME_read, from a table with the column `unit`."""
        columns: dict[str, float | None] = {}
        for name in names:
            value, low, high, _ = self.total(dict(zip(by_unit["unit"], by_unit[name], strict=True)))
            read = int(by_unit[name].sum())
            columns |= {name: value, f"{name}_low": low, f"{name}_high": high, f"{name}_read": read}
        return columns

    def scaled(self, table: pd.DataFrame, by_unit: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        """The table with `totals` in place of these columns. Its index is a column of `by_unit` too."""
        totals = (self.totals(by_unit[by_unit[table.index.name] == each], names) for each in table.index)
        return pd.DataFrame(totals, table.index).astype("Int64").join(table.drop(columns=names))
