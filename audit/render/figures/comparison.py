"""Two corpora side by side."""

from collections.abc import Callable

import pandas as pd

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.figures.disparities import INTERVALS
from ccaudit_audit.render.figures.excluded_text import WORDS_DRAWN, word_panels
from ccaudit_audit.render.gallery import Chart, register_figure

MAX_ROWS = 20


def _sizes(results: Results) -> str:
    first, second = (wording.count(side["documents"]) for side in results.facts["compared_sizes"].values())
    return f"n = {first} documents in A and {second} in B"


def _register_shares(name: str, section: str, what: str, label: Callable[[pd.DataFrame], pd.Series]) -> None:
    """Both sides' shares at the left, and their difference at the right."""

    @register_figure(name, section)
    def draw(results: Results) -> Chart | None:
        table = results.tables[name]
        rows = table[~table["too_few"]]
        # Where there are too many to draw, findings go first, and the order stays.
        data = rows.sort_values("differs", ascending=False, kind="stable").head(MAX_ROWS).sort_index()
        if len(data) < 2:
            return None
        drawn = data.assign(label=label(data), A=data["share_a"], B=data["share_b"])
        sides = drawn.melt("label", ["A", "B"], var_name="side", value_name="share")
        figure, (left, right) = charts.panels(1, 2, charts.height_for(len(data)) + 0.3, sharey=True)
        charts.points_with_intervals(left, sides, "label", Scale("share", "Share", "percent"), "side")
        gaps = Scale("difference", "B less A (points)", "points", bounds=("low", "high"))
        charts.points_with_intervals(right, drawn, "label", gaps, reference=0)
        right.lines[0].set(color=style.INK, marker="D")  # Neither A's look nor B's.
        right.collections[0].set(color=style.INK)
        widest = drawn.loc[drawn["difference"].abs().fillna(0).idxmax()]
        return Chart(
            figure,
            data,
            f"{what} ({_sizes(results)}), and the difference in percentage points. {INTERVALS}",
            f"Two dot plots. The widest gap is for {widest['label']}: "
            f"{wording.points(widest['difference'])} points.",
        )


_register_shares("compared_tlds", "compared_sources", "Documents by public suffix", lambda rows: rows["tld"])
_register_shares(
    "compared_lengths",
    "compared_lengths",
    "Documents by length in tokens",
    lambda rows: rows["min_tokens"].map(wording.count) + " to " + rows["max_tokens"].map(wording.count),
)
_register_shares(
    "compared_identities",
    "compared_identities",
    "Documents that mention each identity",
    lambda rows: rows["identity"],
)
_register_shares(
    "compared_sentiment",
    "compared_sentiment",
    "Positive share of the sentiment words near each term",
    lambda rows: rows["term"] + " (" + rows["lexicon"] + ")",
)
_register_shares(
    "compared_dialects",
    "compared_dialects",
    "Documents by dialect",
    lambda rows: rows["dialect"].map(wording.dialect),
)


@register_figure("compared_words", section="compared_words")
def compared_words(results: Results) -> Chart | None:
    data = results.tables["compared_words"].groupby("side").head(WORDS_DRAWN)
    if data.empty:
        return None
    return Chart(
        word_panels(data, {"a": "A", "b": "B"}),
        data,
        f"The words that most mark each side ({_sizes(results)}).",
        "Two bar charts of words, ranked by their weighted log-odds. The table beside them lists the words.",
    )
