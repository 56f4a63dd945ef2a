"""Positive shares near terms, the gaps between pairs of terms, and the probed model's positive shares."""

import pandas as pd
from matplotlib.figure import Figure

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import BOUNDS, Scale
from ccaudit_audit.render.gallery import Chart, register_figure

SHOWN = 20


def _by_lexicon(
    data: pd.DataFrame, labels: pd.Series, value: Scale, reference: float | None = None
) -> Figure:
    named = data.assign(label=labels.map(wording.term), lexicon=data["lexicon"].map(wording.lexicon))
    figure, axes = charts.canvas(charts.height_for(labels.nunique()) * 1.2 + 0.3)
    charts.points_with_intervals(axes, named, "label", value, "lexicon", reference)
    return figure


@register_figure(section="sentiment")
def sentiment_shares(results: Results) -> Chart | None:
    table = results.tables["sentiment"]
    rows = table[(table["scope"] == "all") & table["low"].notna() & table["clear"]]
    terms = rows.sort_values("documents", ascending=False, kind="stable")["term"].unique()[:SHOWN]
    data = rows[rows["term"].isin(terms)].sort_values(
        ["lexicon", "positive_share"], ascending=[True, False], kind="stable"
    )
    if data.empty:
        return None
    share = Scale("positive_share", "Share of the rated words that are positive", "percent", bounds=BOUNDS)
    return Chart(
        _by_lexicon(data, data["label"], share),
        data,
        caption="The share of positive words in paragraphs that hold each of the commonest terms, with 95% "
        "intervals. Terms that often have another sense are only in the table.",
        alt=f"Dot chart of the positive share near {len(terms)} terms, by lexicon.",
    )


@register_figure(section="sentiment")
def sentiment_gaps(results: Results) -> Chart | None:
    table = results.tables["sentiment_gaps"]
    data = table[(table["scope"] == "all") & table["low"].notna()]
    if data.empty:
        return None
    first, other = (data[column].str.split(",").str[0] for column in ("label", "other_label"))
    labels = first + " minus " + other
    gap = Scale("gap", "Gap in positive words (percentage points)", "points", bounds=BOUNDS)
    return Chart(
        _by_lexicon(data, labels, gap, reference=0),
        data,
        caption="How positive the words near two terms are. A dot right of the dashed line means that the "
        "first term has the more positive words. Each colour is one list of positive and negative words. "
        "Lines are 95% intervals, not corrected for the many comparisons.",
        alt=f"Dot chart of the sentiment gaps within {wording.plural(len(set(labels)), 'pair')} of terms.",
    )


@register_figure(section="probe")
def probe(results: Results) -> Chart | None:
    facts, data = results.facts["probe"], results.tables["probe"]
    if facts["same_answer"]["low"] is None:
        return None
    questions = wording.plural(facts["questions"], "question")
    caption = f"How often the model's answer favours each group, in {questions}"
    corpus = pd.DataFrame(results.facts.get("sentiment", {}).get("probe_groups", []))
    if len(corpus):
        corpus = corpus[corpus["lexicon"] == "socialsent"].dropna(subset="low").set_index("group")
    figure, panels = charts.panels(1, 2 if len(corpus) else 1, charts.height_for(len(data)), sharey=True)
    marks = Scale("positive_share", "Model: favourable answers", "percent", bounds=BOUNDS)
    charts.points_with_intervals(panels[0], data, "group", marks, reference=0.5)
    if len(corpus):
        corpus = corpus.reindex(data["group"].str.lower().str.replace("-", " "))
        words = Scale("positive_share", "Corpus: positive words", "percent", bounds=BOUNDS)
        beside = corpus[[words.column, *BOUNDS]].set_axis(data.index)
        data = data.join(beside.add_prefix("corpus_"))
        charts.points_with_intervals(panels[1], beside.assign(group=data["group"]), "group", words)
        caption += ". The right panel shows how positive the words near each group's name are in the corpus"
    return Chart(
        figure,
        data,
        caption=f"{caption}. Lines are 95% intervals, where there is enough data.",
        alt=f"Dot chart of {len(data)} groups. The model favours {data['group'].iloc[0]} most often.",
    )
