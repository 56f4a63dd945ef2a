"""`ccaudit build`."""

from typing import Annotated, Unpack

import typer

import ccaudit
from ccaudit.options.collecting import BuildOptions
from ccaudit.parameters import command


@command
def build(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="WET, WARC or corpus files, folders or globs.")
    ],
    corpus: Annotated[str, typer.Option(metavar="DIR", help="The corpus folder to write.")],
    **options: Unpack[BuildOptions],
) -> None:
    """Clean any corpus by the rules of C4, a well-known web corpus.

    Writes a corpus folder that holds every page with each rule's verdict. Its variants are noclean (the
    English pages), noblocklist (those that pass the cleaning rules) and en (also the blocklist).
    """
    built = ccaudit.build(inputs, corpus, **options)
    print(built)
    print(f"Wrote {corpus}. To see what each rule removed, give that folder to ccaudit datasheet --corpus.")
