"""`ccaudit export`."""

from typing import Annotated, Unpack

import typer

import ccaudit
from ccaudit.options.export import ExportOptions
from ccaudit.parameters import CorpusFolder, command


@command
def export(
    corpus: CorpusFolder,
    out: Annotated[
        str, typer.Option(metavar="FILE", help="Ends in .jsonl, .jsonl.gz, .json.gz or .parquet.")
    ],
    **options: Unpack[ExportOptions],
) -> None:
    """Write one variant to a file with C4's fields.

    They are text, timestamp and url.
    """
    documents = ccaudit.export(corpus, out, **options)
    print(f"Wrote {documents:,} documents to {out}.")
