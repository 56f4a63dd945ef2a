"""`ccaudit build`."""

from typing import Annotated

import typer

import ccaudit
from ccaudit import options

app = typer.Typer()


@app.command()
def build(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT", help="WET, WARC or corpus files, folders or globs.")
    ],
    corpus: Annotated[str, typer.Option(metavar="DIR", help="The corpus folder to write.")],
    rules: options.Rules = "paper",
    blocklist: options.Blocklist = None,
    min_english: Annotated[
        float | None,
        typer.Option(metavar="P", help="The probability of English that a page needs. Default: 0.99."),
    ] = None,
    min_words: Annotated[
        int | None, typer.Option(metavar="N", help="The words that a line needs. Default: 3; released: 5.")
    ] = None,
    min_sentences: Annotated[
        int | None,
        typer.Option(metavar="N", help="The sentences that a page needs. Default: 5; released: 3."),
    ] = None,
    text_field: options.TextField = None,
    url_field: options.UrlField = None,
    encoding: options.Encoding = None,
    skip_bad: options.SkipBad = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a corpus built from other inputs or settings.")
    ] = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    offline: options.Offline = False,
) -> None:
    """Make C4-like variants of any corpus.

    Every page is kept, with every rule's verdict.
    """
    built = ccaudit.build(
        inputs,
        corpus,
        rules=rules,
        blocklist=blocklist,
        min_english=min_english,
        min_words=min_words,
        min_sentences=min_sentences,
        text_field=text_field,
        url_field=url_field,
        encoding=encoding,
        skip_bad=skip_bad,
        overwrite=overwrite,
        workers=workers,
        scheduler=scheduler,
        offline=offline,
    )
    print(built)
    print(f"Wrote {corpus}. To see what each rule removed, give that folder to ccaudit datasheet --corpus.")
