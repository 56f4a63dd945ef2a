"""What the measures of a comparison have in common: a side for each row, and differences of shares."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.comparison.findings import CONCLUSIONS
from ccaudit_audit.comparison.pair import SIDES, SideBatch
from ccaudit_audit.engine import Finding
from ccaudit_audit.stats import intervals as statistics
from ccaudit_audit.stats.english import in_another_language
from ccaudit_audit.stats.independence import POOL, is_assumed, stands_alone, with_pool
from ccaudit_audit.stats.shares import columns
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.text.arrays import Ints
from ccaudit_core.text.documents import Documents

MEMBERS = engine.Sum("side", "item", "site_group", "alone")
ENGLISH = engine.Sum("side")
_CUT_SHORT = ("compared_tlds", "compared_sentiment", "compared_fields", "compared_topics")
_TESTED = (*_CUT_SHORT, "compared_lengths", "compared_identities", "compared_dialects")


class Sided(engine.Measure):
    """A measure of a `Pair`, whose tables get the column `side`. No datasheet runs it."""

    view = "comparison"

    @abstractmethod
    def observe_documents(self, batch: engine.Batch) -> engine.Tables: ...

    def observe(self, batch: engine.Batch) -> engine.Tables:
        tables = dict(self.observe_documents(batch))
        for name, rule in self.partials.items():
            if not isinstance(rule, engine.Sum) or "side" in rule.keys:
                sides = pa.repeat(side_of(batch), len(tables[name]))
                tables[name] = tables[name].append_column("side", sides)
        return tables

    @classmethod
    def conclude(cls, facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        return CONCLUSIONS[cls.name](facts, results)

    @staticmethod
    def shown(results: engine.Results) -> Mapping[str, pd.DataFrame]:
        tables = {name: table[~table["too_few"]] for name, table in results.tables.items() if name in _TESTED}
        for name in tables.keys() & _CUT_SHORT:
            tables[name] = tables[name].sort_values(
                "differs", key=lambda it: ~it.fillna(False), kind="stable"
            )
        return tables


def side_of(batch: engine.Batch) -> str:
    assert isinstance(batch, SideBatch)
    return batch.side


def english_by_side(merged: engine.Merged) -> dict[str, dict[str, int]]:
    """From the table `english`. An instrument made for English needs both sides to be in English."""
    counted = merged.frame("english").set_index("side")[["english", "other_language", "undetermined"]]
    sides = {}
    for side, counts in counted.reindex(SIDES, fill_value=0).to_dict("index").items():
        if in_another_language(counts["english"], counts["other_language"]):
            raise engine.NotMeasured(
                f"This measure is made for English, and {side.upper()} is in another language.",
                "ccaudit compare A B --where detected_language=en",
            )
        sides[side] = counts | {"set_aside": counts["other_language"] + counts["undetermined"]}
    return sides


def members(documents: Documents, items: engine.Groups) -> pa.Table:
    """Rows for `MEMBERS`: which documents count for which item, and under a null item, all documents."""
    every = engine.table_of(site_group=documents.site_groups, alone=stands_alone(documents), documents=1)
    nulls = pa.nulls(len(every), items.names.type)
    return pa.concat_tables([items.label(every, "item").drop_null(), every.append_column("item", nulls)])


def by_side(name: str, values: Iterable[Any]) -> dict[str, Any]:
    return {f"{name}_{side}": value for side, value in zip(SIDES, values, strict=True)}


def by_site_group(rows: pd.DataFrame, column: str) -> Ints:
    """A row for each side and a column for each site group, the last for the `POOL`."""
    counts = np.zeros((len(SIDES), POOL + 1), np.int64)
    np.add.at(counts, ((rows["side"] == SIDES[1]).to_numpy(np.int64), rows["site_group"]), rows[column])
    return counts


def _b_less_a(a: tuple[Ints, Ints], b: tuple[Ints, Ints]) -> statistics.Estimate:
    if change := statistics.change_to_part(b, a, pooled=True):
        return change
    if change := statistics.change_to_part(a, b, pooled=True):
        value, high, low = (None if each is None else 0 - each for each in change[:3])
        return statistics.Estimate(value, low, high, change.p_value)
    return statistics.share_difference(b, a, pooled=True)


def difference(successes: Ints, totals: Ints, unit: str, enough: bool, is_tested: bool) -> dict[str, Any]:
    """Each side's count and share, and B's share less A's."""
    estimate = _b_less_a((successes[0], totals[0]), (successes[1], totals[1]))
    counts, sizes = successes.sum(axis=1).tolist(), totals.sum(axis=1).tolist()
    shares = [count / size if size else np.nan for count, size in zip(counts, sizes, strict=True)]
    return {
        **by_side(unit, counts),
        **by_side("share", shares),
        **columns("difference", estimate, ""),
        "p_value": estimate.p_value if enough and is_tested else None,
        "too_few": not enough,
    }


def corrected(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Rows of `difference`, with p-values corrected over them all. `differs` is empty where untested."""
    table = pd.DataFrame(rows)
    table["p_value"] = statistics.adjusted_p_values(table["p_value"])
    return table.assign(differs=table["p_value"].astype("Float64") < statistics.SIGNIFICANCE)


def independence_is_assumed(counted: pd.DataFrame) -> bool:
    """On either side. `counted` has the documents, by whether they stand `alone`."""
    sides = (own for _, own in counted.groupby("side"))
    return any(is_assumed(own["documents"][own["alone"]].sum(), own["documents"].sum()) for own in sides)


def document_shares(
    counted: pd.DataFrame, heading: str, labels: Mapping[Any, Any], untested: Collection[Any] = ()
) -> pd.DataFrame:
    """From a `MEMBERS` table, a row for each item of `labels`."""
    assumed = independence_is_assumed(counted[counted["item"].isna()])
    counted = with_pool(counted, assumed)
    totals = by_site_group(counted[counted["item"].isna()], "documents")
    parts, rows = dict(iter(counted.groupby("item"))), []
    for item, label in labels.items():
        held = by_site_group(parts.get(item, counted.head(0)), "documents")
        enough = min(held.sum(), *totals.sum(axis=1)) >= MIN_TO_RANK
        is_tested = not (assumed or item in untested)
        rows.append({heading: label, **difference(held, totals, "documents", enough, is_tested)})
    return corrected(rows).assign(independence_assumed=assumed)


def summary(table: pd.DataFrame) -> dict[str, Any]:
    """The facts of a table from `corrected`.

    The first of `differing` is the largest difference, and `at_least` its interval's end nearer to zero. No
    interval of a tested row reaches further from zero than `at_most`.
    """
    differing = table[table["differs"].fillna(False)].sort_values("difference", key=abs, ascending=False)
    bounds = table.loc[table["p_value"].notna(), ["low", "high"]].astype(float).abs()
    return {
        "at_least": float(bounds.loc[differing.index[0]].min()) if len(differing) else None,
        "at_most": float(bounds.max(axis=None)) if len(bounds) else None,
        "independence_assumed": bool(table["independence_assumed"].any()),
        "tested": int(table["p_value"].count()),
        "differing": differing.to_dict("records"),
        "too_few": bool(table["too_few"].all()),
        "most_on_both_sides": int(table[["documents_a", "documents_b"]].min(axis=1).max()),
    }
