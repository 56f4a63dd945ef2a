"""Sizes, sources and dates of each term group's documents. Together they would hide the rarer groups."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings, NotApplicable
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.study.collected import ALL_PAGES, BASELINE_ONLY, TermGroups
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.ledger.schema import STUDY_VARIANT

LEADING_SITES = 10
_SIZES = f"""
    SELECT "group", sum(documents)::BIGINT AS documents, sum(tokens)::BIGINT AS tokens,
        sum(bytes)::BIGINT AS bytes, count(site) AS sites,
        coalesce(sum(documents) FILTER (place <= {LEADING_SITES} AND site IS NOT NULL), 0) / sum(documents)
            AS leading_sites_share
    FROM (SELECT *, row_number() OVER (PARTITION BY "group" ORDER BY site IS NULL, documents DESC) AS place
          FROM by_site)
    GROUP BY ALL"""
_SITES = """
    SELECT "group", site, documents, tokens, documents / sum(documents) OVER (PARTITION BY "group") AS share
    FROM by_site ORDER BY "group", documents DESC, site"""


@register("term_groups", view="metadata", place=4)
@dataclass(frozen=True)
class TermGroupSizes(Measure):
    groups: TermGroups
    variant: str

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        if subject.settings.group:  # Then every section is about that group.
            raise NotApplicable
        return cls(TermGroups.of(subject), subject.variant)

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"by_site": Sum("group", "site"), "by_year": Sum("group", "year")}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        assert batch.ledger is not None
        documents, rows = batch.included, np.flatnonzero(np.array(batch.ledger[f"in_{self.variant}"], bool))
        held, years, sources = (
            [column[row] for row in rows.tolist()]
            for name in (self._groups_column, "year", "published_source")
            for column in [batch.ledger[name]]
        )
        pages = pa.table(
            {
                "site": pa.array(documents.sites, pa.string()),
                "year": pa.array(years, pa.int64()),
                "documents": np.ones(len(rows), np.int64),
                "tokens": documents.tokens.counts,
                "bytes": documents.sizes,
                **{
                    kind: np.array([source == kind for source in sources], bool)
                    for kind in ("stated", "guessed")
                },
            }
        )
        members = self.groups.members(held) | {ALL_PAGES: np.ones(len(rows), bool)}
        table = pa.concat_tables(
            pages.append_column("group", pa.repeat(group, len(rows))).filter(mask)
            for group, mask in members.items()
        )
        return {
            "by_site": table.select(["group", "site", "documents", "tokens", "bytes"]),
            "by_year": table.select(["group", "year", "documents", "stated", "guessed"]),
        }

    @property
    def _groups_column(self) -> str:
        """In the study a page belongs to a group only if that group's term is in its main text."""
        return "study_groups" if self.variant == STUDY_VARIANT else "term_groups"

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        years = merged.frame("by_year")
        if years.empty:
            raise NotApplicable
        names = [*self.groups.subjects, BASELINE_ONLY, ALL_PAGES]
        every_year = pd.MultiIndex.from_product([names, sorted(set(years["year"]))], names=["group", "year"])
        years = years.set_index(["group", "year"]).reindex(every_year, fill_value=0)
        sizes = merged.query(_SIZES).set_index("group").reindex(names)
        counts = ["documents", "tokens", "bytes", "sites"]
        sizes[counts] = sizes[counts].fillna(0).astype("int64")
        documents = sizes["documents"].where(sizes["documents"] > 0)
        sizes["share"] = sizes["documents"] / documents[ALL_PAGES]
        sizes["mean_tokens"] = sizes["tokens"] / documents
        sizes["stated_date_share"] = years["stated"].groupby("group").sum() / documents
        tables = {
            "term_groups": sizes.reset_index(),
            "term_group_sites": merged.query(_SITES),
            "term_group_years": years.reset_index(),
        }
        facts = {
            "targets": list(self.groups.targets),
            "documents": int(documents[ALL_PAGES]),
            "baseline_only_documents": int(sizes.loc[BASELINE_ONLY, "documents"]),
            "baseline_only_share": float(sizes.loc[BASELINE_ONLY, "share"]),
            "leading_sites": LEADING_SITES,
            "min_documents": MIN_TO_RANK,
        }
        return Findings(tables, facts)
