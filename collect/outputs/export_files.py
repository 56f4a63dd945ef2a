"""Writes the files that keep their names from run to run. They wait apart until the corpus is whole."""

from collections.abc import Mapping, Sequence

import pandas as pd
import yaml

from ccaudit_collect.outputs.table_rows import DOCUMENT_SCHEMA, MENTION_SCHEMA
from ccaudit_collect.plan.job import Job, Row
from ccaudit_collect.plan.settings import file_limits
from ccaudit_collect.stages.copies import copies_across_years
from ccaudit_core.files.spreadsheets import inert
from ccaudit_core.files.storage import write_bytes
from ccaudit_core.ledger.files import NEXT, StoredFile, sign, store

_HEADING = """\
# The study that made this corpus. `ccaudit collect --study study.yaml --corpus NEW` makes it again, given the
# same --source and --blocklist. A file from `ccaudit new-study` explains each key.
"""
_BY_YEAR = """
# The years, tracks and limits of this corpus. They replace trend.wet_files and corpus.max_wet_files, and a
# run without --years reads only these years. Remove the key to collect the whole study.
"""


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

    def marked(row: Row) -> Row:
        own = row["doc_id"]
        return row | {"dedup_cluster_id": originals.get(own, own), "copy_of_earlier_year": own in originals}

    return [
        job.keep(f"{NEXT}corpus_documents.parquet", map(marked, job.rows(*documents)), DOCUMENT_SCHEMA),
        store(job.folder, f"{NEXT}mentions.parquet", job.batches(mentions), MENTION_SCHEMA),
    ]


def export_study(job: Job, limits: Mapping[int, Mapping[str, int]]) -> StoredFile:
    def dumped(keys: object) -> str:
        return yaml.safe_dump(keys, sort_keys=False, allow_unicode=True, width=110)

    study, text = job.study, _HEADING
    if limits and limits != dict.fromkeys(study.crawls, file_limits(study)):
        text += _BY_YEAR + dumped({"wet_files_by_year": {year: dict(each) for year, each in limits.items()}})
    return export_text(job, "study.yaml", f"{text}\n{dumped(study.as_json())}")
