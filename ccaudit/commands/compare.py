"""`ccaudit compare`."""

from typing import Annotated

import typer
from typer import Argument, Option

import ccaudit
from ccaudit import options

app = typer.Typer()


@app.command()
def compare(
    a: Annotated[
        str, Argument(metavar="A", help="A corpus as for --corpus, or a variant of one, as corpus:en.")
    ],
    b: Annotated[str, Argument(metavar="B", help="The other. Differences are B less A.")],
    out: Annotated[str, Option(metavar="DIR", help="Where the comparison is written.")] = "comparison",
    term: options.SentimentTerms = None,
    templates: options.Templates = None,
    sample: options.Sample = 100_000,
    seed: options.Seed = 123,
    text_field: options.TextField = None,
    url_field: options.UrlField = None,
    encoding: options.Encoding = None,
    skip_bad: options.SkipBad = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    work: options.Work = None,
    offline: options.Offline = False,
) -> None:
    """Set two corpora or variants side by side.

    If one is part of the other, it also describes what was removed.
    """
    results = ccaudit.compare(
        a,
        b,
        out,
        terms=term or (),
        templates=templates,
        sample=sample,
        seed=seed,
        text_field=text_field,
        url_field=url_field,
        encoding=encoding,
        skip_bad=skip_bad,
        workers=workers,
        scheduler=scheduler,
        work=work,
        offline=offline,
    )
    typer.echo(f"{results}\nOpen {out}/comparison.html")
