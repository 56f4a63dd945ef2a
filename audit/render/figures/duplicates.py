"""How often texts and URLs recur, exactly or nearly."""

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure


@register_figure("duplicate_group_sizes", section="duplicates")
def duplicate_group_sizes(results: Results) -> Chart | None:
    facts, sizes = results.facts["duplicates"], results.tables["duplicate_group_sizes"]
    data = sizes[sizes["copies"] != "1"].replace({"same": {"text": "Same text", "url": "Same URL"}})
    if facts["too_few"] or data.empty:
        return None
    data = data.assign(group=data["same"] + ", " + data["copies"] + " times")
    figure, axes = charts.canvas(charts.height_for(len(data)))
    charts.ranked_bars(axes, data, "group", Scale("documents", "Documents", "count"))
    return Chart(
        figure,
        data,
        caption="Documents by how often their text or URL occurs "
        f"(n = {wording.count(facts['text_documents'])}; those that occur once are not shown).",
        alt=f"Bar chart. {wording.count(facts['text_repeated'])} documents share their text with another.",
    )


@register_figure("near_duplicates", section="near_duplicates")
def near_duplicates(results: Results) -> Chart | None:
    facts, data = results.facts["near_duplicates"], results.tables["near_duplicates"]
    if facts["too_few"] or not facts["with_near_duplicate"]:
        return None
    lengths = data["words"].replace({"any": "Any number of"})
    data = data.assign(length=lengths + " words (n = " + data["texts"].map(wording.count) + ")")
    figure, axes = charts.canvas(charts.height_for(len(data)))
    scale = Scale("share", "Texts with a near-duplicate", "percent", bounds=("low", "high"))
    charts.points_with_intervals(axes, data, "length", scale)
    intervals = "" if facts["low"] is None else ", with 95% intervals"
    return Chart(
        figure,
        data,
        caption=f"The share of distinct texts that have a near-duplicate, by length{intervals}.",
        alt=f"Dot chart. {wording.percent(facts['share'])} of all distinct texts have a near-duplicate.",
    )
