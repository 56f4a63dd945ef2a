"""`ccaudit verify`."""

from typing import Annotated

import typer

import ccaudit
from ccaudit import options

app = typer.Typer()


@app.command()
def verify(
    corpus: Annotated[
        str, typer.Option(metavar="DIR", help="A folder that build or collect wrote.")
    ] = "corpus",
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    offline: options.Offline = False,
) -> None:
    """Check a corpus folder against its manifest, and name each missing or damaged file."""
    result = ccaudit.verify(corpus, workers=workers, scheduler=scheduler, offline=offline)
    print(result)
    raise typer.Exit(0 if result.ok else 1)
