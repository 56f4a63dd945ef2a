"""How often a removal was right, by the coders' labels."""

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure

SHOWN = 25


@register_figure("hand_check_precision", section="hand_check")
def hand_check_precision(results: Results) -> Chart | None:
    table = results.tables["hand_check_precision"].dropna(subset="precision")
    data = table[table["decided"] >= results.facts["hand_check"]["min_labelled"]].head(SHOWN)
    if data.empty:
        return None
    names = [
        f"{row.rule}{f', {row.by} {row.group}' if row.group else ''} (n = {row.decided:,})"
        for row in data.itertuples()
    ]
    data = data.assign(checked=names)
    figure, axes = charts.canvas(charts.height_for(len(data)))
    scale = Scale("precision", "Deserved removal", "percent", bounds=("low", "high"))
    charts.points_with_intervals(axes, data, "checked", scale)
    intervals = ", with 95% intervals" if data["low"].notna().any() else ""
    least, most = wording.percent(data["precision"].min()), wording.percent(data["precision"].max())
    return Chart(
        figure,
        data,
        caption=f"The share of removed pages that were judged to deserve it{intervals}.",
        alt=f"Dot chart. The shares run from {least} to {most}.",
    )
