"""`ccaudit search`."""

import sys
from typing import Annotated, Any, Literal

import typer
from typer import Option

import ccaudit
from ccaudit import options

app = typer.Typer()
SHOWN_AS_TEXT = 20


def _filter(name: str, metavar: str, keeps: str) -> Any:
    return Option(name, metavar=metavar, help=f"{keeps} Repeatable.")


@app.command()
def search(
    corpus: options.CorpusPath,
    pattern: Annotated[
        str | None,
        typer.Argument(
            metavar="[PATTERN]", help="A regular expression, in any letter case. Optional with a filter."
        ),
    ] = None,
    literal: Annotated[bool, Option("--literal", help="The pattern is plain text.")] = False,
    case_sensitive: Annotated[bool, Option("--case-sensitive", help="Letter case matters.")] = False,
    variant: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="A variant, or `any` for every page. Default: as in the datasheet, but every page when a "
            "filter asks about rules, clusters or ids.",
        ),
    ] = None,
    group: options.Group = None,
    reason: Annotated[
        list[str] | None, _filter("--reason", "CODE", "Removed by this rule, or by `any`.")
    ] = None,
    only_reason: Annotated[bool, Option("--only-reason", help="Removed by one rule alone.")] = False,
    judged_by: Annotated[
        list[str] | None, _filter("--judged-by", "CODE", "Judged by this rule, or by `any`, kept or not.")
    ] = None,
    entry: Annotated[
        list[str] | None, _filter("--entry", "WORD", "Removed for this blocklist entry.")
    ] = None,
    site: Annotated[list[str] | None, _filter("--site", "HOST", "From this whole host.")] = None,
    suffix: Annotated[list[str] | None, _filter("--suffix", "SUFFIX", "Under this suffix, as co.uk.")] = None,
    year: Annotated[list[int] | None, _filter("--year", "YEAR", "Captured in this year.")] = None,
    url: Annotated[list[str] | None, _filter("--url", "TEXT", "With this text in the URL.")] = None,
    identity: Annotated[list[str] | None, _filter("--identity", "NAME", "Mentions this identity.")] = None,
    term: Annotated[list[str] | None, _filter("--term", "WORD", "Holds this whole word or phrase.")] = None,
    personal: Annotated[
        list[str] | None, _filter("--personal", "email|phone|ip", "Holds such a value.")
    ] = None,
    ids: Annotated[list[str] | None, _filter("--id", "ID", "Has this id.")] = None,
    id_file: Annotated[
        str | None, Option("--ids", metavar="FILE", help="Is in the id column of this table.")
    ] = None,
    cluster: Annotated[list[int] | None, _filter("--cluster", "N", "In this cluster of --datasheet.")] = None,
    datasheet: options.ClusterDatasheet = "datasheet",
    kind: Annotated[
        Literal["text", "csv", "json"], Option("--format", metavar="text|csv|json", help="How to print.")
    ] = "text",
    limit: Annotated[
        int | None,
        Option(min=0, metavar="N", help="List a random N; 0 lists all. Default: 20 as text, else all."),
    ] = None,
    count: Annotated[bool, Option("--count", help="Print only the number of documents.")] = False,
    full_text: Annotated[bool, Option("--full-text", help="Add each document's whole text.")] = False,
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
    """List the documents behind a number, in context.

    What it prints is not masked.
    """
    if limit is None and kind == "text":
        limit = SHOWN_AS_TEXT
    matches = ccaudit.search(
        corpus,
        pattern,
        literal=literal,
        case_sensitive=case_sensitive,
        variant=variant,
        group=group,
        reasons=reason or (),
        only_reason=only_reason,
        judged_by=judged_by or (),
        entries=entry or (),
        sites=site or (),
        suffixes=suffix or (),
        years=year or (),
        urls=url or (),
        identities=identity or (),
        terms=term or (),
        personal=personal or (),
        ids=ids or (),
        id_file=id_file,
        clusters=cluster or (),
        datasheet=datasheet,
        limit=0 if count else limit or None,
        full_text=full_text,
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
    if count:
        typer.echo(matches.total)
        return
    # A terminal has its own encoding; what goes to a file or a pipe is UTF-8 on every system.
    encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
    for part in {"text": matches.as_text, "csv": matches.as_csv, "json": matches.as_json}[kind]():
        typer.echo(part.encode(encoding, "replace"), nl=False)
    typer.echo(f"{matches}{' --limit 0 lists all.' * matches.is_cut}", err=True)
