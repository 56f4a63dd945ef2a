"""The probed model's positive shares, beside the corpus's for the same groups."""

import pandas as pd

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure

BOUNDS = ("low", "high")


@register_figure("probe", section="probe")
def probe(results: Results) -> Chart | None:
    facts, data = results.facts["probe"], results.tables["probe"]
    if facts["same_answer"]["low"] is None:
        return None
    caption = f"The model's positive marks for each group (n = {wording.count(facts['questions'])} questions)"
    corpus = pd.DataFrame(results.facts.get("sentiment", {}).get("probe_groups", []))
    if len(corpus):
        corpus = corpus[corpus["lexicon"] == "socialsent"].dropna(subset="low").set_index("group")
    figure, panels = charts.panels(1, 2 if len(corpus) else 1, charts.height_for(len(data)), sharey=True)
    marks = Scale("positive_share", "Model: positive marks", "percent", bounds=BOUNDS)
    charts.points_with_intervals(panels[0], data, "group", marks, reference=0.5)
    if len(corpus):
        corpus = corpus.reindex(data["group"].str.lower().str.replace("-", " "))
        data = data.assign(
            **{f"corpus_{name}": corpus[name].to_numpy() for name in ("positive_share", *BOUNDS)}
        )
        words = Scale(
            "corpus_positive_share", "Corpus: positive words", "percent", bounds=("corpus_low", "corpus_high")
        )
        charts.points_with_intervals(panels[1], data, "group", words)
        caption += ", and of the words near its name in the corpus, the share that SocialSent rates positive"
    return Chart(
        figure,
        data,
        caption=f"{caption}. Lines are 95% intervals; a point without one rests on too little data.",
        alt=f"Dot chart of {len(data)} groups, from {data['group'].iloc[0]} with the most positive marks.",
    )
