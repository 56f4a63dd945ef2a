"""`ccaudit lookup`."""

from typing import Annotated

import typer

import ccaudit
from ccaudit import options

app = typer.Typer()


@app.command()
def lookup(
    corpus: options.CorpusPath,
    wayback_url: Annotated[
        str | None,
        typer.Option(metavar="CDX_ENDPOINT", help="A Wayback CDX server. Default: the Internet Archive's."),
    ] = None,
    sample: Annotated[int, typer.Option(metavar="N", help="Documents to ask about.")] = 1000,
    rate: Annotated[float, typer.Option(metavar="PER_MINUTE", help="The most requests a minute.")] = 24,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="How long to wait for a reply.")] = 30,
    variant: options.Variant = None,
    group: options.Group = None,
    text_field: options.TextField = None,
    url_field: options.UrlField = None,
    encoding: options.Encoding = None,
    skip_bad: options.SkipBad = False,
    seed: options.Seed = 123,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    work: options.Work = None,
    offline: options.Offline = False,
) -> None:
    """Ask the Internet Archive and DNS about a sample of URLs.

    Later datasheets use the answers.
    """
    found = ccaudit.lookup(**locals())
    typer.echo(
        f"Of {found.sampled:,} sampled documents: {found.archived:,} archived, {found.never_archived:,} "
        f"never archived, {found.blocked:,} blocked, {found.could_not_ask:,} could not ask."
    )
    if found.resolved:
        typer.echo(f"DNS gave an address for {found.resolved:,}.")
    if found.could_not_ask:
        typer.echo("Run the same command again to ask about those that are missing.")
    typer.echo("The next ccaudit datasheet on this corpus will use the answers.")
