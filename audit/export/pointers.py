"""Pointers: where each document of a study lies in the crawl, its checksum and its labels, but no text."""

import gzip
from functools import partial

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from upath import UPath

from ccaudit_audit.engine import Subject
from ccaudit_audit.engine.subject import BatchSource
from ccaudit_audit.export.choosing import ExportCounts, chosen_batches, total
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import atomic_write
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger.schema import POINTERS_FORMAT, POINTERS_VERSION, STUDY_VARIANT
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.runtime.workers import Execution


def export_pointers(
    subject: Subject, out: UPath, leave_out: DocumentList, execution: Execution
) -> ExportCounts:
    ledger = Ledger.open(subject.folder) if subject.folder else None
    if not (ledger and "collection" in ledger.manifest):
        raise InputError("--pointers needs a corpus folder that ccaudit collect made. Leave it out.")
    if "pointers" not in ledger.tables:
        raise InputError(
            f"{ledger.folder} holds no pointers into a crawl. "
            "An earlier ccaudit collected it: run its collect command again with --overwrite."
        )
    if not (batches := [batch for file in ledger.tables["pointers"] for batch in file.batches()]):
        raise InputError(f"{ledger.folder}: the study has no documents. Run collect with its corpus track.")
    if subject.variant != STUDY_VARIANT:
        raise InputError("Only the pages of the variant study have pointers. Leave out --variant.")
    parts = execution.run(partial(_choose, leave_out), subject.sources, "Choosing documents")
    counts = total(subject, leave_out, (counts for counts, _ in parts))
    # A page that was captured unchanged in two years has one id.
    chosen = pa.array([key for _, keys in parts for key in keys], pa.string())
    pointers = pa.Table.from_batches(batches)
    keys = pc.binary_join_element_wise(pointers["id"], pointers["year"].cast(pa.string()), " ")
    _write(ledger, pointers.filter(pc.is_in(keys, chosen)), out)
    return counts


def _choose(leave_out: DocumentList, source: BatchSource) -> tuple[ExportCounts, list[str]]:
    counts, keys = ExportCounts(), []
    for batch, stays in chosen_batches([source], leave_out, counts):
        assert batch.ledger is not None
        ids, years = batch.ledger["id"], batch.ledger["year"]
        keys += [f"{ids[row]} {years[row]}" for row in np.flatnonzero(batch.chosen)[stays].tolist()]
    return counts, keys


def _write(ledger: Ledger, pointers: pa.Table, out: UPath) -> None:
    collection, name = ledger.manifest["collection"], out.name.lower()
    header = {
        "format": POINTERS_FORMAT,
        "version": POINTERS_VERSION,
        "documents": len(pointers),
        "common_crawl": collection["common_crawl"],
        "libraries": ledger.manifest["settings"]["libraries"],
        "study": collection["study"],
    }
    with atomic_write(out) as file:
        if name.endswith(".parquet"):
            labelled = pointers.replace_schema_metadata({POINTERS_FORMAT: orjson.dumps(header)})
            pq.write_table(labelled, file, compression="zstd")
        else:
            lines = b"".join(orjson.dumps(row) + b"\n" for row in (header, *pointers.to_pylist()))
            file.write(gzip.compress(lines, mtime=0) if name.endswith(".gz") else lines)
