"""95% intervals that resample whole clusters (sites or WET files), since pages of one site resemble each other."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ccaudit_core.arrays import Floats

# Coverage is tested from 30 sites up. Thirty sites can fall into a few site groups fewer.
MIN_CLUSTERS = 26
SIGNIFICANCE = 0.05


class Estimate(NamedTuple):
    """None where the value is undefined, or where there are too few clusters for an interval."""

    value: float | None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    """Two-sided, against a true value of zero."""


def _t_quantile(clusters: int) -> float:
    return float(special.stdtrit(clusters - 1, 1 - SIGNIFICANCE / 2))


def _jackknife_variance(left_out: Floats) -> float:
    return float((len(left_out) - 1) * left_out.var())


def share(successes: ArrayLike, totals: ArrayLike) -> Estimate:
    """sum(successes) / sum(totals), from one count of each per cluster.

    Wilson's interval at the effective sample size that the delete-one-cluster jackknife implies.
    """
    hits, sizes = np.asarray(successes, np.float64), np.asarray(totals, np.float64)
    hits, sizes = hits[sizes > 0], sizes[sizes > 0]
    if not len(sizes):
        return Estimate(None)
    value = float(hits.sum() / sizes.sum())
    if len(sizes) < MIN_CLUSTERS:
        return Estimate(value)
    variance = _jackknife_variance((hits.sum() - hits) / (sizes.sum() - sizes))
    if 0 < value < 1:
        effective = min(sizes.sum(), value * (1 - value) / variance) if variance > 0 else sizes.sum()
    else:
        # All or nothing says nothing about likeness within a cluster, so assume the worst.
        effective = sizes.sum() ** 2 / (sizes**2).sum()
    pull = _t_quantile(len(sizes)) ** 2 / effective
    centre = (value + pull / 2) / (1 + pull)
    half = np.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    return Estimate(value, min(value, max(0.0, centre - half)), max(value, min(1.0, centre + half)))


def jackknife(
    statistic: Callable[[Floats], Floats], counts: ArrayLike, clusters: int | None = None
) -> Estimate:
    """A smooth function of column totals, from one row of counts per cluster.

    `statistic` maps rows of totals to one value a row. `clusters` is how many clusters hold the scarcest
    ingredient (the rarer of two terms, say); it sets the degrees of freedom.
    """
    rows = np.asarray(counts, np.float64)
    rows = rows[rows.reshape(len(rows), -1).any(axis=1)] if len(rows) else rows
    total = rows.sum(axis=0, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        value, left_out = float(statistic(total)[0]), statistic(total - rows)
    if not np.isfinite(value):
        return Estimate(None)
    clusters = len(rows) if clusters is None else clusters
    if clusters < MIN_CLUSTERS or not np.isfinite(left_out).all():
        return Estimate(value)
    error = np.sqrt(_jackknife_variance(left_out))
    if error < 1e-12:
        return Estimate(value)
    half = _t_quantile(clusters) * error
    return Estimate(
        value, value - half, value + half, float(2 * special.stdtr(clusters - 1, -abs(value) / error))
    )


def share_difference(
    first_successes: ArrayLike, first_totals: ArrayLike, second_successes: ArrayLike, second_totals: ArrayLike
) -> Estimate:
    """One share less another. Position `i` is the same cluster in all four arguments."""
    counts = np.column_stack((first_successes, first_totals, second_successes, second_totals))
    clusters = min(np.count_nonzero(counts[:, 1]), np.count_nonzero(counts[:, 3]))
    return jackknife(lambda sums: sums[:, 0] / sums[:, 1] - sums[:, 2] / sums[:, 3], counts, int(clusters))


def adjusted_p_values(p_values: ArrayLike) -> Floats:
    """Holm's correction for a list of comparisons. NaN (not tested) stays NaN and does not count."""
    raw = np.asarray(p_values, np.float64)
    order = np.argsort(raw, kind="stable")[: np.count_nonzero(~np.isnan(raw))]
    adjusted = np.full(len(raw), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)))
    return adjusted
