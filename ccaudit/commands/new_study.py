"""`ccaudit new-study`."""

from typing import Annotated

import typer

import ccaudit
from ccaudit import options

app = typer.Typer()


@app.command()
def new_study(
    target: Annotated[
        list[str],
        typer.Option(metavar="WORDS", help='A group of terms to study, as "anxiety, anxious". Repeatable.'),
    ],
    out: Annotated[str, typer.Option(metavar="FILE", help="The study file to write.")] = "study.yaml",
    baseline: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WORDS", help="A group to compare with. Default: frustration, sadness, loneliness."
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="TITLE", help="The study's title.")] = None,
    years: Annotated[
        str | None, typer.Option(metavar="LIST", help="As 2014,2019-2021. Default: all from 2014.")
    ] = None,
    source: options.Source = None,
    collinfo: Annotated[
        str | None, typer.Option(metavar="FILE_OR_URL", help="The list of crawls. Default: the source's own.")
    ] = None,
    offline: options.Offline = False,
) -> None:
    """Write a study file for a new topic, and pick its crawls."""
    study = ccaudit.new_study(
        out,
        target,
        baselines=baseline or (),
        name=name,
        years=years,
        source=source,
        collinfo=collinfo,
        offline=offline,
    )
    print(f"Wrote {out}, with {len(study.terms)} terms and crawls for {', '.join(map(str, study.crawls))}.")
    print(f"Read it through, then try: ccaudit collect --study {out} --corpus corpus --dry-run")
