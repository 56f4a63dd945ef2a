"""How many pages each rule judged and removed. It also finds the reasons that only a pass can know."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from ccaudit_audit.engine import NOTE, Batch, Finding, Merged, Population, Row, Rows, Search, Sum
from ccaudit_audit.engine.disclosure import BITS, Held, Holders, has_few_sources, holder_bits, may_publish
from ccaudit_audit.stats.intervals import share_drawn_singly
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.filters.blocklist import is_blocklist
from ccaudit_core.filters.filter import REASON, WHOLE, Filter, Rule
from ccaudit_core.filters.reasons import ANY, DATATROVE
from ccaudit_core.filters.verdicts import Verdicts
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents

Record = dict[str, Any]
ALL = ""
"""In place of a cause: all that a stage, or a filter, removed."""
RULE_COLUMNS = ["filter", "stage", "reason", "level", "rule", "code"]
"""What names a rule in a table. `rule` is its name in words, and `code` what `--reason` takes."""
RULE_COUNTS = Held("judge", "cause")
RULES_AND_ENGLISH: dict[str, Rows] = {"rules": RULE_COUNTS, "english": Sum()}
"""The partial results of every measure that describes removed English text."""
IN_ENGLISH = "detected_language=en"
"""A condition on the text as the filter was given it, whatever text a rule saw."""


def by_cause(verdicts: Verdicts) -> dict[str, Mask]:
    return {ALL: verdicts.removed, **verdicts.reasons}


def audited(filters: Sequence[Filter]) -> list[Filter]:
    """Those whose removed text is described, and not only counted."""
    return [each for each in filters if not each.for_comparison]


def judges(batch: Batch) -> Iterator[tuple[str, Verdicts, Documents]]:
    """Each filter and each stage, with its verdicts and the pages as the filter was given them."""
    for each in batch.verdicts.filters:
        whole = batch.verdicts.of_filter(each.name)
        if len(each.stages) > 1:
            yield f"{each.name}/", whole, whole.documents
        yield from ((stage.name, batch.verdicts[stage.name], whole.documents) for stage in each.stages)


def count_rules(batch: Batch, **weights: Callable[[Documents], ArrayLike]) -> pa.Table:
    """Rows for `RULE_COUNTS`: `judged` and `removed`, and `NAME_judged`, `NAME_removed` for each weight."""
    rows, stages = [], [stage for each in batch.verdicts.filters for stage in each.stages]
    for judge, verdicts, pages in judges(batch):
        has_own_reasons = any(stage.name == judge and not stage.reasons for stage in stages)
        bits = holder_bits(pages) if has_own_reasons else None
        amounts = {f"{name}_": np.asarray(weigh(pages)) for name, weigh in weights.items()}
        for cause, removed in by_cause(verdicts).items():
            judged = verdicts.judged & (cause == ALL)  # A cause's population is its judge's.
            sums = {
                prefix + name: int(amount[chosen].sum())
                for prefix, amount in {"": np.ones(len(pages)), **amounts}.items()
                for name, chosen in (("judged", judged), ("removed", removed))
            }
            holders = (
                [0] * len(BITS) if bits is None else np.bitwise_or.reduce(bits[judged | removed]).tolist()
            )
            rows.append({"judge": judge, "cause": cause, **sums, **dict(zip(BITS, holders, strict=True))})
    return pa.Table.from_pylist(rows)


def counted_rules(merged: Merged, filters: Sequence[Filter]) -> list[Record]:
    """A record for each rule, with its names and counts, from the table `rules`.

    A user's reasons come commonest first. One that may not be published `is_private`.
    """
    counts = merged.frame("rules").set_index(["judge", "cause"])
    holders = {key: Holders.of_bits(row) for key, row in counts.to_dict("index").items()}
    counts = counts.drop(columns=list(BITS))
    met: dict[str, list[str]] = {}
    for judge, cause in counts.sort_values("removed", ascending=False, kind="stable").index:
        if cause != ALL:
            met.setdefault(judge, []).append(cause)
    found, records = counts.to_dict("index"), []
    for each in filters:
        ours = [reason for stage in each.stages for reason in (stage.name, *stage.reasons)]
        is_kind = has_few_sources(holders[each.stages[0].name, ALL])
        for rule in each.rules(met):
            record = rule_record(rule, each)
            population = found[record["judge"], ALL]
            own = found.get((record["judge"], record["cause"]), dict.fromkeys(population, 0))
            record |= {name: int((population if name.endswith("judged") else own)[name]) for name in own}
            held = holders.get((rule.stage, rule.reason), Holders())
            is_known = rule.reason in (ANY, *DATATROVE, *ours)
            record["is_private"] = not (is_known or may_publish(held, rule.reason, is_kind))
            if record["is_private"] and rule.level != REASON:
                record |= {"reason": rule.stage, "is_private": False}
            record["repeats_stage"] = rule.level == REASON and record["removed"] == population["removed"]
            records.append(record)
    return records


def public_rules(merged: Merged, filters: Sequence[Filter]) -> list[Record]:
    return [rule for rule in counted_rules(merged, filters) if not rule["is_private"]]


def blocklists(merged: Merged) -> set[str]:
    """The stages that are one, by their names or any of their reasons, from the table `rules`."""
    return {row.judge for row in merged.frame("rules").itertuples() if is_blocklist(row.judge, row.cause)}


def rule_record(rule: Rule, owner: Filter) -> Record:
    """All that a template needs to speak of a rule, and its `judge` and `cause` in a partial table."""
    names = dict(zip(RULE_COLUMNS, (*rule[:4], rule.label, rule.code), strict=True))
    judge = f"{rule.filter}/" if rule.level == WHOLE else rule.stage
    keys = {"judge": judge, "cause": rule.reason if rule.level == REASON else ALL}
    about = {"hypothetical": owner.hypothetical, "for_comparison": owner.for_comparison}
    return names | keys | about | {"phrase": rule.phrase}


def names_of(rule: Record) -> dict[str, str]:
    return {name: rule[name] for name in RULE_COLUMNS}


def rows_of(rule: Record, table: pd.DataFrame) -> pd.DataFrame:
    return table[(table[RULE_COLUMNS] == pd.Series(names_of(rule))).all(axis=1)]


def as_fact(rule: Record) -> Record:
    return {name: value for name, value in rule.items() if name not in ("judge", "cause", "is_private")}


def with_names(rule: Record, table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(**names_of(rule))[[*RULE_COLUMNS, *table.columns]]


def with_intervals(table: pd.DataFrame, removed: str) -> pd.DataFrame:
    """For a sample: adds `low` and `high`, for the column `removed` as a share of `judged`."""
    limits = [share_drawn_singly(*counts)[1:3] for counts in table[[removed, "judged"]].to_numpy().tolist()]
    return table.join(pd.DataFrame(limits, table.index, ["low", "high"], "float64"))


def main_rule(rules: Sequence[Record], filters: Sequence[Filter]) -> Record:
    """The rule that a section describes where none stands out: the focus, if it removes enough to tell of."""
    focus = next(rule for rule in rules if rule["code"] == filters[0].main_rule.code)
    return focus if focus["removed"] >= MIN_TO_RANK or rules[0]["removed"] < MIN_TO_RANK else rules[0]


def rule_searches(
    row: Row, removed: str = "excluded", judged: str = "documents", **options: Any
) -> dict[str, Search]:
    """For a row about a rule, by the names of its two columns: the documents that it removed and judged."""
    return {
        removed: Search.of(reason=row["code"], **options),
        judged: Search.of(judged_by=row["code"], **options),
    }


def english_removals(rule: Row) -> Search:
    return Search.of(reason=rule["code"], where=IN_ENGLISH)


def too_few_removed(rule: Row, removed: Population, scope: str = "") -> Finding:
    return Finding("too_few_removed", NOTE, removed, {"rule": rule, "scope": scope})
