"""The share of each benchmark that the corpus holds."""

import pandas as pd

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure


@register_figure("contamination", section="contamination")
def contamination(results: Results) -> Chart | None:
    table, facts = results.tables["contamination"], results.facts["contamination"]
    data = pd.DataFrame(facts["rates"])
    if data.empty:
        return None
    figure, axes = charts.canvas(charts.height_for(len(data)) * 0.85 + 0.4)
    charts.ranked_bars(axes, data, "item", Scale("rate", "Examples found in the corpus", "percent"), "test")
    return Chart(
        figure,
        data,
        caption=f"The most contaminated of {wording.plural(len(table), 'benchmark field')}, by test "
        f"(n = {wording.plural(facts['examples'], 'item')} in all).",
        alt=f"Bar chart of contamination rates. The highest is that of {data['item'].iloc[0]}.",
    )
