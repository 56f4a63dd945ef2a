"""Documents by length."""

from audit.render import charts, wording
from audit.render.charts import Scale
from audit.render.gallery import Chart, register_figure
from audit.results import Results


@register_figure("lengths", section="lengths")
def lengths(results: Results) -> Chart | None:
    data, facts = results.tables["lengths"], results.facts["lengths"]
    if len(data) < 2:
        return None
    figure, axes = charts.canvas(2.4)
    labelled = data.assign(band=[wording.count(tokens) for tokens in data["min_tokens"]])
    length = Scale("band", "Length in tokens (each band runs from this to just under twice this)")
    charts.histogram(axes, labelled, length, Scale("documents", "Documents", "count"))
    return Chart(
        figure,
        data,
        caption=f"Documents by length in tokens (n = {wording.plural(facts['documents'], 'document')}).",
        alt=f"Histogram of document lengths. The median is {wording.plural(facts['median'], 'token')}.",
    )
