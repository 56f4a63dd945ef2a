"""Fetches pages by byte range and has each one examined, while the next are on their way."""

import time
from collections.abc import Sequence

import pyarrow as pa
from xxhash import xxh3_64_hexdigest

from ccaudit_collect.crawl.failures import BadReply, ReadFailed
from ccaudit_collect.crawl.index import IndexLine
from ccaudit_collect.crawl.listing import wet_listing
from ccaudit_collect.crawl.read_ahead import read_ahead
from ccaudit_collect.crawl.source import Reader
from ccaudit_collect.pages.isolation import examine_isolated
from ccaudit_collect.pages.verdict import FetchedPage
from ccaudit_collect.plan.job import Job, Row, WetFile
from ccaudit_collect.stages.hits import Outcome, TriagedPage
from ccaudit_core.files.storage import key_of
from ccaudit_core.readers.dates import timestamp
from ccaudit_core.readers.warc import WarcRecord, header_value, read_warc

_TEXTS = (
    "record",
    "lacking_index",
    "text",
    "text_hash",
    "address",
    "published",
    "published_source",
    "snippet",
)
_LISTS = ("validated_terms", "schema_types", "judged", "reasons", "details")
VERDICT_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in _TEXTS),
        *((name, pa.list_(pa.string())) for name in _LISTS),
        ("gated", pa.bool_()),
        ("seconds", pa.float64()),
    ]
)

Target = tuple[TriagedPage, Sequence[IndexLine]]


def fetch(job: Job, file: WetFile, targets: Sequence[Target]) -> tuple[dict[str, Outcome], str | None]:
    """The outcome of each page that has one now, and the first failure among those left pending."""
    rows, failure, clock = [], None, time.monotonic()
    try:
        with job.source.open(wet_listing(file.crawl)) as reader:
            arrivals = read_ahead(
                lambda each: _own_record(reader, *each), targets, job.study.requests.connections
            )
            for (page, _), record in arrivals:
                if isinstance(record, ReadFailed):
                    failure = failure or str(record)
                elif record is None:
                    rows.append(_not_in_index(job, file, page))
                else:
                    rows.append(_examined(job, file, page, record) | {"seconds": time.monotonic() - clock})
                clock = time.monotonic()
    finally:
        if rows:
            key = key_of(file.gate, job.index_folder(file), sorted(row["record"] for row in rows))
            job.keep(f"{job.verdict_folder(file)}/{key}.parquet", rows, VERDICT_SCHEMA)
    return {row["record"]: _outcome(row) for row in rows}, failure


def verdicts(job: Job, file: WetFile, columns: list[str] | None = None) -> dict[str, Row]:
    """By record. A gated verdict replaces an ungated one, and an old index's gaps are forgotten."""
    this_index = (None, job.index_folder(file))
    rows = job.rows_under(
        job.verdict_folder(file), columns and ["record", "gated", "lacking_index", *columns]
    )
    return {
        row["record"]: row
        for row in sorted(rows, key=lambda row: row["gated"])
        if row["lacking_index"] in this_index
    }


def known_outcomes(job: Job, file: WetFile) -> dict[str, Outcome]:
    rows = verdicts(job, file, ["validated_terms", "reasons", "text_hash", "seconds"])
    return {record: _outcome(row) for record, row in rows.items()}


def response_record(stored: bytes) -> WarcRecord:
    """The one record in a fetched range."""
    records = read_warc([stored], "fetched range")
    record = next(records)
    if next(records, None):
        raise BadReply("the range holds more than one record")
    return record


def is_capture_of(record: WarcRecord, page: TriagedPage) -> bool:
    if record.type != "response":
        return False
    if page.refers_to:
        return record.header("WARC-Record-ID") == page.refers_to
    return (record.url, timestamp(record.date)) == (page.url, page.captured)


def _own_record(reader: Reader, page: TriagedPage, captures: Sequence[IndexLine]) -> WarcRecord | None:
    records = (reader.part(each.filename, each.offset, each.length, response_record) for each in captures)
    return next((record for record in records if is_capture_of(record, page)), None)


def _examined(job: Job, file: WetFile, page: TriagedPage, record: WarcRecord) -> Row:
    # Bodies are stored decoded, whatever their headers say. Those of 2018-34 start with a surplus line end.
    head, _, body = record.body.partition(b"\r\n\r\n")
    captured = page.captured or timestamp(record.date) or f"{file.year}-12-31T00:00:00Z"
    fetched = FetchedPage(page.url, captured, body.removeprefix(b"\r\n"), header_value(head, "Content-Type"))
    terms = [term for term in job.study.terms if term.name in page.terms]
    verdict = examine_isolated(fetched, terms, job.study.pages, file.gate)
    return {
        "record": page.record,
        "gated": file.gate,
        "address": record.address,
        "text": verdict.text,
        "text_hash": xxh3_64_hexdigest(f"{verdict.published} {verdict.text}".encode()),
        "published": verdict.published,
        "published_source": verdict.published_source,
        "snippet": verdict.snippet,
        "validated_terms": verdict.validated_terms,
        "schema_types": verdict.schema_types,
        "judged": verdict.judged,
        "reasons": verdict.reasons,
        "details": list(verdict.details.values()),
    }


def _not_in_index(job: Job, file: WetFile, page: TriagedPage) -> Row:
    return {"record": page.record, "gated": True, "lacking_index": job.index_folder(file)}


def _outcome(row: Row) -> Outcome:
    if row.get("lacking_index"):
        return Outcome(in_index=False)
    terms, reasons = tuple(row["validated_terms"]), tuple(row["reasons"])
    return Outcome(
        True, terms, reasons, row["text_hash"], row["seconds"], awaits_gate=bool(terms) and not row["gated"]
    )
