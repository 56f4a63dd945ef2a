"""`ccaudit.export`."""

from typing import Unpack

from ccaudit.arguments import takes_options
from ccaudit.options.export import ExportOptions
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger.export import export_variant
from ccaudit_core.readers.remote import reaching


@takes_options
def export(corpus: PathLike, out: PathLike, **options: Unpack[ExportOptions]) -> int:
    """Write one variant of a corpus folder with C4's fields: `text`, `timestamp` and `url`.

    The name of `out` decides the format: `.jsonl`, `.jsonl.gz`, `.json.gz` (JSON Lines, as in C4) or
    `.parquet`. The default variant is `study` if there is one, else `en`. Returns the documents written.
    """
    with reaching(corpus, options["offline"]):
        ledger = Ledger.open(corpus)
    with reaching(out, options["offline"]):
        return export_variant(
            ledger, ledger.choose_variant(options["variant"]), locate(out), options["overwrite"]
        )
