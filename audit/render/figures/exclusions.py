"""What each rule, each entry of the blocklist and each site accounts for, and how often a rule is right."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ccaudit_audit.engine import Results, picked
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import BOUNDS, Scale
from ccaudit_audit.render.gallery import Chart, register_figure

MAX_ROWS = 15
MAX_RULES_CHECKED = 25
MAX_LABEL_CHARACTERS = 52  # The longest rule in words.
MIN_LOSS_DRAWN = 5  # Below this, a chart of sites is a list of ties.


def what_if(rule: Mapping[str, Any]) -> str:
    """A figure of the excluded view is copied out of its section, so it says itself if it is a what-if."""
    return "A what-if: nothing was really removed. " if rule["hypothetical"] else ""


def rows_of(rule: Mapping[str, Any], table: pd.DataFrame) -> pd.DataFrame:
    return wording.where(table, **picked(rule, "filter", "stage", "reason", "level"))


def _alone_and_shared(data: pd.DataFrame, labels: str, alone: str, other: str) -> Figure:
    """Bars of `documents`, with the part in the column `alone` set apart."""
    figure, axes = charts.canvas(charts.height_for(len(data)) + 0.25)
    charts.ranked_bars(axes, data, labels, Scale("documents", "Documents removed", "count"))
    charts.label_rows(axes, data[labels], MAX_LABEL_CHARACTERS)
    if (data[alone] < data["documents"]).any():
        axes.containers[0].set_label(f"For this {other} alone")
        for bar, width in zip(axes.patches, data[alone], strict=True):
            bar.set(width=width)
        shared, look = data["documents"] - data[alone], charts.bar_look(1)
        axes.barh(range(len(data)), shared, 0.72, data[alone], label=f"Also for another {other}", **look)
        charts.legend(axes)
    return figure


@register_figure(section="exclusions")
def removals_by_rule(results: Results) -> Chart | None:
    facts, table, own = results.facts["exclusions"], results.tables["exclusions"], results.run["filters"][0]
    rules = table[(table["filter"] == own["name"]) & (table["documents"] > 0)]
    if facts["too_few"] or len(rules) < 2:
        return None
    data = rules.sort_values("documents", ascending=False, kind="stable").head(MAX_ROWS)
    # A reason that we cannot put in words means little without its stage.
    is_unclear = (data["rule"] == data["reason"]) | data["rule"].duplicated(keep=False)
    data = data[["stage", "rule", "documents", "only_reason"]]
    unnamed = [stage["name"] for stage in own["stages"] if not stage["reasons"] and len(own["stages"]) > 1]
    with_stage = data["stage"].isin(unnamed) & (data["stage"] != data["rule"]) & is_unclear
    labels = data["rule"].mask(with_stage, data["rule"] + " (" + data["stage"] + ")")
    part = f"The {len(data)} commonest of {len(rules)} reasons" if len(data) < len(rules) else "The reasons"
    return Chart(
        _alone_and_shared(data.assign(label=labels), "label", "only_reason", "reason"),
        data,
        f"{what_if(own)}{part} for removal (n = {wording.plural(facts['documents'], 'document')} judged).",
        f"Bar chart. “{labels.iloc[0]}” removes most: "
        f"{wording.plural(data['documents'].iloc[0], 'document')}.",
    )


@register_figure(section="blocklist")
def blocklist_entries(results: Results) -> Chart | None:
    facts = results.facts["blocklist"]
    if facts["too_few"]:
        return None
    data = results.tables["blocklist_entries"].head(MAX_ROWS)[["entry", "documents", "only_entry"]]
    removed = wording.plural(facts["excluded"], "removed document")
    return Chart(
        _alone_and_shared(data, "entry", "only_entry", "entry"),
        data,
        f"{what_if(facts['leading'])}The blocklist's entries that remove most (n = {removed}).",
        f"Bar chart of documents. The first entry is in {wording.percent(facts['top_entry_share'])} of them.",
    )


@register_figure(section="losses")
def site_losses(results: Results) -> Chart | None:
    rule = results.facts["losses"]["leading"]
    if rule["too_few"]:
        return None
    data = rows_of(rule, results.tables["site_losses"]).head(MAX_ROWS)
    if len(data) < 3 or data["excluded"].iloc[0] < MIN_LOSS_DRAWN:
        return None
    removed = wording.plural(rule["excluded"], "removed document")
    return Chart(
        charts.bar_chart(data, "site", Scale("excluded", "Documents removed", "count")),
        data,
        f"{what_if(rule)}The sites that lose most to {rule['phrase']} (n = {removed}).",
        f"Bar chart. The first site loses {wording.plural(data['excluded'].iloc[0], 'document')}.",
    )


@register_figure(section="hand_check")
def hand_check_precision(results: Results) -> Chart | None:
    table = results.tables["hand_check_precision"].dropna(subset="precision")
    data = table[table["decided"] >= results.facts["hand_check"]["min_labelled"]].head(MAX_RULES_CHECKED)
    if data.empty:
        return None
    names = [
        f"{row.rule}{f', {row.by} {row.group}' if row.group else ''} ({row.decided:,} pages)"
        for row in data.itertuples()
    ]
    data = data.assign(checked=names)
    scale = Scale("precision", "Deserved removal", "percent", bounds=BOUNDS)
    intervals = ", with 95% intervals" if data["low"].notna().any() else ""
    least, most = wording.percent(data["precision"].min()), wording.percent(data["precision"].max())
    return Chart(
        charts.dot_chart(data, "checked", scale),
        data,
        caption=f"The share of removed pages that were judged to deserve it{intervals}.",
        alt=f"Dot chart. The shares run from {least} to {most}.",
    )
