"""Sizes, sources and dates of each term group's documents. Together they would hide the rarer groups."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, DETAIL, Finding, Population, Search, picked
from ccaudit_audit.measures.study.collected import ALL_PAGES, ANY_TARGET, BASELINE_ONLY, TermGroups
from ccaudit_audit.stats.too_little import MIN_TO_RANK

LEADING_SITES = 10
ALL_YEARS = "all years"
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


@engine.register("term_groups", view="metadata", place=4)
class TermGroupSizes(engine.Measure):
    term_groups: TermGroups
    record_fields = ("group", "year", "published_source")
    partials = {"by_site": engine.Sum("group", "site"), "by_year": engine.Sum("group", "year")}
    needs_study = True

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        if subject.settings.group:  # Then every section is about that group.
            raise engine.NotApplicable
        return cls(TermGroups.of(subject))

    def observe(self, batch: engine.Batch) -> engine.Tables:
        documents = batch.included
        members = self.term_groups.members(documents.field("group"))
        groups = engine.Groups.of_masks(members | {ALL_PAGES: np.ones(len(documents), bool)})
        sizes = {"documents": 1, "tokens": documents.tokens.counts, "bytes": documents.sizes}
        sources = np.array(documents.field("published_source"), object)
        dates = {"documents": 1, "stated": sources == "stated", "guessed": sources == "guessed"}
        tables = {
            "by_site": engine.table_of(site=documents.sites, **sizes),
            "by_year": engine.table_of(year=pa.array(documents.field("year"), pa.int64()), **dates),
        }
        return {name: groups.label(table, "group") for name, table in tables.items()}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        years = merged.frame("by_year")
        if years.empty:
            raise engine.NotApplicable
        names = [*self.term_groups.subjects, BASELINE_ONLY, ALL_PAGES]
        every_year = pd.MultiIndex.from_product([names, sorted(set(years["year"]))], names=["group", "year"])
        years = years.set_index(["group", "year"]).reindex(every_year, fill_value=0)
        sizes = merged.query(_SIZES).set_index("group").reindex(names)
        counts = ["documents", "tokens", "bytes", "sites"]
        sizes[counts] = sizes[counts].fillna(0).astype("int64")
        documents = sizes["documents"].where(sizes["documents"] > 0)
        sizes["share"] = sizes["documents"] / documents[ALL_PAGES]
        sizes["mean_tokens"] = sizes["tokens"] / documents
        sizes["stated_date_share"] = years["stated"].groupby("group").sum() / documents
        sites = merged.query(_SITES)
        ranked = sizes.index[sizes["documents"] >= MIN_TO_RANK].difference([ANY_TARGET, ALL_PAGES])
        by_year = years["documents"].unstack("group")[names]
        by_year.loc[ALL_YEARS] = by_year.sum()
        by_year = by_year.rename(index=str).rename_axis(index="year", columns=None)
        tables = {
            "term_groups": sizes.reset_index(),
            "term_group_sites": sites,
            "term_group_years": years.reset_index(),
            "documents_by_year": by_year.reset_index(),
        }
        facts = {
            "targets": list(self.term_groups.targets),
            "target_documents": sizes["documents"][list(self.term_groups.targets)].to_dict(),
            "by_year": {group: by_year[group].to_dict() for group in names},
            "largest_sites": sites[sites["group"].isin(ranked)].groupby("group").head(3).to_dict("records"),
            "documents": int(documents[ALL_PAGES]),
            "baseline_only_documents": int(sizes.loc[BASELINE_ONLY, "documents"]),
            "baseline_only_share": float(sizes.loc[BASELINE_ONLY, "share"]),
            "leading_sites": LEADING_SITES,
            "min_documents": MIN_TO_RANK,
        }
        return engine.Findings(tables, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        documents, targets = Population(facts["documents"]), ",".join(facts["targets"])
        sizes = picked(facts, "target_documents", "baseline_only_documents")
        sizes["on_subject"] = documents.size - facts["baseline_only_documents"]
        yield Finding("group_sizes", CONTEXT, documents, sizes, Search.of(where=f"group = {targets}"))
        if facts["baseline_only_share"] > 0.5:
            search = Search.of(where=f"group != {targets}")
            yield Finding("mostly_baseline", DETAIL, documents, picked(facts, "baseline_only_share"), search)

    @staticmethod
    def searches(table: str, row: engine.Row) -> dict[str, Search]:
        narrowed = {name: row[name] for name in ("site", "year") if row.get(name, ALL_YEARS) != ALL_YEARS}
        groups = {name: name for name in row} if table == "documents_by_year" else {"documents": row["group"]}
        return {
            column: Search.of(group=group, **narrowed)
            for column, group in groups.items()
            if group not in ("year", ANY_TARGET, BASELINE_ONLY, ALL_PAGES)
        }
