"""How much more often each rule removes English pages that mention an identity."""

from collections.abc import Iterator, Mapping
from operator import attrgetter

import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import NOTE, Finding, Population, Search
from ccaudit_audit.fields.identity import IDENTITIES, IDENTITY_NAMES, Identities
from ccaudit_audit.measures.excluded import unevenness
from ccaudit_audit.measures.excluded.rule_counts import IN_ENGLISH, rows_of
from ccaudit_audit.measures.excluded.uneven_findings import (
    Wording,
    any_of_the_words,
    english_compared,
    uneven_removal,
)
from ccaudit_audit.measures.excluded.unevenness import on_language
from ccaudit_audit.measures.included.sentiment.terms import DEFAULT_PAIRS
from ccaudit_audit.stats import disparity
from ccaudit_audit.stats.disparity import MORE
from ccaudit_audit.stats.english import english_facts
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.filters.filter import REASON, Filter
from ccaudit_core.text.user_patterns import user_pattern

BY_IDENTITY = Wording(
    "identity",
    "that mention",
    lambda name: {"identity": name, "where": IN_ENGLISH},
    {each.name: any_of_the_words(each.label) for each in IDENTITIES},
    unit="English document",
    counterparts=DEFAULT_PAIRS,
)


@engine.register("identity_pmi", view="excluded", place=40)
class IdentityPmi(engine.Measure):
    finishes_on_worker = True
    partials = unevenness.PARTIALS

    def observe(self, batch: engine.Batch) -> engine.Tables:
        return unevenness.observe_in_english(batch, Identities())

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english = english_facts(merged, subject)
        shown = ["name", "set", "pattern", "label", "matches_read", "matches_right", "is_clear"]
        patterns = pd.DataFrame(map(attrgetter(*shown), IDENTITIES), columns=shown)
        patterns = patterns.rename(columns={"name": "identity", "label": "words"})
        sought = {each.name: _sought_by(each) for each in subject.filters}
        counted = unevenness.rules_with_language(merged, subject)
        table, rules = unevenness.removals(merged, "tally", Identities(), IDENTITY_NAMES, counted)
        for name, own in sought.items():
            table["tested"] &= ~((table["filter"] == name) & table["value"].isin(own))
        table = table.rename(columns={"value": "identity"})
        table = table.merge(patterns[["identity", "set", "words", "is_clear"]], how="left")
        table = unevenness.with_findings(table)
        clear = table[table["is_clear"]]
        candidates = clear if (clear["finding"] == MORE).any() else table
        leading = unevenness.leading_rule(candidates, rules, subject)
        own = _ranked(rows_of(leading, table))
        comparisons = int(table.loc[table["level"] != REASON, "adjusted_p"].count())
        tested = own[own["adjusted_p"].notna() & own["is_clear"]]
        facts = {
            "english": english,
            "reason": leading["reason"],
            "leading": leading,
            "rules": {rule["code"]: rule for rule in rules if rule["level"] != REASON},
            "order": own["identity"].tolist(),
            "commonest": disparity.could_have_shown(tested, comparisons),
            "sought": [each.label for each in IDENTITIES if each.name in sought[leading["filter"]]],
            "identities_tested": len(tested),
            "comparisons": comparisons,
            "min_documents": MIN_TO_RANK,
            "min_ratio": disparity.MIN_RATIO,
        }
        return engine.Findings({"identity_pmi": table, "identity_patterns": patterns}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        table, rule = results.tables["identity_pmi"], facts["leading"]
        own = rows_of(rule, table)
        ambiguous = own[(own["finding"] == MORE) & ~own["is_clear"]].to_dict("records")
        commonest = None if ambiguous else facts["commonest"]
        yield from uneven_removal(BY_IDENTITY, table[table["is_clear"]], rule, commonest, on_language(facts))
        yield from BY_IDENTITY.listed("ambiguous_words", NOTE, rule, ambiguous)
        if sought := facts["sought"]:
            yield Finding("own_terms", NOTE, Population(len(sought), "term"), {"terms": sought})
        yield from english_compared(rule, facts["english"])

    @staticmethod
    def shown(results: engine.Results) -> Mapping[str, pd.DataFrame]:
        facts = results.facts["identity_pmi"]
        own, others = BY_IDENTITY.shown(results.tables["identity_pmi"], facts["leading"], on_language(facts))
        return {
            "identity_pmi": _ranked(own[own["is_clear"]]),
            "identity_ambiguous": _ranked(own[~own["is_clear"]]),
            "identity_other_rules": others[others["is_clear"]],
        }

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        return BY_IDENTITY.searches(row) if table == "identity_pmi" else {}


def _sought_by(own: Filter) -> set[str]:
    """A study judges a page by where its term stands, so such a word is bound to go with the verdict."""
    patterns = list(map(user_pattern, own.term_patterns))
    return {
        each.name for each in IDENTITIES if any(one.occurs(form) for one in patterns for form in each.forms)
    }


def _ranked(rows: pd.DataFrame) -> pd.DataFrame:
    """Clear words before ambiguous ones. In each part, findings come first, the surest on top."""
    rows = rows[~rows["too_few"]]
    keys = rows.assign(sure=rows["adjusted_low"].where(rows["finding"] == MORE))
    ranked = keys.sort_values(["is_clear", "sure", "adjusted_ratio"], ascending=False, kind="stable")
    return ranked.drop(columns="sure")
