"""Yearly means and straight lines through values that come in clusters.

Every function takes rows of `year`, `cluster`, `count` (of values) and `total` (their sum).
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from ccaudit_audit.stats.intervals import MIN_CLUSTERS, Estimate, Z, jackknife
from ccaudit_core.text.arrays import Floats

YEARS_A_DECADE = 10
MIN_YEARS = 3
MIN_CLUSTERS_A_YEAR = 10  # Coverage of a mean is tested from here up.


def mean_of(rows: pd.DataFrame) -> Estimate:
    """Of one year's rows."""
    counts = rows.loc[rows["count"] > 0, ["total", "count"]]
    return jackknife(lambda sums: sums[:, 0] / sums[:, 1], counts, min_clusters=MIN_CLUSTERS_A_YEAR)


def change_in_level(series: Sequence[pd.DataFrame], baselines: Sequence[pd.DataFrame] = ()) -> Estimate:
    """The least-squares change a decade, less the baselines'. A site is left out of both sides at once.

    The series of one side share one slope, each at its own level.
    """
    own, others = _usable(series), _usable(baselines)
    if not own or (baselines and not others):
        return Estimate(None)
    moments = _moments([*own, *others])
    sides = [slice(len(own)), slice(len(own), None)] if others else [slice(None)]

    def difference(sums: Floats) -> Floats:
        slope, *drift = (_shared_slope(sums[:, side]) for side in sides)
        return slope - sum(drift)

    found = jackknife(difference, moments, min(moments[:, side, 0].any(axis=1).sum() for side in sides))
    # Where every site has the same values, the only scatter is that of rounding, which tests nothing.
    is_noise = found.low is not None and found.high is not None and found.high - found.low < 1e-9
    return Estimate(found.value) if is_noise else found


def change_in_rate(series: Sequence[pd.DataFrame], baselines: Sequence[pd.DataFrame] = ()) -> Estimate:
    """The slope as a share of the mean rate, less the baselines'. `total` is a million for each event."""
    sides = [pd.concat(side) for side in (series, baselines) if side]
    if not sides or len(_usable(sides)) < len(sides) or not all(side["total"].any() for side in sides):
        return Estimate(None)
    moments, signs = _moments(sides), np.array([1, -1][: len(sides)])

    def difference(sums: Floats) -> Floats:
        return np.asarray(_shared_slope(sums[:, :, None]) * sums[..., 0] / sums[..., 3] @ signs)

    found, clusters = jackknife(difference, moments, min_clusters=0), (moments[..., 3] > 0).sum(axis=0).min()
    if found.value is None or clusters < MIN_CLUSTERS:
        return Estimate(found.value)
    # However alike the sites are, a count is no surer than Poisson's. Else shorter pages would be a finding.
    count, x, xx, events, _ = moments.sum(axis=0).T
    error = float(np.sqrt((1e6 / events / (xx / count - (x / count) ** 2)).sum()))
    reach = Z * error
    if found.high is not None and found.high - found.value >= reach:
        return found
    p_value = float(2 * special.ndtr(-abs(found.value) / error))
    return Estimate(found.value, found.value - reach, found.value + reach, p_value)


def _usable(series: Sequence[pd.DataFrame]) -> list[pd.DataFrame]:
    return [rows for rows in series if rows.loc[rows["count"] > 0, "year"].nunique() >= MIN_YEARS]


def _moments(series: Sequence[pd.DataFrame]) -> Floats:
    """By cluster and series, the sums of 1, x, x², y and xy, where x is the year and y the value."""
    clusters = np.unique(np.concatenate([rows["cluster"] for rows in series]))
    moments = np.zeros((len(clusters), len(series), 5))
    for number, rows in enumerate(series):
        x = (rows["year"] - rows["year"].min()).to_numpy(np.float64) / YEARS_A_DECADE
        count, total = rows["count"].to_numpy(np.float64), rows["total"].to_numpy(np.float64)
        sums = np.column_stack((count, count * x, count * x**2, total, total * x))
        np.add.at(moments[:, number], np.searchsorted(clusters, rows["cluster"]), sums)
    return moments


def _shared_slope(sums: Floats) -> Floats:
    count, x, xx, y, xy = np.moveaxis(sums, -1, 0)
    count = np.maximum(count, 1)  # Without its only cluster, a series has no values and adds nothing.
    return np.asarray((xy - x * y / count).sum(axis=-1) / (xx - x**2 / count).sum(axis=-1))
