"""Countries, by server and by suffix."""

import pandas as pd

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure

COUNTRIES_SHOWN = 15


@register_figure("server_countries", section="countries")
def server_countries(results: Results) -> Chart | None:
    facts = results.facts["countries"]
    if facts["documents"] < facts["min_documents"] or not facts["countries"]:
        return None
    data = pd.DataFrame(facts["leading"])
    figure, axes = charts.canvas(charts.height_for(len(data)))
    charts.ranked_bars(
        axes, data, "name", Scale("share", "Share of documents", "percent", bounds=("low", "high"))
    )
    credit = " IP geolocation by DB-IP, db-ip.com." if facts["is_dbip"] else ""
    if data["cdn_share"].any():
        # Thinner than the bar, which must stay visible where all of it is on a CDN.
        label = "Of which through a content delivery network"
        axes.barh(range(len(data)), data["cdn_share"], 0.3, color=style.COLOURS[1], label=label)
        charts.legend(axes)
    return Chart(
        figure,
        data,
        caption="The countries whose servers hold most documents, with 95% intervals where there are enough "
        f"sites (n = {wording.count(facts['documents'])}).{credit}",
        alt=f"Bar chart. {data['name'].iloc[0]} comes first, with {wording.percent(data['share'].iloc[0])}.",
    )


@register_figure("country_suffixes", section="country_suffixes")
def country_suffixes(results: Results) -> Chart | None:
    facts, data = results.facts["country_suffixes"], results.tables["country_suffixes"].head(COUNTRIES_SHOWN)
    if facts["with_country"] < facts["min_documents"]:
        return None
    figure, axes = charts.canvas(charts.height_for(len(data)))
    charts.ranked_bars(axes, data, "name", Scale("share", "Share of documents with a URL", "percent"))
    return Chart(
        figure,
        data,
        caption="The commonest countries by the ending of a site's name "
        f"(n = {wording.count(facts['documents'])} documents).",
        alt=f"Bar chart. {data['name'].iloc[0]} comes first, with {wording.percent(data['share'].iloc[0])}.",
    )
