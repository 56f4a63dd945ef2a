"""Writes pointers to the chosen documents of a study, in place of their text."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from upath import UPath

from ccaudit_audit.engine import Subject
from ccaudit_audit.engine.subject import BatchSource
from ccaudit_audit.export.choosing import ExportCounts, chosen_batches
from ccaudit_core.errors import InputError
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger.pointers import stored_pointers, write_pointers
from ccaudit_core.ledger.schema import STUDY_VARIANT
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.readers.selection import require_some
from ccaudit_core.runtime.workers import Execution


def export_pointers(
    subject: Subject, out: UPath, leave_out: DocumentList, execution: Execution
) -> ExportCounts:
    if subject.folder is None:
        raise InputError("--pointers needs a corpus folder that ccaudit collect made. Leave it out.")
    pointers = stored_pointers(ledger := Ledger.open(subject.folder))
    if subject.variant != STUDY_VARIANT:
        raise InputError("Only the pages of the variant study have pointers. Leave out --variant.")
    parts = execution.run(partial(_choose, leave_out), subject.sources, "Choosing documents")
    counts = sum((counts for counts, _ in parts), ExportCounts())
    require_some(subject.corpus.name, subject.settings.reading.where, counts.slice)
    leave_out.require_one_meaning(counts.used_entries)
    # A page that was captured unchanged in two years has one id.
    chosen = pa.array([key for _, keys in parts for key in keys], pa.string())
    keys = pc.binary_join_element_wise(pointers["id"], pointers["year"].cast(pa.string()), " ")
    write_pointers(ledger, pointers.filter(pc.is_in(keys, chosen)), out)
    return counts


def _choose(leave_out: DocumentList, source: BatchSource) -> tuple[ExportCounts, list[str]]:
    counts, keys = ExportCounts(), []
    for batch, stays in chosen_batches(source, leave_out, counts):
        assert batch.ledger is not None
        ids, years = batch.ledger["id"], batch.ledger["year"]
        keys += [f"{ids[row]} {years[row]}" for row in np.flatnonzero(batch.chosen)[stays].tolist()]
    return counts, keys
