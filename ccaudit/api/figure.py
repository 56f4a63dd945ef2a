"""`ccaudit.figure`."""

import io
from functools import partial

from matplotlib.figure import Figure

from ccaudit.arguments import takes_options
from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import gallery

SCREEN_DOTS_PER_INCH = 130


@takes_options
def figure(results: Results, name: str) -> Figure:
    """One of the datasheet's figures, as a new matplotlib Figure to restyle and save.

    `figure_names(results)` lists them. Raises `InputError` if the figure's section was not measured, or has
    too little data for it.
    """
    drawn = gallery.figure(results, name)
    # A notebook shows figures by itself only once pyplot has drawn one.
    vars(drawn)["_repr_png_"] = partial(_png, drawn)
    return drawn


def _png(drawn: Figure) -> bytes:
    picture = io.BytesIO()
    drawn.savefig(picture, format="png", dpi=SCREEN_DOTS_PER_INCH)
    return picture.getvalue()
