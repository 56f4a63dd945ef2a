"""The largest domains, and the paper's figure 2: the largest public suffixes and sites."""

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure


def _largest(results: Results, table: str, column: str, plural: str, shown: int) -> Chart | None:
    everything = results.tables[table]
    data = everything.head(shown).query("tokens > 0")
    if len(data) < 2 or not results.facts["sources"]["enough_to_rank"]:
        return None
    figure, axes = charts.canvas(charts.height_for(len(data)))
    charts.ranked_bars(axes, data, column, Scale("share", "Share of tokens", "percent"))
    documents = wording.plural(results.facts["sources"]["documents_with_url"], "document")
    return Chart(
        figure,
        data,
        caption=f"The {len(data)} largest of {len(everything):,} {plural}, by tokens (n = {documents}).",
        alt=f"Bar chart of {plural}. {data[column].iloc[0]} leads with "
        f"{wording.percent(data['share'].iloc[0])} of the tokens.",
    )


@register_figure("top_domains", section="sources")
def top_domains(results: Results) -> Chart | None:
    return _largest(results, "domains", "domain", "domains", 15)


@register_figure("top_tlds", section="sources")
def top_tlds(results: Results) -> Chart | None:
    return _largest(results, "tlds", "tld", "endings of site names", 15)


@register_figure("top_sites", section="sources")
def top_sites(results: Results) -> Chart | None:
    return _largest(results, "sites", "site", "sites", 25)
