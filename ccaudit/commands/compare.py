"""`ccaudit compare`."""

from typing import Annotated, Unpack

import typer
from typer import Argument, Option

import ccaudit
from ccaudit.options.datasheet import CompareOptions
from ccaudit.parameters import command


@command
def compare(
    a: Annotated[
        str, Argument(metavar="A", help="A corpus as for --corpus, or a variant of one, as corpus:en.")
    ],
    b: Annotated[str, Argument(metavar="B", help="The other. Differences are B less A.")],
    out: Annotated[str, Option(metavar="DIR", help="Where the comparison is written.")] = "comparison",
    **options: Unpack[CompareOptions],
) -> None:
    """Set two corpora or variants side by side.

    If one is part of the other, it also describes what was removed.
    """
    results = ccaudit.compare(a, b, out, **options)
    typer.echo(f"{results}\nOpen {out}/comparison.html")
