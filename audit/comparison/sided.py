"""What the measures of a comparison have in common: a side for each row, and differences of shares."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.comparison.pair import SIDES, Pair, SideBatch
from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.groups import Grouped
from ccaudit_audit.engine.partials import Merged, Sum
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.stats import intervals as statistics
from ccaudit_audit.stats.shares import columns
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.text.arrays import Ints
from ccaudit_core.text.documents import SITE_GROUPS, Documents

MEMBERS = Sum("side", "item", "site_group")


class Sided(Grouped):
    """A measure of a `Pair`, grouped by side. It is not registered, so no datasheet runs it."""

    view, by = "comparison", "side"

    @abstractmethod
    def compare(self, merged: Merged, pair: Pair) -> Findings: ...

    def groups(self, batch: Batch) -> str:
        assert isinstance(batch, SideBatch)
        return batch.side

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        assert isinstance(subject, Pair)
        return self.compare(merged, subject)


def members(documents: Documents, items: pa.Array, rows: Ints | None = None) -> pa.Table:
    """Rows for `MEMBERS`: which documents count for which item, and under a null item, all documents."""
    groups = documents.site_groups
    holders = groups if rows is None else groups[rows]
    counted = pa.table({"item": items, "site_group": holders}).drop_null()
    table = pa.concat_tables(
        [counted, pa.table([pa.nulls(len(groups), items.type), groups], counted.column_names)]
    )
    return table.append_column("documents", pa.repeat(1, len(table)))


def by_site_group(rows: pd.DataFrame, column: str) -> Ints:
    """A row for each side and a column for each site group."""
    counts = np.zeros((len(SIDES), SITE_GROUPS), np.int64)
    np.add.at(counts, ((rows["side"] == SIDES[1]).to_numpy(np.int64), rows["site_group"]), rows[column])
    return counts


def difference(successes: Ints, totals: Ints, unit: str, enough: bool) -> dict[str, Any]:
    """Each side's count and share, and B's share less A's."""
    estimate = statistics.share_difference(successes[1], totals[1], successes[0], totals[0])
    counts, sizes = successes.sum(axis=1).tolist(), totals.sum(axis=1).tolist()
    return {
        **{f"{unit}_{side}": count for side, count in zip(SIDES, counts, strict=True)},
        **{
            f"share_{side}": n / size if size else np.nan
            for side, n, size in zip(SIDES, counts, sizes, strict=True)
        },
        **columns("difference", estimate, ""),
        "p_value": estimate.p_value if enough else None,
        "too_few": not enough,
    }


def corrected(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Rows of `difference`, with p-values corrected over them all. `differs` is empty where untested."""
    table = pd.DataFrame(rows)
    table["p_value"] = statistics.adjusted_p_values(table["p_value"])
    return table.assign(differs=table["p_value"].astype("Float64") < statistics.SIGNIFICANCE)


def document_shares(counted: pd.DataFrame, heading: str, labels: Mapping[Any, Any]) -> pd.DataFrame:
    """From a `MEMBERS` table, a row for each item of `labels`."""
    totals = by_site_group(counted[counted["item"].isna()], "documents")
    parts, rows = dict(iter(counted.groupby("item"))), []
    for item, label in labels.items():
        held = by_site_group(parts.get(item, counted.head(0)), "documents")
        enough = min(held.sum(), *totals.sum(axis=1)) >= MIN_TO_RANK
        rows.append({heading: label, **difference(held, totals, "documents", enough)})
    return corrected(rows)


def summary(table: pd.DataFrame) -> dict[str, Any]:
    """The facts of a table from `corrected`. The largest difference is the first of `differing`."""
    differing = table[table["differs"].fillna(False)].sort_values("difference", key=abs, ascending=False)
    return {
        "tested": int(table["p_value"].count()),
        "differing": differing.to_dict("records"),
        "too_few": bool(table["too_few"].all()),
        "most_on_both_sides": int(table[["documents_a", "documents_b"]].min(axis=1).max()),
    }
