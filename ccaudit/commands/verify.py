"""`ccaudit verify`."""

import typer

import ccaudit
from ccaudit import options

app = typer.Typer()


@app.command()
def verify(
    corpus: options.CorpusFolder = "corpus",
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    offline: options.Offline = False,
) -> None:
    """Check a corpus folder against its manifest.

    Names each missing or damaged file, and then exits with status 1.
    """
    result = ccaudit.verify(corpus, workers=workers, scheduler=scheduler, offline=offline)
    print(result)
    raise typer.Exit(0 if result.ok else 1)
