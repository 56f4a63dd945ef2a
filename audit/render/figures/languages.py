"""The commonest languages."""

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure

SHOWN = 12


@register_figure("languages", section="languages")
def languages(results: Results) -> Chart | None:
    facts, data = results.facts["languages"], results.tables["languages"].head(SHOWN)
    if facts["too_few"] or len(data) < 2:
        return None
    figure, axes = charts.canvas(charts.height_for(len(data)))
    charts.ranked_bars(axes, data, "name", Scale("share", "Share of documents", "percent"))
    read = results.tables["languages"]["documents"].sum()
    return Chart(
        figure,
        data,
        caption=f"The commonest languages (n = {wording.count(read)} documents).",
        alt=f"Bar chart. {data['name'].iloc[0]} leads with {wording.percent(data['share'].iloc[0])}.",
    )
