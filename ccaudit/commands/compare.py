"""`ccaudit compare`."""

from typing import Annotated, Unpack

import typer
from typer import Argument, Option

import ccaudit
from ccaudit.options.compare import CompareOptions
from ccaudit.parameters import command


@command
def compare(
    a: Annotated[
        str,
        Argument(
            metavar="A",
            help="A corpus, or a finished datasheet. After a colon, a part of the corpus: "
            "a variant (as corpus:en), "
            "kept, removed, a stage or reason, before=STAGE or after=STAGE.",
        ),
    ],
    b: Annotated[str, Argument(metavar="B", help="The other. Differences are B less A.")],
    out: Annotated[str, Option(metavar="DIR", help="Where the comparison is written.")] = "comparison",
    **options: Unpack[CompareOptions],
) -> None:
    """Set two corpora or two datasheets side by side.

    If one corpus is part of the other, it also describes what was removed.
    """
    results = ccaudit.compare(a, b, out, **options)
    typer.echo(f"{results}\nOpen {out}/comparison.html")
