"""How every figure looks: a text column wide, in colours that differ in grey and to colour-blind readers."""

import re
import textwrap
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import matplotlib.style
from matplotlib import font_manager, rcsetup, ticker
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from ccaudit_audit.render import system_fonts, wording
from ccaudit_audit.render.latin_font import latin_first

WIDTH_INCHES = 5.8
DOTS_PER_INCH = 300
FONT = "DejaVu Sans"  # It comes with matplotlib, so Latin text is the same on every machine.
MAX_LABEL_CHARACTERS = 42
_NOTE_CHARACTERS, _NOTE_INCHES = 110, 0.16
# Okabe and Ito's palette, ordered so that neighbours also differ in lightness.
COLOURS = ("#0072B2", "#E69F00", "#000000", "#56B4E9", "#D55E00", "#009E73", "#CC79A7", "#F0E442")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DASHES = ("-", "--", "-.", ":")
HATCHES = ("", "////", "", "....", "xxxx", "\\\\\\\\", "++++", "oo")
LIGHT_BLUE = "#9ccbe8"  # For bars on which an interval is drawn.
INTO_LEGEND = "\u200b"
"""Put before a name, since matplotlib leaves out of a legend any that begins with an underscore."""
INK, GREY = "#1f2933", "#7b8794"

_SETTINGS: dict[str, Any] = {
    "font.family": FONT,
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.labelsize": 8,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), "0.15"),
    "lines.solid_capstyle": "round",
    "patch.edgecolor": "white",
    "patch.force_edgecolor": True,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": rcsetup.cycler(color=COLOURS),
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-9, 15),
    "grid.color": "#e4e7eb",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "hatch.linewidth": 0.5,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "figure.dpi": DOTS_PER_INCH,
    "figure.constrained_layout.w_pad": 0.06,
    "figure.constrained_layout.h_pad": 0.06,
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # So that text is laid out as wide as it is in the PDF.
    "pdf.fonttype": 42,
}


def applied(to_publish: bool = False) -> AbstractContextManager[None]:
    """Our style, whatever the user's own settings are; theirs come back afterwards."""
    font = {"font.family": latin_first(FONT)} if to_publish else {}
    return matplotlib.style.context(["default", _SETTINGS | font])


def embedding_for(figure: Figure) -> AbstractContextManager[None]:
    """matplotlib would embed a system's OpenType font as TrueType, which strict PDF readers refuse."""
    letters = "".join(text.get_text() for text in figure.findobj(Text))
    return matplotlib.rc_context({} if set(map(ord, letters)) <= _glyphs() else {"pdf.fonttype": 3})


@cache
def _glyphs() -> frozenset[int]:
    return frozenset(font_manager.get_font(font_manager.findfont(FONT)).get_charmap()) | {ord("\n")}


def drawable(text: str) -> str:
    """A character that no font has is given by its code point."""
    return "".join(letter if _family_with(letter) else f"[{ord(letter):04X}]" for letter in text)


def _family_with(letter: str) -> str | None:
    return FONT if ord(letter) in _glyphs() else system_fonts.family_with(letter)


def label(value: object, max_characters: int = MAX_LABEL_CHARACTERS) -> str:
    """Any text as a label. A long one loses its middle, since hosts differ at both ends."""
    text = drawable(wording.text(value))
    if len(text) <= max_characters:
        return text
    tail = max_characters // 3
    return f"{text[: max_characters - tail - 1]}…{text[-tail:]}"


def short_number(value: float, _position: object = None) -> str:
    """A tick's label."""
    for limit, unit in ((1e12, " tn"), (1e9, " bn"), (1e6, " m")):
        if abs(value) >= limit:
            return f"{value / limit:,.6g}{unit}"
    return f"{round(value, 10):z,.10f}".rstrip("0").rstrip(".").replace("-", wording.MINUS)


def add_note(figure: Figure, note: str) -> None:
    """The first sentence of a study's note, since a figure is passed on without the page that carries it."""
    sentence = textwrap.shorten(
        re.split(r"(?<=[.!?])\s", wording.text(note))[0], _NOTE_CHARACTERS, placeholder="…"
    )
    figure.set_figheight(figure.get_figheight() + _NOTE_INCHES)
    line = room = _NOTE_INCHES / figure.get_figheight()
    if shared_label := figure.get_supxlabel():  # The layout would keep it at the very bottom.
        figure.supxlabel(shared_label, y=line, fontsize=_SETTINGS["axes.labelsize"])
        room = 2 * line
    if isinstance(engine := figure.get_layout_engine(), ConstrainedLayoutEngine):
        engine.set(rect=(0, room, 1, 1 - room))
    figure.text(0.01, line / 2, sentence, color=INK, fontsize=6, va="center")  # A phone shows the left part.


def finish(figure: Figure) -> None:
    """Makes any figure's text safe, however it was drawn."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            # matplotlib writes the ticks of a log axis as mathematics, which is off.
            if isinstance(axis.get_major_formatter(), ticker.LogFormatter):
                axis.set_major_formatter(short_number)
            if isinstance(axis.get_minor_formatter(), ticker.LogFormatter):
                axis.set_minor_locator(ticker.NullLocator())
                axis.set_minor_formatter(ticker.NullFormatter())
    for text in figure.findobj(Text):
        text.set_text(drawable(text.get_text().removeprefix(INTO_LEGEND)))
        if (text.get_fontweight(), text.get_fontstyle()) != ("normal", "normal"):
            text.set_fontfamily(FONT)  # Its Latin part has only the one face.
        if others := sorted(set(filter(None, map(_family_with, text.get_text()))) - {FONT}):
            text.set_fontfamily([FONT, *others])
