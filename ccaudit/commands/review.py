"""`ccaudit review`."""

from typing import Annotated

import typer
from typer import Option

import ccaudit
from ccaudit import options

app = typer.Typer()


@app.command()
def review(
    corpus: Annotated[str | None, Option(metavar="PATH", help="The corpus to draw from.")] = None,
    out: Annotated[str, Option(metavar="FILE", help="The new sheet, .xlsx or .csv.")] = "review.xlsx",
    labels: Annotated[
        list[str] | None, Option(metavar="FILE", help="Read this labelled sheet instead. Repeatable.")
    ] = None,
    by: Annotated[
        str | None,
        Option(
            metavar="rule|term|cluster",
            help="What to sample by. Default: rule, or as --term or --cluster say.",
        ),
    ] = None,
    term: Annotated[
        list[str] | None, Option(metavar="WORD", help="Sample pages with this word or phrase. Repeatable.")
    ] = None,
    reason: Annotated[
        list[str] | None,
        Option(
            metavar="CODE", help="A rule to check. Default: all by rule, the blocklist by term. Repeatable."
        ),
    ] = None,
    cluster: Annotated[
        list[int] | None, Option(metavar="N", help="A cluster of --datasheet. Default: all. Repeatable.")
    ] = None,
    datasheet: options.ClusterDatasheet = "datasheet",
    size: Annotated[
        int | None,
        Option(
            metavar="N", help="Removed pages from each group, besides kept ones. Default: 50; 10 a cluster."
        ),
    ] = None,
    keep_label: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="A label for pages that belong in the corpus. Default: harmless. Repeatable."
        ),
    ] = None,
    remove_label: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A label for those that do not. Default: offensive, junk, off-topic. Repeatable.",
        ),
    ] = None,
    group: options.Group = None,
    excluded: options.Excluded = None,
    blocklist: options.Blocklist = None,
    rules: options.Rules = "paper",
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
    """Draw a blind sample to label, or read the labels back.

    The sample mixes kept and removed pages, and hides which is which.
    """
    from ccaudit_audit.review.printing import describe_draw, describe_labels

    found = ccaudit.review(
        corpus,
        out,
        labels=labels or (),
        by=by,
        terms=term or (),
        reasons=reason or (),
        clusters=cluster or (),
        datasheet=datasheet,
        size=size,
        keep_labels=keep_label or (),
        remove_labels=remove_label or (),
        group=group,
        excluded=excluded,
        blocklist=blocklist,
        rules=rules,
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
    typer.echo("\n".join(describe_labels(found) if labels else describe_draw(found)))
