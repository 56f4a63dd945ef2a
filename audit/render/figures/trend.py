"""Figures of the study's trend."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure
from ccaudit_core.filters.study import CANDIDATE, TRIAGED, VALIDATED

MAX_UNITS = 6
MAX_TERMS = 12
BOUNDS = ("low", "high")
YEAR = Scale("year", "Year of the crawl", "year")
_PER = {"tokens": "per token", "english_tokens": "per English token"}
_STAGES = {CANDIDATE: "unfiltered", TRIAGED: "after triage", VALIDATED: "in main text"}
PRIMARY_RATE = "validated_hits_warc_per_million_minlen_tokens"


def _primary(results: Results, denominator: str) -> pd.DataFrame:
    series = results.tables["trend_series"]
    rows = series[(series["stage"] == VALIDATED) & (series["denominator"] == denominator)]
    rows = rows[~rows["capped"] & (rows["counted"] == "hits")]
    return rows[rows["unit"].isin(rows["unit"].unique()[:MAX_UNITS])].dropna(subset="rate")


def _totals(results: Results, level: str) -> pd.DataFrame:
    totals = results.tables["trend"]
    return totals[(totals["aggregation_level"] == level) & ~totals["capped"]]


def _named(data: pd.DataFrame, column: str = "unit") -> pd.DataFrame:
    return data.assign(**{column: data[column].map(wording.term)})


def _grid(count: int, panel_inches: float, **sharing: bool) -> tuple[Figure, list[Axes]]:
    """So many panels, three abreast."""
    columns = min(3, count)
    rows = math.ceil(count / columns)
    figure, panels = charts.panels(rows, columns, 0.6 + panel_inches * rows, **sharing)
    for axes in panels[count:]:
        axes.remove()
    return figure, panels[:count]


def _bands(data: pd.DataFrame, low: str = "low") -> str:
    if data[low].isna().all():
        return "There are too few WET files for intervals."
    return "Bands are 95% intervals from resampling WET files."


@register_figure("trend_rates", section="trend")
def trend_rates(results: Results) -> Chart | None:
    data = _primary(results, "tokens")
    if data["year"].nunique() < 2:
        return None
    roles = list(data["role"].unique())
    figure, panels = charts.panels(1, len(roles), 2.9, sharey=True)
    for axes, role in zip(panels, roles, strict=True):
        rate = Scale("rate", "Hits per million tokens", bounds=BOUNDS)
        charts.lines_of_some(axes, _named(data), data["role"] == role, YEAR, rate, "unit")
        axes.set_title(f"{role.capitalize()} terms")
        axes.label_outer()
    panels[0].set_ylim(bottom=0)
    return Chart(
        figure,
        data,
        caption="Hits in a page's main text per million tokens scanned, without the domain cap "
        f"(n = {wording.plural(data['hits'].sum(), 'hit')}). {_bands(data)}",
        alt=f"Line charts of the yearly rates of {wording.listing(_named(data)['unit'].unique())}.",
    )


@register_figure("trend_against_baseline", section="trend")
def trend_against_baseline(results: Results) -> Chart | None:
    data = _primary(results, "baseline_hits")
    if data["year"].nunique() < 2:
        return None
    figure, axes = charts.canvas(2.5)
    charts.lines(axes, _named(data), YEAR, Scale("rate", "Hits per baseline hit", bounds=BOUNDS), "unit")
    axes.set_ylim(bottom=0)
    return Chart(
        figure,
        data,
        caption=f"Each target group's hits in main text, per such hit of the baseline terms. {_bands(data)}",
        alt=f"Line chart of {wording.listing(_named(data)['unit'].unique())} against the baselines.",
    )


@register_figure("trend_terms", section="trend")
def trend_terms(results: Results) -> Chart | None:
    totals = _totals(results, "matched_term")
    terms = totals["matched_term"].unique()[:MAX_TERMS]
    data = totals.loc[totals["matched_term"].isin(terms), ["matched_term", "year", PRIMARY_RATE, *BOUNDS]]
    if data["year"].nunique() < 2 or len(terms) < 2:
        return None
    figure, panels = _grid(len(terms), 1.35)
    for axes, term in zip(panels, terms, strict=True):
        own = data[data["matched_term"] == term]
        charts.lines(axes, own, Scale("year", "", "year"), Scale(PRIMARY_RATE, "", bounds=BOUNDS))
        axes.set_title(style.label(wording.term(term), 20))
        axes.set_ylim(0, None if own[[PRIMARY_RATE, "high"]].any(axis=None) else 1)
    figure.supxlabel(YEAR.title, fontsize=8)
    figure.supylabel("Hits per million tokens", fontsize=8)
    return Chart(
        figure,
        data,
        caption=f"Each term's hits in main text per million tokens, on a scale of its own. {_bands(data)}",
        alt=f"A line chart for each of {wording.listing(map(wording.term, terms))}.",
    )


@register_figure("trend_retention", section="trend")
def trend_retention(results: Results) -> Chart | None:
    totals, share = _totals(results, "term_group"), "warc_over_wet_validation_rate"
    bounds = ("validation_rate_low", "validation_rate_high")
    shown = totals["term_group"].isin(totals["term_group"].unique()[:MAX_UNITS])
    data = totals.loc[shown, ["term_group", "year", "validated_hits_wet", share, *bounds]].dropna(
        subset=share
    )
    if data["year"].nunique() < 2:
        return None
    groups = data["term_group"].unique()
    figure, panels = _grid(len(groups), 1.6, sharey=True)
    for axes, group in zip(panels, groups, strict=True):
        own = data[data["term_group"] == group]
        charts.lines(axes, own, Scale("year", "", "year"), Scale(share, "", "percent", bounds=bounds))
        axes.set(title=style.label(wording.term(group), 20), ylim=(0, 1.05))
    figure.supxlabel(YEAR.title, fontsize=8)
    figure.supylabel("Share still in the main text", fontsize=8)
    return Chart(
        figure,
        data,
        caption="Of the hits in the crawl's whole-page text (WET) that pass triage, the share found again in "
        f"the main text of the archived page (WARC). {_bands(data, bounds[0])}",
        alt="Line chart of the share of each group's hits that the main text retains, by year.",
    )


@register_figure("trend_choices", section="trend")
def trend_choices(results: Results) -> Chart | None:
    data = pd.DataFrame(results.facts["trend"]["relative_slopes"])
    if data.empty:
        return None
    units = data["unit"].unique()[:MAX_UNITS]
    data = data[data["unit"].isin(units)].sort_values(["counted", "stage", "capped"], kind="stable")
    way = (
        data["counted"] + " " + data["stage"].map(_STAGES) + data["capped"].map({True: ", capped", False: ""})
    )
    data = data.assign(way=way, per=data["denominator"].map(_PER))
    # Every panel has every row, so that the labels at the left hold for all.
    rows = data[["way", "per"]].drop_duplicates()
    figure, panels = _grid(len(units), 0.5 + 0.2 * rows["way"].nunique(), sharex=True)
    scale = Scale("slope_per_year", "", "percent", bounds=BOUNDS)
    for number, (axes, unit) in enumerate(zip(panels, units, strict=True)):
        own = rows.merge(data[data["unit"] == unit], how="left")
        charts.points_with_intervals(axes, own, "way", scale, "per", reference=0)
        axes.set_title(style.label(wording.term(unit), 20))
        axes.tick_params(labelleft=number % 3 == 0, labelbottom=True)
        axes.locator_params("x", nbins=3)
    figure.supxlabel("Slope a year, as a share of the mean rate", fontsize=8)
    return Chart(
        figure,
        data,
        caption="Each slope under every way of counting, with its 95% interval. Points on both sides of the "
        "dashed line mean that the direction depends on the choice. For a single term, pages are hits.",
        alt=f"Dot plots of the slopes of {wording.listing(map(wording.term, units))}, in every way.",
    )
