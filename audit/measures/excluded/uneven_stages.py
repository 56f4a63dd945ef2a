"""One table of stage against group, from every section that tests for uneven removal."""

from collections.abc import Iterator

import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, NOT_FOUND, Finding, Population
from ccaudit_audit.measures.excluded.identity_pmi import BY_IDENTITY
from ccaudit_audit.measures.excluded.rule_counts import audited
from ccaudit_audit.measures.excluded.uneven_findings import counterpart_alike
from ccaudit_audit.stats.disparity import FEWER, MORE
from ccaudit_core.filters.filter import STAGE
from ccaudit_core.text.english import ENGLISH

MAX_GROUPS, MAX_STAGES = 10, 6
ALIKE = "alike"
"""No finding by itself, but it does not differ from its counterpart, which is one."""
_TESTED = ["code", "rule", "documents", "adjusted_ratio", "adjusted_low", "adjusted_high", "finding"]


@engine.register("uneven_stages", view="excluded", place=30)
class UnevenStages(engine.Summary):
    def sum_up(self, results: engine.Results, subject: engine.Subject) -> engine.Findings:
        stages = {rule.code: rule for each in audited(subject.filters) for rule in each.rules()}
        rows = [row for row in _tested(results, subject) if row["code"] in stages]
        table = pd.DataFrame(rows, columns=["field", "value", "group", *_TESTED])
        table = table.drop_duplicates(["field", "value", "code"])  # `--by dialect` repeats a section.
        tested = [code for code in stages if code in set(table["code"])]
        found = table[table["finding"].isin([MORE, FEWER])]
        if len(tested) < 2:
            raise engine.NotApplicable
        shown = table[table["finding"].isin([MORE, FEWER, ALIKE])]
        shown, order = (shown, "adjusted_low") if len(shown) else (table, "documents")
        groups = shown.sort_values(order, ascending=False, kind="stable")["group"].unique().tolist()
        uneven = found["code"].value_counts()
        columns = sorted(tested, key=lambda code: -uneven.get(code, 0))[:MAX_STAGES]
        facts = {
            "groups": groups[:MAX_GROUPS],
            "all_groups": len(groups),
            "stages": [stages[code]._asdict() for code in tested if code in columns],
            "tested_stages": len(tested),
            "fields": list({row["field"]: row["scope"] for row in rows}.values()),
            "uneven": [stages[code].phrase for code in tested if code in uneven],
            "hypothetical": all(each.hypothetical for each in subject.filters),
        }
        table = table[table["group"].isin(groups)].reset_index(drop=True)
        return engine.Findings({"uneven_stages": table}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        kind, weight = ("uneven_stages", CONTEXT) if facts["uneven"] else ("even_stages", NOT_FOUND)
        yield Finding(kind, weight, Population(facts["tested_stages"], "stage"))


def _tested(results: engine.Results, subject: engine.Subject) -> Iterator[engine.Row]:
    """From any table that `unevenness.with_findings` made, whose values stand under their field's name."""
    fields = subject.corpus.derived
    for table in results.tables.values():
        if not {"level", "adjusted_p", *_TESTED} <= set(table.columns):
            continue
        column = "value" if "field" in table else next((each for each in table if each in fields), None)
        table = table[(table["level"] == STAGE) & table["adjusted_p"].notna()]
        with_alike: set[tuple[str, object]] = set()
        for found in engine.records(table, finding=MORE) if column == BY_IDENTITY.name else ():
            alike = counterpart_alike(BY_IDENTITY, table[table["code"] == found["code"]], found)
            with_alike.add((found["code"], alike.get(BY_IDENTITY.name)))
        for row in engine.records(table) if column else ():
            name, value = str(row.get("field", column)), row[column]
            field = fields.prepared.get(name) if "field" in row else fields[name]
            if field and value in field.unclear:
                continue
            if row["finding"] != MORE and (row["code"], value) in with_alike:
                row["finding"] = ALIKE
            title, label = (field.title or name, field.labels.get(value, value)) if field else (name, value)
            scope = {"title": title, "in_english": bool(field and field.languages == (ENGLISH,))}
            yield {**row, "field": name, "value": value, "group": f"{title}: {label}", "scope": scope}
