"""Writes the files that keep their names from run to run. They wait apart until the corpus is whole."""

from collections.abc import Sequence

import pandas as pd

from ccaudit_collect.outputs.table_rows import DOCUMENT_SCHEMA, MENTION_SCHEMA
from ccaudit_collect.plan.job import Job
from ccaudit_collect.stages.copies import copies_across_years
from ccaudit_core.files.spreadsheets import inert
from ccaudit_core.files.storage import write_bytes
from ccaudit_core.ledger import LedgerFile
from ccaudit_core.ledger.files import NEXT, StoredFile, sign, store


def export_csv(job: Job, path: str, table: pd.DataFrame) -> StoredFile:
    texts = [name for name in table if pd.api.types.infer_dtype(table[name]) == "string"]
    safe = table.assign(**{name: inert(table[name]) for name in texts})
    return export_text(job, path, safe.to_csv(index=False, lineterminator="\n"), len(table))


def export_text(job: Job, path: str, text: str, rows: int = 0) -> StoredFile:
    write_bytes(job.folder / (NEXT + path), text.encode())
    return sign(job.folder, NEXT + path, rows)


def corpus_tables(
    job: Job, documents: Sequence[StoredFile], mentions: Sequence[StoredFile]
) -> list[StoredFile]:
    """From each shard's part of the two tables."""
    originals = copies_across_years(job, documents)
    marked = (
        row
        | {
            "dedup_cluster_id": originals.get(row["doc_id"], row["doc_id"]),
            "copy_of_earlier_year": row["doc_id"] in originals,
        }
        for part in documents
        for row in job.rows(part)
    )
    batches = (batch for part in mentions for batch in LedgerFile(job.folder, part).batches())
    return [
        job.keep(f"{NEXT}corpus_documents.parquet", marked, DOCUMENT_SCHEMA),
        store(job.folder, f"{NEXT}mentions.parquet", batches, MENTION_SCHEMA),
    ]
