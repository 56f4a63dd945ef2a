"""How often the study's terms occur over the years, and how far that depends on the way of counting."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, CONTEXT, DETAIL, NOT_FOUND, NOTE, Finding, Population, Search, picked
from ccaudit_audit.measures.study.collected import BASELINE, TARGET, collection_of, terms_of, validated_pages
from ccaudit_audit.measures.study.trend.rates import TOKENS, YearlyCounts, read_counts
from ccaudit_audit.measures.study.trend.slopes import (
    MIN_YEARS,
    changes,
    fit_slopes,
    relative_slopes,
    sensitivity,
    verdicts,
)
from ccaudit_audit.stats.intervals import MIN_CLUSTERS
from ccaudit_core.filters.study import TREND
from ccaudit_core.ledger.reading import recorded_study
from ccaudit_core.ledger.trend_rates import TermSet, term_sets

_PER = {"tokens": "token", "english_tokens": "English token", "baseline_hits": "baseline"}
TERMS_A_FINDING = 2
"""They share one place among the main findings."""


@engine.register("trend", view="included", place=1)
class Trend(engine.Measure):
    needs_study = True

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        study, terms = collection_of(subject)["study"], terms_of(subject)
        files, hits = read_counts(subject)
        if files.empty:
            raise engine.NotMeasured(
                "No WET file of the trend track has been scanned.",
                "ccaudit collect --corpus CORPUS --track trend",
            )
        paths = [(term["role"], term["group"], term["name"]) for term in terms]
        counts, keys = YearlyCounts(files, hits, paths), term_sets(paths)
        if subject.settings.group:  # The totals of all terms and all targets would be those of a part.
            keys = [key for key in keys if key.term_group or key.term_role == BASELINE]
        series = counts.series(units_of(terms))
        slopes = fit_slopes(series, study.get("fallback_window"))
        fitted, told = changes(slopes), verdicts(slopes)
        facts = {
            "years": files["year"].nunique(),
            "first_year": int(files["year"].min()),
            "last_year": int(files["year"].max()),
            "wet_files": len(files),
            "fewest_files": int(files["year"].value_counts().min()),
            "records": int(files["docs_scanned"].sum()),
            "tokens_minlen": int(files["tokens_minlen"].sum()),
            "triaged_hits": int(hits["validated_hits_wet"].sum()),
            "missing_hits": int(hits["missing_hits"].sum()),
            "min_chars": study["scan"]["min_chars"],
            "domain_cap": study["triage"]["domain_cap"],
            "min_files": MIN_CLUSTERS,
            "min_years": MIN_YEARS,
            "rate_digits": _digits(series.loc[series["denominator"] == TOKENS, "rate"]),
            "targets": {
                row["unit"]: {"change_in_percent": row["percent"], "p": row["adjusted_p_value"]}
                for row in engine.records(told.assign(percent=100 * told["fitted_change"]), too_few=False)
            },
            "changes": fitted.assign(per=fitted["denominator"].map(_PER)).to_dict("records"),
            "relative_slopes": relative_slopes(slopes),
        }
        tables = {
            "trend": counts.totals(keys),
            "trend_series": series,
            "trend_slopes": slopes,
            "trend_verdicts": told,
            "trend_sensitivity": sensitivity(slopes),
            "trend_changes": fitted,
        }
        return engine.Findings(tables, facts)

    @staticmethod
    def shown(results: engine.Results) -> dict[str, pd.DataFrame]:
        totals = results.tables["trend"].query("aggregation_level == 'term_group' and not capped")
        return {"trend": totals.sort_values(["term_role", "term_group"], ascending=[False, True])}

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        if facts["years"] < facts["min_years"]:
            yield Finding("too_few_years", CONTEXT, Population(facts["years"], "year"))
        else:
            yield from _targets(results, Population(facts["records"], "page"))
        if facts["missing_hits"]:
            hits = Population(facts["triaged_hits"], "hit")
            yield Finding("missing", DETAIL, hits, picked(facts, "missing_hits"))
        if facts["fewest_files"] < facts["min_files"]:
            files = Population(facts["fewest_files"], "file")
            yield Finding("few_files", NOTE, files, picked(facts, "min_files"))


def _targets(results: engine.Results, pages: Population) -> Iterator[Finding]:
    tested = [row | _checks(row) for row in engine.records(results.tables["trend_verdicts"], too_few=False)]
    moved = [row | _sizes(row, results) for row in tested if row["finding"]]
    for start in range(0, len(moved), TERMS_A_FINDING):
        terms = moved[start : start + TERMS_A_FINDING]
        yield Finding(
            "trend", DETAIL if start else ANSWER, pages, {"terms": terms}, _pages_of(results, *terms)
        )
    for place, row in enumerate(row for row in tested if not row["finding"]):
        yield Finding(
            "no_trend", NOT_FOUND if moved or place else ANSWER, pages, row, _pages_of(results, row)
        )
    if rare := engine.records(results.tables["trend_verdicts"], too_few=True):
        units = {"units": [row["unit"] for row in rare]}
        yield Finding("too_rare", DETAIL if tested else ANSWER, pages, units, _pages_of(results, *rare))

    for row in engine.records(results.tables["trend_sensitivity"], role=TARGET, sign_depends=True):
        yield Finding("direction_depends", DETAIL, pages, picked(row, "unit"))


def _checks(row: engine.Row) -> dict[str, object]:
    """Against the baselines, 0 is no clear change, and None no test."""
    against = row["baseline_direction"]
    return {
        "needs_filters": row["unfiltered_direction"] not in (None, row["direction"]),
        "against_baselines": against and against * row["baseline_finding"],
    }


def _sizes(row: engine.Row, results: engine.Results) -> dict[str, object]:
    """The sentence has the direction in words, so its numbers go without a sign."""
    size = (abs(row["relative_slope"]), *sorted((abs(row["low"]), abs(row["high"]))))
    (line,) = engine.records(
        results.tables["trend_slopes"], unit=row["unit"], primary=True, denominator=TOKENS
    )
    return {
        "rose": row["direction"] > 0,
        "size": size,
        "per_million": [each * line["mean_rate"] for each in size],
    }


def _pages_of(results: engine.Results, *targets: engine.Row) -> Search:
    """Those whose hits the trend counts. The pattern only marks the terms."""
    groups, terms = [row["unit"] for row in targets], recorded_study(results.run["manifest"])["terms"]
    pattern = "|".join(term["pattern"] for term in terms if term["group"] in groups)
    return validated_pages(TREND, f"term_groups = {','.join(groups)}", pattern=pattern)


def _digits(rates: pd.Series) -> int:
    """Decimals that show a typical rate to three figures."""
    typical = rates[rates > 0].median()
    return max(0, 2 - math.floor(math.log10(typical))) if typical > 0 else 2


def units_of(terms: Sequence[Mapping[str, Any]]) -> dict[str, TermSet]:
    """A target group is one unit of analysis, and so is each baseline term."""
    units = {
        term["group"]: TermSet("term_group", TARGET, term["group"])
        for term in terms
        if term["role"] == TARGET
    }
    for name in (term["name"] for term in terms if term["role"] == BASELINE):
        units[name + " (baseline)" * (name in units)] = TermSet("matched_term", BASELINE, None, name)
    return units
