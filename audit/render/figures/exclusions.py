"""What each rule, each entry of the blocklist and each site accounts for."""

import pandas as pd
from matplotlib.figure import Figure

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure

MAX_ROWS = 15
MAX_LABEL_CHARACTERS = 52  # The longest rule in words.
MIN_LOSS_DRAWN = 5  # Below this, a chart of sites is a list of ties.


def caption(results: Results, text: str) -> str:
    """A figure of the excluded view is copied out of its section, so it says itself if it is a what-if."""
    return f"What-if of C4's rules. {text}" if results.run["exclusion"] == "what_if" else text


def _alone_and_shared(data: pd.DataFrame, labels: str, alone: str, other: str) -> Figure:
    """Bars of `documents`, with the part in the column `alone` set apart."""
    figure, axes = charts.canvas(charts.height_for(len(data)) + 0.25)
    charts.ranked_bars(axes, data, labels, Scale("documents", "Documents removed", "count"))
    axes.set_yticks(range(len(data)), [style.label(name, MAX_LABEL_CHARACTERS) for name in data[labels]])
    axes.containers[0].set_label(f"Also by another {other}")
    for bar in axes.patches:
        bar.set(facecolor=style.COLOURS[1], hatch=style.HATCHES[1])
    axes.barh(range(len(data)), data[alone], 0.72, color=style.COLOURS[0], label=f"By this {other} alone")
    charts.legend(axes)
    return figure


@register_figure("removals_by_rule", section="exclusions")
def removals_by_rule(results: Results) -> Chart | None:
    facts, rules = results.facts["exclusions"], results.tables["exclusions"]
    if facts["too_few"] or len(rules) < 2:
        return None
    data = rules.assign(rule=rules["reason"].map(wording.reason))[["rule", "documents", "only_reason"]]
    top = data.loc[data["documents"].idxmax()]
    return Chart(
        _alone_and_shared(data, "rule", "only_reason", "rule"),
        data,
        caption(
            results,
            f"Documents removed by each rule (n = {wording.count(facts['documents'])}; exact counts).",
        ),
        f"Bar chart. The rule “{top['rule']}” removes most: {wording.plural(top['documents'], 'document')}.",
    )


@register_figure("blocklist_entries", section="blocklist")
def blocklist_entries(results: Results) -> Chart | None:
    facts = results.facts["blocklist"]
    if facts["too_few"]:
        return None
    data = results.tables["blocklist_entries"].head(MAX_ROWS)[["entry", "documents", "only_entry"]]
    removed = wording.plural(facts["excluded"], "removed document")
    return Chart(
        _alone_and_shared(data, "entry", "only_entry", "entry"),
        data,
        caption(results, f"The blocklist's entries that remove most (n = {removed}; exact counts)."),
        f"Bar chart of documents. The first entry is in {wording.percent(facts['top_entry_share'])} of them.",
    )


@register_figure("site_losses", section="losses")
def site_losses(results: Results) -> Chart | None:
    ranked = [
        (reason, rule) for reason, rule in results.facts["losses"]["rules"].items() if not rule["too_few"]
    ]
    if not ranked:
        return None
    (reason, rule), sites = ranked[0], results.tables["site_losses"]
    data = sites[sites["reason"] == reason].head(MAX_ROWS)
    if len(data) < 3 or data["excluded"].iloc[0] < MIN_LOSS_DRAWN:
        return None
    figure, axes = charts.canvas(charts.height_for(len(data)))
    charts.ranked_bars(axes, data, "site", Scale("excluded", "Documents removed", "count"))
    removed = wording.plural(rule["excluded"], "removed document")
    return Chart(
        figure,
        data,
        caption(
            results, f"The sites that lose most ({wording.reason(reason)}; n = {removed}; exact counts)."
        ),
        f"Bar chart. The first site loses {wording.plural(data['excluded'].iloc[0], 'document')}.",
    )
