"""The tasks that look for near-duplicates: within a year to remove them, across years to mark them."""

from collections.abc import Iterable, Mapping, Sequence

from ccaudit_collect.pages.duplicates import find_copies
from ccaudit_collect.plan.job import STATE, Job, WetFile, schema_of
from ccaudit_collect.stages.stored_pages import extractions
from ccaudit_core.files.storage import key_of
from ccaudit_core.ledger.files import StoredFile, finished

_SCHEMA = schema_of("copy original")


def copies_within_year(
    job: Job, survivors: Sequence[tuple[WetFile, int, Mapping[str, str]]], min_jaccard: float
) -> dict[str, str]:
    """From each file, its batch, and the text hash of each surviving record. Earlier batches win."""
    pages = (
        (record, rows[record]["text"], batch)
        for file, batch, records in survivors
        for rows in [extractions(job, file, ["text"])]
        for record in records
    )
    inputs = [(batch, sorted(records.items())) for _, batch, records in survivors]
    return _copies(job, inputs, pages, min_jaccard)


def copies_across_years(job: Job, documents: Sequence[StoredFile]) -> dict[str, str]:
    rows = job.rows(*documents, columns=["doc_id", "extracted_text", "source_year"])
    pages = ((row["doc_id"], row["extracted_text"], row["source_year"]) for row in rows)
    return _copies(job, [part.sha256 for part in documents], pages, job.study.pages.duplicates.min_jaccard)


def _copies(
    job: Job, inputs: object, pages: Iterable[tuple[str, str, int]], min_jaccard: float
) -> dict[str, str]:
    """The pages are read only if no earlier run had the same `inputs`."""
    settings = job.study.pages.duplicates.model_copy(update={"min_jaccard": min_jaccard})
    path = f"{STATE}/copies/{key_of(inputs, settings)}.parquet"
    if not (stored := finished(job.folder, path)):
        pairs = sorted(find_copies(pages, settings).items())
        stored = job.keep(path, ({"copy": copy, "original": original} for copy, original in pairs), _SCHEMA)
    return {row["copy"]: row["original"] for row in job.rows(stored)}
