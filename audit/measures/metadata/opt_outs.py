"""How much of the text its sites withhold from AI training, by their robots.txt files."""

from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, CONTEXT, Finding, Population, Search
from ccaudit_audit.fields.opted_out import ANY_CRAWLER, KINDS, LACKS, OptedOut
from ccaudit_audit.measures.metadata.slices import rows_by, sums_by
from ccaudit_audit.measures.sizes import Sizes
from ccaudit_audit.stats.too_little import no_urls
from ccaudit_core.fields import Field

ANY, CONTENT_SIGNAL = "any", "Content-Signal"
# A released copy may hold the field already, with the values of other files.
OPTED_OUT = "ccaudit.opted_out = yes"
_COUNTS = ("documents", "judged", "opted_out", "opted_out_tokens")


@engine.register("opt_outs", view="metadata", place=11)
class OptOuts(engine.Measure):
    field: OptedOut
    sizes: Sizes
    by: Mapping[str, Field]

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        if not (subject.settings.robots or any(file.url_field for file in subject.corpus.files)):
            raise engine.NotApplicable
        field = subject.corpus.derived.prepare(OptedOut)
        by = {"language": subject.corpus.language, "topic": subject.corpus.derived["topic"]}
        return cls(field, Sizes.of(subject), by)

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        pages = engine.Sum("outcome", "day", "barred", "by_name", "has_signal")
        return {"pages": pages, **dict.fromkeys(self.by, engine.Rows())}

    def observe(self, batch: engine.Batch) -> engine.Tables:
        documents = batch.included
        judgements, sizes = self.field.judgements(documents), self.sizes.columns(documents)
        pages = engine.table_of(
            outcome=[each.outcome for each in judgements],
            day=[each.date[:10] if each.date else None for each in judgements],
            barred=[",".join(each.barred) for each in judgements],
            by_name=[",".join(each.by_name) for each in judgements],
            has_signal=pa.array([each.has_signal for each in judgements], pa.bool_()),
            **sizes,
        )
        judged = np.array([each.outcome not in LACKS for each in judgements], np.int64)
        opted_out = np.array([each.outcome in KINDS for each in judgements], np.int64)
        counts = (sizes["documents"], judged, opted_out, opted_out * sizes["tokens"])
        columns = dict(zip(_COUNTS, counts, strict=True))
        return {"pages": pages} | {name: rows_by(by, documents, **columns) for name, by in self.by.items()}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        pages = merged.frame("pages")
        counts = {each: int(pages.loc[pages["outcome"] == each, "documents"].sum()) for each in KINDS + LACKS}
        if counts["without_url"] == (documents := int(pages["documents"].sum())):
            raise no_urls()
        judged = pages[~pages["outcome"].isin(LACKS)]
        if judged.empty:
            raise engine.NotMeasured(
                "The files of --robots hold no usable answer from any host of this corpus.",
                "ccaudit datasheet --corpus CORPUS --robots PATH",
            )
        table, days = self._by_agent(judged), judged["day"].dropna()
        facts = {
            "judged_documents": (known := int(judged["documents"].sum())),
            "judged_share": known / documents,
            "judged_share_of_bytes": judged["bytes"].sum() / (pages["bytes"].sum() or float("nan")),
            "unknown_documents": documents - known,
            "opted_out_documents": int(table["documents"][0]),
            "opted_out_share": table["share"][0],
            **{f"{outcome}_documents": count for outcome, count in counts.items()},
            "first_date": min(days, default=None),
            "last_date": max(days, default=None),
            "undated_documents": int(judged.loc[judged["day"].isna(), "documents"].sum()),
            "agents": list(self.field.agents),
        }
        sums = (sums_by(merged, name, by, _COUNTS).assign(field=name) for name, by in self.by.items())
        parts = engine.led_by(pd.concat(sums, ignore_index=True), "field")
        parts["share"] = parts["opted_out"] / parts["judged"].where(parts["judged"] > 0)
        return engine.Findings({"opt_outs": table, "opt_outs_by": parts}, facts)

    def _by_agent(self, judged: pd.DataFrame) -> pd.DataFrame:
        def naming(agent: str, column: str) -> pd.DataFrame:
            return judged[[agent in each.split(",") for each in judged[column]]]

        parts = {ANY: judged[judged["outcome"].isin(KINDS)], CONTENT_SIGNAL: judged[judged["has_signal"]]}
        parts |= {agent: naming(agent, "barred") for agent in (ANY_CRAWLER, *self.field.agents)}
        by_name = {agent: naming(agent, "by_name")["documents"].sum() for agent in parts}
        by_name[ANY] = judged.loc[judged["by_name"] != "", "documents"].sum()
        sizes = self.sizes.names("documents", "tokens", "bytes")
        table = pd.DataFrame({"agent": agent, **part[sizes].sum()} for agent, part in parts.items())
        table["share"] = table["documents"] / judged["documents"].sum()
        table["share_of_tokens"] = table["tokens"] / (judged["tokens"].sum() or float("nan"))
        table["by_name"] = table["agent"].map(by_name)
        table = table.sort_values("documents", ascending=False, kind="stable", ignore_index=True)
        return engine.led_by(table, "agent", "documents", "tokens", "share")

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        corpus = Population(facts["judged_documents"] + facts["unknown_documents"])
        numbers = {name: value for name, value in facts.items() if name != "agents"}
        yield Finding("judged", ANSWER, corpus, numbers, search := Search.of(where=OPTED_OUT))
        if opted_out := facts["opted_out_documents"]:
            kinds = {kind: count for kind in KINDS if (count := facts[f"{kind}_documents"])}
            yield Finding("kinds", CONTEXT, Population(opted_out), {"counts": kinds}, search)

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        return {"documents": Search.of(where=OPTED_OUT)} if row.get("agent") == ANY else {}
