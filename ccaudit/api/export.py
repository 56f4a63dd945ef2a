"""`ccaudit.export`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from ccaudit.arguments import audit_settings, execution, takes_options, work_folder
from ccaudit.options.acting import ExportOptions
from ccaudit_audit.export.folder import write_folder
from ccaudit_audit.export.parts import has_format
from ccaudit_audit.export.pointers import export_pointers
from ccaudit_audit.export.run import Copying, added_fields, require_free, require_outside, write_copy
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.readers.remote import reaching
from ccaudit_core.readers.selection import describe_slice


class Exported(int):
    """The number of documents written."""

    left_out: int
    """The documents that `without` named."""
    unmatched: Sequence[str]
    """The entries of `without` that named no document."""
    irregular_records: Mapping[str, int]
    slice: dict[str, Any] | None
    """How many documents were read, and how many met each condition of `where`."""


@takes_options
def export(corpus: Any, out: PathLike, **options: Unpack[ExportOptions]) -> Exported:
    """Copy a corpus, without the documents that `where` and `without` rule out.

    Records keep all their fields. A corpus folder gives one variant with C4's fields: `text`, `timestamp` and
    `url`. The name of `out` decides the format: `.jsonl`, `.jsonl.gz`, `.json.gz` (JSON Lines, as in C4) or
    `.parquet`. A folder, or a name that ends in `/`, keeps the corpus's own files and folders. Returns the
    number of documents written, which also has `.left_out` and `.unmatched`.

    With `pointers`, a collection's documents are written without their text, for `rebuild`.
    """
    target, running = locate(out), execution(options)
    with reaching(out, options["offline"]):
        is_folder = str(out).endswith(("/", os.sep)) or (not has_format(target) and target.is_dir())
    if not (is_folder or has_format(target)):
        raise InputError(
            f"{out}: cannot tell the format. End the name in .jsonl, .jsonl.gz or .parquet, "
            "or in / for a folder."
        )
    if is_folder and options["pointers"]:
        raise InputError("Pointers are one file. End --out in .jsonl.gz or .parquet.")
    # Opened as for one worker, no file is dealt out in stripes, so the records keep their order.
    subject = open_subject(corpus, audit_settings(options), replace(running, workers=1), what_if=False)
    leave_out = DocumentList.read(options["without"], unique_record_ids=subject.folder is not None)
    added = added_fields(subject, options["add"], options["pointers"])
    if options["robots"] and not {"opted_out", "opt_out"} & subject.corpus.derived.prepared.keys():
        raise InputError(
            "--robots alone leaves no page out. Add --where 'ccaudit.opted_out = no', or --add opted_out."
        )
    with reaching(out, options["offline"]):
        require_outside(subject, target)
        if not is_folder:
            require_free(target, options["overwrite"])
        if options["pointers"]:
            counts = export_pointers(subject, target, leave_out, running)
        else:
            copying = Copying.of(subject, target.name, leave_out, added, options["ledger_columns"])
            write = partial(write_folder, overwrite=options["overwrite"]) if is_folder else write_copy
            counts = write(subject, target, copying, running, work_folder(options))
    written = Exported(counts.written)
    written.left_out, written.unmatched = counts.left_out, leave_out.unmatched(counts.used_entries)
    written.irregular_records = dict(sorted(counts.irregular.items()))
    written.slice = describe_slice(options["where"], counts.slice)
    return written
