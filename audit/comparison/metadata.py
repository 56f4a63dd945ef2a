"""Sizes, sources, lengths and fields, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.comparison import sided
from ccaudit_audit.comparison.pair import SIDES
from ccaudit_audit.engine import Groups
from ccaudit_audit.fields.origin import Suffix
from ccaudit_audit.measures.metadata import slices
from ccaudit_audit.stats import intervals as statistics
from ccaudit_audit.stats.independence import stands_alone, with_pool
from ccaudit_core.fields import Field

_SITES = """
    WITH sided AS (
        SELECT site, sum(if(side = 'a', documents, 0))::BIGINT AS documents_a,
                     sum(if(side = 'b', documents, 0))::BIGINT AS documents_b,
                     sum(if(side = 'a', tokens, 0))::BIGINT AS tokens_a,
                     sum(if(side = 'b', tokens, 0))::BIGINT AS tokens_b
        FROM by_site GROUP BY site
    )
    SELECT *, tokens_a / nullif(sum(tokens_a) OVER (), 0) AS share_a,
              tokens_b / nullif(sum(tokens_b) OVER (), 0) AS share_b, share_b - share_a AS difference
    FROM sided QUALIFY site IS NOT NULL ORDER BY abs(difference) DESC, site
"""


@dataclass(frozen=True)
class ComparedSources(sided.Sided):
    name = "compared_sources"

    partials = {"by_site": engine.Sum("side", "site"), "by_tld": sided.MEMBERS}

    def observe_documents(self, batch: engine.Batch) -> engine.Tables:
        documents = batch.included
        return {
            "by_site": engine.table_of(site=documents.sites, documents=1, tokens=documents.tokens.counts),
            "by_tld": sided.members(documents, Groups.of(pa.array(Suffix().derive(documents), pa.string()))),
        }

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        counted = merged.frame("by_tld")
        named = counted.dropna()
        for side in sorted(set(SIDES) - set(named["side"])):
            raise engine.NotMeasured(
                f"No document of {side.upper()} has a URL.", "ccaudit compare A B --url-field FIELD"
            )
        largest = named.groupby("item")["documents"].sum().sort_values(ascending=False, kind="stable")
        sites = merged.query(_SITES)
        in_a, in_b = (sites[f"documents_{side}"] > 0 for side in SIDES)
        tlds = sided.document_shares(counted, "tld", {tld: tld for tld in largest.index})
        facts = {
            "sites_a": int(in_a.sum()),
            "sites_b": int(in_b.sum()),
            "sites_in_both": int((in_a & in_b).sum()),
            "sites_that_differ": int((sites["difference"] != 0).sum()),
        }
        return engine.Findings({"compared_tlds": tlds, "compared_sites": sites}, facts | sided.summary(tlds))


@dataclass(frozen=True)
class ComparedLengths(sided.Sided):
    name = "compared_lengths"

    partials = {"bands": sided.MEMBERS, "totals": engine.Sum("side", "site_group", "alone")}

    def observe_documents(self, batch: engine.Batch) -> engine.Tables:
        documents = batch.included
        tokens, alone = documents.tokens.counts, stands_alone(documents)
        totals = engine.table_of(site_group=documents.site_groups, alone=alone, tokens=tokens, documents=1)
        # As in a datasheet, band 1 holds length 1, band 2 lengths 2 to 3, band 3 lengths 4 to 7, and so on.
        return {"bands": sided.members(documents, Groups.of(pa.array(np.frexp(tokens)[1]))), "totals": totals}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        counted, totals = merged.frame("bands"), merged.frame("totals")
        bands = range(int(counted["item"].min()), int(counted["item"].max()) + 1)
        table = sided.document_shares(counted, "min_tokens", {band: 2**band // 2 for band in bands})
        table.insert(1, "max_tokens", [2**band - 1 for band in bands])
        totals = with_pool(totals, sided.independence_is_assumed(totals))
        tokens, documents = sided.by_site_group(totals, "tokens"), sided.by_site_group(totals, "documents")
        gap = statistics.jackknife(
            lambda sums: sums[:, 1] / sums[:, 3] - sums[:, 0] / sums[:, 2],
            np.vstack((tokens, documents)).T,
            int(np.count_nonzero(documents, axis=1).min()),
        )
        means = sided.by_side("mean", (tokens.sum(axis=1) / documents.sum(axis=1)).tolist())
        facts = means | {"difference": gap.value, "low": gap.low, "high": gap.high}
        return engine.Findings({"compared_lengths": table}, facts | sided.summary(table))


@dataclass(frozen=True)
class ComparedFields(sided.Sided):
    name = "compared_fields"
    fields: Mapping[str, Field]

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        if not (fields := slices.by_fields(subject)):
            raise engine.NotApplicable
        return cls(fields)

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        return {f"field_{number}": engine.Rows() for number in range(len(self.fields))}

    def observe_documents(self, batch: engine.Batch) -> engine.Tables:
        pages = batch.included
        rows = slices.page_rows(pages, documents=1, site_group=pages.site_groups, alone=stands_alone(pages))
        groups = (slices.groups_of(each, each(pages)) for each in self.fields.values())
        return {name: each.label(rows, "value") for name, each in zip(self.partials, groups, strict=True)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        tables = []
        for (name, field), stored in zip(self.fields.items(), self.partials, strict=True):
            slicing = slices.slicing_of(merged, stored, name, field)
            counted = merged.query(
                "SELECT side, value AS item, site_group, alone, count(DISTINCT serial) AS documents "
                f"FROM {slicing.rows} GROUP BY side, site_group, alone, ROLLUP (value)"
            )
            held, pooled = set(counted["item"]), (slices.OTHER, slices.MISSING)
            labels = {each: each for each in (*slicing.labels, *pooled) if each in held}
            table = sided.document_shares(counted, "value", labels, (*pooled, *field.unclear))
            tables.append(table.assign(field=name))
        table = engine.led_by(pd.concat(tables), "field")
        return engine.Findings({"compared_fields": table}, sided.summary(table))
