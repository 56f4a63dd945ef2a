"""Does a rule remove one group's pages more often than others, and is that more than a matter of length?"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.partials import Merged, Sum
from ccaudit_audit.stats import intervals as statistics
from ccaudit_audit.stats.shares import columns
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.filters.reasons import ON_LANGUAGE
from ccaudit_core.filters.verdicts import Verdicts
from ccaudit_core.text.arrays import Ints

TALLY = Sum("rule", "category", "stratum", "site_group")
# Lengths still differ a little within a band. In a huge corpus that alone would be significant, so a
# finding also needs a ratio of this size.
MIN_RATIO = 1.1
MORE, FEWER, LENGTH = "more", "fewer", "length"


def tally(rule: int, verdicts: Verdicts, pages: Ints, categories: Ints) -> pa.Table:
    """Rows for `TALLY`, from pairs of a page and a category to which it belongs."""
    judged = verdicts.judged[pages]
    pages, documents = pages[judged], verdicts.documents
    return pa.table(
        {
            "rule": np.full(len(pages), rule, np.int16),
            "category": categories[judged].astype(np.int16),
            "stratum": statistics.length_strata(documents.words.counts)[pages].astype(np.int8),
            "site_group": documents.site_groups[pages].astype(np.int16),
            "documents": np.ones(len(pages), np.int64),
            "excluded": verdicts.removed[pages],
        }
    )


class Counts(NamedTuple):
    """A row for each site group and a column for each band of length."""

    excluded: Ints
    documents: Ints

    def by_site(self) -> tuple[Ints, Ints]:
        return self.excluded.sum(axis=1), self.documents.sum(axis=1)

    def without(self, part: "Counts") -> "Counts":
        return Counts(self.excluded - part.excluded, self.documents - part.documents)


def read_tally(merged: Merged, reasons: Sequence[str], categories: int) -> Iterator[tuple[str, list[Counts]]]:
    """For each rule, the counts of each category."""
    for rule, reason in enumerate(reasons):
        rows = merged.query("SELECT * FROM tally WHERE rule = ?", rule)
        (sites, site), (strata, stratum) = (
            np.unique(rows[column].to_numpy(), return_inverse=True) for column in ("site_group", "stratum")
        )
        counts = np.zeros((categories, 2, len(sites), len(strata)), np.int64)
        counts[rows["category"].to_numpy(), :, site, stratum] = rows[["excluded", "documents"]].to_numpy()
        yield reason, [Counts(*category) for category in counts]


def against(group: Counts, reference: Counts, min_clusters: int) -> dict[str, Any]:
    """The ratio of the two removal rates, as they stand and among pages of the same length."""
    crude = statistics.share_ratio(*group.by_site(), *reference.by_site(), min_clusters)
    adjusted = statistics.adjusted_ratio(*group, *reference, min_clusters)
    enough = min(group.documents.sum(), reference.documents.sum()) >= MIN_TO_RANK
    return {
        **columns("ratio", crude),
        "ratio_p": crude.p_value if enough else None,
        **columns("adjusted_ratio", adjusted, "adjusted_"),
        "adjusted_p": adjusted.p_value if enough else None,
        "too_few": bool(group.documents.sum() < MIN_TO_RANK),
    }


def with_findings(table: pd.DataFrame) -> pd.DataFrame:
    """Corrects the p-values of `against` over the whole table, and says what each row shows.

    `more` and `fewer` hold among pages of the same length. `length` is a difference that fades among them.
    """
    # English words and an English dialect model are bound to go with a rule on language: that is no finding.
    tested = ~table["reason"].isin(ON_LANGUAGE)
    crude, adjusted = (
        statistics.adjusted_p_values(table[p].where(tested)) for p in ("ratio_p", "adjusted_p")
    )
    ratio = table["adjusted_ratio"].fillna(np.inf)  # A tested ratio is undefined only over a rate of zero.
    holds = (adjusted < statistics.SIGNIFICANCE) & _sizeable(ratio)
    differs = (crude < statistics.SIGNIFICANCE) & _sizeable(table["ratio"])
    fades = ~_sizeable(ratio) | ((table["adjusted_low"] <= 1) & ~(table["adjusted_high"] < 1))
    finding = np.select([holds & (ratio > 1), holds, differs & fades], [MORE, FEWER, LENGTH], "")
    return table.assign(ratio_p=crude, adjusted_p=adjusted, finding=finding)


def _sizeable(ratios: pd.Series) -> pd.Series:
    return ~ratios.between(1 / MIN_RATIO, MIN_RATIO, inclusive="neither")
