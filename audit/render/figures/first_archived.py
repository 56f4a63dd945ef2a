"""Years of first capture."""

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure


@register_figure("first_archived_years", section="first_archived")
def first_archived_years(results: Results) -> Chart | None:
    facts, table = results.facts["first_archived"], results.tables["first_archived"]
    archived = facts["archived"]["documents"]
    if archived < facts["min_documents"]:
        return None
    data = table.dropna(subset="share_of_archived").set_index("year")
    years = [str(year) for year in range(int(data.index[0]), int(data.index[-1]) + 1)]
    data = data.reindex(years).reset_index()
    figure, axes = charts.canvas()
    share = Scale(
        "share_of_archived",
        "Share of archived documents",
        "percent",
        bounds=("low_of_archived", "high_of_archived"),
    )
    charts.histogram(axes, data, Scale("year", "Year of first capture"), share)
    return Chart(
        figure,
        data.dropna(subset="documents"),
        caption="When the sampled documents were first archived, with 95% intervals where there are enough "
        f"sites (n = {wording.count(archived)}).",
        alt=f"Bar chart of first captures from {years[0]} to {years[-1]}. "
        f"The median year is {facts['median_year']['value']}.",
    )
