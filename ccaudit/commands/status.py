"""`ccaudit status`."""

from typing import Annotated

import typer

import ccaudit
from ccaudit.parameters import command


@command
def status(
    corpus: Annotated[str, typer.Option(metavar="DIR", help="The folder that collect writes.")],
) -> None:
    """Show a collection's progress and yield."""
    print(ccaudit.status(corpus))
