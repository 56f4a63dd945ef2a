"""What moving a threshold costs, and whom."""

from collections.abc import Mapping
from typing import Any, Literal

import pandas as pd
from matplotlib.axes import Axes

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure

KEPT = {"share_of_documents": "Documents kept", "share_of_tokens": "Tokens kept"}
RATIO = Scale("adjusted_ratio", "Times as often\nremoved", bounds=("adjusted_low", "adjusted_high"))
GROUP_COLUMNS = ["condition", "threshold", "label", RATIO.column, "adjusted_low", "adjusted_high"]
HIGHEST_RATIO_SHOWN = 6
GROUPS_ABREAST = 3
CURVE_INCHES, GROUP_INCHES = 2.1, 1.35
_SMALL_PANELS = (
    " Each small panel compares one group of documents with others of similar length. A height of 2 means "
    "that the group would be removed twice as often. Bands are 95% intervals."
)


@register_figure(section="threshold_sweep")
def threshold_sweep(results: Results) -> Chart | None:
    """For each sweep, a wide panel of what is kept, and under it a small panel for each group."""
    sweeps = results.facts["threshold_sweep"]["sweeps"]
    heights = [each for sweep in sweeps for each in (CURVE_INCHES, *[GROUP_INCHES] * _rows(sweep))]
    figure, blank = charts.canvas(sum(heights))
    blank.remove()
    grid, row, drawn = figure.add_gridspec(len(heights), GROUPS_ABREAST, height_ratios=heights), 0, []
    for sweep in sweeps:
        curve = wording.where(results.tables["threshold_sweep"], condition=sweep["condition"])
        groups = wording.where(results.tables["threshold_sweep_groups"], condition=sweep["condition"])
        threshold = Scale("threshold", f"Threshold of {style.label(sweep['field'])}", _kind(curve))
        kept = curve.melt(["condition", "threshold"], list(KEPT), "label", "kept")
        drawn.append(kept.replace({"label": KEPT}))
        axes = figure.add_subplot(grid[row, :])
        charts.lines(axes, drawn[-1], threshold, Scale("kept", "Share kept", "percent"), "label")
        axes.set_ylim(0, 1.03)
        _mark_threshold(axes, curve)
        for number, (kind, group) in enumerate(sweep["shown"]):
            drawn.append(wording.where(groups, kind=kind, group=group)[GROUP_COLUMNS])
            axes = figure.add_subplot(grid[row + 1 + number // GROUPS_ABREAST, number % GROUPS_ABREAST])
            _draw_group(axes, drawn[-1], kind, is_first=number % GROUPS_ABREAST == 0)
            _mark_threshold(axes, curve)
        row += 1 + _rows(sweep)
    return Chart(
        figure,
        pd.concat(drawn, ignore_index=True),
        caption="What each threshold would keep. The dashed upright line is the chosen threshold."
        + _SMALL_PANELS * any(sweep["shown"] for sweep in sweeps),
        alt=f"Line charts of what would be kept at {sweeps[0]['thresholds']} thresholds.",
    )


def _rows(sweep: Mapping[str, Any]) -> int:
    return -(-len(sweep["shown"]) // GROUPS_ABREAST)


def _kind(data: pd.DataFrame) -> Literal["year", "number"]:
    """Years are written without a comma."""
    return "year" if data["threshold"].isin(range(1000, 2200)).all() else "number"


def _draw_group(axes: Axes, data: pd.DataFrame, kind: str, is_first: bool) -> None:
    label = data["label"].iloc[0]
    charts.lines(axes, data, Scale("threshold", "Threshold", _kind(data)), RATIO)
    axes.locator_params("x", nbins=3)
    if kind == "dialect":
        label = wording.dialect(label)
    titles = {"identity": f"Mention “{label}”", "domain": label, "dialect": f"Dialect: {label}"}
    axes.set_title(style.label(titles.get(kind, f"{kind.removeprefix('by ')}: {label}"), 30), fontsize=7)
    axes.axhline(1, color=style.GREY, linewidth=0.8, zorder=1)
    highest_point = data[RATIO.column].fillna(0).max()
    axes.set_ylim(0, max(2, min(axes.get_ylim()[1], HIGHEST_RATIO_SHOWN), 1.1 * highest_point))
    axes.yaxis.label.set_visible(is_first)


def _mark_threshold(axes: Axes, curve: pd.DataFrame) -> None:
    axes.axvline(curve["threshold"][curve["chosen"]].iloc[0], color=style.INK, linewidth=0.8, linestyle="--")
    lowest, highest = curve["threshold"].min(), curve["threshold"].max()
    if lowest > 0 and highest > 50 * lowest:
        axes.set(xscale="log", xlim=(lowest / 1.2, highest * 1.2))
    elif highest > lowest:
        axes.set_xlim(lowest - (highest - lowest) / 30, highest + (highest - lowest) / 30)
