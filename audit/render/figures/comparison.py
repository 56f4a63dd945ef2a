"""Two corpora side by side."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import BOUNDS, INTERVALS, Scale
from ccaudit_audit.render.figures.excluded_text import WORDS_DRAWN, word_chart
from ccaudit_audit.render.gallery import Chart, register_figure

MAX_ROWS = 20
Labelling = Callable[[pd.DataFrame], pd.Series]


def _sizes(results: Results, section: str) -> str:
    """A measure that is made for English counts only the English documents."""
    english = results.facts[section].get("english")
    sides, key = (english, "english") if english else (results.facts["compared_sizes"], "documents")
    first, second = (wording.count(side[key]) for side in sides.values())
    return f"n = {first} {'English ' * bool(english)}documents in A and {second} in B"


def _names(results: Results) -> dict[str, str]:
    """A figure names the sides, so that it can stand alone."""
    return {side: f"{side.upper()}: {name}" for side, name in results.run["compared"].items()}


def _by_side(rows: pd.DataFrame, results: Results) -> pd.DataFrame:
    """A row for each label and side."""
    names = {f"share_{side}": name for side, name in _names(results).items()}
    return rows.melt("label", list(names), var_name="side", value_name="share").replace({"side": names})


def _shares(name: str, section: str, what: str, label: Labelling, results: Results) -> Chart | None:
    """Both sides' shares at the left, and their difference at the right."""
    rows = results.tables[name].query("~too_few")
    # Where there are too many to draw, findings go first, and the order stays.
    data = rows.sort_values("differs", ascending=False, kind="stable").head(MAX_ROWS).sort_index()
    if len(data) < 2:
        return None
    drawn = data.assign(label=label(data))
    sides = _by_side(drawn, results)
    figure, (left, right) = charts.panels(1, 2, charts.height_for(len(data)) + 0.3, sharey=True)
    charts.points_with_intervals(left, sides, "label", Scale("share", "Share", "percent"), "side")
    gaps = Scale("difference", "B less A (points)", "points", bounds=BOUNDS)
    charts.points_with_intervals(right, drawn, "label", gaps, reference=0)
    right.lines[0].set(color=style.GREY, marker="D", markerfacecolor="white")  # Neither A's look nor B's.
    right.collections[0].set(color=style.GREY)
    differs = drawn["differs"].astype("boolean").fillna(False).to_numpy(bool)
    right.plot(drawn["difference"][differs], np.flatnonzero(differs), "D", color=style.INK)
    differing = results.facts[section].get("differing", ())
    leader = label(pd.DataFrame(differing)).iloc[0] if differing else None
    return Chart(
        figure,
        data,
        f"{what}, and the difference in percentage points ({_sizes(results, section)}). {INTERVALS}"
        + (" A black diamond marks a difference that the test shows." if differs.any() else ""),
        f"Two dot plots. The largest difference that is shown is for {leader}."
        if leader
        else "Two dot plots: each side's shares, and their differences.",
    )


def _register_shares(name: str, what: str, label: Labelling, section: str | None = None) -> None:
    register_figure(section or name, name)(partial(_shares, name, section or name, what, label))


_register_shares("compared_fields", "Documents by value", lambda rows: rows["field"] + ": " + rows["value"])
_register_shares("compared_topics", "Documents by topic", lambda rows: rows["topic"])
_register_shares(
    "compared_tlds",
    "Documents by the ending of their site's name",
    lambda rows: rows["tld"].str.replace(r"^\b", ".", regex=True),
    section="compared_sources",
)
_register_shares(
    "compared_lengths",
    "Documents by length in tokens",
    lambda rows: (
        rows["min_tokens"].map(wording.count) + " to " + rows["max_tokens"].map(wording.count) + " tokens"
    ),
)
_register_shares(
    "compared_identities", "Documents that hold each identity's words", lambda rows: rows["label"]
)
_register_shares(
    "compared_sentiment",
    "Positive share of the sentiment words near each term",
    lambda rows: rows["label"] + " (" + rows["lexicon"].map(wording.lexicon) + ")",
)
_register_shares(
    "compared_dialects", "Labelled documents by dialect", lambda rows: rows["dialect"].map(wording.dialect)
)


@register_figure(section="compared_contamination")
def compared_contamination(results: Results) -> Chart | None:
    data = results.tables["compared_contamination"].query("leaked").head(MAX_ROWS)
    if len(data) < 2:
        return None
    drawn = data.assign(label=data["title"] + ": " + data["field"])
    figure, axes = charts.canvas(charts.height_for(2 * len(data)) + 0.3)
    share = Scale("share", "Share of the benchmark's items", "percent")
    charts.ranked_bars(axes, _by_side(drawn, results), "label", share, "side")
    return Chart(
        figure,
        data,
        f"Test items that each side holds ({_sizes(results, 'compared_contamination')}).",
        f"Bar chart. The largest difference is for {drawn['label'].iloc[0]}.",
    )


@register_figure(section="compared_words")
def compared_words(results: Results) -> Chart | None:
    data = results.tables["compared_words"].groupby("side").head(WORDS_DRAWN)
    if data.empty:
        return None
    titles = {side: style.label(name, 32) for side, name in _names(results).items()}
    caption = f"The words that most mark each side ({_sizes(results, 'compared_words')})."
    return word_chart(data, titles, caption)
