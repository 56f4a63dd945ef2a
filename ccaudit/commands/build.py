"""`ccaudit build`."""

from typing import Annotated, Unpack

import typer

import ccaudit
from ccaudit.options.collecting import BuildOptions
from ccaudit.parameters import command


@command
def build(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT", help="WET, WARC or corpus files, folders or globs.")
    ],
    corpus: Annotated[str, typer.Option(metavar="DIR", help="The corpus folder to write.")],
    **options: Unpack[BuildOptions],
) -> None:
    """Make C4-like variants of any corpus.

    Every page is kept, with every rule's verdict.
    """
    built = ccaudit.build(inputs, corpus, **options)
    print(built)
    print(f"Wrote {corpus}. To see what each rule removed, give that folder to ccaudit datasheet --corpus.")
