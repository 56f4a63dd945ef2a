"""The paper's table 1 for a corpus that we did not build: the variants that C4's rules would leave."""

from collections.abc import Iterator
from typing import Self

from ccaudit_audit import engine
from ccaudit_audit.engine import NOTE, Finding, Population
from ccaudit_audit.measures.sizes import IN_ORDER_OF_CLEANING, Sizes
from ccaudit_core.filters.c4.as_filter import C4


@engine.register("what_if_variants", view="excluded", place=25)
class WhatIfVariants(engine.Measure):
    partials = {"sizes": engine.Sum("variant")}

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        if not any(each.name == C4 and each.hypothetical for each in subject.filters):
            raise engine.NotApplicable
        return cls()

    def observe(self, batch: engine.Batch) -> engine.Tables:
        return {"sizes": Sizes().by_variant({**batch.variants, **batch.what_if_variants})}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        table = merged.query(IN_ORDER_OF_CLEANING)[["variant", "documents", "tokens", "bytes"]]
        for unit in ("documents", "tokens"):
            table[f"share_of_{unit}"] = table[unit] / table[unit].iloc[0]
        sizes = table.set_index("variant")[["documents", "tokens", "bytes"]]
        return engine.Findings({"what_if_variants": table}, sizes.to_dict("index"))

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        if "en" not in facts:
            yield Finding("no_blocklist", NOTE, Population(facts["all"]["documents"]))
