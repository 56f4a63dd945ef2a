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

    Writes a datasheet as HTML, Markdown and PDF, with its tables, figures, a methods text and a data set
    card. Only --corpus is needed. A what-if shows what a filter would remove, and changes nothing; with no
    filter given, the rules of C4, a well-known web corpus, are tried.
    """
    results = ccaudit.datasheet(corpus, out, **options)
    typer.echo(f"{results}\nOpen {out}/datasheet.html")
