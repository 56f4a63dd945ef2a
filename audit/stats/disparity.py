"""Does a rule remove one group's pages more often than others, and is that more than a matter of length?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ccaudit_audit.stats import intervals as statistics
from ccaudit_audit.stats.independence import POOL
from ccaudit_audit.stats.shares import columns
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.filters.reasons import ON_LANGUAGE
from ccaudit_core.text.arrays import Ints

# Lengths still differ a little within a band. In a huge corpus that alone would be significant, so a
# finding also needs a ratio of this size.
MIN_RATIO = 1.1
POWER = 0.8
MORE, FEWER, LENGTH = "more", "fewer", "length"


@dataclass(frozen=True)
class Counts:
    """A row for each site group, the last for the `POOL`, and a column for each band of length."""

    excluded: Ints
    documents: Ints

    @cached_property
    def by_site(self) -> tuple[Ints, Ints]:
        return np.einsum("ij->i", self.excluded), np.einsum("ij->i", self.documents)

    @property
    def totals(self) -> dict[str, int]:
        return {"documents": int(self.documents.sum()), "excluded": int(self.excluded.sum())}

    def without(self, part: "Counts") -> "Counts":
        return Counts(self.excluded - part.excluded, self.documents - part.documents)


def without(wholes: Sequence[Counts], parts: Sequence[Counts]) -> list[Counts]:
    return [whole.without(part) for whole, part in zip(wholes, parts, strict=True)]


def counts_of(rows: pd.DataFrame, categories: int, part: pd.Series | None = None) -> list[Counts]:
    """The counts of each category in some of a tally's rows. All parts of the same rows have one shape."""
    sites, site = np.unique(np.append(rows["site_group"].to_numpy(), POOL), return_inverse=True)
    strata, stratum = np.unique(rows["stratum"].to_numpy(), return_inverse=True)
    chosen = np.ones(len(rows), np.bool_) if part is None else part.to_numpy()
    shape = (categories, len(sites), len(strata))
    cells = ((rows["category"].to_numpy(np.int64) * len(sites) + site[:-1]) * len(strata) + stratum)[chosen]
    excluded, documents = (
        np.bincount(cells, rows[name].to_numpy()[chosen], np.prod(shape)).astype(np.int64).reshape(shape)
        for name in ("excluded", "documents")
    )
    return list(map(Counts, excluded, documents))


def population(everyone: Counts, is_assumed: bool) -> dict[str, Any]:
    """The facts about all the documents in a comparison."""
    excluded, documents = everyone.by_site
    return {
        **everyone.totals,
        "removal_rate": statistics.share(excluded, documents).value,
        "enough_sites": bool(np.count_nonzero(documents) >= statistics.MIN_CLUSTERS),
        "independence_assumed": is_assumed,
    }


def against(group: Counts, reference: Counts, min_clusters: int) -> dict[str, Any]:
    """The ratio of the two removal rates, as they stand and among pages of the same length."""
    crude = statistics.share_ratio(group.by_site, reference.by_site, min_clusters, pooled=True)
    by_length = (group.excluded, group.documents), (reference.excluded, reference.documents)
    adjusted = statistics.adjusted_ratio(*by_length, min_clusters, pooled=True)
    enough = min(group.documents.sum(), reference.documents.sum()) >= MIN_TO_RANK
    return {
        **columns("ratio", crude),
        "ratio_p": crude.p_value if enough else None,
        **columns("adjusted_ratio", adjusted, "adjusted_"),
        "adjusted_p": adjusted.p_value if enough else None,
        "too_few": bool(group.documents.sum() < MIN_TO_RANK),
    }


def like_for_like(group: Counts, reference: Counts) -> dict[str, float]:
    """The reference's rate, and how many independent documents the comparison is worth."""
    if not (group.documents.any() and reference.documents.any()):
        return {"other_rate": np.nan, "effective_documents": np.nan}
    sizes = [statistics.effective_trials(*each.by_site, pooled=True) for each in (group, reference)]
    rate = reference.excluded.sum() / reference.documents.sum()
    return {"other_rate": rate, "effective_documents": 1 / sum(1 / size for size in sizes)}


def detectable_ratio(rate: float, documents: float, comparisons: int) -> float | None:
    """The ratio to `rate` that one of so many comparisons would find four times in five, if any would."""
    trials, level = round(documents), statistics.SIGNIFICANCE / max(comparisons, 1) / 2
    removals = (
        np.arange(1, trials + 1) if trials < 10_000 else np.unique(np.geomspace(1, trials, 5000).round())
    )
    telling = removals[special.betainc(removals, trials - removals + 1, rate) < level]
    if not rate or not len(telling):
        return None
    return max(MIN_RATIO, float(special.betaincinv(telling[0], trials - telling[0] + 1, POWER)) / rate)


def could_have_shown(rows: pd.DataFrame, comparisons: int) -> dict[Any, Any] | None:
    """The largest group among rows with the columns of `like_for_like`, and its `detectable_ratio`."""
    for row in rows.nlargest(1, "documents").to_dict("records"):
        ratio = detectable_ratio(row["other_rate"], row["effective_documents"], comparisons)
        return {**row, "detectable_ratio": ratio}
    return None


def with_findings(table: pd.DataFrame, tested: pd.Series | None = None) -> pd.DataFrame:
    """Corrects the p-values of `against` over the whole table, and says what each row shows.

    `more` and `fewer` hold among pages of the same length. `length` is a difference that fades among them.
    """
    # English words and an English dialect model are bound to go with a rule on language: that is no finding.
    tested = ~table["reason"].isin(ON_LANGUAGE) if tested is None else tested
    crude, adjusted = (
        statistics.adjusted_p_values(table[p].where(tested)) for p in ("ratio_p", "adjusted_p")
    )
    ratio = table["adjusted_ratio"].fillna(np.inf)  # A tested ratio is undefined only over a rate of zero.
    holds = (adjusted < statistics.SIGNIFICANCE) & _sizeable(ratio)
    differs = (crude < statistics.SIGNIFICANCE) & _sizeable(table["ratio"])
    fades = ~_sizeable(ratio) | ((table["adjusted_low"] <= 1) & ~(table["adjusted_high"] < 1))
    finding = np.select([holds & (ratio > 1), holds, differs & fades], [MORE, FEWER, LENGTH], "")
    return table.assign(ratio_p=crude, adjusted_p=adjusted, finding=finding)


def high_but_untested(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """The groups with no interval that would stand out if their documents were independent."""
    rows = table[table["adjusted_p"].isna() & table["adjusted_low"].isna() & ~table["too_few"]]
    removed, documents, rate = (rows[name].astype(float) for name in ("excluded", "documents", "other_rate"))
    is_unlikely = special.betainc(removed, documents - removed + 1, rate) < statistics.SIGNIFICANCE / 2
    return list(rows.loc[is_unlikely & (removed > MIN_RATIO * rate * documents)].to_dict("records"))


def _sizeable(ratios: pd.Series) -> pd.Series:
    return ~ratios.between(1 / MIN_RATIO, MIN_RATIO, inclusive="neither")
