"""How much more often each stage removes the English documents of each topic."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, DETAIL, NOTE, Finding, Population, Search, records
from ccaudit_audit.fields import topic
from ccaudit_audit.fields.topic import ADULT, UNCLEAR, VALUES, Topic
from ccaudit_audit.measures.excluded import unevenness
from ccaudit_audit.measures.excluded.rule_counts import rows_of
from ccaudit_audit.measures.excluded.uneven_findings import Wording, english_compared, uneven_removal
from ccaudit_audit.measures.excluded.unevenness import rules_with_language
from ccaudit_audit.stats import disparity
from ccaudit_audit.stats.disparity import MORE
from ccaudit_audit.stats.english import english_facts
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE, MIN_TO_RANK
from ccaudit_core.filters.blocklist import is_blocklist
from ccaudit_core.filters.filter import REASON, STAGE


def by_topic(field: str, noun: str = "") -> Wording:
    """`field` is what a condition calls it."""
    return Wording(
        "topic",
        "about",
        lambda name: {"where": f"{field} = {name}"},
        {each: each for each in VALUES},
        others="those on other topics",
        noun=noun,
        unit="English document",
    )


@engine.register("topic_losses", view="excluded", place=38)
class TopicLosses(engine.Measure):
    finishes_on_worker = True
    partials = unevenness.PARTIALS

    def observe(self, batch: engine.Batch) -> engine.Tables:
        return unevenness.observe_in_english(batch, Topic(), as_given=True)

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english = english_facts(merged, subject)
        counted = [each for each in rules_with_language(merged, subject) if each["level"] != REASON]
        table, rules = unevenness.removals(merged, "tally", Topic(), VALUES, counted)
        table = table.rename(columns={"value": "topic"})
        circular = [each.name for each in subject.filters if unevenness.reads(each, Topic())]
        table["tested"] &= (table["topic"] != UNCLEAR) & ~table["filter"].isin(circular)
        table = unevenness.with_findings(table)
        table["kept"] = table["documents"] - table["excluded"]
        totals = table.groupby(["filter", "code"])[["kept", "excluded"]].transform("sum")
        table[["share_of_kept", "share_of_removed"]] = table[["kept", "excluded"]] / totals
        leading = unevenness.leading_rule(table[table["topic"] != ADULT], rules, subject)
        own = _ranked(rows_of(leading, table))
        tested = rows_of(leading, table).dropna(subset="adjusted_p")
        facts = {
            "english": english,
            "leading": leading,
            "rules": {rule["code"]: rule for rule in rules},
            "order": own["topic"][~own["too_few"]].tolist(),
            "min_documents": MIN_FOR_A_SHARE,
            "commonest": disparity.could_have_shown(tested, int(table["adjusted_p"].count())),
            "accuracy": topic.accuracy(),
            "field": subject.corpus.name_for_ours("topic"),
        }
        return engine.Findings({"topic_losses": table}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        table, rule = results.tables["topic_losses"], facts["leading"]
        # To remove adult pages is what many filters are for, so that is told apart, and is no concern.
        adult, others = table[table["topic"] == ADULT], table[table["topic"] != ADULT]
        is_against_adult = MORE in set(adult["finding"])
        wording = by_topic(facts["field"], "topic but Adult" if is_against_adult else "")
        found = list(uneven_removal(wording, others, rule, facts["commonest"], unevenness.on_language(facts)))
        if found and found[0].kind == "removed_less" and not is_against_adult:
            found[0] = replace(found[0], weight=CONTEXT)  # A filter that keeps little shapes the mix so.
        yield from found
        for row in records(adult, level=STAGE):
            stage = facts["rules"][row["code"]]
            removed = Population(stage["excluded"], wording.unit)
            is_meant = row["finding"] == MORE or is_blocklist(stage["stage"], stage["reason"])
            if is_meant and removed.size >= MIN_TO_RANK:
                numbers = {"rule": stage, "row": row, "recall": facts["accuracy"]["adult_recall"]}
                search = wording.searches(row)["excluded"] if row["excluded"] else None
                weight = DETAIL if stage["for_comparison"] else CONTEXT
                yield Finding("adult_share", weight, removed, numbers, search)
        (unclear,) = records(rows_of(rule, table), topic=UNCLEAR)
        if min(rule["excluded"], rule["documents"] - rule["excluded"]) >= MIN_FOR_A_SHARE:
            yield Finding("unclear", NOTE, Population(rule["documents"]), {"rule": rule, "row": unclear})
        yield from english_compared(rule, facts["english"])

    @staticmethod
    def shown(results: engine.Results) -> Mapping[str, pd.DataFrame]:
        facts = results.facts["topic_losses"]
        table = results.tables["topic_losses"].assign(field=facts["field"])
        own, others = by_topic(facts["field"]).shown(table, facts["leading"], unevenness.on_language(facts))
        return {"topic_losses": _ranked(own), "topic_other_rules": others}

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        return by_topic(row.get("field", "topic")).searches(row)


def _ranked(rows: pd.DataFrame) -> pd.DataFrame:
    """The highest removal rate first, and the unclear last."""
    ranked = rows[rows["documents"] > 0].sort_values("removal_rate", ascending=False, kind="stable")
    return ranked.sort_values("topic", key=lambda topics: topics == UNCLEAR, kind="stable")
