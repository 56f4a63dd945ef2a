"""What each reason removes: in all, alone, and together with each other reason of its stage."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, compress, takewhile

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, DETAIL, NOTE, Finding, Population, Search
from ccaudit_audit.measures.excluded.funnel import REASONS_NAMED
from ccaudit_audit.measures.excluded.reconciliation import reconcile
from ccaudit_audit.measures.excluded.rule_counts import (
    RULE_COUNTS,
    Record,
    as_fact,
    count_rules,
    counted_rules,
    with_intervals,
)
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.filters.filter import REASON, STAGE
from ccaudit_core.filters.reasons import RARE_REASONS, SUPPLIED

_BETWEEN = "\n"  # No reason holds one.
_COMBINATIONS = pa.schema({"stage": pa.string(), "reasons": pa.string(), "documents": pa.int64()})
_COUNTS = ["documents", "only_reason", "shared", "judged", "removal_rate"]
_COLUMNS = ["stage", "reason", *_COUNTS, "filter", "rule", "code"]
_OVERLAPS = ["stage", "reason", "other_reason", "documents", "rule", "other_rule"]


@engine.register("exclusions", view="excluded", place=20)
class Exclusions(engine.Measure):
    partials = {"rules": RULE_COUNTS, "combinations": engine.Sum("stage", "reasons")}

    def observe(self, batch: engine.Batch) -> engine.Tables:
        rows = []
        for stage, verdicts in batch.verdicts.items():
            if verdicts.reasons:
                failed = np.column_stack(list(verdicts.reasons.values()))[verdicts.removed]
                for flags, count in zip(*np.unique(failed, axis=0, return_counts=True), strict=True):
                    reasons = _BETWEEN.join(sorted(compress(verdicts.reasons, flags)))
                    rows.append({"stage": stage, "reasons": reasons, "documents": count})
        return {"rules": count_rules(batch), "combinations": pa.Table.from_pylist(rows, _COMBINATIONS)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        rules = counted_rules(merged, subject.filters)
        stages = [stage for each in subject.filters for stage in reconcile(each, rules, subject).stages]
        found = merged.frame("combinations").to_dict("records")
        rows, pairs = [], []
        for stage in (stage for stage in stages if "judge" in stage):
            reasons = [rule for rule in rules if (rule["stage"], rule["level"]) == (stage["stage"], REASON)]
            own = {row["reasons"]: row["documents"] for row in found if row["stage"] == stage["stage"]}
            listed, overlaps = _by_reason(_as_reason(stage, subject), reasons, own)
            rows += listed
            pairs += overlaps
        leading = [stage for stage in stages if stage["filter"] == subject.filters[0].name]
        documents, excluded = leading[0]["judged"], sum(stage["removed"] for stage in leading)
        own_rows = [row for row in rows if row["filter"] == subject.filters[0].name]
        facts = {
            "documents": documents,
            "excluded": excluded,
            "removal_rate": excluded / documents if documents else None,
            "reasons_met": sum(row["documents"] > 0 for row in own_rows),
            "largest": as_fact(max(own_rows, key=lambda row: row["documents"])),
            "too_few": excluded < MIN_TO_RANK,
            "without_text": [stage["stage"] for stage in leading if not stage["has_text"]],
        }
        tables = {
            "exclusions": pd.DataFrame(rows, columns=_COLUMNS).astype({"removal_rate": "float64"}),
            "exclusion_overlaps": pd.DataFrame(sorted(pairs, key=lambda pair: -pair[3]), columns=_OVERLAPS),
        }
        if subject.view_sample:
            tables["exclusions"] = with_intervals(tables["exclusions"], "documents")
        return engine.Findings(tables, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        rule, reasons = facts["largest"], facts["reasons_met"]
        if not facts["excluded"]:
            return
        judged, numbers = Population(rule["judged"]), {"rule": rule, "reasons": reasons}
        named, unexplained = _commonest_reasons(results)
        if rule["reason"] == RARE_REASONS:
            yield Finding("rare_reasons", DETAIL, judged, numbers)
        elif len(named) > 1:
            numbers = {"rule": rule, "rows": named, "unexplained": unexplained}
            search = Search.of(reason=named[0]["code"])
            yield Finding("commonest_reasons", CONTEXT, judged, numbers, search)
        else:  # The funnel says as much, and a comparison has none.
            weight = DETAIL if "funnel" in results.facts else CONTEXT
            yield Finding("commonest_reason", weight, judged, numbers, Search.of(reason=rule["code"]))
        if reasons == 1 and rule["rule"] == SUPPLIED and not results.run["compared"]:
            yield Finding("no_reasons", NOTE, Population(facts["excluded"]))

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        if table != "exclusions":
            return {}
        judged = {} if row.get("lacks_text") else {"judged": Search.of(judged_by=row["stage"])}
        removed = {} if row["reason"] == RARE_REASONS else {"documents": Search.of(reason=row["code"])}
        return judged | removed

    @staticmethod
    def shown(results: engine.Results) -> Mapping[str, pd.DataFrame]:
        """As in the funnel."""
        table, lacks_text = results.tables["exclusions"], bool(results.facts["exclusions"]["without_text"])
        own = table[table["filter"] == results.run["filters"][0]["name"]]
        return {"exclusions": own.assign(lacks_text=lacks_text)}


def _commonest_reasons(results: engine.Results) -> tuple[Sequence[engine.Row], int]:
    """Of those that the first filter gave, and the number of documents for which it gave none.

    A user's stage that gave none stands under its own name.
    """
    own = results.run["filters"][0]
    ours = [stage["name"] for stage in own["stages"] if stage["reasons"]]
    table = results.tables["exclusions"].sort_values("documents", ascending=False, kind="stable")
    rows = engine.records(table[table["documents"] > 0], filter=own["name"])
    given = [row for row in rows if row["stage"] in ours or row["reason"] != row["stage"]]
    named = list(takewhile(lambda row: row["reason"] != RARE_REASONS, given))[:REASONS_NAMED]
    return named, sum(row["documents"] for row in rows if row not in given)


def _as_reason(stage: Record, subject: engine.Subject) -> Record:
    """A user's stage that gave only one reason is named by that reason here."""
    ours = [each.name for own in subject.filters for each in own.stages if each.reasons]
    has_own_reason = stage["stage"] not in ours and stage["reason"] != stage["stage"]
    return stage | {"rule": stage["reason"]} if has_own_reason else stage


def _by_reason(
    stage: Record, reasons: Sequence[Record], combined: Mapping[str, int]
) -> tuple[list[Record], list[tuple[str, str, str, int, str, str]]]:
    """A stage's rows and overlaps, from its documents by combination of reasons."""
    named = {rule["reason"]: rule for rule in reasons if not rule["is_private"]}
    other = stage if not reasons else stage | {"reason": RARE_REASONS, "rule": RARE_REASONS, "level": STAGE}
    documents: Counter[str] = Counter()
    alone: Counter[str] = Counter()
    both: Counter[tuple[str, str]] = Counter()
    for joined, count in combined.items():
        own = sorted({reason if reason in named else other["reason"] for reason in joined.split(_BETWEEN)})
        documents.update(dict.fromkeys(own, count))
        alone.update({own[0]: count * (len(own) == 1)})
        both.update(dict.fromkeys(combinations(own, 2), count))
    if len(named) < max(1, len(reasons)):
        named[other["reason"]] = other
    rows = [
        rule
        | {
            "documents": documents[reason],
            "only_reason": alone[reason],
            "shared": documents[reason] - alone[reason],
            "judged": stage["judged"],
            "removal_rate": documents[reason] / stage["judged"] if stage["judged"] else None,
            "stage_phrase": stage["phrase"],
        }
        for reason, rule in named.items()
    ]
    overlaps = [
        (stage["stage"], first, second, count, named[first]["rule"], named[second]["rule"])
        for (first, second), count in sorted(both.items())
    ]
    return rows, overlaps
