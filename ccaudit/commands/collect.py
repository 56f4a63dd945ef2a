"""`ccaudit collect`."""

from typing import Annotated, Unpack

import typer

import ccaudit
from ccaudit.options.collecting import CollectOptions
from ccaudit.parameters import command


@command
def collect(
    corpus: Annotated[str, typer.Option(metavar="DIR", help="The corpus folder to write, or to go on with.")],
    **options: Unpack[CollectOptions],
) -> None:
    """Collect a study's corpus and trend from Common Crawl.

    Run it again to go on, or to extend the corpus.
    """
    collected = ccaudit.collect(corpus, **options)
    print(collected)
    if not options["dry_run"]:
        print(f"Wrote {corpus}. To document it, give that folder to ccaudit datasheet --corpus.")
