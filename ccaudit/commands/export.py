"""`ccaudit export`."""

from typing import Annotated

import typer

import ccaudit
from ccaudit import options

app = typer.Typer()


@app.command()
def export(
    corpus: options.CorpusFolder,
    out: Annotated[
        str, typer.Option(metavar="FILE", help="Ends in .jsonl, .jsonl.gz, .json.gz or .parquet.")
    ],
    variant: options.Variant = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    offline: options.Offline = False,
) -> None:
    """Write one variant to a file with C4's fields.

    They are text, timestamp and url.
    """
    documents = ccaudit.export(corpus, out, variant=variant, overwrite=overwrite, offline=offline)
    print(f"Wrote {documents:,} documents to {out}.")
