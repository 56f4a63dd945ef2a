"""`ccaudit explore`."""

from contextlib import suppress
from typing import Unpack

import typer

import ccaudit
from ccaudit.options.explore import ExploreOptions
from ccaudit.parameters import CorpusPath, command


@command
def explore(corpus: CorpusPath, **options: Unpack[ExploreOptions]) -> None:
    """Browse the documents behind a datasheet's numbers.

    Starts a web page on this machine alone. It takes the options of `datasheet`, and its text is not masked.
    """
    with ccaudit.explore(corpus, **options) as explorer, suppress(KeyboardInterrupt):
        typer.echo(f"Open {explorer.address}\nCtrl-C stops the explorer.")
        explorer.wait()
