"""`ccaudit datasheet`."""

from typing import Annotated

import typer
from typer import Option

import ccaudit
from ccaudit import options

app = typer.Typer()


@app.command()
def datasheet(
    corpus: options.CorpusPath,
    out: Annotated[str, Option(metavar="DIR", help="Where the datasheet is written.")] = "datasheet",
    variant: options.Variant = None,
    group: options.Group = None,
    excluded: options.Excluded = None,
    blocklist: options.Blocklist = None,
    rules: options.Rules = "paper",
    benchmark: Annotated[
        list[str] | None,
        Option(
            metavar="FILE:FIELD",
            help="Add a benchmark of your own; end with =label if the field holds the answer. "
            "A known name (as gsm8k) or `none` narrows the known ones. Repeatable.",
        ),
    ] = None,
    lexicon: Annotated[
        list[str] | None, Option(metavar="FILE", help="Add a sentiment lexicon: word, score. Repeatable.")
    ] = None,
    term: options.SentimentTerms = None,
    geoip: Annotated[str | None, Option(metavar="FILE", help="An MMDB file. Default: DB-IP Lite.")] = None,
    labels: Annotated[
        list[str] | None, Option(metavar="FILE", help="A labelled sheet from `ccaudit review`. Repeatable.")
    ] = None,
    probe: Annotated[str | None, Option(metavar="DIR", help="The folder that `ccaudit probe` wrote.")] = None,
    answers: Annotated[
        str | None, Option(metavar="FILE", help="Your answers. Default: answers.yaml in the output folder.")
    ] = None,
    templates: options.Templates = None,
    section: Annotated[
        list[str] | None, Option(metavar="NAME", help="Measure only this section. Repeatable.")
    ] = None,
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
    """Document what a corpus holds and what was excluded.

    Writes a datasheet as HTML, Markdown and PDF, with its tables, figures and a methods kit.
    """
    results = ccaudit.datasheet(
        corpus,
        out,
        variant=variant,
        group=group,
        excluded=excluded,
        blocklist=blocklist,
        rules=rules,
        benchmarks=benchmark or (),
        lexicons=lexicon or (),
        terms=term or (),
        geoip=geoip,
        labels=labels or (),
        probe=probe,
        answers=answers,
        templates=templates,
        sections=section or (),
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
    typer.echo(f"{results}\nOpen {out}/datasheet.html")
