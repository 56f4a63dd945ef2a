"""Figures of the study's trend."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import BOUNDS, CRAWL_YEAR, Scale, of_the_first, with_term_names
from ccaudit_audit.render.gallery import Chart, register_figure
from ccaudit_core.filters.study import CANDIDATE, TRIAGED, VALIDATED

MAX_UNITS = 6
MAX_TERMS = 12
_PER = {"tokens": "per token", "english_tokens": "per English token"}
_STAGES = {CANDIDATE: "unfiltered", TRIAGED: "after triage", VALIDATED: "in main text"}
PRIMARY_RATE = "validated_hits_warc_per_million_minlen_tokens"


def primary_rates(results: Results, denominator: str) -> pd.DataFrame:
    series = results.tables["trend_series"]
    rows = wording.where(series, stage=VALIDATED, denominator=denominator, capped=False, counted="hits")
    return of_the_first(MAX_UNITS, "unit", rows).dropna(subset="rate")


def _totals(results: Results, level: str, most: int) -> pd.DataFrame:
    totals = wording.where(results.tables["trend"], aggregation_level=level, capped=False)
    return of_the_first(most, level, totals)


def _listed(terms: pd.Series) -> str:
    return wording.listing(map(wording.term, terms.unique()))


def _grid(terms: pd.Series, panel_inches: float, **sharing: bool) -> tuple[Figure, dict[str, Axes]]:
    """A panel for each term, three abreast."""
    names = terms.unique()
    rows = math.ceil(len(names) / 3)
    figure, panels = charts.panels(rows, min(3, len(names)), 0.6 + panel_inches * rows, **sharing)
    for axes in panels[len(names) :]:
        axes.remove()
    for name, axes in zip(names, panels, strict=False):
        axes.set_title(style.label(wording.term(name), 20))
    return figure, dict(zip(names, panels, strict=False))


def _bands(data: pd.DataFrame, low: str = "low") -> str:
    if data[low].isna().all():
        return "Too few of the crawl's files were read for intervals."
    return "Bands are 95% intervals."


@register_figure(section="trend")
def trend_rates(results: Results) -> Chart | None:
    data = primary_rates(results, "tokens")
    if data["year"].nunique() < 2:
        return None
    titles = data["role"].map({"target": "The study's subjects", "baseline": "Comparison words"})
    rate = Scale("rate", "Mentions per million words", bounds=BOUNDS)
    figure = charts.line_panels(with_term_names(data, "unit"), titles, CRAWL_YEAR, rate, "unit")
    figure.axes[0].set_ylim(bottom=0)
    return Chart(
        figure,
        data,
        caption="How often each term is mentioned in the crawls, per million words scanned. We count a term "
        "at most once per page, and only in the main text. The counts include pages that were later "
        "filtered out. " + _bands(data),
        alt=f"Line charts of the yearly rates of {_listed(data['unit'])}.",
    )


@register_figure(section="trend")
def trend_against_baseline(results: Results) -> Chart | None:
    data = primary_rates(results, "baseline_hits")
    if data["year"].nunique() < 2:
        return None
    figure, axes = charts.canvas(2.5)
    rate = Scale("rate", "Hits per baseline hit", bounds=BOUNDS)
    charts.lines(axes, with_term_names(data, "unit"), CRAWL_YEAR, rate, "unit")
    axes.set_ylim(bottom=0)
    return Chart(
        figure,
        data,
        caption=f"Each target group's hits in main text, per such hit of the baseline terms. {_bands(data)}",
        alt=f"Line chart of {_listed(data['unit'])} against the baselines.",
    )


@register_figure(section="trend")
def trend_terms(results: Results) -> Chart | None:
    data = _totals(results, "matched_term", MAX_TERMS)[["matched_term", "year", PRIMARY_RATE, *BOUNDS]]
    if data["year"].nunique() < 2 or data["matched_term"].nunique() < 2:
        return None
    figure, panels = _grid(data["matched_term"], 1.35)
    for term, axes in panels.items():
        own = data[data["matched_term"] == term]
        charts.lines(axes, own, Scale("year", "", "year"), Scale(PRIMARY_RATE, "", bounds=BOUNDS))
        axes.set_ylim(0, None if own[[PRIMARY_RATE, "high"]].any(axis=None) else 1)
    figure.supxlabel(CRAWL_YEAR.title, fontsize=8)
    figure.supylabel("Hits per million tokens", fontsize=8)
    return Chart(
        figure,
        data,
        caption=f"Each term's hits in main text per million tokens, on a scale of its own. {_bands(data)}",
        alt=f"A line chart for each of {_listed(data['matched_term'])}.",
    )


@register_figure(section="trend")
def trend_retention(results: Results) -> Chart | None:
    share, bounds = "warc_over_wet_validation_rate", ("validation_rate_low", "validation_rate_high")
    columns = ["term_group", "year", "validated_hits_wet", share, *bounds]
    data = _totals(results, "term_group", MAX_UNITS)[columns].dropna(subset=share)
    if data["year"].nunique() < 2:
        return None
    figure, panels = _grid(data["term_group"], 1.6, sharey=True)
    for group, axes in panels.items():
        own = data[data["term_group"] == group]
        charts.lines(axes, own, Scale("year", "", "year"), Scale(share, "", "percent", bounds=bounds))
        axes.set_ylim(0, 1.05)
    figure.supxlabel(CRAWL_YEAR.title, fontsize=8)
    figure.supylabel("Share still in the main text", fontsize=8)
    return Chart(
        figure,
        data,
        caption="Of the hits in the crawl's whole-page text (WET) that pass triage, the share found again in "
        f"the main text of the archived page (WARC). {_bands(data, bounds[0])}",
        alt="Line chart of the share of each group's hits that the main text retains, by year.",
    )


@register_figure(section="trend")
def trend_choices(results: Results) -> Chart | None:
    data = pd.DataFrame(results.facts["trend"]["relative_slopes"])
    if data.empty:
        return None
    data = of_the_first(MAX_UNITS, "unit", data)
    units, data = data["unit"], data.sort_values(["counted", "stage", "capped"], kind="stable")
    cap = data["capped"].map({True: ", capped", False: ""})
    data = data.assign(way=data["counted"] + " " + data["stage"].map(_STAGES) + cap)
    data = data.assign(per=data["denominator"].map(_PER))
    # Every panel has every row, so that the labels at the left hold for all.
    rows = data[["way", "per"]].drop_duplicates()
    figure, panels = _grid(units, 0.5 + 0.2 * rows["way"].nunique(), sharex=True)
    scale = Scale("slope_per_year", "", "percent", bounds=BOUNDS)
    for number, (unit, axes) in enumerate(panels.items()):
        own = rows.merge(data[data["unit"] == unit], how="left")
        charts.points_with_intervals(axes, own, "way", scale, "per", reference=0)
        axes.tick_params(labelleft=number % 3 == 0, labelbottom=True)
        axes.locator_params("x", nbins=3)
    figure.supxlabel("Slope a year, as a share of the mean rate", fontsize=8)
    return Chart(
        figure,
        data,
        caption="Each slope under every way of counting, with its 95% interval. Points on both sides of the "
        "dashed line mean that the direction depends on the choice. For a single term, pages are hits.",
        alt=f"Dot plots of the slopes of {_listed(units)}, in every way.",
    )
