"""`ccaudit export`."""

from typing import Annotated, Unpack

import typer

import ccaudit
from ccaudit.options.export import ExportOptions
from ccaudit.parameters import CorpusPath, command

ENTRIES_NAMED = 5


@command
def export(
    corpus: CorpusPath,
    out: Annotated[
        str, typer.Option(metavar="FILE", help="Ends in .jsonl, .jsonl.gz, .json.gz or .parquet.")
    ],
    **options: Unpack[ExportOptions],
) -> None:
    """Write a copy of a corpus, without what you rule out.

    Records keep all their fields. A corpus folder gives one variant, with C4's text, timestamp and url.
    """
    from ccaudit_audit.render.wording import plural, text
    from ccaudit_core.readers.selection import slice_sentence

    written = ccaudit.export(corpus, out, **options)
    print(f"Wrote {'pointers to ' * options['pointers']}{plural(written, 'document')} to {out}.")
    for what, count in written.irregular_records.items():
        print(f"  {count:,} x {what}")
    if written.slice:
        print(text(slice_sentence(written.slice)))
    if options["without"]:
        unmatched = written.unmatched
        named = f": {text(unmatched[:ENTRIES_NAMED])}" + ", ..." * (len(unmatched) > ENTRIES_NAMED)
        entries = plural(len(unmatched), "list entry", "list entries")
        print(f"Left out {plural(written.left_out, 'listed document')}.")
        among = " among the documents that meet --where" if written.slice else ""
        print(f"{entries} matched nothing{among}{named if unmatched else '.'}")
