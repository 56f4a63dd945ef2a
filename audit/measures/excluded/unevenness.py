"""What the identities and the dialects share: every rule's removals by group, among English documents."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.partials import Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings, Results
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.excluded.rule_counts import (
    ALL,
    RULE_COUNTS,
    count_rules,
    counted_rules,
    judges,
    main_rule,
)
from ccaudit_audit.stats import disparity
from ccaudit_audit.stats.disparity import MORE, Counts
from ccaudit_audit.stats.english import count_english
from ccaudit_audit.stats.independence import stands_alone
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.filters.filter import REASON, STAGE, WHOLE
from ccaudit_core.filters.reasons import ON_LANGUAGE, describe
from ccaudit_core.text.arrays import Ints
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.english import is_english

Record = dict[str, Any]
PARTIALS: dict[str, Rows] = {
    "rules": RULE_COUNTS,
    "english": Sum(),
    "tally": Sum("judge", "cause", "category", "stratum", "site_group"),
}
MAX_REASONS_COMPARED = 60
_NAMED_FOR_LANGUAGE = re.compile(r"(?<![a-z])(lang(uage|id|detect)?s?|english|lid)(?![a-z])", re.IGNORECASE)
# A rule with another name is on language if it removes this much of the other languages, and spares English.
_OTHERS_REMOVED, _ENGLISH_REMOVED = 0.8, 0.1


def observe_groups(batch: Batch, groups_of: Callable[[Documents], tuple[Ints, Ints]]) -> dict[str, pa.Table]:
    """Tables for `PARTIALS`. `groups_of` gives pairs of a document's row and a group that it is in."""
    tallies = []
    for judge, verdicts, pages in judges(batch):
        wanted = verdicts.judged & is_english(pages)
        rows, groups = groups_of(verdicts.documents.where(wanted))
        rows = np.flatnonzero(wanted)[rows]
        for cause, removed in {ALL: verdicts.removed, **verdicts.reasons}.items():
            # A cause needs only its removed pages, since its population is its judge's.
            own = replace(verdicts, judged=wanted if cause == ALL else removed, removed=removed)
            table = disparity.tally(0, own, rows, groups).drop_columns("rule")
            alone = stands_alone(pages)[rows[own.judged[rows]]]
            for name, column in (
                ("judge", pa.repeat(judge, len(table))),
                ("cause", pa.repeat(cause, len(table))),
                ("alone", pa.array(alone)),
            ):
                table = table.append_column(name, column)
            tallies.append(table)
    leading = batch.verdicts.of_filter(batch.verdicts.filters[0].name)
    return {
        "rules": count_rules(batch, english=is_english),
        "english": count_english(batch, leading.documents.where(leading.judged)),
        "tally": pa.concat_tables(tallies),
    }


def rules_with_language(merged: Merged, subject: Subject) -> list[Record]:
    """From `count_rules(batch, english=is_english)`. Each rule says whether it is `on_language`."""
    rules = [rule for rule in counted_rules(merged, subject.filters) if not rule["is_private"]]
    stages = {rule["stage"]: rule for rule in rules if rule["level"] == STAGE}
    for rule in rules:
        rule["on_language"] = rule["level"] != WHOLE and _is_on_language(stages[rule["stage"]], rule)
    return rules


def _is_on_language(stage: Record, rule: Record) -> bool:
    if rule["reason"] in ON_LANGUAGE or _NAMED_FOR_LANGUAGE.search(f"{stage['stage']} {rule['reason']}"):
        return True
    others, others_removed = (
        rule["judged"] - rule["english_judged"],
        rule["removed"] - rule["english_removed"],
    )
    return bool(
        others >= MIN_TO_RANK
        and others_removed >= max(_OTHERS_REMOVED * others, rule["english_removed"])
        and rule["english_removed"] <= _ENGLISH_REMOVED * rule["english_judged"]
    )


def counts_by_rule(
    merged: Merged, rules: Sequence[Record], groups: int
) -> Iterator[tuple[Record, list[Counts], Ints]]:
    """Each rule that is compared, the counts of each group, and how many of each group stand alone.

    A whole filter is taken without its stages on language, and without the documents that they removed.
    """
    reasons = sorted(
        (rule for rule in rules if rule["level"] == REASON), key=lambda rule: -rule["english_removed"]
    )
    wanted = [rule for rule in reasons[:MAX_REASONS_COMPARED] if rule["english_removed"]]
    for judge in dict.fromkeys(rule["judge"] for rule in rules):
        rows = merged.query("SELECT * FROM tally WHERE judge = ?", judge)
        own = [
            rule for rule in rules if rule["judge"] == judge and (rule["level"] != REASON or rule in wanted)
        ]
        on_language = [
            rule["stage"]
            for rule in rules
            if own[0]["level"] == WHOLE
            and (rule["filter"], rule["level"]) == (own[0]["filter"], STAGE)
            and rule["on_language"]
        ]
        everything, left_out = rows["cause"] == ALL, rows["cause"].isin(on_language)
        population = zip(
            *(disparity.counts_of(rows, groups, part) for part in (everything, left_out)), strict=True
        )
        judged = [counts.without(part) for counts, part in population]
        alone = np.bincount(
            rows["category"], rows["alone"] * (everything.astype(int) - left_out), groups
        ).astype(np.int64)
        for rule in own:
            if rule["level"] == REASON:
                removed = disparity.counts_of(rows, groups, rows["cause"] == rule["cause"])
                yield (
                    rule,
                    [Counts(one.excluded, all_.documents) for one, all_ in zip(removed, judged, strict=True)],
                    alone,
                )
            else:
                yield rule | {"without_language": bool(on_language)}, judged, alone


def with_findings(table: pd.DataFrame) -> pd.DataFrame:
    """The stages are one list of comparisons. A single reason must stand out among all rules."""
    tested = table.pop("tested")
    stages = table["level"] != REASON
    corrected = [
        disparity.with_findings(table[stages], tested[stages]),
        disparity.with_findings(table, tested)[~stages],
    ]
    return pd.concat(corrected).sort_index()


def leading_rule(table: pd.DataFrame, rules: Sequence[Record], subject: Subject) -> Record:
    """The stage that is most surely uneven, from the rows that may be headlined; else a filter as a whole."""
    own = [each.name for each in subject.filters if not each.for_comparison]
    found = table[table["filter"].isin(own) & (table["finding"] == MORE) & (table["level"] != REASON)]
    if found.empty:
        return main_rule(rules, subject.filters)
    top = found.sort_values(
        ["level", "adjusted_low"], ascending=False, kind="stable", key=_stages_first
    ).iloc[0]
    return next(
        rule for rule in rules if all(rule[name] == top[name] for name in ("filter", "stage", "level"))
    )


def _stages_first(column: pd.Series) -> pd.Series:
    return column == STAGE if column.name == "level" else column


def named_as_today(findings: Findings, results: Results, *tables: str) -> Findings:
    """Results of the first release name a rule by its reason alone."""
    if "leading" in findings.facts:
        return findings

    def names(reason: Any) -> Record:
        label = reason.map(describe) if isinstance(reason, pd.Series) else describe(reason or "")
        return {"filter": results.run["filters"][0]["name"], "stage": reason, "level": STAGE, "rule": label}

    named = {name: findings.tables[name].assign(**names(findings.tables[name]["reason"])) for name in tables}
    # That release drew the first rule that had removed enough.
    rules = findings.facts.get("rules", {})
    reason = findings.facts.get("reason") or min(
        rules, key=lambda name: bool(rules[name].get("too_few")), default=None
    )
    leading = rules.get(reason, {}) | names(reason) | {"reason": reason}
    leading["hypothetical"] = results.run["filters"][0]["hypothetical"]
    return Findings({**findings.tables, **named}, {**findings.facts, "leading": leading})
