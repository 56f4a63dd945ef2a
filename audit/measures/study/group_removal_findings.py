"""What the comparisons of removal rates between term groups show."""

from collections.abc import Iterator

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, DETAIL, NOT_FOUND, Finding, Population, Search, Weight
from ccaudit_audit.measures.study.collected import ANY_TARGET, BASELINE_ONLY
from ccaudit_audit.stats.disparity import FEWER, MORE
from ccaudit_core.filters.c4.rules import LANGUAGE
from ccaudit_core.filters.reasons import ANY_C4, ANY_GATE, ANY_STUDY
from ccaudit_core.filters.study import MISHAPS
from ccaudit_core.ledger.schema import STUDY_VARIANT

BACKGROUND = "background"
MAX_SINGLE_RULES = 3
TOGETHER = {
    ANY_STUDY: ("study", [f"reasons != {','.join(MISHAPS)}"]),
    ANY_GATE: ("quality_gate", []),
    ANY_C4: ("c4", [f"reasons != {LANGUAGE}"]),
}
"""Rules taken together: their code in `search`, and the conditions on the pages that are compared."""


def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
    """The rules that made the variant lead, whatever they show. Others are named only where a gap holds."""
    variant = results.run["variant"]
    own, leading = ("study", ANY_STUDY) if variant == STUDY_VARIANT else ("c4", ANY_C4)
    c4_was_applied = variant == "en" and not results.run["blocklist"]
    ratios = results.tables["group_removal_ratios"].sort_values(["adjusted_p", "ratio_p"])
    rows: list[engine.Row] = [
        row | {"what_if": row["rules"] == "c4" and not c4_was_applied, "kind": _kind(row)}
        for row in engine.records(ratios)
        if row["group"] in facts["subjects"]
    ]
    held = sorted((row for row in rows if row["kind"] == "gap"), key=lambda row: row["rules"] != own)
    chief = [row for row in rows if (row["reason"], row["against"]) == (leading, BASELINE_ONLY)]

    for row in (row for row in held if row["reason"] == leading):
        cautious = row["adjusted_low" if row["finding"] == MORE else "adjusted_high"]
        yield _finding(row, Weight("uneven", cautious))
    yield from (_finding(row, CONTEXT) for row in chief if row["kind"] != "gap")
    tested = [row for row in chief if row["adjusted_p"] is not None and row["adjusted_high"] is not None]
    if {row["kind"] for row in tested} == {"no_gap"} and not any(row in held for row in chief):
        pages = Population(tested[0]["other_documents"], "page")
        yield Finding("none_shown", NOT_FOUND, pages, {"reason": leading, "groups": tested})
    singles = [row for row in held if row["reason"] not in TOGETHER][:MAX_SINGLE_RULES]
    others = [row for row in held if row["reason"] in TOGETHER.keys() - {leading}]
    yield from (_finding(row, DETAIL) for row in (*others, *singles))


def _kind(row: engine.Row) -> str:
    if row["finding"] in (MORE, FEWER):
        return "gap"
    if row["adjusted_p"] is None:
        return "untested"
    low, high = row["adjusted_low"] or 0, row["adjusted_high"]
    return "no_gap" if low <= 1 and (high is None or high >= 1) else "unsure_gap"


def _finding(row: engine.Row, weight: Weight) -> Finding:
    search = searches("", row)["excluded"]
    return Finding(row["kind"], weight, Population(row["documents"], "page"), {"row": row}, search)


def searches(table: str, row: engine.Row) -> dict[str, Search]:
    if row["group"] in (ANY_TARGET, BASELINE_ONLY, BACKGROUND):  # `--group` takes none of these.
        return {}
    code, where = TOGETHER.get(row["reason"], (row["reason"], []))
    return {
        "documents": Search.of(group=row["group"], judged_by=code, where=where),
        "excluded": Search.of(group=row["group"], reason=code, where=where),
    }
