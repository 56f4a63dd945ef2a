"""What is stored of fetched pages, and the verdicts that the study's present thresholds give on it."""

from collections.abc import Collection, Sequence

import pyarrow as pa
from threadpoolctl import threadpool_limits

from ccaudit_collect.pages.gate import gate_failures, measure_page
from ccaudit_collect.pages.language import language_of
from ccaudit_collect.plan.job import Job, Row, WetFile, schema_of
from ccaudit_collect.stages.hits import Outcome
from ccaudit_collect.study.page_settings import GATE_RULES
from ccaudit_core.files.storage import key_of
from ccaudit_core.filters.study import GATE_REASONS

EXTRACTION_SCHEMA = schema_of(
    """record text text_hash address published published_source warc_file validated_terms:strings
    schema_types:strings judged:strings reasons:strings details:strings warc_offset:int64 warc_length:int64
    seconds:float64""",
    lacking_index=pa.string(),  # For a page that was not found: the index that was searched.
    failed_within=pa.float64(),  # For a page that the extractor failed on: the seconds allowed.
)
MEASURED = pa.struct([(name, pa.float64()) for name in dict.fromkeys(rule.measure for rule in GATE_RULES)])
_FOR_VERDICTS = ("schema_types", "judged", "reasons", "details")
_SCHEMA = schema_of("record language", measured=MEASURED)


def extractions(job: Job, file: WetFile, columns: Sequence[str] | None = None) -> dict[str, Row]:
    """By record. An old index's gaps are forgotten, and so are failures under another time limit."""
    this_index, this_limit = (None, job.index_folder(file)), (None, job.study.pages.seconds_per_page)
    wanted = [*dict.fromkeys(("record", "lacking_index", "failed_within", *columns))] if columns else None
    return {
        row["record"]: row
        for row in job.rows_under(job.extraction_folder(file), wanted)
        if row["lacking_index"] in this_index and row["failed_within"] in this_limit
    }


def verdicts(job: Job, file: WetFile, columns: Sequence[str] | None = None) -> dict[str, Row]:
    """The extractions, with `measured` and the gate's verdicts added where a page has been measured."""
    pages = extractions(job, file, columns and (*columns, *_FOR_VERDICTS))
    for row in job.rows_under(job.measured_folder(file)):
        if (page := pages.get(row["record"])) and "measured" not in page:
            failed = gate_failures(row["language"], page["schema_types"], row["measured"], job.study.pages)
            page["measured"] = row["measured"]
            page["judged"] += GATE_REASONS
            page["reasons"] += failed
            page["details"] += failed.values()
    return pages


def known_outcomes(job: Job, file: WetFile) -> dict[str, Outcome]:
    rows = verdicts(job, file, ["validated_terms", "text_hash", "seconds"])
    return {record: outcome_of(row) for record, row in rows.items()}


def outcome_of(row: Row) -> Outcome:
    if row.get("lacking_index"):
        return Outcome(in_index=False)
    terms, reasons = tuple(row["validated_terms"]), tuple(row["reasons"])
    awaits_gate = bool(terms) and "measured" not in row
    return Outcome(True, terms, reasons, row["text_hash"], row["seconds"], awaits_gate)


def measure_pages(job: Job, file: WetFile, records: Collection[str]) -> dict[str, Outcome]:
    """Returns the outcomes of all the file's pages."""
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
