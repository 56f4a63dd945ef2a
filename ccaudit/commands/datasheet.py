"""`ccaudit datasheet`."""

from typing import Annotated, Unpack

import typer
from typer import Option

import ccaudit
from ccaudit.options.datasheet import DatasheetOptions
from ccaudit.parameters import CorpusPath, command


@command
def datasheet(
    corpus: CorpusPath,
    out: Annotated[str, Option(metavar="DIR", help="Where the datasheet is written.")] = "datasheet",
    **options: Unpack[DatasheetOptions],
) -> None:
    """Document what a corpus holds and what was excluded.

    Writes a datasheet as HTML, Markdown and PDF, with its tables, figures and a methods kit.
    """
    results = ccaudit.datasheet(corpus, out, **options)
    typer.echo(f"{results}\nOpen {out}/datasheet.html")
