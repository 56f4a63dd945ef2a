"""The plain figures of where the text comes from: sizes, sites, lengths, dates and countries."""

from functools import partial

import pandas as pd

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import BOUNDS, DOCUMENTS, INTERVALS, Scale
from ccaudit_audit.render.gallery import Chart, register_figure

COUNTRIES_SHOWN = 15


@register_figure(section="overview")
def variant_sizes(results: Results) -> Chart | None:
    data = results.tables["overview"][["variant", "documents", "tokens"]]
    if len(data) < 2 or not data["documents"].any():
        return None
    figure, (left, right) = charts.panels(1, 2, charts.height_for(len(data)), sharey=True)
    charts.ranked_bars(left, data, "variant", DOCUMENTS)
    charts.ranked_bars(right, data, "variant", Scale("tokens", "Tokens", "count"))
    return Chart(
        figure,
        data,
        caption="Documents and tokens in each variant of the corpus.",
        alt=f"Bar charts of the documents and tokens in the variants {', '.join(data['variant'])}.",
    )


def _largest(column: str, plural: str, shown: int, results: Results) -> Chart | None:
    everything = results.tables[f"{column}s"]
    data = everything.head(shown).query("tokens > 0")
    if len(data) < 2 or not results.facts["sources"]["enough_to_rank"]:
        return None
    return Chart(
        charts.bar_chart(data, column, Scale("share", "Share of tokens", "percent")),
        data,
        caption=f"The {len(data)} largest of {len(everything):,} {plural}, by their share of all tokens.",
        alt=f"Bar chart of {plural}. {data[column].iloc[0]} leads with "
        f"{wording.percent(data['share'].iloc[0])} of the tokens.",
    )


register_figure("sources", "top_domains")(partial(_largest, "domain", "domains", 15))
register_figure("sources", "top_tlds")(partial(_largest, "tld", "endings of site names", 15))
register_figure("sources", "top_sites")(partial(_largest, "site", "sites", 25))


def _band(first: int, last: int) -> str:
    return f"{first:,}–{last:,}" if last > first else str(first)


@register_figure(section="lengths")
def lengths(results: Results) -> Chart | None:
    data, facts = results.tables["lengths"], results.facts["lengths"]
    if len(data) < 2:
        return None
    labelled = data.assign(band=[_band(row.min_tokens, row.max_tokens) for row in data.itertuples()])
    length = Scale("band", "Length in tokens (each band is twice as wide as the last)")
    return Chart(
        charts.histogram(labelled, length, DOCUMENTS),
        data,
        caption=f"Documents by length in tokens (n = {wording.plural(facts['documents'], 'document')}).",
        alt=f"Histogram of document lengths. The median is {wording.plural(facts['median'], 'token')}.",
    )


@register_figure(section="capture_dates")
def capture_dates(results: Results) -> Chart | None:
    data, facts = results.tables["capture_dates"], results.facts["capture_dates"]
    if len(data) < 2:
        return None
    unit = f"{facts['period']} of {results.run['options'].get('--date-field', 'capture')}"
    period = Scale("period", f"{unit[0].upper()}{unit[1:]} (UTC)")
    dated = wording.plural(facts["documents_dated"], "document")
    return Chart(
        charts.histogram(data, period, DOCUMENTS),
        data,
        caption=f"Documents by {unit} (n = {dated} with a date).",
        alt=f"Histogram of dates from {facts['first']} to {facts['last']}.",
    )


@register_figure(section="first_archived")
def first_archived_years(results: Results) -> Chart | None:
    facts, table = results.facts["first_archived"], results.tables["first_archived"]
    archived = facts["archived"]["documents"]
    if archived < facts["min_documents"]:
        return None
    data = table.dropna(subset="share_of_archived").set_index("year")
    years = [str(year) for year in range(int(data.index[0]), int(data.index[-1]) + 1)]
    data = data.reindex(years).reset_index()
    bounds = ("low_of_archived", "high_of_archived")
    share = Scale("share_of_archived", "Share of archived documents", "percent", bounds=bounds)
    return Chart(
        charts.histogram(data, Scale("year", "Year of first capture"), share, height=2.8),
        data.dropna(subset="documents"),
        caption=f"When {wording.count(archived)} sampled documents were first archived. {INTERVALS}",
        alt=f"Bar chart of first captures from {years[0]} to {years[-1]}. "
        f"The median year is {facts['median_year']['value']}.",
    )


@register_figure(section="countries")
def server_countries(results: Results) -> Chart | None:
    facts = results.facts["countries"]
    if facts["documents"] < facts["min_documents"] or not facts["countries"]:
        return None
    data = pd.DataFrame(facts["leading"])
    figure, axes = charts.canvas(charts.height_for(len(data)))
    charts.ranked_bars(axes, data, "name", Scale("share", "Share of documents", "percent", bounds=BOUNDS))
    credit = " IP geolocation by DB-IP, db-ip.com." if facts["is_dbip"] else ""
    if data["cdn_share"].any():
        # Thinner than the bar, which must stay visible where all of it is on a CDN.
        label = "Of which through a content delivery network"
        axes.barh(range(len(data)), data["cdn_share"], 0.3, color=style.COLOURS[1], label=label)
        charts.legend(axes)
    return Chart(
        figure,
        data,
        caption=f"The server countries of {facts['documents']:,} documents. {INTERVALS}{credit}",
        alt=f"Bar chart. {data['name'].iloc[0]} comes first, with {wording.percent(data['share'].iloc[0])}.",
    )


@register_figure(section="country_suffixes")
def country_suffixes(results: Results) -> Chart | None:
    facts, data = results.facts["country_suffixes"], results.tables["country_suffixes"].head(COUNTRIES_SHOWN)
    if facts["with_country"] < facts["min_documents"]:
        return None
    return Chart(
        charts.bar_chart(data, "name", Scale("share", "Share of documents with a URL", "percent")),
        data,
        caption="The commonest countries by the ending of a site's name "
        f"(n = {wording.count(facts['documents'])} documents).",
        alt=f"Bar chart. {data['name'].iloc[0]} comes first, with {wording.percent(data['share'].iloc[0])}.",
    )
