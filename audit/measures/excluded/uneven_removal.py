"""How much more often each stage removes the documents of each value of a `--by` field."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import Finding, Search
from ccaudit_audit.measures.excluded import rule_counts, unevenness
from ccaudit_audit.measures.excluded.rule_counts import Record
from ccaudit_audit.measures.excluded.uneven_findings import Wording, uneven_removal
from ccaudit_audit.measures.metadata import slices
from ccaudit_audit.stats import disparity
from ccaudit_audit.stats.disparity import MORE
from ccaudit_core.fields import Field
from ccaudit_core.filters.filter import STAGE
from ccaudit_core.text.english import is_english


def by_value(name: str, column: str, are_bands: bool) -> Wording:
    def options(value: str) -> dict[str, list[str]]:
        return {"where": slices.conditions(name, value, are_bands)}

    noun = f"value of {name}"
    return Wording(column, f"whose {name} is", options, noun=noun, scope=f" with a {noun}")


@engine.register("uneven_removal", view="excluded", place=35)
class UnevenRemoval(engine.Measure):
    stores_findings = True

    fields: Mapping[str, Field]

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        if not subject.settings.by:
            raise engine.NotApplicable
        return cls(slices.by_fields(subject))

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        tables: dict[str, engine.Rows] = {"rules": rule_counts.RULE_COUNTS}
        for number in range(len(self.fields)):
            tables |= {f"values_{number}": engine.Rows(), f"tally_{number}": unevenness.TALLY}
        return tables

    def observe(self, batch: engine.Batch) -> engine.Tables:
        tables = {"rules": rule_counts.count_rules(batch, english=is_english)}
        # A stage is credited with the value that a page had when its filter was given it, as in `--where`.
        stages = [
            (stage.name, replace(batch.verdicts[stage.name], documents=pages, reasons={}), pages)
            for each in batch.verdicts.filters
            for pages in [batch.verdicts.of_filter(each.name).documents]
            for stage in each.stages
        ]
        for number, field in enumerate(self.fields.values()):
            tables[f"values_{number}"] = slices.rows_by(field, batch.pages, documents=batch.chosen)
            tables[f"tally_{number}"] = unevenness.tally(field, stages)
        return tables

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        stages = [each for each in unevenness.rules_with_language(merged, subject) if each["level"] == STAGE]
        rows, rules, kinds = [], {}, {}
        for number, (name, field) in enumerate(self.fields.items()):
            slicing = slices.slicing_of(merged, f"values_{number}", name, field)
            if not slicing.labels or (slicing.overlaps and slicing.kind == "bands"):
                continue  # A page would count twice in a band that holds two of its numbers.
            label = f"if(value = '{unevenness.EVERYONE}', value, {slicing.sql})"
            tally = f"(SELECT * REPLACE ({label} AS value) FROM tally_{number})"
            is_of_language = bool(field.languages) or unevenness.is_named_for_language(name)
            own: list[Record] = [
                each | {"on_language": each["on_language"] and is_of_language} for each in stages
            ]
            if field.is_like_a_blocklist:
                own = [each for each in own if each["stage"] not in rule_counts.blocklists(merged)]
            if not own:
                continue
            values = [each for each in slicing.labels if each != slices.NONE]
            found, rules[name] = unevenness.removals(merged, tally, field, values, own)
            circular = [each.name for each in subject.filters if unevenness.reads(each, field)]
            found["tested"] &= ~(found["filter"].isin(circular) | found["value"].isin(field.unclear))
            rows.append(found.assign(field=name))
            kinds[name] = slicing.kind
        if not rows:
            raise engine.NotApplicable
        table = unevenness.with_findings(engine.led_by(pd.concat(rows), "field"))
        fields = {name: _summary(table, name, own) | {"kind": kinds[name]} for name, own in rules.items()}
        return engine.Findings({"uneven_removal": table}, {"fields": fields})

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        table = results.tables["uneven_removal"]
        for name, field in facts["fields"].items():
            wording, own = by_value(name, "value", field["kind"] == "bands"), table[table["field"] == name]
            yield from uneven_removal(wording, own, field["leading"], field["commonest"])

    @staticmethod
    def shown(results: engine.Results) -> Mapping[str, pd.DataFrame]:
        table, fields = results.tables["uneven_removal"], results.facts["uneven_removal"]["fields"]
        leading = pd.concat(
            rule_counts.rows_of(each["leading"], table[table["field"] == name])
            for name, each in fields.items()
        )
        findings_first = leading.sort_values("finding", key=lambda it: it == "", kind="stable")
        return {"uneven_removal": findings_first[~findings_first["too_few"]]}

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        where = slices.conditions(row["field"], row["value"])
        return rule_counts.rule_searches(row, where=where) if where else {}


def _summary(table: pd.DataFrame, name: str, rules: Sequence[engine.Row]) -> dict[str, Any]:
    """The stage that is most surely uneven, or else the one that removes the most."""
    audited = [each for each in rules if not each["for_comparison"]] or rules
    own = table[(table["field"] == name) & table["code"].isin([each["code"] for each in audited])]
    surest = own[own["finding"] == MORE].groupby("code")["adjusted_low"].max()
    leading = max(
        audited, key=lambda rule: (surest.get(rule["code"], 0), not rule["on_language"], rule["excluded"])
    )
    tested = rule_counts.rows_of(dict(leading), own).dropna(subset="adjusted_p")
    comparisons = int(table["adjusted_p"].count())
    return {"leading": leading, "commonest": disparity.could_have_shown(tested, comparisons)}
