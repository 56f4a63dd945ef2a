"""Shares and trends from a classifier's guesses, corrected by a random sample of labels.

An estimate is what the guesses give, plus their error among the labelled rows, each weighted by one over its
chance of being labelled (Angelopoulos et al., 2023; Egami et al., 2023). It holds however poor the guesses
are, provided that no row is guessed by a model that saw its label. benchmarks/code_coverage.py tests that.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ccaudit_audit.stats.intervals import Estimate, Z, jackknife, wilson
from ccaudit_core.text.arrays import Floats, Ints, Mask

FOLDS = 5
MIN_LABELLED_SITES = 10  # For the interval of a share. Coverage is tested from here up.
MIN_LABELS_EACH_WAY = 10  # For that of a trend: so many labels with the code, and so many without.
MIN_YEARS = 3
_PENALTY_INVERSE = 3
_MAX_WORDS = 50_000


def guesses_of(passages: Sequence[str], labels: Floats, labelled: Mask, sites: Ints) -> Floats:
    """For each row and each column of `labels`, the probability by a model that saw no label of its site."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    # Letters only, since a number can give the year away. The vocabulary is that of all rows: one from the
    # labelled rows would suit them better than the others, and their errors would no longer be typical.
    words = TfidfVectorizer(token_pattern=r"[^\W\d_]+", binary=True, max_features=_MAX_WORDS)
    features, guesses = words.fit_transform(passages), np.zeros(labels.shape)
    for fold in np.unique(sites % FOLDS):
        held_out = sites % FOLDS == fold
        seen, unseen = features[labelled & ~held_out], features[held_out]
        for column, holds in enumerate(labels[labelled & ~held_out].T >= 0.5):
            if holds.all() or not holds.any():
                guesses[held_out, column] = holds.any()
                continue
            model = LogisticRegression(C=_PENALTY_INVERSE, class_weight="balanced", solver="liblinear")
            guesses[held_out, column] = model.fit(seen, holds).predict_proba(unseen)[:, 1]
    return guesses


@dataclass(frozen=True)
class Guessed:
    """One code, with an entry for each mention."""

    guesses: Floats
    labels: Floats
    """From 0 to 1, since coders who differ split a mention."""
    weights: Floats
    """One over the chance of being labelled, or 0 where there is no label."""
    sites: Ints

    @classmethod
    def calibrated(cls, guesses: Floats, labels: Floats, weights: Floats, sites: Ints) -> "Guessed":
        """Trusts the guesses as far as they follow the labels, so useless ones cost no precision."""
        means = [np.average(each, weights=weights) for each in (guesses, labels)]
        spread = weights @ (guesses - means[0]) ** 2
        trust = max(0, float(weights @ ((guesses - means[0]) * labels) / spread)) if spread > 1e-9 else 0
        return cls(np.clip(means[1] + trust * (guesses - means[0]), 0, 1), labels, weights, sites)

    def share(self, rows: Mask) -> Estimate:
        """Wilson's interval, at the number of independent labels that would be as precise."""
        sites, weights = self.labelled_sites(rows), self.weights[rows]
        counts = self._by_site(rows, np.zeros(len(rows)))
        found = jackknife(lambda sums: (sums[..., 3] / sums[..., 0]).sum(axis=1), counts, sites, 2)
        if found.value is None:
            return found
        value = float(np.clip(found.value, 0, 1))
        if sites < MIN_LABELLED_SITES:
            return Estimate(value)
        # A few labels can all be guessed right by luck. So they count for no more than the classifier's
        # record on all labels allows.
        unexplained = (
            self._variance(self.labels - self.guesses) / (self._variance(self.labels) or np.inf) or 1
        )
        inverse = unexplained * (weights**2).sum() / weights.sum() ** 2 + (1 - unexplained) / rows.sum()
        if found.high is not None:
            steadied = (value * sites + 1) / (sites + 2)
            inverse = max(inverse, ((found.high - found.value) / Z) ** 2 / (steadied * (1 - steadied)))
        return Estimate(value, *wilson(value, 1 / inverse))

    def slope(self, rows: Mask, years: Ints) -> Estimate:
        """The least-squares change of the share in a decade."""
        if len(np.unique(years[rows & (self.weights > 0)])) < MIN_YEARS:
            return Estimate(None)
        counts = self._by_site(rows, _decades(years, rows))
        found = jackknife(lambda sums: _slopes(sums).sum(axis=1), counts, self.labelled_sites(rows))
        return found if self.is_common(rows) and self.is_common(rows, False) else Estimate(found.value)

    def is_common(self, rows: Mask, holds: bool = True) -> bool:
        return bool(((self.labels >= 0.5) == holds)[rows & (self.weights > 0)].sum() >= MIN_LABELS_EACH_WAY)

    def corrected(self) -> Floats:
        """Any sum over these is, on average, the sum that labelling every mention would give."""
        return self.guesses + self.weights * (self.labels - self.guesses)

    def labelled_sites(self, rows: Mask) -> int:
        return len(np.unique(self.sites[rows & (self.weights > 0)]))

    def _variance(self, values: Floats) -> float:
        return float(np.cov(values, aweights=self.weights, ddof=0))

    def _by_site(self, rows: Mask, decades: Floats) -> Floats:
        """The moments of the guesses, and those of their weighted errors."""
        errors = self.weights * (self.labels - self.guesses)
        return _moments(
            self.sites, decades, [(rows, rows * self.guesses), (rows * self.weights, rows * errors)]
        )


@dataclass(frozen=True)
class Rated:
    """The words near some mentions: for each mention, how many were rated and the sum of their ratings."""

    years: Ints
    """0 for the undated, which are left out."""
    counts: Floats
    totals: Floats

    def within(self, code: Guessed) -> tuple[Estimate, Estimate]:
        """The mean rating near the mentions that have the code, and its change in a decade."""
        if not code.is_common(self._with_ratings):
            return Estimate(None), Estimate(None)
        moments = self._by_site(code.sites, [code.corrected()])[:, 0]
        sites = code.labelled_sites(self._with_ratings & (code.labels >= 0.5))
        mean = jackknife(lambda sums: sums[:, 3] / sums[:, 0], moments, sites, MIN_LABELLED_SITES)
        return mean, jackknife(_slopes, moments, sites)

    def split(self, kinds: Sequence[Guessed]) -> tuple[Estimate, Estimate, Estimate]:
        """The change in a decade, the part of it within kinds of mention, and the part that their mix makes.

        No mention is of two kinds. Kinds share a slope, each at its own level, and the rare ones count as the
        commonest.
        """
        kinds = [kind for kind in kinds if kind.is_common(self._with_ratings)]
        if len(kinds) < 2:
            return Estimate(None), Estimate(None), Estimate(None)
        parts = sorted((kind.corrected() for kind in kinds), key=np.sum)[:-1]
        moments = self._by_site(kinds[0].sites, [*parts, 1 - np.sum(parts, axis=0)])
        sites = kinds[0].labelled_sites(self._with_ratings)

        def whole(sums: Floats) -> Floats:
            return _slopes(sums.sum(axis=1))

        def within(sums: Floats) -> Floats:
            covariances, variances = _centred(sums)
            return np.asarray(covariances.sum(axis=1) / variances.sum(axis=1))

        mix = jackknife(lambda sums: whole(sums) - within(sums), moments, sites)
        return jackknife(whole, moments), jackknife(within, moments, sites), mix

    @property
    def _with_ratings(self) -> Mask:
        return (self.years > 0) & (self.counts > 0)

    def _by_site(self, sites: Ints, parts: Sequence[Floats]) -> Floats:
        rows = self._with_ratings
        series = [(rows * part * self.counts, rows * part * self.totals) for part in parts]
        return _moments(sites, _decades(self.years, rows), series)


def _decades(years: Ints, rows: Mask) -> Floats:
    return np.asarray((years - years[rows].mean()) / 10)


def _moments(sites: Ints, x: Floats, series: Sequence[tuple[Floats | Mask, Floats]]) -> Floats:
    """By site and series, the sums of 1, x, x², y and xy. A series is each row's count and total of y."""
    parts = [(count, count * x, count * x**2, total, total * x) for count, total in series]
    return np.moveaxis(np.array([[np.bincount(sites, each) for each in part] for part in parts]), -1, 0)


def _centred(sums: Floats) -> tuple[Floats, Floats]:
    count, x, xx, y, xy = np.moveaxis(sums, -1, 0)
    return xy - x * y / count, xx - x**2 / count


def _slopes(sums: Floats) -> Floats:
    return np.asarray(np.divide(*_centred(sums)))
