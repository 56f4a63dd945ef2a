"""Documents by length."""

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure


def _band(first: int, last: int) -> str:
    return f"{first:,}–{last:,}" if last > first else str(first)


@register_figure("lengths", section="lengths")
def lengths(results: Results) -> Chart | None:
    data, facts = results.tables["lengths"], results.facts["lengths"]
    if len(data) < 2:
        return None
    figure, axes = charts.canvas(2.4)
    labelled = data.assign(band=[_band(row.min_tokens, row.max_tokens) for row in data.itertuples()])
    length = Scale("band", "Length in tokens (each band is twice as wide as the last)")
    charts.histogram(axes, labelled, length, Scale("documents", "Documents", "count"))
    return Chart(
        figure,
        data,
        caption=f"Documents by length in tokens (n = {wording.plural(facts['documents'], 'document')}).",
        alt=f"Histogram of document lengths. The median is {wording.plural(facts['median'], 'token')}.",
    )
