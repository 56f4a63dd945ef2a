"""Removal by identity and by dialect."""

import numpy as np

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.figures.exclusions import caption
from ccaudit_audit.render.gallery import Chart, register_figure

INTERVALS = "Lines are 95% intervals that resample sites, where there are enough."
MAX_FINDINGS = 25
_ADJUSTED = Scale(
    "adjusted_ratio", "Ratio at equal length (log)", log=True, bounds=("adjusted_low", "adjusted_high")
)


@register_figure("identity_pmi", section="identity_pmi")
def identity_pmi(results: Results) -> Chart | None:
    facts, table = results.facts["identity_pmi"], results.tables["identity_pmi"]
    rule = facts["rules"].get(facts["reason"])
    data = table[(table["reason"] == facts["reason"]) & ~table["too_few"] & table["pmi"].notna()]
    if data.empty or rule["excluded"] < facts["min_documents"]:
        return None
    data = data.sort_values("pmi", ascending=False, kind="stable")
    data = data.assign(label=data["identity"] + " (" + data["documents"].map(wording.count) + ")")
    figure, (left, right) = charts.panels(1, 2, charts.height_for(len(data)), sharey=True)
    charts.points_with_intervals(
        left, data, "label", Scale("pmi", "PMI (bits)", bounds=("low", "high")), reference=0
    )
    positive = data.assign(adjusted_ratio=data["adjusted_ratio"].replace(0, np.nan))
    charts.points_with_intervals(right, positive, "label", _ADJUSTED, reference=1)
    return Chart(
        figure,
        data.drop(columns="label"),
        caption(
            results,
            f"Removal ({wording.reason(facts['reason'])}) of documents that mention each identity, whose "
            f"number is in brackets (n = {wording.count(rule['documents'])} in all). Left: PMI with removal. "
            f"Right: their removal rate over that of other documents of the same length. {INTERVALS}",
        ),
        f"Two dot plots. “{data['identity'].iloc[0]}” has the highest PMI, "
        f"{wording.number(data['pmi'].iloc[0])} bits.",
    )


@register_figure("identity_rules", section="identity_pmi")
def identity_rules(results: Results) -> Chart | None:
    table = results.tables["identity_pmi"]
    other_rules = table["reason"] != results.facts["identity_pmi"]["reason"]
    found = table[other_rules & table["finding"].isin(["more", "fewer"]) & (table["adjusted_ratio"] > 0)]
    if len(found) < 2:
        return None
    data = found.nsmallest(MAX_FINDINGS, "adjusted_p").sort_values(
        ["reason", "adjusted_ratio"], kind="stable"
    )
    data = data.assign(rule=data["reason"].map(wording.reason))
    figure, axes = charts.canvas(charts.height_for(len(data)) + 0.1)
    charts.points_with_intervals(axes, data, "identity", _ADJUSTED, reference=1)
    labels = [
        f"{style.label(row.rule)}: {row.identity} ({wording.count(row.documents)})"
        for row in data.itertuples()
    ]
    axes.set_yticks(range(len(data)), labels)
    return Chart(
        figure,
        data,
        caption(
            results,
            "The clearest findings for the other rules: the removal rate of documents that mention an "
            f"identity (n in brackets) over that of other documents of the same length. {INTERVALS}",
        ),
        f"Dot plot of {len(data)} ratios, from {wording.number(data['adjusted_ratio'].min())} "
        f"to {wording.number(data['adjusted_ratio'].max())}.",
    )


@register_figure("dialect_removal", section="dialect")
def dialect_removal(results: Results) -> Chart | None:
    reason, table = results.facts["dialect"]["reason"], results.tables["dialect"]
    data = table[(table["reason"] == reason) & ~table["too_few"]]
    if len(data) < 2 or not data["excluded"].any():
        return None
    names = data["dialect"].map(wording.dialect)
    figure, axes = charts.canvas(charts.height_for(len(data)) + 0.3)
    charts.ranked_bars(
        axes,
        data.assign(label=names + " (" + data["documents"].map(wording.count) + ")"),
        "label",
        Scale("removal_rate", "Documents removed", "percent", bounds=("low", "high")),
    )
    rates = (
        f"{name} {wording.percent(rate)}" for name, rate in zip(names, data["removal_rate"], strict=True)
    )
    return Chart(
        figure,
        data,
        caption(
            results,
            f"Removal rate ({wording.reason(reason)}) by the dialect that a document's words are most "
            f"like, for dialects with 10 documents or more (n in brackets). {INTERVALS}",
        ),
        f"Bar chart of removal rates: {wording.listing(rates)}.",
    )
