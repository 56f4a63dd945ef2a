"""The slices of a corpus, side by side."""

import pandas as pd

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.gallery import Chart, register_figure

MAX_ROWS = 30
PANELS = {
    "share": "Share of\ndocuments",
    "median_tokens": "Median\ntokens",
    "duplicate_share": "Extra\ncopies",
    "personal_data_share": "Personal\ndata",
    "contaminated_share": "Benchmark\nitem",
    "removal_rate": "Removed",
}


@register_figure(section="breakdown")
def breakdown(results: Results) -> Chart | None:
    table, facts = results.tables["breakdown"], results.facts["breakdown"]
    if len(table) < 2:
        return None
    fields = table["field"].nunique()
    columns = [name for name in PANELS if name in table]
    data = table.groupby("field", sort=False).head(max(MAX_ROWS // fields, 15))[["field", "value", *columns]]
    # With several fields, a row without bars heads the slices of each.
    heads = pd.DataFrame({"field": data["field"].unique()}).head(fields if fields > 1 else 0)
    order = {name: number for number, name in enumerate(data["field"].unique())}
    rows = pd.concat([heads, data]).sort_values("field", key=lambda names: names.map(order), kind="stable")
    is_head = rows["value"].isna().tolist()
    titles = PANELS | {"removal_rate": "Would be\nremoved"} if facts["filter"]["hypothetical"] else PANELS
    figure, panels = charts.panels(1, len(columns), charts.height_for(len(rows)), sharey=True)
    for axes, column in zip(panels, columns, strict=True):
        values = rows[column].astype("Float64")
        words = wording.count if column == "median_tokens" else wording.percent
        texts = [
            "" if head else "–" if pd.isna(each) else words(each)
            for head, each in zip(is_head, values, strict=True)
        ]
        bars = axes.barh(range(len(rows)), values.fillna(0), 0.72, color=style.COLOURS[0], linewidth=0)
        axes.bar_label(bars, texts, padding=2, fontsize=7)
        axes.set(xlim=(0, 2.1 * (values.fillna(0).max() or 1)), xticks=[])
        axes.set_title(titles[column], loc="left", fontsize=7)
        charts.label_rows(axes, rows["value"].fillna(rows["field"]), 24)
        axes.spines["bottom"].set_visible(False)
    for label, head in zip(panels[0].get_yticklabels(), is_head, strict=True):
        label.set_fontweight("bold" if head else "normal")
    shown = "The slices" if len(data) == len(table) else f"The first {len(data)} of {len(table)} slices"
    return Chart(
        figure,
        data,
        caption=f"{shown} by {wording.listing(table['field'].unique())}. Each column has a scale of its own.",
        alt=f"Bar charts of the size, length, copies, personal data and removals of {len(data)} slices.",
    )
