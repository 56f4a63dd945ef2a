"""`ccaudit check`."""

from typing import Annotated, Unpack

import typer

import ccaudit
from ccaudit.options.check import CheckOptions
from ccaudit.parameters import command


@command
def check(
    datasheet: Annotated[
        str, typer.Argument(metavar="DATASHEET", help="The folder that ccaudit datasheet wrote.")
    ],
    list_facts: Annotated[
        bool, typer.Option("--list", help="First show the facts that can be tested.")
    ] = False,
    **options: Unpack[CheckOptions],
) -> None:
    """Test conditions on a datasheet, as a gate for a release.

    Prints a line for each, and exits with status 1 if any fails. A fact that is misspelt, was not measured
    or rests on something unseen fails.
    """
    if list_facts:
        from ccaudit_audit.check.facts import listing

        typer.echo("\n".join(listing(ccaudit.load(datasheet))))
        if not any(options.values()):
            return
    result = ccaudit.check(datasheet, **options)
    typer.echo(repr(result))
    raise typer.Exit(0 if result.ok else 1)
