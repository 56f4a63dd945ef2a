"""Figures of usage over time."""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import BOUNDS, Scale, of_the_first, with_term_names
from ccaudit_audit.render.figures.trend import primary_rates
from ccaudit_audit.render.gallery import Chart, register_figure

MAX_TARGETS = 4
MAX_BASELINES = 3
WORDS_EACH_WAY = 5
MAX_RATIO_OF_RATES = 10
"""Beyond it, the rarer term would lie flat on a linear axis."""
QUESTIONS = {
    "frequency": "Frequency is how often a term is mentioned.",
    "sentiment": "Sentiment is how positive the words near a term are.",
    "intensity": "Intensity is how stirring the words near a term are.",
    "breadth": "Breadth is how much the sentences with a term differ from each other.",
}


def year_scale(results: Results, axis: str) -> Scale:
    if axis == "published":
        return Scale("year", "Stated year of publication", "year")
    field = results.run["options"].get("--date-field")
    return Scale("year", f"Year in the field {field}" if field else charts.CRAWL_YEAR.title, "year")


def _bands(data: pd.DataFrame) -> str:
    if data["low"].isna().all():
        return "No year has enough data for an interval."
    return "Bands are 95% intervals, where there is enough data."


def _series(results: Results, question: str, axis: str) -> pd.DataFrame:
    """A question's means by period, for the targets and the first baselines."""
    facts = results.facts["usage"]
    units = [*facts["targets"][:MAX_TARGETS], *facts["baselines"][:MAX_BASELINES]]
    if question in facts["shown"]:
        data = wording.where(results.tables["usage_periods"], **facts["shown"][question], dated_by=axis)
    elif question == "frequency" and "trend" in results.facts:
        rates = primary_rates(results, "tokens").rename(columns={"rate": "mean"})
        data = rates[["unit", "role", "year", "mean", *BOUNDS]].assign(dated_by="captured")
    else:
        return pd.DataFrame(columns=["year"])
    return wording.where(data, unit=units).dropna(subset="mean").assign(question=question)


def _mean(results: Results, question: str) -> Scale:
    if question == "frequency":
        return Scale("mean", "Per million words", bounds=BOUNDS)
    return Scale("mean", "Mean distance" if question == "breadth" else "Mean rating", bounds=BOUNDS)


def blocks_of(years: int, each: str = "Each") -> str:
    said = f" {each} point is a block of {years} years. The first and last block can be shorter."
    return said if years > 1 else ""


def _periods(results: Results, axis: str, each: str = "Each") -> str:
    return blocks_of(results.facts["usage"]["period_years"][axis], each)


@register_figure(section="usage")
def usage_overview(results: Results) -> Chart | None:
    facts = results.facts["usage"]
    lead = facts["axes"][0]
    every = {question: _series(results, question, lead) for question in QUESTIONS}
    if not (drawn := {question: data for question, data in every.items() if data["year"].nunique() > 1}):
        return None
    rows, columns = (2, 2) if len(drawn) > 3 else (1, len(drawn))
    data = pd.concat(drawn.values(), ignore_index=True)
    has_one_date = data["dated_by"].nunique() == 1
    figure, panels = charts.panels(rows, columns, 3.3 if rows > 1 else 2.3, sharex=has_one_date)
    for axes, question in zip(panels, drawn, strict=True):
        _panel(axes, results, data, question)
    for axes in panels[:-columns] if has_one_date else ():
        axes.set_xlabel("")
    terms = wording.listing(map(wording.term, data.loc[data["role"] == "target", "unit"].unique()))
    pooled = [question for question in drawn if question != "frequency"]
    return Chart(
        figure,
        data,
        caption=f"How writing about {terms} changed. "
        + " ".join(QUESTIONS[name] for name in drawn)
        + _periods(results, lead, f"For {wording.listing(pooled)}, each") * bool(pooled)
        + f" {_bands(data)}",
        alt=f"Line charts of the {wording.listing(drawn)} of {terms}.",
    )


def _panel(axes: Axes, results: Results, data: pd.DataFrame, question: str) -> None:
    """Targets have colours and bands, which are the same in every panel. Baselines are grey lines behind."""
    own, mean = data[data["question"] == question], _mean(results, question)
    year = year_scale(results, own["dated_by"].iloc[0])
    for place, (_, rows) in enumerate(own[own["role"] == "baseline"].groupby("unit")):
        label = None if place else "comparison words"
        axes.plot(rows["year"], rows["mean"], color=style.GREY, linewidth=0.7, alpha=0.7, label=label)
    targets = data[data["role"] == "target"]
    absent = (
        targets[~targets["unit"].isin(own["unit"])]
        .drop_duplicates("unit")[["unit"]]
        .assign(year=own["year"].min())
    )
    shown = pd.concat([own[own["role"] == "target"], absent])
    shown = shown.sort_values(
        "unit", key=lambda units: units.map(results.facts["usage"]["targets"].index), kind="stable"
    )
    charts.lines(axes, with_term_names(shown, "unit"), year, mean, "unit")
    axes.set_title(question.capitalize())
    if question == "frequency":
        levels = own.groupby("unit")["mean"].mean()
        if levels.max() > MAX_RATIO_OF_RATES * levels.min() > 0:
            axes.set_yscale("log", nonpositive="mask")
        else:
            axes.set_ylim(bottom=0)


def _by_itself(question: str, place: int, results: Results) -> Chart | None:
    """One question's figure, by the leading kind of date or by the second."""
    facts = results.facts["usage"]
    if place >= len(facts["axes"]) or question not in facts["shown"]:
        return None
    axis, scale = facts["axes"][place], facts["shown"][question]
    if (data := _series(results, question, axis))["year"].nunique() < 2:
        return None
    named, year = with_term_names(data, "unit"), year_scale(results, axis)
    titles = _if_several(data["role"].str.capitalize() + " terms")
    if question == "frequency":
        what = "Mentions per million words, by"
    elif question == "breadth":
        what = "The mean distance between two sentences that hold each term, by"
    else:
        what = (
            f"The mean {scale['dimension']} of the words within {facts['window_words']} of each "
            f"mention, by the word list {wording.lexicon(scale['lexicon'])} and"
        )
    return Chart(
        charts.line_panels(named, titles, year, _mean(results, question), "unit"),
        data,
        caption=f"{what} the {year.title.lower()}.{_periods(results, axis)} {_bands(data)}",
        alt=f"Line charts of the {question} of {wording.listing(named['unit'].unique())}.",
    )


def _if_several(titles: pd.Series) -> pd.Series:
    return titles if titles.nunique() > 1 else pd.Series("", titles.index)


for _question in QUESTIONS:
    register_figure("usage", f"usage_{_question}")(partial(_by_itself, _question, 0))
register_figure("usage", "usage_sentiment_second_date")(partial(_by_itself, "sentiment", 1))


@register_figure(section="usage")
def usage_forms(results: Results) -> Chart | None:
    axis, table = results.facts["usage"]["axes"][0], results.tables["usage_forms"]
    data = of_the_first(2, "unit", table[table["dated_by"] == axis])
    if data["year"].nunique() < 2:
        return None
    named = with_term_names(data, "form")
    titles = _if_several(data["unit"].map(wording.term).map(style.label, max_characters=30))
    share = Scale("share", "Share of their mentions", "percent", bounds=BOUNDS)
    figure = charts.line_panels(named, titles, year_scale(results, axis), share, "form", height=2.8)
    figure.axes[0].set_ylim(-0.03, 1.03)
    return Chart(
        figure,
        data,
        caption=f"Each form's share of the mentions of those that it is compared with, by year. "
        f"{_bands(data)}",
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
