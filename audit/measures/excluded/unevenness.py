"""Every rule's removals by the values of a field, among the documents that have one."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine import Batch, Facts, Merged, Subject, Sum, table_of
from ccaudit_audit.measures.excluded import rule_counts
from ccaudit_audit.measures.excluded.rule_counts import ALL, Record
from ccaudit_audit.measures.metadata.slices import groups_of, is_among
from ccaudit_audit.stats import disparity
from ccaudit_audit.stats import intervals as statistics
from ccaudit_audit.stats.disparity import MORE, Counts, counts_of, without
from ccaudit_audit.stats.english import count_english
from ccaudit_audit.stats.independence import is_assumed, stands_alone, with_pool
from ccaudit_audit.stats.shares import columns
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.fields import UNKNOWN, Field
from ccaudit_core.filters.filter import REASON, STAGE, WHOLE, Filter
from ccaudit_core.filters.on_field import rule_of
from ccaudit_core.filters.reasons import ON_LANGUAGE
from ccaudit_core.filters.verdicts import Verdicts
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.english import is_english

TALLY = Sum("judge", "cause", "value", "stratum", "site_group", "alone")
PARTIALS = rule_counts.RULES_AND_ENGLISH | {"tally": TALLY}
EVERYONE = ""
"""In a tally, in place of a value: all the documents that have one."""
MAX_REASONS_COMPARED = 60
_NAMED_FOR_LANGUAGE = re.compile(r"(?<![a-z])(lang(uage|id|detect)?s?|english|lid)(?![a-z])", re.IGNORECASE)
# A rule with another name is on language if it removes this much of the other languages, and spares English.
_OTHERS_REMOVED, _ENGLISH_REMOVED = 0.8, 0.1


def tally(
    field: Field, judged: Iterable[tuple[str, Verdicts, Documents]], as_given: bool = False
) -> pa.Table:
    """Rows for `TALLY`, from what `judges` gives.

    A page has the value of the text that each rule saw or, `as_given`, of the text that its filter was given.
    """
    tallies = []
    for judge, verdicts, pages in judged:
        wanted = verdicts.judged & field.speaks_about(pages)
        # Of all the pages, whose words are split already. Those of a subset would be split again.
        every = field(pages) if as_given else field.derive(verdicts.documents) if wanted.any() else []
        groups = groups_of(field, list(compress(every, wanted)))
        rows = np.flatnonzero(wanted)[groups.rows[np.asarray(groups.names.is_valid())]]
        everyone = np.flatnonzero(np.bincount(rows))
        values = pa.concat_arrays([groups.names.drop_null(), pa.repeat(EVERYONE, len(everyone))])
        rows = np.concatenate((rows, everyone))
        described = {
            "value": values,
            "stratum": statistics.length_strata(verdicts.documents.word_counts)[rows].astype(np.int8),
            "site_group": pages.site_groups[rows].astype(np.int16),
            "documents": 1,
            "alone": stands_alone(pages)[rows],
        }
        for cause, removed in rule_counts.by_cause(verdicts).items():
            # A cause needs only its removed pages, since its population is its judge's.
            table = table_of(judge=judge, cause=cause, **described, excluded=removed[rows])
            tallies.append(table if cause == ALL else table.filter(removed[rows]))
    return pa.concat_tables(tallies)


def observe_in_english(batch: Batch, field: Field, as_given: bool = False) -> dict[str, pa.Table]:
    """Tables for `PARTIALS`."""
    leading = batch.verdicts.of_filter(batch.verdicts.filters[0].name)
    return {
        "rules": rule_counts.count_rules(batch, english=is_english),
        "english": count_english(batch, leading.documents.where(leading.judged)),
        "tally": tally(field, rule_counts.judges(batch), as_given),
    }


def removals(
    merged: Merged, table: str, field: Field, values: Sequence[str], rules: Sequence[Record]
) -> tuple[pd.DataFrame, list[Record]]:
    """From a `TALLY`: a row for each rule and value, for `with_findings`, and the facts of each rule."""
    rows, facts = [], []
    for rule, (*counts, everyone), assumed in _counts_by_rule(merged, table, rules, [*values, EVERYONE]):
        facts.append(rule_counts.as_fact(rule) | disparity.population(everyone, assumed))
        is_tested = not (rule["on_language"] or assumed)
        by_value, nobody = dict(zip(values, counts, strict=True)), everyone.without(everyone)
        placed = everyone.without(by_value.get(field.unplaced or EVERYONE, nobody))
        for value, pages in by_value.items():
            if field.reference is None:
                others = placed if value == field.unplaced else placed.without(pages)
            elif value in (field.reference, UNKNOWN):
                others = nobody
            else:
                others = by_value.get(field.reference, nobody)
            effects = _effects(pages, others, everyone)
            rows.append({**rule_counts.names_of(rule), "value": value, **effects, "tested": is_tested})
    return pd.DataFrame(rows), facts


def _effects(own: Counts, others: Counts, everyone: Counts) -> Record:
    """PMI is log2 of P(removed | value) / P(removed). With no removal it has an upper limit only."""
    min_clusters = statistics.subgroup_minimum(everyone.by_site[1])
    lift = statistics.share_ratio(own.by_site, everyone.by_site, min_clusters, pooled=True)
    return {
        **own.totals,
        **columns("pmi", statistics.Estimate(*(math.log2(each) if each else None for each in lift[:3])), ""),
        **columns("removal_rate", statistics.share(*own.by_site, min_clusters, pooled=True), "rate_"),
        **disparity.against(own, others, min_clusters),
        **disparity.like_for_like(own, others),
    }


def reads(what_if: Filter, field: Field) -> bool:
    """That a rule on a field goes by its values is no news."""
    rule = rule_of(what_if)
    return rule is not None and is_among(field, [each.about for each in rule.conditions])


def on_language(facts: Facts) -> list[str]:
    return [code for code, stage in facts["rules"].items() if stage["on_language"]]


def is_named_for_language(name: str) -> bool:
    return bool(_NAMED_FOR_LANGUAGE.search(name))


def rules_with_language(merged: Merged, subject: Subject) -> list[Record]:
    """From `count_rules(batch, english=is_english)`. Each rule says whether it is `on_language`."""
    rules = rule_counts.public_rules(merged, subject.filters)
    stages = {rule["stage"]: rule for rule in rules if rule["level"] == STAGE}
    for rule in rules:
        rule["on_language"] = rule["level"] != WHOLE and _is_on_language(stages[rule["stage"]], rule)
    return rules


def _is_on_language(stage: Record, rule: Record) -> bool:
    if rule["reason"] in ON_LANGUAGE or is_named_for_language(f"{stage['stage']} {rule['reason']}"):
        return True
    others = rule["judged"] - rule["english_judged"]
    others_removed = rule["removed"] - rule["english_removed"]
    return bool(
        others >= MIN_TO_RANK
        and others_removed >= max(_OTHERS_REMOVED * others, rule["english_removed"])
        and rule["english_removed"] <= _ENGLISH_REMOVED * rule["english_judged"]
    )


def _counts_by_rule(
    merged: Merged, table: str, rules: Sequence[Record], values: Sequence[str]
) -> Iterator[tuple[Record, list[Counts], bool]]:
    """Each rule that is compared, the counts of each value, and whether independence is only assumed.

    A whole filter is taken without its stages on language, and without the documents that they removed.
    """
    groups = len(values)
    reasons = [rule for rule in rules if rule["level"] == REASON and rule["english_removed"]]
    wanted = nlargest(MAX_REASONS_COMPARED, reasons, key=lambda rule: rule["english_removed"])
    numbered = f"SELECT * EXCLUDE (value), list_position(?, value) - 1 AS category FROM {table}"
    for judge in (rule for rule in rules if rule["level"] != REASON):
        rows = merged.query(f"{numbered} WHERE judge = ? AND category NOT NULL", values, judge["judge"])
        stages = (rule for rule in rules if (rule["filter"], rule["level"]) == (judge["filter"], STAGE))
        skipped = [stage["stage"] for stage in stages if stage["on_language"] and judge["level"] == WHOLE]
        everything, left_out = rows["cause"] == ALL, rows["cause"].isin(skipped)
        compared = rows["documents"] * (everything.astype(int) - left_out) * (rows["category"] == groups - 1)
        assumed = is_assumed((compared * rows["alone"]).sum(), compared.sum())
        rows = with_pool(rows, assumed)
        judged = without(counts_of(rows, groups, everything), counts_of(rows, groups, left_out))
        yield judge | {"without_language": bool(skipped)}, judged, assumed
        for reason in (rule for rule in reasons if rule["judge"] == judge["judge"] and rule in wanted):
            removed = zip(counts_of(rows, groups, rows["cause"] == reason["cause"]), judged, strict=True)
            yield reason, [Counts(own.excluded, every.documents) for own, every in removed], assumed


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
        return rule_counts.main_rule(rules, subject.filters)
    if (found["level"] == STAGE).any():
        found = found[found["level"] == STAGE]
    top = found.sort_values("adjusted_low", ascending=False, kind="stable").iloc[0]
    return next(
        rule for rule in rules if all(rule[name] == top[name] for name in ("filter", "stage", "level"))
    )
