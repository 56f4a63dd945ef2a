"""The share of each benchmark that the corpus holds."""

import pandas as pd

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure

SHOWN = 12


@register_figure("contamination", section="contamination")
def contamination(results: Results) -> Chart | None:
    data = pd.DataFrame(results.facts["contamination"]["worst"][:SHOWN])
    if data.empty:
        return None
    data = data.assign(item=(data["title"] + ": " + data["field"]).str.replace("_", " "))
    figure, axes = charts.canvas(charts.height_for(len(data)))
    charts.ranked_bars(axes, data, "item", Scale("leaked_rate", "Test items found in the corpus", "percent"))
    fields = wording.plural(len(results.tables["contamination"]), "benchmark field")
    return Chart(
        figure,
        data,
        caption=f"The most contaminated of those searched (n = {fields}). Chance matches are left out.",
        alt=f"Bar chart. {data['item'].iloc[0]} leads with {wording.percent(data['leaked_rate'].iloc[0])}.",
    )
