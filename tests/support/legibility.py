"""Finds the labels of a figure that are cut off or run into each other."""

from itertools import combinations

from matplotlib.figure import Figure
from matplotlib.text import Text

from ccaudit_audit.render import style

# Letters do not fill the box of their line, so boxes may touch by this much.
SLACK_POINTS = 0.6


def label_faults(figure: Figure) -> list[str]:
    with style.applied():
        figure.draw_without_rendering()
        slack = SLACK_POINTS * figure.dpi / 72
        boxes = [
            (text.get_text(), Text.get_window_extent(text).padded(-slack)) for text in _drawn_texts(figure)
        ]
    page = figure.bbox
    clipped = [
        f"{text!r} is cut off"
        for text, box in boxes
        if not (page.contains(box.x0, box.y0) and page.contains(box.x1, box.y1))
    ]
    colliding = [
        f"{a!r} runs into {b!r}" for (a, box), (b, other) in combinations(boxes, 2) if box.overlaps(other)
    ]
    return clipped + colliding


def _drawn_texts(figure: Figure) -> list[Text]:
    """An axis keeps labels for ticks beyond its limits, and for spare ticks, which it never draws."""
    undrawn: set[Text] = set()
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            used = axis.get_major_ticks() if axes.axison and axis.get_visible() else []
            for tick in (*axis.majorTicks, *axis.minorTicks):
                if tick not in used or not low <= tick.get_loc() <= high:
                    undrawn |= {tick.label1, tick.label2}
    return [
        text
        for text in figure.findobj(Text)
        if text.get_visible() and text.get_text().strip() and text not in undrawn
    ]
