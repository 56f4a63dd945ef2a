"""Positive shares near terms, and the gaps between pairs of terms."""

import pandas as pd

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure

SHOWN = 20


def _with_list_names(data: pd.DataFrame) -> pd.DataFrame:
    return data.assign(lexicon=data["lexicon"].map(wording.lexicon))


@register_figure("sentiment_shares", section="sentiment")
def sentiment_shares(results: Results) -> Chart | None:
    table = results.tables["sentiment"]
    rows = table[(table["scope"] == "all") & table["low"].notna() & table["clear"]]
    terms = rows.sort_values("documents", ascending=False, kind="stable")["term"].unique()[:SHOWN]
    data = rows[rows["term"].isin(terms)].sort_values(
        ["lexicon", "positive_share"], ascending=[True, False], kind="stable"
    )
    if data.empty:
        return None
    figure, axes = charts.canvas(charts.height_for(len(terms)) * 1.2 + 0.3)
    share = Scale(
        "positive_share", "Share of the rated words that are positive", "percent", bounds=("low", "high")
    )
    charts.points_with_intervals(
        axes, _with_list_names(data).assign(label=data["label"].map(wording.term)), "label", share, "lexicon"
    )
    return Chart(
        figure,
        data,
        caption="The share of positive words in paragraphs that hold each of the commonest terms, with 95% "
        "intervals. Terms that often have another sense are only in the table.",
        alt=f"Dot chart of the positive share near {len(terms)} terms, by lexicon.",
    )


@register_figure("sentiment_gaps", section="sentiment")
def sentiment_gaps(results: Results) -> Chart | None:
    table = results.tables["sentiment_gaps"]
    data = table[(table["scope"] == "all") & table["low"].notna()]
    if data.empty:
        return None
    first, other = (data[column].str.split(",").str[0] for column in ("label", "other_label"))
    labels = (first + " less " + other).map(wording.term)
    figure, axes = charts.canvas(charts.height_for(len(set(labels))) * 1.2 + 0.3)
    gap = Scale("gap", "Gap in the positive share (percentage points)", "points", bounds=("low", "high"))
    charts.points_with_intervals(
        axes, _with_list_names(data).assign(pair=labels), "pair", gap, "lexicon", reference=0
    )
    return Chart(
        figure,
        data,
        caption="The first term's positive share less the second's, with 95% intervals that are not "
        "corrected for the number of comparisons.",
        alt=f"Dot chart of the sentiment gaps within {wording.plural(len(set(labels)), 'pair')} of terms.",
    )
