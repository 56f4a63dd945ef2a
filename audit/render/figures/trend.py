"""Figures of the study's trend."""

import math

import pandas as pd

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure
from ccaudit_core.filters.study import VALIDATED

MAX_UNITS = 6
YEAR = Scale("year", "Year of the crawl", "year")
_WAYS = {"tokens": "token", "english_tokens": "English token"}


def _primary(results: Results, denominator: str) -> pd.DataFrame:
    series = results.tables["trend_series"]
    rows = series[(series["stage"] == VALIDATED) & (series["denominator"] == denominator) & ~series["capped"]]
    return rows[rows["unit"].isin(rows["unit"].unique()[:MAX_UNITS])].dropna(subset="rate")


def _bands(data: pd.DataFrame) -> str:
    if data["low"].isna().all():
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
        # Every unit is passed to both panels, so that each has a colour and marker of its own.
        own = data.assign(
            **{name: data[name].where(data["role"] == role) for name in ("rate", "low", "high")}
        )
        charts.lines(
            axes, own, YEAR, Scale("rate", "Hits per million tokens", bounds=("low", "high")), "unit"
        )
        axes.set_title(f"{role.capitalize()} terms")
        axes.locator_params("x", nbins=5)
        axes.label_outer()
    panels[0].set_ylim(bottom=0)
    return Chart(
        figure,
        data,
        caption="Validated hits per million tokens, without the domain cap "
        f"(n = {wording.plural(data['hits'].sum(), 'hit')}). {_bands(data)}",
        alt=f"Line charts of the yearly rates of {wording.listing(data['unit'].unique())}.",
    )


@register_figure("trend_against_baseline", section="trend")
def trend_against_baseline(results: Results) -> Chart | None:
    data = _primary(results, "baseline_hits")
    if data["year"].nunique() < 2:
        return None
    figure, axes = charts.canvas(2.5)
    charts.lines(axes, data, YEAR, Scale("rate", "Hits per baseline hit", bounds=("low", "high")), "unit")
    axes.set_ylim(bottom=0)
    return Chart(
        figure,
        data,
        caption=f"Validated hits of each target group per validated hit of the baselines. {_bands(data)}",
        alt=f"Line chart of {wording.listing(data['unit'].unique())} against the baseline terms, by year.",
    )


@register_figure("trend_choices", section="trend")
def trend_choices(results: Results) -> Chart | None:
    data = pd.DataFrame(results.facts["trend"]["relative_slopes"])
    if data.empty:
        return None
    units = data["unit"].unique()[:MAX_UNITS]
    data = data[data["unit"].isin(units)].sort_values(["stage", "capped"], kind="stable")
    data = data.assign(
        way=data["stage"] + data["capped"].map({True: ", capped", False: ""}),
        per="per " + data["denominator"].map(_WAYS),
    )
    columns = min(3, len(units))
    rows = math.ceil(len(units) / columns)
    figure, panels = charts.panels(rows, columns, 0.5 + 1.6 * rows, sharex=True)
    scale = Scale("slope_per_year", "", "percent", bounds=("low", "high"))
    for number, (axes, unit) in enumerate(zip(panels, units, strict=False)):
        charts.points_with_intervals(axes, data[data["unit"] == unit], "way", scale, "per", reference=0)
        axes.set_title(style.label(unit, 20))
        axes.tick_params(labelleft=number % columns == 0, labelbottom=True)
        axes.locator_params("x", nbins=3)
    for axes in panels[len(units) :]:
        axes.remove()
    figure.supxlabel("Slope a year, as a share of the mean rate", fontsize=8)
    return Chart(
        figure,
        data,
        caption="Each slope under every stage, denominator and cap, with its 95% interval. "
        "Points on both sides of the dashed line mean that the direction depends on the choice.",
        alt=f"Dot plots of the slopes of {wording.listing(units)} under each way of counting.",
    )
