"""The share of documents with each kind of contact detail."""

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure

KINDS = {"email": "E-mail address", "phone": "Phone number", "ip": "IP address", "any": "Any of these"}


@register_figure("personal_data", section="personal_data")
def personal_data(results: Results) -> Chart | None:
    facts = results.facts["personal_data"]
    if facts["too_few"] or not facts["any_documents"]:
        return None
    data = results.tables["personal_data"][["kind", "documents", "share"]].replace({"kind": KINDS})
    figure, axes = charts.canvas(charts.height_for(len(data)))
    charts.ranked_bars(axes, data, "kind", Scale("share", "Share of documents", "percent"))
    return Chart(
        figure,
        data,
        caption=f"Documents with a contact detail or IP address (n = {wording.count(facts['documents'])}).",
        alt=f"Bar chart. {wording.percent(facts['any_share'])} of documents hold at least one kind.",
    )
