"""Removal by identity and by dialect."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import BOUNDS, INTERVALS, Scale
from ccaudit_audit.render.figures.exclusions import rows_of, what_if
from ccaudit_audit.render.gallery import Chart, register_figure

MAX_FINDINGS = 25
_ADJUSTED_BOUNDS = ("adjusted_low", "adjusted_high")
ADJUSTED = Scale(
    "adjusted_ratio", "Times as often as others\nof similar length", log=True, bounds=_ADJUSTED_BOUNDS
)
_MANY = "Orange diamonds mark clear differences. Blue dots could be chance, since we tested many groups."
_KINDS: dict[str, dict[str, Any]] = {
    "Clear difference": {"color": style.COLOURS[4], "marker": "D"},
    "No clear difference": {"color": style.COLOURS[0], "marker": "o"},
    "Not tested": {"color": style.INK, "marker": "x"},
    "May have other meanings": {"color": style.GREY, "marker": "o", "markerfacecolor": "white"},
}


def dots(axes: Axes, data: pd.DataFrame, scale: Scale, reference: float | None) -> None:
    """A dot and its interval for each row, in the look of its `kind`. A log axis has no place for zero."""
    charts.label_rows(axes, data["label"])
    assert scale.bounds is not None
    values, low, high = (data[name].to_numpy(np.float64) for name in (scale.column, *scale.bounds))
    if scale.log:
        values, low = np.where(values > 0, values, np.nan), np.where(values > 0, low, np.nan)
    for kind, look in _KINDS.items():
        if len(rows := np.flatnonzero(data["kind"] == kind)):
            axes.hlines(rows, low[rows], high[rows], look["color"], linewidth=1.1)
            axes.plot(values[rows], rows, linestyle="", label=kind, **look)
    charts.mark_reference(axes, reference)
    charts.set_scale(axes, "x", scale)


def _pmi_axis(axes: Axes, usual: float) -> None:
    """The paper's scale for the same dots: a tick for each bit of PMI, which doubles the usual rate."""
    low, high = axes.get_xlim()
    bits = [bit for bit in range(-1, 12) if low <= usual * 2.0**bit <= high]
    # A tick is left out where it would touch the one at zero.
    bits = [bit for bit in bits if bit == 0 or abs(usual * 2.0**bit - usual) > (high - low) / 7]
    above = axes.secondary_xaxis("top")
    above.set_xticks([usual * 2.0**bit for bit in bits], [f"{2.0**bit:g}×" for bit in bits])
    above.set_xlabel("Times the overall rate")


def with_kinds(rows: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    found, plain, untested, ambiguous = _KINDS
    kinds = np.select(
        [~rows["is_clear"], rows["finding"].isin(["more", "fewer"]), rows["adjusted_p"].isna()],
        [ambiguous, found, untested],
        plain,
    )
    return rows.assign(kind=kinds, label=labels + " (" + rows["documents"].map(wording.count) + ")")


@register_figure(section="identity_pmi")
def identity_pmi(results: Results) -> Chart | None:
    facts = results.facts["identity_pmi"]
    rule, table = facts["leading"], results.tables["identity_pmi"]
    rows = rows_of(rule, table).set_index("identity").loc[facts["order"]].reset_index()
    if not rows["excluded"].any() or rule["excluded"] < facts["min_documents"]:
        return None
    ambiguous = not rows["is_clear"].all()
    words = rows["words"].map(style.label, max_characters=34)
    data = with_kinds(rows, words.where(rows["is_clear"], words + ", in any sense"))
    height = charts.height_for(len(data)) + 0.6
    figure, (left, right) = charts.panels(1, 2, height, sharey=True, width_ratios=(2, 3))
    rate = Scale("removal_rate", "Documents removed", "percent", bounds=("rate_low", "rate_high"))
    dots(left, data, rate, rule["removal_rate"])
    dots(right, data, ADJUSTED, 1)
    _pmi_axis(left, rule["removal_rate"])
    charts.legend(left)
    found = data.loc[data["kind"] == "Clear difference", "words"].str.split(",").str[0]
    return Chart(
        figure,
        data.drop(columns=["label", "kind"]),
        f"{what_if(rule)}How often {rule['phrase']} removes English documents that mention each group of "
        "people. Brackets show how many documents mention the group. The left panel shows the share "
        f"removed. Its dashed line is the share for all {wording.count(rule['documents'])} documents. The "
        "right panel compares each group with other documents of similar length. There, 2 means removed "
        f"twice as often. {INTERVALS} {_MANY}"
        + " Hollow circles mark words that may have other meanings, such as “white”."
        * ambiguous,
        f"Two dot plots of {len(data)} groups of people. "
        + (f"The rate clearly differs for {wording.quoted(found)}." if len(found) else "None stands out."),
    )


@register_figure(section="identity_pmi")
def identity_rules(results: Results) -> Chart | None:
    table, rule = results.tables["identity_pmi"], results.facts["identity_pmi"]["leading"]
    others = table.drop(index=rows_of(rule, table).index)
    found = wording.where(others, finding=["more", "fewer"], is_clear=True).query("adjusted_ratio > 0")
    if len(found) < 2:
        return None
    data = found.nsmallest(MAX_FINDINGS, "adjusted_p").sort_index()
    rules = data["rule"].map(style.label, max_characters=30)
    data = with_kinds(data, rules + ": " + data["words"].map(style.label, max_characters=24))
    figure, axes = charts.canvas(charts.height_for(len(data)) + 0.1)
    dots(axes, data, ADJUSTED, 1)
    axes.set_yticks(range(len(data)), data["label"])
    return Chart(
        figure,
        data.drop(columns=["label", "kind"]),
        f"{what_if(rule)}The clearest findings for the other stages and reasons: the removal rate of "
        "documents that mention an identity (n in brackets) over that of other documents of the same length, "
        f"on a log scale. {INTERVALS}",
        f"Dot plot of {len(data)} ratios, from {wording.number(data['adjusted_ratio'].min())} "
        f"to {wording.number(data['adjusted_ratio'].max())}.",
    )


@register_figure(section="dialect")
def dialect_removal(results: Results) -> Chart | None:
    rule = results.facts["dialect"]["leading"]
    data = rows_of(rule, results.tables["dialect"]).query("~too_few and dialect != 'unknown'")
    if len(data) < 2 or not data["excluded"].any():
        return None
    names = data["dialect"].map(wording.dialect)
    figure, axes = charts.canvas(charts.height_for(len(data)) + 0.4)
    rate = Scale("removal_rate", "Documents removed", "percent", bounds=BOUNDS)
    dots(axes, with_kinds(data.assign(is_clear=True), names), rate, None)
    axes.set_xlim(left=0)
    charts.legend(axes)
    rates = names + " " + data["removal_rate"].map(wording.percent)
    return Chart(
        figure,
        data,
        f"{what_if(rule)}How often {rule['phrase']} removes English documents of each dialect. A document "
        f"counts for the dialect that its words are most like. Brackets count the documents. {INTERVALS}",
        f"Dot plot of removal rates: {wording.listing(rates)}.",
    )
