"""The tasks that look for near-duplicates: within a year to remove them, across years to mark them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import pyarrow as pa

from ccaudit_collect.plan.job import STATE, Job, WetFile
from ccaudit_collect.stages.stored_pages import extractions
from ccaudit_core.files.storage import key_of
from ccaudit_core.ledger.files import StoredFile, finished

_SCHEMA = pa.schema([("copy", pa.string()), ("original", pa.string())])
Ranked = tuple[str, str, int]


def copies_within_year(
    job: Job, survivors: Sequence[tuple[WetFile, int, Mapping[str, str]]], min_jaccard: float
) -> dict[str, str]:
    """From each file, its batch, and the text hash of each surviving record. Earlier batches win."""

    def pages() -> Iterator[Ranked]:
        for file, batch, records in survivors:
            rows = extractions(job, file, ["text"])
            yield from ((record, rows[record]["text"], batch) for record in records)

    return _copies(
        job, [(batch, sorted(records.items())) for _, batch, records in survivors], pages, min_jaccard
    )


def copies_across_years(job: Job, documents: Sequence[StoredFile]) -> dict[str, str]:
    def pages() -> Iterator[Ranked]:
        for part in documents:
            for row in job.rows(part, ["doc_id", "extracted_text", "source_year"]):
                yield row["doc_id"], row["extracted_text"], row["source_year"]

    return _copies(job, [part.sha256 for part in documents], pages, job.study.pages.duplicates.min_jaccard)


def _copies(
    job: Job, inputs: object, pages: Callable[[], Iterable[Ranked]], min_jaccard: float
) -> dict[str, str]:
    settings = job.study.pages.duplicates.model_copy(update={"min_jaccard": min_jaccard})
    path = f"{STATE}/copies/{key_of(inputs, settings)}.parquet"
    if not (stored := finished(job.folder, path)):
        from ccaudit_collect.pages.duplicates import find_copies

        pairs = sorted(find_copies(pages(), settings).items())
        stored = job.keep(path, ({"copy": copy, "original": original} for copy, original in pairs), _SCHEMA)
    return {row["copy"]: row["original"] for row in job.rows(stored)}
