"""For a sweep: how much more often each field's values and each domain are removed at each threshold."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine import Merged
from ccaudit_audit.fields.origin import Domain
from ccaudit_audit.measures.metadata import slices
from ccaudit_audit.stats import disparity
from ccaudit_audit.stats.disparity import Counts, without
from ccaudit_audit.stats.independence import POOL, is_assumed, pool_sql, stands_alone
from ccaudit_audit.stats.intervals import length_strata, subgroup_minimum
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.fields import UNKNOWN, Field
from ccaudit_core.text.documents import SITE_GROUPS, Documents

LEADING_DOMAINS = 10
GROUPS_SHOWN = 3
BY = "by "
"""Before its name, the kind of a `--by` field's groups."""
_RATIOS = ("ratio", "ratio_low", "ratio_high", "ratio_p")
_ADJUSTED = ("adjusted_ratio", "adjusted_low", "adjusted_high", "adjusted_p")
_COLUMNS = {
    **{"step": "int64", "kind": "str", "group": "str", "label": "str", "is_clear": "bool", "tested": "bool"},
    **{"documents": "int64", "excluded": "int64"},
    **dict.fromkeys(("removal_rate", *_RATIOS, *_ADJUSTED, "other_rate", "effective_documents"), "float64"),
}


def group_columns(documents: Documents, fields: Mapping[str, Field]) -> dict[str, Any]:
    """What `compared_groups` reads of each document."""
    values = (slices.groups_of(each, each(documents)).lists for each in fields.values())
    return {
        **{f"values_{number}": own for number, own in enumerate(values)},
        "domain": pa.array(Domain().derive(documents), pa.string()),
        "stratum": length_strata(documents.words.counts).astype(np.int8),
        "alone": stands_alone(documents),
        "site_group": documents.site_groups.astype(np.int16),
        "page_group": (documents.ids % SITE_GROUPS).astype(np.int16),
    }


class _Comparison(NamedTuple):
    names: dict[str, Any]
    group: list[Counts]
    """At each threshold."""
    others: list[Counts]


class _Tallies:
    """Counts of the judged documents, by cluster and band of length, at each threshold."""

    def __init__(self, merged: Merged, judged: str, removals: Sequence[str]) -> None:
        self.merged, self.judged = merged, judged
        self._sums = ", ".join(f"count(*) FILTER ({removal})" for removal in removals)
        self._strata = merged.query("SELECT DISTINCT stratum FROM documents ORDER BY 1")["stratum"].to_numpy()

    def by(
        self, category: str, among: str, *values: object, cluster: str, rows: str = "documents"
    ) -> Iterator[tuple[Any, list[Counts]]]:
        """Each category with its counts. `category`, `among` and `cluster` are SQL."""
        counted = self.merged.query(
            f"SELECT category, {cluster} AS cluster, stratum, count(*), {self._sums} "
            f"FROM (SELECT {category} AS category, * FROM {rows} WHERE {self.judged} AND {among}) "
            "GROUP BY ALL",
            *values,
        )
        for name, part in counted.groupby("category"):
            counts = np.zeros((part.shape[1] - 3, POOL + 1, len(self._strata)), np.int64)
            strata = np.searchsorted(self._strata, part["stratum"])
            counts[:, part["cluster"], strata] = part.iloc[:, 3:].to_numpy().T
            yield name, [Counts(excluded, counts[0]) for excluded in counts[1:]]


def sliced(merged: Merged, fields: Mapping[str, Field]) -> dict[str, slices.Slicing]:
    slicings = {}
    for number, (kind, field) in enumerate(fields.items()):
        view = f"by_{number}"
        merged.connection.sql(f"SELECT unnest(values_{number}) AS value, * FROM documents").create_view(view)
        slicings[kind] = slices.slicing_of(merged, view, kind.removeprefix(BY), field)
    return slicings


def assumes_independence(merged: Merged, among: str) -> bool:
    """Of the documents that meet this SQL condition."""
    return is_assumed(*merged.row(f"SELECT count(*) FILTER (alone), count(*) FROM documents WHERE {among}"))


def _of_a_field(
    tallies: _Tallies, kind: str, field: Field, slicing: slices.Slicing, column: str
) -> Iterator[_Comparison]:
    is_tested = not assumes_independence(tallies.merged, f"{column}[1] NOT NULL")
    cluster = pool_sql(assumed=not is_tested)
    by_value = dict(tallies.by("value", "true", cluster=cluster, rows=slicing.rows))
    for _, everyone in tallies.by("0", f"{column}[1] NOT NULL", cluster=cluster):
        placed = without(everyone, by_value[field.unplaced]) if field.unplaced in by_value else everyone
        for value in (each for each in field.labels or slicing.labels if each in by_value):
            rest = placed if value == field.unplaced else without(placed, by_value[value])
            others = by_value.get(field.reference) if field.reference else rest
            if others and value not in (field.reference, UNKNOWN):
                label = field.labels[value] if kind == "identity" else value
                names = {"kind": kind, "group": value, "label": label, "is_clear": value not in field.unclear}
                yield _Comparison(names | {"tested": is_tested}, by_value[value], others)


def _of_domains(tallies: _Tallies) -> Iterator[_Comparison]:
    leading = tallies.merged.query(
        f"SELECT domain FROM documents WHERE {tallies.judged} AND domain NOT NULL GROUP BY domain "
        f"ORDER BY count(*) DESC, domain LIMIT {LEADING_DOMAINS}"
    )["domain"].tolist()
    if not leading:
        return
    cluster = pool_sql(assumes_independence(tallies.merged, "true"))
    ((_, everyone),) = tallies.by("0", "true", cluster=cluster)
    # A domain may be a single site, so its own pages are resampled, against the sites of the rest.
    by_site = tallies.by("domain", "list_contains(?, domain)", leading, cluster=cluster)
    by_page = tallies.by("domain", "list_contains(?, domain)", leading, cluster="page_group")
    for (domain, sites), (_, pages) in zip(by_site, by_page, strict=True):
        names = {"kind": "domain", "group": domain, "label": domain}
        yield _Comparison(names, pages, without(everyone, sites))


def compared_groups(
    merged: Merged,
    judged: str,
    removals: Sequence[str],
    fields: Mapping[str, Field],
    slicings: Mapping[str, slices.Slicing],
) -> pd.DataFrame:
    """`removals` are the SQL conditions that remove a document at each threshold. `step` numbers them.

    Of the `fields`, those are compared that have their `slicings`.
    """
    tallies, rows = _Tallies(merged, judged, removals), []
    of_fields = (
        _of_a_field(tallies, kind, field, slicings[kind], f"values_{number}")
        for number, (kind, field) in enumerate(fields.items())
        if kind in slicings
    )
    for comparisons in (*of_fields, _of_domains(tallies)):
        for names, groups, others in comparisons:
            documents = int(groups[0].documents.sum())
            if documents < MIN_TO_RANK:
                continue
            min_clusters = subgroup_minimum(groups[0].by_site[1] + others[0].by_site[1])
            for step, (group, rest) in enumerate(zip(groups, others, strict=True)):
                counts = {**group.totals, "removal_rate": group.excluded.sum() / documents}
                compared = disparity.against(group, rest, min_clusters) | disparity.like_for_like(group, rest)
                rows.append({"step": step, "is_clear": True, "tested": False, **names, **counts, **compared})
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    # That domains differ in their scores is no news, and a word with several senses can carry no finding.
    tested, of_topics = table.pop("tested") & table["is_clear"], table["kind"] == "topic"
    lists = (disparity.with_findings(table[part], tested[part]) for part in (of_topics, ~of_topics))
    return pd.concat(lists).sort_index()


def shown_groups(table: pd.DataFrame) -> list[list[str]]:
    """The kind and name of each group to draw: of each kind, those with a finding and then the largest."""
    clear = table[table["is_clear"]].assign(found=table["finding"] == disparity.MORE)
    clear["evidence"] = clear["adjusted_low"].where(clear["found"], 0)
    ranked = clear.sort_values(["evidence", "documents", "group"], ascending=[False, False, True])
    leading = ranked[["kind", "group"]].drop_duplicates().groupby("kind").head(GROUPS_SHOWN)
    return [
        [kind, group]
        for kind in table["kind"].unique()
        for group in leading[leading["kind"] == kind]["group"]
    ]
