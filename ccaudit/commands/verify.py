"""`ccaudit verify`."""

from typing import Unpack

import typer

import ccaudit
from ccaudit.options.running import WorkerOptions
from ccaudit.parameters import CorpusFolder, command


@command
def verify(corpus: CorpusFolder = "corpus", **options: Unpack[WorkerOptions]) -> None:
    """Check that a corpus folder is whole and undamaged.

    Names each missing or damaged file, and then exits with status 1.
    """
    result = ccaudit.verify(corpus, **options)
    print(result)
    raise typer.Exit(0 if result.ok else 1)
