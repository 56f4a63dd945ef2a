"""`ccaudit review`."""

from typing import Annotated, Unpack

import typer
from typer import Option

import ccaudit
from ccaudit.options.review import ReviewOptions
from ccaudit.parameters import command


@command
def review(
    corpus: Annotated[str | None, Option(metavar="PATH", help="The corpus to draw from.")] = None,
    out: Annotated[str, Option(metavar="FILE", help="The new sheet, .xlsx or .csv.")] = "review.xlsx",
    **options: Unpack[ReviewOptions],
) -> None:
    """Draw pages to label by hand, or read the labels back.

    The sample mixes kept and removed pages, and hides which is which. Give the labelled sheet to
    datasheet --labels, to report how often each rule was right.
    """
    from ccaudit_audit.review.printing import describe_draw, describe_labels

    found = ccaudit.review(corpus, out, **options)
    typer.echo("\n".join(describe_labels(found) if options["labels"] else describe_draw(found)))
