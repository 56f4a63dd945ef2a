"""`ccaudit status`."""

from typing import Annotated

import typer

import ccaudit
from ccaudit.parameters import command


@command
def status(
    corpus: Annotated[str, typer.Option(metavar="DIR", help="The folder that collect writes.")],
) -> None:
    """Show how far collect has come, and how many pages it has kept."""
    print(ccaudit.status(corpus))
