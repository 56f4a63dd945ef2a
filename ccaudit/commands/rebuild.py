"""`ccaudit rebuild`."""

from typing import Annotated, Unpack

import typer

import ccaudit
from ccaudit.options.collecting import RebuildOptions
from ccaudit.parameters import command


@command
def rebuild(
    pointers: Annotated[str, typer.Argument(metavar="POINTERS", help="A file from export --pointers.")],
    corpus: Annotated[str, typer.Option(metavar="DIR", help="The corpus folder to write, or to go on with.")],
    **options: Unpack[RebuildOptions],
) -> None:
    """Fetch a study's corpus again, from a release without text.

    Exits with status 1 if any page differs, is gone or could not be read.
    """
    result = ccaudit.rebuild(pointers, corpus, **options)
    print(result)
    raise typer.Exit(0 if result.ok else 1)
