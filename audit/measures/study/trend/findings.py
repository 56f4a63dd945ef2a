"""What the lines through the yearly rates show of each target."""

from collections.abc import Iterator

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, CONTEXT, DETAIL, NOT_FOUND, NOTE, Finding, Population, Search, picked
from ccaudit_audit.measures.study.collected import TARGET
from ccaudit_audit.measures.study.trend.slopes import CHOICES

TERMS_A_FINDING = 2
"""They share one place among the main findings."""


def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
    if facts["years"] < facts["min_years"]:
        yield Finding("too_few_years", CONTEXT, Population(facts["years"], "year"))
    else:
        yield from _targets(results, Population(facts["records"], "page"))
    if facts["missing_hits"]:
        hits = Population(facts["triaged_hits"], "hit")
        yield Finding("missing", DETAIL, hits, picked(facts, "missing_hits"))
    if facts["fewest_files"] < facts["min_files"]:
        yield Finding(
            "few_files", NOTE, Population(facts["fewest_files"], "file"), picked(facts, "min_files")
        )


def _targets(results: engine.Results, pages: Population) -> Iterator[Finding]:
    verdicts = [row | _checks(row) for row in engine.records(results.tables["trend_verdicts"], too_few=False)]
    moved = [row | _sizes(row) for row in verdicts if row["finding"]]
    for start in range(0, len(moved), TERMS_A_FINDING):
        terms = moved[start : start + TERMS_A_FINDING]
        yield Finding("trend", DETAIL if start else ANSWER, pages, {"terms": terms}, _pages_of(*terms))
    for place, row in enumerate(row for row in verdicts if not row["finding"]):
        yield Finding("no_trend", NOT_FOUND if moved or place else ANSWER, pages, row, _pages_of(row))
    if rare := engine.records(results.tables["trend_verdicts"], too_few=True):
        units = {"units": [row["unit"] for row in rare]}
        yield Finding("too_rare", DETAIL if verdicts else ANSWER, pages, units, _pages_of(*rare))

    for row in engine.records(results.tables["trend_sensitivity"], role=TARGET, sign_depends=True):
        ways = {side: [row[f"{side}_{name}"] for name in CHOICES] for side in ("falling", "rising")}
        yield Finding("direction_depends", DETAIL, pages, row | ways)


def _checks(row: engine.Row) -> dict[str, object]:
    """Against the baselines, 0 is no clear change, and None no test."""
    against = row["baseline_direction"]
    return {
        "needs_filters": row["unfiltered_direction"] not in (None, row["direction"]),
        "against_baselines": against and against * row["baseline_finding"],
    }


def _sizes(row: engine.Row) -> dict[str, object]:
    """The sentence has the direction in words, so its numbers go without a sign."""
    bounds = sorted((abs(row["low"]), abs(row["high"])))
    return {"rose": row["direction"] > 0, "size": (abs(row["relative_slope"]), *bounds)}


def _pages_of(*targets: engine.Row) -> Search:
    groups = ",".join(row["unit"] for row in targets)
    return Search.of(variant="any", where=["tracks = trend", f"term_groups = {groups}"])
