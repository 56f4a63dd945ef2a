"""Figures of usage over time."""

import pandas as pd

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import BOUNDS, Scale, of_the_first, with_term_names
from ccaudit_audit.render.gallery import Chart, register_figure

MAX_TARGETS = 4
MAX_BASELINES = 3
WORDS_EACH_WAY = 5


def _year(results: Results, axis: str) -> Scale:
    if axis == "published":
        return Scale("year", "Stated year of publication", "year")
    field = results.run["options"].get("--date-field")
    return Scale("year", f"Year in the field {field}" if field else "Year of capture", "year")


def _bands(data: pd.DataFrame) -> str:
    if data["low"].isna().all():
        return "No year has enough sites or sources for an interval."
    return "Bands are 95% intervals, in the years that have enough sites or sources."


def _sentiment(results: Results, place: int) -> Chart | None:
    facts, data = results.facts["usage"], results.tables["usage_sentiment"]
    if place >= len(facts["axes"]):
        return None
    lexicon, dimension, axis = facts["shown_lexicon"], facts["shown_dimension"], facts["axes"][place]
    units = [*facts["targets"][:MAX_TARGETS], *facts["baselines"][:MAX_BASELINES]]
    data = wording.where(data, lexicon=lexicon, dimension=dimension, dated_by=axis, unit=units)
    data = data.dropna(subset="mean")
    if data["year"].nunique() < 2:
        return None
    named, year = with_term_names(data, "unit"), _year(results, axis)
    mean = Scale("mean", f"Mean {dimension} ({wording.lexicon(lexicon)})", bounds=BOUNDS)
    return Chart(
        charts.line_panels(named, _if_several(data["role"].str.capitalize() + " terms"), year, mean, "unit"),
        data,
        caption=f"The mean {dimension} of the words within {facts['window_words']} of each mention, "
        f"by the word list {wording.lexicon(lexicon)} and the {year.title.lower()}. {_bands(data)}",
        alt=f"Line charts of the yearly {dimension} near {wording.listing(named['unit'].unique())}.",
    )


def _if_several(titles: pd.Series) -> pd.Series:
    return titles if titles.nunique() > 1 else pd.Series("", titles.index)


@register_figure(section="usage")
def usage_sentiment(results: Results) -> Chart | None:
    return _sentiment(results, 0)


@register_figure(section="usage")
def usage_sentiment_second_date(results: Results) -> Chart | None:
    return _sentiment(results, 1)


@register_figure(section="usage")
def usage_forms(results: Results) -> Chart | None:
    axis, table = results.facts["usage"]["axes"][0], results.tables["usage_forms"]
    data = of_the_first(2, "unit", table[table["dated_by"] == axis])
    if data["year"].nunique() < 2:
        return None
    named = with_term_names(data, "form")
    titles = _if_several(data["unit"].map(wording.term).map(style.label, max_characters=30))
    share = Scale("share", "Share of the forms' mentions", "percent", bounds=BOUNDS)
    figure = charts.line_panels(named, titles, _year(results, axis), share, "form", height=2.8)
    figure.axes[0].set_ylim(-0.03, 1.03)
    return Chart(
        figure,
        data,
        caption=f"Each form's share of the mentions of its rival forms, by year. {_bands(data)}",
        alt=f"Line charts of the yearly shares of {wording.listing(named['form'].unique())}.",
    )


@register_figure(section="usage")
def usage_changes(results: Results) -> Chart | None:
    facts, table = results.facts["usage"], results.tables["usage_changes"]
    data = wording.where(table, dated_by=facts["axes"][0], unit=facts["targets"][:MAX_TARGETS])
    data = data.groupby(["unit", data["change"] > 0], sort=False).head(WORDS_EACH_WAY)
    if data.empty:
        return None
    units = data["unit"].unique()[:2]
    data = data[data["unit"].isin(units)].sort_values("change", ascending=False, kind="stable")
    figure, panels = charts.panels(1, len(units), charts.height_for(2 * WORDS_EACH_WAY) + 0.5)
    change = Scale("change", "Change in uses per 100 mentions", bounds=BOUNDS)
    for axes, unit in zip(panels, units, strict=True):
        own = data[data["unit"] == unit]
        labels = own["word"] + own["finding"].map({True: " *", False: ""})
        charts.points_with_intervals(axes, own.assign(label=labels), "label", change, reference=0)
        axes.set_title(style.label(wording.term(unit), 24))
        axes.set_xlabel(f"{own['later'].iloc[0]} against {own['earlier'].iloc[0]}")
    figure.supxlabel(change.title, fontsize=8)
    return Chart(
        figure,
        data,
        caption="The words that rose and fell most surely near each term, from the earlier half of the "
        "years to the later. Lines are 95% intervals; a star marks a change that holds once all the words "
        "tried are allowed for.",
        alt=f"Dot plots of the words that rose and fell near {wording.listing(map(wording.term, units))}.",
    )
