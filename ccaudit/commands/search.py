"""`ccaudit search`."""

import sys
from typing import Annotated, Literal, Unpack

import typer
from typer import Option

import ccaudit
from ccaudit.options.search import SearchOptions
from ccaudit.parameters import CorpusPath, command

SHOWN_AS_TEXT = 20


@command
def search(
    corpus: CorpusPath,
    pattern: Annotated[
        str | None,
        typer.Argument(metavar="[PATTERN]", help="A regular expression, in any letter case. Optional."),
    ] = None,
    kind: Annotated[
        Literal["text", "csv", "json"], Option("--format", metavar="text|csv|json", help="How to print.")
    ] = "text",
    limit: Annotated[
        int | None,
        Option(min=0, metavar="N", help="List a random N; 0 lists all. Default: 20 as text, else all."),
    ] = None,
    count: Annotated[
        bool, Option("--count", help="Print only the number of documents, or of occurrences.")
    ] = False,
    **options: Unpack[SearchOptions],
) -> None:
    """List the documents behind a number, in context.

    Different options must all hold; a repeated one means any of its values. Personal details in what it
    prints are not masked.
    """
    if limit is None and kind == "text":
        limit = SHOWN_AS_TEXT
    matches = ccaudit.search(corpus, pattern, limit=0 if count else limit or None, **options)
    if count:
        typer.echo(matches.total if matches.occurrences is None else matches.occurrences)
        return
    # A terminal has its own encoding; what goes to a file or a pipe is UTF-8 on every system.
    encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
    for part in {"text": matches.as_text, "csv": matches.as_csv, "json": matches.as_json}[kind]():
        typer.echo(part.encode(encoding, "replace"), nl=False)
    typer.echo(f"{matches}{' --limit 0 lists all.' * matches.is_cut}", err=True)
