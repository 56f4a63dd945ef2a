"""The paper's table 1 for a corpus that we did not build: the variants that C4's rules would leave."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.finding import DETAIL, NOTE, Finding, Population
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Merged, Sum
from ccaudit_audit.engine.results import Facts, Findings, NotApplicable, Results
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.sizes import IN_ORDER_OF_CLEANING, sizes_of
from ccaudit_core.filters.c4.as_filter import C4


@register("what_if_variants", view="excluded", place=25)
class WhatIfVariants(Measure):
    partials = {"sizes": Sum("variant")}

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        if not any(each.name == C4 and each.hypothetical for each in subject.filters):
            raise NotApplicable
        return cls()

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        return {"sizes": sizes_of({**batch.variants, **batch.what_if_variants})}

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        table = merged.query(IN_ORDER_OF_CLEANING)[["variant", "documents", "tokens", "bytes"]]
        for unit in ("documents", "tokens"):
            table[f"share_of_{unit}"] = table[unit] / table[unit].iloc[0]
        sizes = table.set_index("variant")[["documents", "tokens", "bytes"]]
        return Findings({"what_if_variants": table}, sizes.to_dict("index"))

    @staticmethod
    def conclude(facts: Facts, results: Results) -> Iterator[Finding]:
        corpus = Population(facts["all"]["documents"])
        cleanest: dict[Any, Any] = results.tables["what_if_variants"].to_dict("records")[-1]
        yield Finding("cleaned", DETAIL, corpus, cleanest)
        if "en" not in facts:
            yield Finding("no_blocklist", NOTE, corpus)
