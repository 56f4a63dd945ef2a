"""Documents by time of capture."""

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure


@register_figure("capture_dates", section="capture_dates")
def capture_dates(results: Results) -> Chart | None:
    data, facts = results.tables["capture_dates"], results.facts["capture_dates"]
    if len(data) < 2:
        return None
    figure, axes = charts.canvas(2.4)
    unit = f"{facts['period']} of {results.run['options'].get('--date-field', 'capture')}"
    period = Scale("period", f"{unit[0].upper()}{unit[1:]} (UTC)")
    charts.histogram(axes, data, period, Scale("documents", "Documents", "count"))
    dated = wording.plural(facts["documents_dated"], "document")
    return Chart(
        figure,
        data,
        caption=f"Documents by {unit} (n = {dated} with a date).",
        alt=f"Histogram of dates from {facts['first']} to {facts['last']}.",
    )
