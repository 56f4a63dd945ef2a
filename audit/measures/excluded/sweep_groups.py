"""For a sweep: how much more often each identity, dialect and leading domain is removed at each threshold."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.partials import Merged
from ccaudit_audit.fields.dialect import DIALECTS, UNKNOWN, DialectModel, dialect_labels
from ccaudit_audit.fields.identity import IDENTITIES, identity_mentions
from ccaudit_audit.measures.excluded.dialect import REFERENCE
from ccaudit_audit.stats import disparity
from ccaudit_audit.stats.disparity import Counts
from ccaudit_audit.stats.independence import stands_alone
from ccaudit_audit.stats.intervals import length_strata, subgroup_minimum
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.text.documents import SITE_GROUPS, Documents
from ccaudit_core.text.english import is_english

LEADING_DOMAINS = 10
GROUPS_SHOWN = 3
KINDS = ("identity", "dialect", "domain")
_COLUMNS = {
    **{"step": "int64", "kind": "str", "group": "str", "label": "str", "is_clear": "bool"},
    **{"documents": "int64", "excluded": "int64", "removal_rate": "float64"},
    **dict.fromkeys(("ratio", "ratio_low", "ratio_high", "ratio_p", "adjusted_ratio"), "float64"),
    **dict.fromkeys(
        ("adjusted_low", "adjusted_high", "adjusted_p", "other_rate", "effective_documents"), "float64"
    ),
}


def group_columns(documents: Documents, model: DialectModel | None) -> dict[str, Any]:
    """What `compared_groups` reads of each document."""
    mentions = identity_mentions(documents)
    starts = np.searchsorted(mentions.documents, np.arange(len(documents) + 1))
    return {
        "english": is_english(documents),
        "identities": pa.ListArray.from_arrays(starts.astype(np.int32), mentions.identities.astype(np.int16)),
        "dialect": (dialect_labels(documents, model) if model else np.full(len(documents), UNKNOWN)).astype(
            np.int8
        ),
        "domain": pa.array(documents.field("domain"), pa.string()),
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
        self, category: str, among: str, *values: object, cluster: str = "site_group"
    ) -> Iterator[tuple[Any, list[Counts]]]:
        """Each category with its counts. `category` and `among` are SQL."""
        rows = self.merged.query(
            f"SELECT category, {cluster}, stratum, count(*), {self._sums} "
            f"FROM (SELECT {category} AS category, * FROM documents WHERE {self.judged} AND {among}) "
            "GROUP BY ALL",
            *values,
        )
        for name, part in rows.groupby("category"):
            counts = np.zeros((part.shape[1] - 3, SITE_GROUPS, len(self._strata)), np.int64)
            counts[:, part[cluster], np.searchsorted(self._strata, part["stratum"])] = (
                part.iloc[:, 3:].to_numpy().T
            )
            yield name, [Counts(excluded, counts[0]) for excluded in counts[1:]]


def _without(whole: list[Counts], part: list[Counts]) -> list[Counts]:
    return [every.without(own) for every, own in zip(whole, part, strict=True)]


def _of_people(tallies: _Tallies) -> Iterator[_Comparison]:
    for _, everyone in tallies.by("0", "english"):
        for number, counts in tallies.by("unnest(identities)", "english"):
            identity = IDENTITIES[number]
            names = {"kind": "identity", "group": identity.name, "label": identity.label}
            yield _Comparison(names | {"is_clear": identity.is_clear}, counts, _without(everyone, counts))
    dialects = {
        DIALECTS[number]: counts
        for number, counts in tallies.by("dialect", f"english AND dialect < {UNKNOWN}")
    }
    reference = dialects.pop(REFERENCE, None)
    for name, counts in dialects.items() if reference else ():
        yield _Comparison({"kind": "dialect", "group": name, "label": name}, counts, reference or [])


def _of_domains(tallies: _Tallies) -> Iterator[_Comparison]:
    leading = tallies.merged.query(
        f"SELECT domain FROM documents WHERE {tallies.judged} AND domain NOT NULL GROUP BY domain "
        f"ORDER BY count(*) DESC, domain LIMIT {LEADING_DOMAINS}"
    )["domain"].tolist()
    if not leading:
        return
    ((_, everyone),) = tallies.by("0", "true")
    among = "list_contains(?, domain)"
    # A domain may be a single site, so its own pages are resampled, against the sites of the rest.
    by_site, by_page = (
        tallies.by("domain", among, leading, cluster=each) for each in ("site_group", "page_group")
    )
    for (domain, sites), (_, pages) in zip(by_site, by_page, strict=True):
        yield _Comparison(
            {"kind": "domain", "group": domain, "label": domain}, pages, _without(everyone, sites)
        )


def compared_groups(
    merged: Merged, judged: str, removals: Sequence[str], is_english: bool, may_test: bool
) -> pd.DataFrame:
    """`removals` are the SQL conditions that remove a document at each threshold. `step` numbers them."""
    tallies, rows = _Tallies(merged, judged, removals), []
    for kind in (_of_people, _of_domains) if is_english else (_of_domains,):
        for names, groups, others in kind(tallies):
            documents = int(groups[0].documents.sum())
            if documents < MIN_TO_RANK:
                continue
            min_clusters = subgroup_minimum(groups[0].by_site[1] + others[0].by_site[1])
            for step, (group, rest) in enumerate(zip(groups, others, strict=True)):
                excluded = int(group.excluded.sum())
                counts = {"documents": documents, "excluded": excluded, "removal_rate": excluded / documents}
                compared = disparity.against(group, rest, min_clusters) | disparity.like_for_like(group, rest)
                rows.append({"step": step, "is_clear": True, **names, **counts, **compared})
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    # That domains differ in their scores is no news, and a word with several senses can carry no finding.
    return disparity.with_findings(table, (table["kind"] != "domain") & table["is_clear"] & may_test)


def shown_groups(table: pd.DataFrame) -> list[list[str]]:
    """The kind and name of each group to draw: of each kind, those with a finding and then the largest."""
    clear = table[table["is_clear"]].assign(found=table["finding"] == disparity.MORE)
    clear["evidence"] = clear["adjusted_low"].where(clear["found"], 0)
    ranked = clear.sort_values(["evidence", "documents", "group"], ascending=[False, False, True])
    leading = ranked[["kind", "group"]].drop_duplicates().groupby("kind").head(GROUPS_SHOWN)
    return [[kind, group] for kind in KINDS for group in leading["group"][leading["kind"] == kind]]
