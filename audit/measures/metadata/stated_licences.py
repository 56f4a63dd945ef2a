"""How much text stands under each licence, where the records state one."""

import re
from collections.abc import Iterator
from typing import Self

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, Finding, Population, records
from ccaudit_audit.measures.metadata.slices import MISSING, NONE, OTHER, rows_by, search_for, sums_by
from ccaudit_audit.measures.sizes import Sizes
from ccaudit_core.fields import OwnField

_LICENCE_FIELD = re.compile(r"(.*\.)?(oa_|detected_)?licen[cs]es?(_(abbr|name|type|url))?", re.IGNORECASE)
_SIZES = ["documents", "tokens", "bytes"]


@engine.register("stated_licences", view="metadata", place=11)
class StatedLicences(engine.Measure):
    field: OwnField
    partials = {"pages": engine.Rows()}

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        if not (names := list(filter(_LICENCE_FIELD.fullmatch, subject.corpus.fields))):
            raise engine.NotApplicable
        return cls(OwnField(min(names, key=len)))

    def observe(self, batch: engine.Batch) -> engine.Tables:
        return {"pages": rows_by(self.field, batch.included, **Sizes().columns(batch.included))}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        table = sums_by(merged, "pages", self.field, _SIZES).rename(columns={"value": "licence"})
        # A document that states several licences has a row for each.
        documents, tokens = merged.row(
            "SELECT count(*), sum(tokens) FROM (SELECT DISTINCT serial, tokens FROM pages)"
        )
        table["share"] = table["documents"] / documents
        table["share_of_tokens"] = table["tokens"] / (tokens or float("nan"))
        unstated = table.loc[table["licence"].isin([MISSING, NONE]), "documents"].sum()
        facts = {"field": self.field.name, "documents": documents, "unstated_documents": int(unstated)}
        return engine.Findings({"stated_licences": table}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        rows = records(results.tables["stated_licences"])
        largest = next((each for each in rows if each["licence"] not in (OTHER, MISSING, NONE)), None)
        numbers = {"largest": largest, "unstated": facts["unstated_documents"]}
        search = largest and search_for(facts["field"], largest["licence"])
        yield Finding("licences", CONTEXT, Population(facts["documents"]), numbers, search or None)
