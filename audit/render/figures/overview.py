"""The size of each variant."""

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure


@register_figure("variant_sizes", section="overview")
def variant_sizes(results: Results) -> Chart | None:
    data = results.tables["overview"][["variant", "documents", "tokens"]]
    if len(data) < 2 or not data["documents"].any():
        return None
    figure, (left, right) = charts.panels(1, 2, charts.height_for(len(data)), sharey=True)
    charts.ranked_bars(left, data, "variant", Scale("documents", "Documents", "count"))
    charts.ranked_bars(right, data, "variant", Scale("tokens", "Tokens", "count"))
    return Chart(
        figure,
        data,
        caption="Documents and tokens in each variant of the corpus.",
        alt=f"Bar charts of the documents and tokens in the variants {', '.join(data['variant'])}.",
    )
