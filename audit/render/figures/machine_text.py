"""Patent offices, and explicit signs of machine-made text."""

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure


@register_figure("patent_offices", section="patents")
def patent_offices(results: Results) -> Chart | None:
    facts, data = results.facts["patents"], results.tables["patent_offices"].head(15)
    if facts["patents"] < facts["min_documents"]:
        return None
    data = data.assign(label=data["office"] + " (" + data["language"] + ")")
    figure, axes = charts.canvas(charts.height_for(len(data)))
    charts.ranked_bars(axes, data, "label", Scale("documents", "Patents", "count"))
    return Chart(
        figure,
        data,
        caption=f"Patent offices and their languages (n = {wording.count(facts['patents'])}).",
        alt=f"Bar chart. {data['name'].iloc[0]} comes first, with {wording.percent(data['share'].iloc[0])}.",
    )


@register_figure("machine_signs", section="machine_text")
def machine_signs(results: Results) -> Chart | None:
    facts = results.facts["machine_text"]
    if facts["with_sign"] < facts["min_documents"]:
        return None
    caption = f"Documents with each sign, a lower bound (n = {wording.count(facts['documents'])} examined)."
    if facts["years"] > 1:
        data = results.tables["machine_text_years"].query("sign != 'any'").dropna()
        # The lines of signs that never occur would hide each other.
        data = data[data["sign"].isin(data.loc[data["documents"] > 0, "sign"])]
        figure, axes = charts.canvas()
        share = Scale("share", "Share of the year's documents", "percent")
        charts.lines(axes, data, Scale("year", "Year of capture", "year"), share, series="label")
        return Chart(
            figure, data, caption=caption, alt="Line chart of each sign's share of documents, by year."
        )
    data = results.tables["machine_text"].query("sign != 'any'").dropna()
    figure, axes = charts.canvas(charts.height_for(len(data)))
    charts.ranked_bars(axes, data, "label", Scale("documents", "Documents", "count"))
    return Chart(figure, data, caption=caption, alt="Bar chart of the number of documents with each sign.")
