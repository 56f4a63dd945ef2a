"""`ccaudit collect`."""

from typing import Annotated

import typer

import ccaudit
from ccaudit import options

app = typer.Typer()


@app.command()
def collect(
    corpus: Annotated[str, typer.Option(metavar="DIR", help="The corpus folder to write, or to go on with.")],
    study: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="A study file. Default: the folder's own, or else the ADHD/autism study."
        ),
    ] = None,
    years: Annotated[
        str | None, typer.Option(metavar="LIST", help="As 2014,2019-2021. Default: all of the study's.")
    ] = None,
    track: Annotated[
        str, typer.Option(metavar="trend|corpus|both", help="Rates over time, a clean corpus, or both.")
    ] = "both",
    source: options.Source = None,
    wet_files: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="WET files per year and track. A larger run reuses the work."),
    ] = None,
    blocklist: options.Blocklist = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only estimate the files, download, disk and time.")
    ] = False,
    requests_per_second: Annotated[
        float | None, typer.Option(metavar="N", help="For all workers together. Default: the study's, 10.")
    ] = None,
    contact: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="How Common Crawl can reach you; sent with requests."),
    ] = None,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Replace a corpus made with other settings, reusing what fits."),
    ] = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    offline: options.Offline = False,
) -> None:
    """Collect a study's corpus and trend from Common Crawl.

    Run it again to go on, or to extend the corpus.
    """
    collected = ccaudit.collect(
        corpus,
        study=study,
        years=years,
        track=track,
        source=source,
        wet_files=wet_files,
        blocklist=blocklist,
        dry_run=dry_run,
        requests_per_second=requests_per_second,
        contact=contact,
        overwrite=overwrite,
        workers=workers,
        scheduler=scheduler,
        offline=offline,
    )
    print(collected)
    if not dry_run:
        print(f"Wrote {corpus}. ccaudit datasheet --corpus documents it.")
