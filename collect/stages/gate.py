"""Measures stored pages for the quality gate. No threshold enters here, and nothing is fetched."""

from collections.abc import Collection

import pyarrow as pa

from ccaudit_collect.pages.gate import measure_page
from ccaudit_collect.plan.job import Job, WetFile
from ccaudit_collect.stages.hits import Outcome
from ccaudit_collect.stages.stored_pages import MEASURED, extractions, known_outcomes
from ccaudit_core.files.storage import key_of

_SCHEMA = pa.schema([("record", pa.string()), ("language", pa.string()), ("measured", MEASURED)])


def measure_pages(job: Job, file: WetFile, records: Collection[str]) -> dict[str, Outcome]:
    """Returns the outcomes of all the file's pages."""
    from threadpoolctl import threadpool_limits

    from ccaudit_collect.pages.language import language_of

    pages, settings, rows = extractions(job, file, ["text", "validated_terms"]), job.study.pages, []
    with threadpool_limits(1):  # py3langid would otherwise keep every core spinning.
        for record in sorted(records):
            text, terms = pages[record]["text"], job.study.terms_named(pages[record]["validated_terms"])
            measured = measure_page(text, [span for term in terms for span in term.spans(text)], settings)
            rows.append(
                {"record": record, "language": language_of(text, settings.language), "measured": measured}
            )
    job.keep(f"{job.measured_folder(file)}/{key_of(sorted(records))}.parquet", rows, _SCHEMA)
    return known_outcomes(job, file)
