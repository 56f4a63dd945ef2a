"""How often each rule removes English pages of each dialect, and the dialects of each variant."""

from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import NOTE, Finding, Population, Search
from ccaudit_audit.fields.dialect import DIALECTS, MIN_WORDS, DialectModel
from ccaudit_audit.measures.excluded import unevenness
from ccaudit_audit.measures.excluded.rule_counts import IN_ENGLISH, rows_of
from ccaudit_audit.measures.excluded.uneven_findings import Wording, english_compared, uneven_removal
from ccaudit_audit.stats import disparity
from ccaudit_audit.stats.disparity import MORE
from ccaudit_audit.stats.english import english_facts
from ccaudit_audit.stats.independence import stands_alone, with_pool
from ccaudit_audit.stats.shares import SHARE_TYPES, share_of
from ccaudit_core.fields import UNKNOWN
from ccaudit_core.filters.filter import REASON, STAGE
from ccaudit_core.text.english import is_english

_TESTED = [each for each in DIALECTS if each not in (DialectModel.reference, *DialectModel.unclear, UNKNOWN)]
_ESTIMATES = ["removal_rate", "low", "high", "adjusted_ratio", "adjusted_low", "adjusted_high"]
BY_DIALECT = Wording(
    "dialect",
    "whose words are most like",
    lambda name: {"dialect": name, "where": IN_ENGLISH},
    {"aae": "African American English", "hispanic": "Hispanic-aligned English"},
    others="those most like White-aligned English",
    unit="English document",
)


@engine.register("dialect", view="excluded", place=50)
class Dialect(engine.Measure):
    finishes_on_worker = True

    model: DialectModel
    partials = unevenness.PARTIALS | {
        "variants": engine.Sum("variant", "place", "dialect", "site_group", "alone")
    }

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        return cls(subject.corpus.derived.prepare(DialectModel))

    def observe(self, batch: engine.Batch) -> engine.Tables:
        variants = []
        for place, (variant, documents) in enumerate({**batch.variants, **batch.what_if_variants}.items()):
            labels = {"dialect": self.model.derive(documents), "site_group": documents.site_groups}
            alone = stands_alone(documents)
            table = engine.table_of(variant=variant, place=place, **labels, alone=alone, documents=1)
            variants.append(table.filter(is_english(documents)))
        return unevenness.observe_in_english(batch, self.model) | {"variants": pa.concat_tables(variants)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english = english_facts(merged, subject)
        counted = unevenness.rules_with_language(merged, subject)
        table, rules = unevenness.removals(merged, "tally", self.model, DIALECTS, counted)
        table["tested"] &= table["value"].isin(_TESTED)
        names = {"value": "dialect", "rate_low": "low", "rate_high": "high"}
        table = unevenness.with_findings(table.drop(columns=["pmi", "low", "high"]).rename(columns=names))
        leading = unevenness.leading_rule(table, rules, subject)
        own = rows_of(leading, table).copy()
        own.loc[own["too_few"], _ESTIMATES] = np.nan
        comparisons = int(table.loc[table["level"] != REASON, "adjusted_p"].count())
        found = own[own["finding"] == MORE].sort_values("adjusted_low", ascending=False, kind="stable")
        rows = {row["dialect"]: row for row in own.to_dict("records")}
        stages = [rule for rule in rules if rule["level"] != REASON]
        facts = {
            "english": english,
            "reason": leading["reason"],
            "leading": leading,
            "removal_rate": {
                name: None if row["too_few"] else row["removal_rate"] for name, row in rows.items()
            },
            "by_dialect": rows,
            "found": found["dialect"].tolist(),
            "commonest": disparity.could_have_shown(own[own["adjusted_p"].notna()].head(1), comparisons),
            "on_language": [rule["stage"] for rule in stages if rule["on_language"]],
            "comparisons": comparisons,
            "min_words": MIN_WORDS,
        }
        return engine.Findings({"dialect": table, "dialect_shares": _shares(merged.frame("variants"))}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        table, rule, rows = results.tables["dialect"], facts["leading"], facts["by_dialect"]
        yield from uneven_removal(BY_DIALECT, table, rule, facts["commonest"], facts["on_language"])
        rare = [rows[dialect] for dialect in _TESTED if rule["excluded"] and rows[dialect]["too_few"]]
        yield from BY_DIALECT.listed("rare_dialects", NOTE, rule, rare)
        yield from english_compared(rule, facts["english"])
        if unknown := rows[UNKNOWN]["documents"]:
            yield Finding("no_dialect", NOTE, Population(rule["documents"]), {"unknown": unknown})

    @staticmethod
    def shown(results: engine.Results) -> Mapping[str, pd.DataFrame]:
        table, shares = results.tables["dialect"], results.tables["dialect_shares"]
        facts = results.facts["dialect"]
        own, others = BY_DIALECT.shown(table, facts["leading"], facts["on_language"])
        on_language = table["stage"].isin(facts["on_language"]) & (table["level"] == STAGE)
        return {
            "dialect": own.assign(**own[_ESTIMATES].mask(own["too_few"], axis=0)),
            "dialect_other_rules": others,
            "dialect_language_rules": table[on_language & (table["excluded"] > 0)],
            "dialect_shares": shares.assign(is_corpus=shares["variant"] == results.run["variant"]),
        }

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        if table == "dialect":
            return BY_DIALECT.searches(row)
        return {"documents": Search.of(dialect=row["dialect"])} if row.get("is_corpus") else {}


def _shares(labelled: pd.DataFrame) -> pd.DataFrame:
    rows = [
        {"variant": variant, "dialect": dialect} | share_of(with_pool(part), part["dialect"] == dialect)
        for (_, variant), part in labelled.groupby(["place", "variant"])
        for dialect in DIALECTS
    ]
    return pd.DataFrame(rows, columns=["variant", "dialect", *SHARE_TYPES]).astype(SHARE_TYPES)
