"""What each stage keeps and removes: as the bar that opens a datasheet, and as flow diagrams."""

import textwrap
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import of_the_first
from ccaudit_audit.render.figures.exclusions import what_if
from ccaudit_audit.render.gallery import Chart, register_figure
from ccaudit_audit.render.stage_words import stage_words

INCHES_PER_STAGE = 0.58
BOX_HEIGHT = 0.62  # Of the distance between two stages.
_ARROW = {"arrowstyle": "-|>", "color": style.GREY, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0}
STAGES_NAMED = 5
# From dark to light and back, so that neighbours differ in grey too.
_REMOVED_COLOURS = ("#a8380a", "#f3b562", "#d9641e", "#fbe0b0", "#6b2506", "#b9b2aa")
_BAR_INCHES, _LEGEND_ROW_INCHES = 0.25, 0.19
_LEGEND_POINTS = 9  # Large enough for a phone.
_SEEN_ON_A_PHONE = 0.64  # Of a figure's width. A bar that is cut off would show false shares.


def _left(step: dict[str, Any]) -> str:
    counts = [
        (step["count"], step["unit"].removesuffix("s")),
        (step["hits"], "hit"),
        (step["tokens"], "token"),
    ]
    return ", ".join(wording.plural(count, unit) for count, unit in counts if not wording.missing(count))


def _draw(
    axes: Axes, steps: pd.DataFrame, rows: int, box_width: float, font_size: float, characters: int
) -> None:
    """A box for each stage, with what it lost written beside the arrow that leads to it."""
    axes.set(xlim=(-0.01, 1), ylim=(rows - 1 + BOX_HEIGHT / 2 + 0.03, -BOX_HEIGHT / 2 - 0.03))
    axes.set_axis_off()
    middle = box_width / 2
    for row, step in enumerate(steps.to_dict("records")):
        top, is_end = row - BOX_HEIGHT / 2, row in (0, len(steps) - 1)
        fill = "#dcecf7" if is_end else "white"
        axes.add_patch(
            Rectangle((0, top), box_width, BOX_HEIGHT, fc=fill, ec=style.COLOURS[0], linewidth=0.8)
        )
        words = f"{step['description']}\n{_left(step)}"
        axes.text(middle, row, words, ha="center", va="center", fontsize=font_size)
        if row:
            axes.annotate("", (middle, top), (middle, top - 1 + BOX_HEIGHT), arrowprops=_ARROW)
        if not wording.missing(step["removed"]):
            axes.annotate("", (box_width + 0.04, row - 0.55), (middle, row - 0.55), arrowprops=_ARROW)
            has_reason = step["removed"] or step["unit"] == "documents"
            why = f"  {step['why']}".replace(" (", "\N{NO-BREAK SPACE}(") if has_reason else ""
            loss = f"{wording.MINUS * bool(step['removed'])}{wording.count(step['removed'])}{why}"
            loss = textwrap.fill(wording.text(loss), characters, max_lines=4, placeholder=" …")
            axes.text(box_width + 0.05, row - 0.55, loss, va="center", fontsize=font_size)


def _ends(steps: pd.DataFrame) -> str:
    first, *_, last = steps.to_dict("records")
    return f"from {_left(first)} to {_left(last)}"


@register_figure(section="funnel")
def pipeline_flow(results: Results) -> Chart | None:
    flow = results.tables["flow"]
    steps = of_the_first(1, "track", flow[flow["unit"] == "documents"])
    figure, axes = charts.canvas(INCHES_PER_STAGE * len(steps))
    _draw(axes, steps, len(steps), box_width=0.46, font_size=7.5, characters=52)
    return Chart(
        figure,
        steps.drop(columns="hits"),
        what_if(results.run["filters"][0])
        + "What is left after each stage, with the commonest reasons for its loss.",
        f"Flow diagram of {len(steps)} stages, {_ends(steps)}.",
    )


@register_figure(section="funnel")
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


@register_figure(section="funnel")
def kept_and_removed(results: Results) -> Chart | None:
    if "stages" not in results.tables or not results.facts["funnel"]["read"]:
        return None
    leading, stages = results.facts["funnel"]["filters"][0], results.tables["stages"]
    stages = stages[(stages["filter"] == leading["code"]) & (stages["removed"] > 0)]
    has_room = len(stages) <= STAGES_NAMED + 1
    named = stages if has_room else stages.nlargest(STAGES_NAMED, "removed").sort_index()
    parts = [("Would be kept" if leading["hypothetical"] else "Kept", leading["kept"])]
    parts += zip(named["rule"], named["removed"], strict=True)
    if len(named) < len(stages):
        parts.append(("other stages", stages["removed"].drop(named.index).sum()))
    data = pd.DataFrame(parts, columns=["part", "documents"])

    words = {name: f" ({style.label(each, 34)})" for name, each in stage_words(results).items()}
    labels = [
        f"{style.INTO_LEGEND}{style.label(part, 40)}{words.get(part, '')}: {wording.count(documents)}"
        for part, documents in parts
    ]
    figure, axes = charts.canvas(_BAR_INCHES + 0.12 + _LEGEND_ROW_INCHES * len(labels))
    colours, start = cycle((style.COLOURS[0], *_REMOVED_COLOURS)), 0
    for label, documents in zip(labels, data["documents"], strict=True):
        axes.barh(0, documents, left=start, color=next(colours), label=label, linewidth=0)
        start += documents
    axes.set(xlim=(0, start / _SEEN_ON_A_PHONE), ylim=(-0.4, 0.4))
    axes.set_axis_off()
    axes.legend(
        loc="upper left",
        bbox_to_anchor=(0, -0.1),
        borderaxespad=0.1,
        borderpad=0.1,
        handlelength=1,
        fontsize=_LEGEND_POINTS,
        handletextpad=0.4,
    )
    verb = "would remove" if leading["hypothetical"] else "removed"
    documents = wording.plural(leading["read"], "document")
    return Chart(
        figure,
        data,
        f"{what_if(leading)}The {documents} before {leading['phrase']}, and how many each stage "
        f"{verb}." + " Brackets give the kind of text removed, where we know it." * bool(words),
        "A bar of all the documents, in parts. " + "; ".join(label[1:] for label in labels) + ".",
    )
