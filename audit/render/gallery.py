"""The register of figures, and how each is drawn and saved."""

import importlib
import io
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ccaudit_audit.engine import Results
from ccaudit_audit.render import figures, style, wording
from ccaudit_audit.render.png import png_of
from ccaudit_core.errors import InputError


@dataclass(frozen=True)
class Chart:
    """A figure, with what is published beside it."""

    figure: Figure
    data: pd.DataFrame
    """Exactly what is drawn. It is saved beside the figure."""
    caption: str
    """Plain text with the unit, n, and what any bars or bands mean."""
    alt: str
    """What the figure shows, for a reader who cannot see it."""


@dataclass(frozen=True)
class Picture:
    """A chart as it is published."""

    name: str
    caption: str
    alt: str
    data: pd.DataFrame
    pdf: bytes

    @cached_property
    def png(self) -> bytes:
        return png_of(self.pdf)


Drawing = Callable[[Results], Chart | None]
_registered: dict[str, tuple[str, Drawing]] = {}


def register_figure(section: str, name: str | None = None) -> Callable[[Drawing], Drawing]:
    """The function names the figure. It is called if `section` was measured; None means too little data."""

    def add(drawing: Drawing) -> Drawing:
        _registered[name or drawing.__name__] = section, drawing
        return drawing

    return add


def _drawings(results: Results | None) -> dict[str, tuple[str, Drawing]]:
    """Ours, and those of the plug-ins in `results`."""
    for module in pkgutil.iter_modules(figures.__path__):
        importlib.import_module(f"{figures.__name__}.{module.name}")
    sections = results.sections.values() if results else ()
    own = {section.name: (section.name, section.figure) for section in sections if section.figure}
    if taken := sorted(own.keys() & _registered.keys()):
        raise InputError(f"The plug-in {taken[0]} has the name of one of ccaudit's figures. Rename it.")
    return _registered | own


def figure_names(results: Results | None = None) -> list[str]:
    """Every figure, or those whose sections were measured in `results`."""
    return sorted(
        name for name, (section, _) in _drawings(results).items() if not results or section in results.facts
    )


def chart(results: Results, name: str, to_publish: bool = False) -> Chart | None:
    """None where the section was not measured or there is too little data."""
    if name not in (known := _drawings(results)):
        raise InputError(f"{name}: no such figure. Choose from {', '.join(figure_names(results))}.")
    section, drawing = known[name]
    if section not in results.facts:
        return None
    with style.applied(to_publish):
        if drawn := drawing(results):
            FigureCanvasAgg(drawn.figure)
            collection = (results.run["manifest"] or {}).get("collection", {})
            if note := results.run["note"] or collection.get("note"):
                style.add_note(drawn.figure, note)
            elif part := part_measured(results, section, "a random {} of the corpus"):
                style.add_note(drawn.figure, f"From {part}")
            style.finish(drawn.figure)
    return drawn


def part_measured(results: Results, section: str, read: str = "the part read") -> str:
    """In words, where a section's counts are not of the whole corpus. `read` may take the share read."""
    one_in, part = results.one_in(section), results.run["read"]
    sample = [f"a random sample of one document in {one_in}"] if one_in else []
    return " of ".join([*sample, read.format(wording.percent(part["share"]))] if part else sample)


def figure(results: Results, name: str) -> Figure:
    """A new matplotlib Figure, to restyle and save."""
    drawn = chart(results, name)
    if not drawn:
        section = _drawings(results)[name][0]
        lack = "has too little data for it" if section in results.facts else "was not measured"
        raise InputError(f"There is no figure {name}: the section {section} {lack}.")
    return drawn.figure


def picture(results: Results, name: str) -> Picture | None:
    drawn = chart(results, name, to_publish=True)
    if not drawn:
        return None
    pdf = io.BytesIO()
    with style.applied(to_publish=True), style.embedding_for(drawn.figure):
        if engine := drawn.figure.get_layout_engine():
            # Left to itself, matplotlib would draw the whole figure once more to lay it out.
            engine.execute(drawn.figure)
            drawn.figure.set_layout_engine(None)
        drawn.figure.savefig(pdf, format="pdf", dpi=style.DOTS_PER_INCH, metadata={"CreationDate": None})
    caption, alt = wording.text(drawn.caption), wording.text(drawn.alt)
    return Picture(name, caption, alt, drawn.data, pdf.getvalue())
