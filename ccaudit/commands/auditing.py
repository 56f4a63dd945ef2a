"""The commands that describe a corpus."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Unpack

import typer
from typer import Argument, Option

import ccaudit
from ccaudit.options.datasheet import DatasheetOptions, ExploreOptions
from ccaudit.options.search import SearchOptions
from ccaudit.parameters import Commands, CorpusPath

SHOWN_AS_TEXT = 20

commands = Commands("Audit a corpus")


@commands.add("demo try-it")
def demo(
    folder: Annotated[
        Path, Argument(metavar="[FOLDER]", help="Where corpus/ and datasheet/ are written.")
    ] = Path(),
    collect_only: Annotated[bool, Option("--collect-only", help="Write no datasheet.")] = False,
    workers: Annotated[int, Option(min=1, metavar="N", help="Worker processes.")] = 1,
) -> None:
    """Try it all on a made-up crawl, with no network.

    Collects corpus/ and writes its datasheet/.
    """
    ccaudit.demo(folder, datasheet=not collect_only, workers=workers)
    typer.echo(f"The made-up corpus is in {folder / 'corpus'}.")
    if not collect_only:
        typer.echo(f"Open {folder / 'datasheet' / 'datasheet.html'} to read its datasheet.")


@commands.add(
    "datasheet --corpus pages.jsonl",
    "datasheet --corpus output --excluded removed",
    "datasheet --corpus data --remove-if 'score < 3' --by language",
    "datasheet --corpus 'hf://allenai/c4?config=en&split=train' --read 5GB",
)
def datasheet(
    corpus: CorpusPath,
    out: Annotated[str, Option(metavar="DIR", help="Where the datasheet is written.")] = "datasheet",
    **options: Unpack[DatasheetOptions],
) -> None:
    """Document what a corpus holds and what was excluded.

    Writes a datasheet as HTML, Markdown and PDF, with its tables, figures, a methods text and a data set
    card. Only --corpus is needed. A what-if shows what a filter would remove, and changes nothing; with no
    filter given, the rules of C4, a well-known web corpus, are tried.
    """
    results = ccaudit.datasheet(corpus, out, **options)
    typer.echo(f"{results}\nOpen {out}/datasheet.html")


@commands.add("explore --corpus output --excluded removed")
def explore(corpus: CorpusPath, **options: Unpack[ExploreOptions]) -> None:
    """Browse the documents behind a datasheet's numbers.

    Starts a web page on this machine alone. It takes the options of `datasheet`, and its text is not masked.
    """
    with ccaudit.explore(corpus, **options) as explorer, suppress(KeyboardInterrupt):
        typer.echo(f"Open {explorer.address}\nCtrl-C stops the explorer.")
        explorer.wait()


@commands.add(
    "search --corpus data 'autis\\w+' --concordance",
    "search --corpus output --excluded removed --stage 3_quality",
    "search --corpus data --contaminated --format csv",
)
def search(
    corpus: CorpusPath,
    pattern: Annotated[
        str | None,
        Argument(metavar="[PATTERN]", help="A regular expression, in any letter case. Optional."),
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
