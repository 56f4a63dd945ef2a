"""Flow diagrams of the pipeline, with the count at every stage."""

import textwrap
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.figures.exclusions import caption
from ccaudit_audit.render.gallery import Chart, register_figure

INCHES_PER_STAGE = 0.58
BOX_HEIGHT = 0.62  # Of the distance between two stages.
_ARROW = {"arrowstyle": "-|>", "color": style.GREY, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0}


def _left(step: dict[str, Any]) -> str:
    text = wording.plural(step["count"], step["unit"].removesuffix("s"))
    more = [
        wording.plural(step[f"{unit}s"], unit)
        for unit in ("hit", "token")
        if not wording.missing(step[f"{unit}s"])
    ]
    return ", ".join([text, *more])


def _draw(
    axes: Axes, steps: pd.DataFrame, rows: int, box_width: float, font_size: float, characters: int
) -> None:
    """A box for each stage, with what it lost written beside the arrow that leads to it."""
    axes.set(xlim=(-0.01, 1), ylim=(rows - 1 + BOX_HEIGHT / 2 + 0.03, -BOX_HEIGHT / 2 - 0.03))
    axes.set_axis_off()
    middle = box_width / 2
    for row, step in enumerate(steps.to_dict("records")):
        top, is_end = row - BOX_HEIGHT / 2, row in (0, len(steps) - 1)
        look: dict[str, Any] = {
            "facecolor": "#dcecf7" if is_end else "white",
            "edgecolor": style.COLOURS[0],
            "linewidth": 0.8,
        }
        axes.add_patch(Rectangle((0, top), box_width, BOX_HEIGHT, **look))
        words = f"{step['description']}\n{_left(step)}"
        axes.text(middle, row, words, ha="center", va="center", fontsize=font_size)
        if row:
            axes.annotate("", (middle, top), (middle, top - 1 + BOX_HEIGHT), arrowprops=_ARROW)
        if not wording.missing(step["removed"]):
            axes.annotate("", (box_width + 0.04, row - 0.55), (middle, row - 0.55), arrowprops=_ARROW)
            why = (
                f"  {step['why']}".replace(" (", "\N{NO-BREAK SPACE}(")
                if step["removed"] or step["unit"] == "documents"
                else ""
            )
            loss = f"{wording.MINUS * bool(step['removed'])}{wording.count(step['removed'])}{why}"
            loss = textwrap.fill(wording.text(loss), characters, max_lines=4, placeholder=" …")
            axes.text(box_width + 0.05, row - 0.55, loss, va="center", fontsize=font_size)


def _ends(steps: pd.DataFrame) -> str:
    first, *_, last = steps.to_dict("records")
    return f"from {_left(first)} to {_left(last)}"


@register_figure("pipeline_flow", section="funnel")
def pipeline_flow(results: Results) -> Chart | None:
    flow = results.tables["flow"]
    steps = flow[flow["unit"] == "documents"]
    steps = steps[steps["track"] == steps["track"].iloc[0]]
    figure, axes = charts.canvas(INCHES_PER_STAGE * len(steps))
    _draw(axes, steps, len(steps), box_width=0.46, font_size=7.5, characters=52)
    return Chart(
        figure,
        steps.drop(columns="hits"),
        caption(
            results.run["filters"][0],
            "What is left after each stage, with the commonest reasons for its loss.",
        ),
        f"Flow diagram of {len(steps)} stages, {_ends(steps)}.",
    )


@register_figure("collection_flow", section="funnel")
def collection_flow(results: Results) -> Chart | None:
    flow = results.tables["flow"]
    data = flow[flow["unit"] != "documents"]
    if data.empty:
        return None
    tracks = dict(iter(data.groupby("track", sort=False)))
    rows = max(map(len, tracks.values()))
    figure, panels = charts.panels(1, len(tracks), 0.2 + 0.9 * INCHES_PER_STAGE * rows)
    for axes, (track, steps) in zip(panels, tracks.items(), strict=True):
        _draw(axes, steps, rows, box_width=0.58, font_size=7, characters=20)
        axes.set_title(f"{track.capitalize()} track")
    return Chart(
        figure,
        data.drop(columns="tokens"),
        "What is left at each stage of the collection, over all years, with each loss and its reason at the "
        "right. A hit is one pair of a record and a term.",
        "Flow diagram. "
        + " ".join(f"The {name} track runs {_ends(steps)}." for name, steps in tracks.items()),
    )
