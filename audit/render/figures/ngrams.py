"""The five-word sequences that the most documents hold."""

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure

WORDS, SHOWN = 5, 15


@register_figure("ngrams", section="ngrams")
def ngrams(results: Results) -> Chart | None:
    facts, table = results.facts["ngrams"], results.tables["ngrams"]
    data = table[(table["n"] == WORDS) & ~table["overlaps"] & ~table["blocklisted"]].head(SHOWN)
    if facts["too_few"] or len(data) < 3:
        return None
    figure, axes = charts.canvas(charts.height_for(len(data)))
    scale = Scale("share", "Share of documents", "percent", bounds=("low", "high"))
    charts.points_with_intervals(axes, data, "ngram", scale)
    intervals = ", with 95% intervals" if data["low"].notna().any() else ""
    return Chart(
        figure,
        data,
        caption=f"The commonest five-word sequences (n = {facts['sampled']:,} documents){intervals}. "
        "Those that overlap a commoner one or hold a blocklisted word are left out.",
        alt=f"Dot chart. The commonest stands in {wording.percent(data['share'].iloc[0])} of documents.",
    )
