"""95% intervals that resample whole clusters (sites or WET files), since a site's pages are alike.

A share gets Wilson's interval at its effective sample size (after Korn and Graubard, 1998). Differences and
ratios of shares are put together from the two shares' own limits (Zou and Donner's MOVER, 2008), so they hold
for small and zero counts. Position `i` is the same cluster in all arguments of a function. `pooled` says that
the last cluster is the `POOL` of independence.py, whose trials may be all alike or not at all.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ccaudit_core.text.arrays import Floats, Ints

# Coverage is tested from 30 sites up. Sites are hashed into groups and two may share one, so 30 sites can
# make as few as 26 clusters.
MIN_CLUSTERS = 26
# For a part of a corpus that has enough sites, such as the pages that mention a rare term.
MIN_SUBGROUP_CLUSTERS = 5
SIGNIFICANCE = 0.05
Z = float(special.ndtri(1 - SIGNIFICANCE / 2))
SMALLEST_P_VALUE = 1e-12
# By simulation: without this, the interval of a difference with one giant site covers 90% of the time.
_WEIGHT_OF_THE_REST = 0.1
Trials = tuple[ArrayLike, ArrayLike]
"""The successes and the totals of each cluster."""


class Estimate(NamedTuple):
    """None where the value is undefined, or where there are too few clusters for an interval."""

    value: float | None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    """Two-sided, against a true value of zero (of one, for a ratio)."""


def _jackknife_variance(left_out: Floats) -> float:
    return float((len(left_out) - 1) * left_out.var())


@dataclass(frozen=True)
class _Share:
    value: float
    clusters: int
    left_out: Floats
    """The share without each cluster in turn."""
    effective: float
    """The number of independent trials that would give the same variance."""
    fewest: float
    """The same if all trials of a cluster always agreed, which is the worst that can be."""

    @classmethod
    def of(cls, successes: ArrayLike, totals: ArrayLike, pooled: bool = False) -> "_Share":
        hits, sizes = np.asarray(successes, np.float64), np.asarray(totals, np.float64)
        held, trials = sizes > 0, float(sizes.sum())
        clusters, value = int(held.sum()), float(hits.sum() / trials) if trials else np.nan
        if clusters < 2:
            return cls(value, clusters, np.full(len(sizes), value), clusters, clusters)
        left_out, fewest = (hits.sum() - hits) / (trials - sizes), trials**2 / float((sizes**2).sum())
        if not 0 < value < 1:  # All or nothing says nothing about likeness within a cluster.
            return cls(value, clusters, left_out, fewest, fewest)
        by_jackknife, if_alike = _jackknife_variance(left_out[held]) / (value * (1 - value)), fewest
        # The jackknife alone is too sure whenever the largest clusters happen to look typical. But to take
        # the pool for one such site covers up to 100% of the time, so we do only where it outweighs the rest.
        if pooled and clusters > 2 and sizes[-1] <= trials / 2:
            held[-1], if_alike = False, trials**2 / float((sizes[:-1] ** 2).sum() + sizes[-1])
        likeness = _intraclass_correlation(hits[held], sizes[held])
        inverse = max(by_jackknife, (1 - likeness) / trials + likeness / if_alike)
        return cls(value, clusters, left_out, 1 / inverse, fewest)

    def _trials(self, alpha: float) -> float:
        """Fewer than `effective`, to allow for that being an estimate itself."""
        doubt = (special.ndtri(alpha / 2) / special.stdtrit(self.clusters - 1, alpha / 2)) ** 2
        return max(self.fewest, float(self.effective * doubt))

    def wilson(self) -> tuple[float, float]:
        return wilson(self.value, self._trials(SIGNIFICANCE))

    def exact_reach(self, alpha: float, upwards: bool) -> float:
        """The distance to a Clopper-Pearson limit. Wilson's are too near in the far tail of a small count."""
        part, trials = 1 - self.value if upwards else self.value, self._trials(alpha)
        limit = special.betaincinv(part * trials, (1 - part) * trials + 1, alpha / 2) if part else 0
        return float(part - limit)


def wilson(value: float, trials: float) -> tuple[float, float]:
    """The 95% limits of a share of independent trials."""
    pull = float(special.ndtri(SIGNIFICANCE / 2)) ** 2 / trials
    centre, half = value + pull / 2, (pull * value * (1 - value) + pull**2 / 4) ** 0.5
    low, high = (centre - half) / (1 + pull), (centre + half) / (1 + pull)
    return (0.0 if value == 0 else low), (1.0 if value == 1 else high)


def _intraclass_correlation(hits: Floats, sizes: Floats) -> float:
    """How alike the trials of one cluster are, from 0 to 1, by one-way analysis of variance."""
    trials, clusters = sizes.sum(), len(sizes)
    if trials - clusters < 1:
        return 1.0
    between = (sizes * (hits / sizes - hits.sum() / trials) ** 2).sum() / (clusters - 1)
    within = max(0, (hits * (1 - hits / sizes)).sum() / (trials - clusters))
    typical_size = (trials - (sizes**2).sum() / trials) / (clusters - 1)
    return float(np.clip((between - within) / (between + max(0, typical_size - 1) * within or 1), 0, 1))


def share(
    successes: ArrayLike, totals: ArrayLike, min_clusters: int = MIN_CLUSTERS, pooled: bool = False
) -> Estimate:
    """sum(successes) / sum(totals), from one count of each per cluster."""
    found = _Share.of(successes, totals, pooled)
    if not found.clusters:
        return Estimate(None)
    return Estimate(found.value, *found.wilson()) if found.clusters >= min_clusters else Estimate(found.value)


def share_drawn_singly(successes: int, trials: int) -> Estimate:
    """Of documents that were each drawn by itself, as an estimate of the share in the corpus drawn from."""
    if trials < 2:
        return Estimate(successes / trials if trials else None)
    return Estimate(successes / trials, *wilson(successes / trials, trials))


def effective_trials(successes: ArrayLike, totals: ArrayLike, pooled: bool = False) -> float:
    """The number of independent trials that would make a share as sure as these clusters do."""
    return _Share.of(successes, totals, pooled).effective


def subgroup_minimum(totals: ArrayLike) -> int:
    """The `min_clusters` for a part of the population that has these totals."""
    return MIN_SUBGROUP_CLUSTERS if np.count_nonzero(totals) >= MIN_CLUSTERS else MIN_CLUSTERS


def _cosine(ones: Floats, others: Floats) -> float:
    """Zero where either is only an error of rounding."""
    lengths = np.sqrt([(ones**2).sum(), (others**2).sum()])
    return float(np.clip((ones * others).sum() / lengths.prod(), -1, 1)) if lengths.min() > 1e-13 else 0.0


def _correlation(first: _Share, second: _Share) -> float:
    """How the two shares move together from cluster to cluster."""
    ones, others = first.left_out - first.value, second.left_out - second.value
    overall, giant = _cosine(ones, others), np.arange(len(ones)) == np.argmax(ones * others)
    # A cluster that outweighs all the rest makes any two shares look correlated. In that case the
    # correlation among the other clusters is given some weight.
    say = _WEIGHT_OF_THE_REST * _cosine(ones * giant, ones) ** 4 * _cosine(others * giant, others) ** 4
    return (1 - say) * overall + say * _cosine(ones[~giant], others[~giant])


def _combined(one: float, other: float, correlation: float) -> float:
    return float(np.sqrt(max(0, one**2 + other**2 - 2 * correlation * one * other)))


def _p_value(first: _Share, second: _Share, correlation: float) -> float:
    """The level at which the exact limits of the difference reach zero, by bisection."""
    lower, higher = sorted((first, second), key=lambda each: each.value)
    rejected, accepted = 1.0, SMALLEST_P_VALUE
    for _ in range(16 * (higher.value > lower.value)):
        alpha = (rejected * accepted) ** 0.5
        reach = _combined(higher.exact_reach(alpha, False), lower.exact_reach(alpha, True), correlation)
        rejected, accepted = (alpha, accepted) if reach < higher.value - lower.value else (rejected, alpha)
    return float(f"{rejected:.3g}")


def share_difference(
    one: Trials, other: Trials, min_clusters: int = MIN_CLUSTERS, pooled: bool = False
) -> Estimate:
    """One share less another."""
    first, second = _Share.of(*one, pooled), _Share.of(*other, pooled)
    value, clusters = first.value - second.value, min(first.clusters, second.clusters)
    if clusters < min_clusters:
        return Estimate(value if clusters else None)
    (low, high), (second_low, second_high) = first.wilson(), second.wilson()
    correlation = _correlation(first, second)
    return Estimate(
        value,
        value - _combined(first.value - low, second_high - second.value, correlation),
        value + _combined(high - first.value, second.value - second_low, correlation),
        _p_value(first, second, correlation),
    )


def change_to_part(
    part: tuple[Ints, Ints], whole: tuple[Ints, Ints], pooled: bool = False
) -> Estimate | None:
    """A part's share less the whole's. None unless the counts of every cluster are those of a part.

    The trials in both cannot differ. So the change is the gap between the part and the rest, times the
    rest's share of the whole.
    """
    (part_successes, part_totals), (whole_successes, whole_totals) = part, whole
    rest_successes, rest_totals = whole_successes - part_successes, whole_totals - part_totals
    is_part = (rest_successes >= 0).all() and (rest_successes <= rest_totals).all()
    if not (is_part and rest_totals.any() and np.count_nonzero(part_totals) >= MIN_CLUSTERS):
        return None
    gap = share_difference(part, (rest_successes, rest_totals), MIN_SUBGROUP_CLUSTERS, pooled)
    rest = _Share.of(rest_totals, whole_totals, pooled)
    assert gap.value is not None
    value = rest.value * gap.value
    if gap.low is None or gap.high is None:
        return Estimate(value)
    # A limit of the same sign as the gap moves by a factor, so that it cannot cross zero.
    limits = []
    for limit, outwards in ((gap.low, gap.value < 0), (gap.high, gap.value > 0)):
        if limit * gap.value > 0:
            reach = np.hypot(np.log(limit / gap.value), np.log(rest.wilson()[outwards] / rest.value))
            limit = gap.value * float(np.exp(reach if outwards else -reach))
        limits.append(rest.value * limit)
    return Estimate(value, limits[0], limits[1], gap.p_value)


def _lowest_ratio(top: _Share, bottom: _Share, correlation: float) -> float:
    """The ratio `r` at which the lower limit of `top - r * bottom` is zero."""
    down, up = top.value - top.wilson()[0], bottom.wilson()[1] - bottom.value
    constant, linear = top.value**2 - down**2, top.value * bottom.value - correlation * down * up
    root = float(np.sqrt(max(0, linear**2 - (bottom.value**2 - up**2) * constant)))
    return constant / (linear + root) if constant > 0 else 0.0


def share_ratio(
    one: Trials, other: Trials, min_clusters: int = MIN_CLUSTERS, pooled: bool = False
) -> Estimate:
    """One share over another. Where only the second is zero, there is a lower limit but no value."""
    first, second = _Share.of(*one, pooled), _Share.of(*other, pooled)
    clusters = min(first.clusters, second.clusters)
    value = first.value / second.value if clusters and second.value else None
    if clusters < min_clusters or first.value == second.value == 0:
        return Estimate(value)
    correlation = _correlation(first, second)
    low, inverse_high = _lowest_ratio(first, second, correlation), _lowest_ratio(second, first, correlation)
    high = 1 / inverse_high if inverse_high else None
    return Estimate(value, low, high, _p_value(first, second, correlation))


def adjusted_ratio(
    one: Trials, other: Trials, min_clusters: int = MIN_CLUSTERS, pooled: bool = False
) -> Estimate:
    """Mantel and Haenszel's ratio of two shares, comparing like with like.

    Each array has a row for each cluster and a column for each stratum (see `length_strata`).
    """
    first, second = (np.asarray(totals).sum(axis=0) for _, totals in (one, other))
    weights = first * (second / np.maximum(first + second, 1))
    if not weights.any():
        return Estimate(None)
    return share_ratio(_standardised(*one, weights), _standardised(*other, weights), min_clusters, pooled)


def _standardised(successes: ArrayLike, totals: ArrayLike, weights: Floats) -> tuple[Floats, Floats]:
    """Each cluster's counts, reweighted so that the strata have these weights.

    Both sides have the same weights, so a cluster counts as unusual only by how it differs within strata.
    """
    hits, sizes = np.asarray(successes, np.float64), np.asarray(totals, np.float64)
    in_stratum = np.maximum(sizes.sum(axis=0), 1)
    rates, per_trial = hits.sum(axis=0) / in_stratum, weights / in_stratum
    per_trial *= weights.sum() / (weights * per_trial).sum()  # Now they add up to Kish's effective size.
    weighted, overall = sizes @ per_trial, (rates * weights).sum() / weights.sum()
    return overall * weighted + (hits @ per_trial - sizes @ (rates * per_trial)), weighted


def length_strata(words: ArrayLike) -> Ints:
    """Bands of length, each 1.41 times the last: narrow enough that length explains about 1% within one."""
    squares = np.maximum(np.asarray(words, np.float64), 1) ** 2
    return np.asarray(np.frexp(squares)[1] - 1, np.int64)


def jackknife(
    statistic: Callable[[Floats], Floats],
    counts: ArrayLike,
    clusters: int | None = None,
    min_clusters: int = MIN_CLUSTERS,
) -> Estimate:
    """A smooth function of column totals, from one row of counts per cluster.

    `statistic` maps rows of totals to one value a row. `clusters` is how many clusters hold the scarcest
    ingredient (the rarer of two terms, say); it bounds the degrees of freedom.
    """
    rows = np.asarray(counts, np.float64)
    rows = rows[rows.reshape(len(rows), -1).any(axis=1)] if len(rows) else rows
    total = rows.sum(axis=0, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        value, left_out = float(statistic(total)[0]), statistic(total - rows)
    if not np.isfinite(value):
        return Estimate(None)
    clusters = len(rows) if clusters is None else clusters
    if clusters < min_clusters or not np.isfinite(left_out).all():
        return Estimate(value)
    error = float(np.sqrt(_jackknife_variance(left_out)))
    if error <= 1e-12 * max(abs(value), np.abs(left_out).max()):
        return Estimate(value)
    # Satterthwaite: a variance that rests on a few large clusters has few degrees of freedom.
    squares = ((left_out - left_out.mean()) / error) ** 2
    freedom = min(clusters - 1, 3 * squares.sum() ** 2 / (squares**2).sum())
    half = float(special.stdtrit(freedom, 1 - SIGNIFICANCE / 2)) * error
    return Estimate(value, value - half, value + half, float(2 * special.stdtr(freedom, -abs(value) / error)))


def adjusted_p_values(p_values: ArrayLike) -> Floats:
    """Holm's correction for a list of comparisons. NaN (not tested) stays NaN and does not count."""
    raw = np.asarray(p_values, np.float64)
    order = np.argsort(raw, kind="stable")[: np.count_nonzero(~np.isnan(raw))]
    adjusted = np.full(len(raw), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)))
    return adjusted
