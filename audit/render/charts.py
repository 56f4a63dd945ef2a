"""The kinds of chart that figures are made of. Some make a whole figure, and the rest draw on given axes."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccaudit_audit.render import style, wording
from ccaudit_core.text.arrays import Floats

INCHES_PER_ROW = 0.175
MARGIN_INCHES = 0.65
MAX_YEARS_AS_TICKS = 30  # Beyond that, round years read better.
YEAR_LABELS_ACROSS = 13
CHARACTERS_ACROSS = 72
LEGEND_CHARACTERS = 88
LEGEND_KEY_CHARACTERS = 8


@dataclass(frozen=True)
class Scale:
    """A column, and the axis that shows it."""

    column: str
    title: str
    """With the unit."""
    kind: Literal["count", "percent", "points", "number", "year"] = "number"
    """`percent` and `points` take shares from 0 to 1."""
    log: bool = False
    bounds: tuple[str, str] | None = None
    """The columns of its interval. Rows with none are drawn without."""


BOUNDS = ("low", "high")
INTERVALS = "Solid lines are 95% intervals, where there is enough data."
DOCUMENTS = Scale("documents", "Documents", "count")
CRAWL_YEAR = Scale("year", "Year of the crawl", "year")


def of_the_first(count: int, column: str, data: pd.DataFrame) -> pd.DataFrame:
    """The rows that have one of a column's first few values."""
    return data[data[column].isin(data[column].unique()[:count])]


def with_term_names(data: pd.DataFrame, column: str) -> pd.DataFrame:
    return data.assign(**{column: data[column].map(wording.term)})


def height_for(rows: int) -> float:
    return MARGIN_INCHES + INCHES_PER_ROW * max(rows, 2)


def panels(rows: int, columns: int, height: float, **sharing: Any) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(style.WIDTH_INCHES, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)


def canvas(height: float = 2.8) -> tuple[Figure, Axes]:
    figure, (axes,) = panels(1, 1, height)
    return figure, axes


def bar_chart(data: pd.DataFrame, labels: str, value: Scale, series: str | None = None) -> Figure:
    figure, axes = canvas(height_for(len(data)))
    ranked_bars(axes, data, labels, value, series)
    return figure


def dot_chart(data: pd.DataFrame, labels: str, value: Scale) -> Figure:
    figure, axes = canvas(height_for(len(data)))
    points_with_intervals(axes, data, labels, value)
    return figure


def ranked_bars(axes: Axes, data: pd.DataFrame, labels: str, value: Scale, series: str | None = None) -> None:
    """One bar a row, from the top down, with its value at its end, or in the margin if it has an interval."""
    for number, name, part, places, thickness in _rows(axes, data, labels, series):
        lengths, look = _floats(part[value.column]), bar_look(number)
        if value.bounds and number == 0:
            look["color"] = style.LIGHT_BLUE
        axes.barh(places, lengths, 0.9 * thickness, label=name, **look)
        if value.bounds:
            axes.hlines(places, *_bounds(part, value.bounds), style.INK, linewidth=0.9)
        for place, length in zip(places[np.isfinite(lengths)], lengths[np.isfinite(lengths)], strict=True):
            # Beyond an interval's end, a value would seem to stand at the wrong place on the axis.
            in_margin = value.bounds is not None
            axes.annotate(
                wording.STYLES[value.kind](length),
                (1 if in_margin else max(length, 0), place),
                (3, 0),
                xycoords=axes.get_yaxis_transform() if in_margin else "data",
                textcoords="offset points",
                va="center_baseline",
                in_layout=in_margin or length == np.nanmax(lengths),
            )
    axes.set_xmargin(0.03 if value.bounds else 0.18)
    set_scale(axes, "x", value)
    if not (_floats(data[value.column]) < 0).any():
        axes.set_xlim(0, None if _floats(data[value.column]).any() else 1)
    if series:
        legend(axes)


def points_with_intervals(
    axes: Axes,
    data: pd.DataFrame,
    labels: str,
    value: Scale,
    series: str | None = None,
    reference: float | None = None,
) -> None:
    """One point a row, from the top down. `reference` draws a line, as at no effect."""
    for number, name, part, places, _ in _rows(axes, data, labels, series):
        look = _point_look(number)
        if value.bounds:
            axes.hlines(places, *_bounds(part, value.bounds), look["color"], linewidth=1.1)
        axes.plot(_floats(part[value.column]), places, linestyle="", label=name, **look)
    mark_reference(axes, reference)
    set_scale(axes, "x", value)
    if series:
        legend(axes)


def mark_reference(axes: Axes, value: float | None) -> None:
    if value is not None:
        axes.axvline(value, color=style.GREY, linewidth=0.8, linestyle="--", zorder=1)


def histogram(data: pd.DataFrame, labels: Scale, value: Scale, height: float = 2.4) -> Figure:
    """One upright bar a row, for bins that are already counted. Labels are thinned until they fit."""
    figure, axes = canvas(height)
    names = [style.label(name, 16) for name in data[labels.column]]
    places = np.arange(len(data))
    colour = style.LIGHT_BLUE if value.bounds else style.COLOURS[0]
    axes.bar(places, _floats(data[value.column]), 0.88, color=colour, linewidth=0)
    if value.bounds:
        axes.vlines(places, *_bounds(data, value.bounds), style.INK, linewidth=0.9)
    step = int(np.ceil(len(names) * (max(map(len, names)) + 2) / CHARACTERS_ACROSS))
    axes.set_xticks(places[::step], names[::step])
    axes.set_xlabel(labels.title)
    set_scale(axes, "y", value)
    return figure


def lines(axes: Axes, data: pd.DataFrame, x: Scale, y: Scale, series: str | None = None) -> None:
    """A line for each series, with its interval as a band. A missing value leaves a gap."""
    for number, (name, part) in enumerate(_series(data, series).items()):
        look, across = _point_look(number), _floats(part[x.column])
        if y.bounds:
            low, high = _bounds(part, y.bounds)
            axes.fill_between(across, low, high, color=look["color"], alpha=0.14, linewidth=0)
            axes.vlines(across, low, high, look["color"], linewidth=0.6, alpha=0.6)
        dashes, every = _pick(style.DASHES, number), max(1, len(part) // 20)
        axes.plot(across, _floats(part[y.column]), linestyle=dashes, markevery=every, label=name, **look)
    set_scale(axes, "x", x)
    set_scale(axes, "y", y)
    if x.kind == "year" and len(years := np.unique(_floats(data[x.column]))) <= MAX_YEARS_AS_TICKS:
        axes.set_xticks(_spaced(years, int(YEAR_LABELS_ACROSS * _share_of_width(axes))))
    if series:
        legend(axes)


def line_panels(
    data: pd.DataFrame, titles: pd.Series, x: Scale, y: Scale, series: str, height: float = 2.9
) -> Figure:
    """`titles` names each row's panel. Each series keeps a look of its own in all of them."""
    figure, every = panels(1, titles.nunique(), height, sharex=True, sharey=True)
    for axes, title in zip(every, titles.unique(), strict=True):
        hidden = {column: data[column].where(titles == title) for column in (y.column, *(y.bounds or ()))}
        lines(axes, data.assign(**hidden), x, y, series)
        axes.set_title(title)
        axes.label_outer()
    return figure


def _spaced(years: Floats, labels: int) -> list[float]:
    """Years that have data, far enough apart for so many labels to fit."""
    ticks = [float(years[0])]
    for year in years[1:].tolist():
        if (year - ticks[-1]) * (labels - 1) >= np.ptp(years):
            ticks.append(year)
    return ticks


def bar_look(number: int) -> dict[str, Any]:
    colour, hatch = _pick(style.COLOURS, number), _pick(style.HATCHES, number)
    return {"color": colour, "hatch": hatch, "edgecolor": "white", "linewidth": 0}


def _point_look(number: int) -> dict[str, Any]:
    return {"color": _pick(style.COLOURS, number), "marker": _pick(style.MARKERS, number)}


def legend(axes: Axes) -> None:
    """One legend for the whole figure, above it, where it can hide no data."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    entries = {
        name: handle
        for panel in figure.axes
        for handle, name in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    figure.legends.clear()
    if entries:
        widths = [len(name) + LEGEND_KEY_CHARACTERS for name in entries]
        columns = (
            len(widths) if sum(widths) <= LEGEND_CHARACTERS else max(1, LEGEND_CHARACTERS // max(widths))
        )
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns, borderaxespad=0.1)


def set_scale(axes: Axes, which: Literal["x", "y"], scale: Scale) -> None:
    """Titles an axis and words its ticks."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    if scale.log:
        axes.set(**{f"{which}scale": "log"})
        low, high = axis.get_view_interval()
        steps = (1.0,) if high > 100 * low else (1.0, 2.0, 5.0)
        axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=7))
    else:
        # Long numbers side by side need more room than matplotlib reckons with.
        across = {"count": 7, "percent": 5}.get(scale.kind) if which == "x" else None
        bins: Any = max(3, round(across * _share_of_width(axes))) if across else "auto"
        whole = scale.kind in ("count", "year")
        axis.set_major_locator(
            ticker.MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=2 - whole)
        )
    factor = 100 if scale.kind in ("percent", "points") else 1
    unit = "%" if scale.kind == "percent" else ""
    axis.set_major_formatter(
        "{x:.0f}" if scale.kind == "year" else lambda value, _: style.short_number(factor * value) + unit
    )
    axis.set_label_text(scale.title)
    axis.grid(scale.kind != "year")


def label_rows(axes: Axes, names: Collection[Any], max_characters: int = style.MAX_LABEL_CHARACTERS) -> None:
    """From the top down."""
    axes.set_yticks(range(len(names)), [style.label(name, max_characters) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def _rows(
    axes: Axes, data: pd.DataFrame, labels: str, series: str | None
) -> Iterable[tuple[int, str | None, pd.DataFrame, Floats, float]]:
    """Labels the rows, and gives each series its places. Series that share a label stand side by side."""
    rows, names = pd.factorize(data[labels]) if series else (np.arange(len(data)), data[labels])
    label_rows(axes, names)
    parts = _series(data.set_axis(rows), series)
    abreast = len(parts) if len(names) < len(data) else 1
    thickness = 0.8 / abreast
    for number, (name, part) in enumerate(parts.items()):
        shift = (number % abreast - (abreast - 1) / 2) * thickness
        yield number, name, part, part.index.to_numpy() + shift, thickness


def _series(data: pd.DataFrame, series: str | None) -> Mapping[str | None, pd.DataFrame]:
    if series is None:
        return {None: data}
    return {
        style.INTO_LEGEND + style.label(name, 44): part for name, part in data.groupby(series, sort=False)
    }


def _share_of_width(axes: Axes) -> float:
    cell = axes.get_subplotspec()
    return len(cell.colspan) / cell.get_gridspec().ncols if cell else 1


def _floats(column: pd.Series) -> Floats:
    return np.asarray(column.astype("Float64").to_numpy(np.float64, na_value=np.nan))


def _bounds(data: pd.DataFrame, columns: tuple[str, str]) -> tuple[Floats, Floats]:
    return _floats(data[columns[0]]), _floats(data[columns[1]])


def _pick(choices: tuple[str, ...], number: int) -> Any:
    return choices[number % len(choices)]
