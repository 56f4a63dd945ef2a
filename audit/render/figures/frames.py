"""The figure of the codes given to mentions."""

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import BOUNDS, Scale, of_the_first
from ccaudit_audit.render.figures.usage import blocks_of, year_scale
from ccaudit_audit.render.gallery import Chart, register_figure

MAX_TARGETS, MAX_CODES = 3, 5
MIN_LABELS = 5
"""A point that rests on fewer would only add noise."""


@register_figure(section="usage")
def usage_codes(results: Results) -> Chart | None:
    if (table := results.tables.get("usage_code_periods")) is None:
        return None
    axis = results.facts["usage"]["axes"][0]
    data = wording.where(table[table["labelled"] >= MIN_LABELS], dated_by=axis)
    data = of_the_first(MAX_CODES, "code", of_the_first(MAX_TARGETS, "unit", data))
    if data["year"].nunique() < 2:
        return None
    years = data["period_years"].max()
    share = Scale("share", "Share of mentions", "percent", bounds=BOUNDS)
    titles = data["unit"].map(wording.term)
    figure = charts.line_panels(data, titles, year_scale(results, axis), share, "code", height=2.8)
    figure.axes[0].set_ylim(-0.03, 1.03)
    periods = blocks_of(years)
    return Chart(
        figure,
        data,
        caption=f"Each code's share of the mentions.{periods} Bands are 95% intervals, where enough sites or "
        "sources have a coded passage.",
        alt=f"Line charts of the shares of the codes {wording.listing(data['code'].unique())}.",
    )
