"""Fetches pages by byte range and has each one examined, while the next are on their way."""

import time
from collections.abc import Sequence

from xxhash import xxh3_64_hexdigest

from ccaudit_collect.crawl.failures import BadReply, ReadFailed
from ccaudit_collect.crawl.index import IndexLine
from ccaudit_collect.crawl.read_ahead import read_ahead
from ccaudit_collect.crawl.source import Reader
from ccaudit_collect.pages.isolation import examine_isolated
from ccaudit_collect.pages.verdict import FetchedPage
from ccaudit_collect.plan.job import Job, Row, WetFile
from ccaudit_collect.stages.hits import Outcome, TriagedPage
from ccaudit_collect.stages.stored_pages import EXTRACTION_SCHEMA, outcome_of
from ccaudit_core.files.storage import key_of
from ccaudit_core.filters.study import EXTRACTION_FAILED
from ccaudit_core.readers.dates import timestamp
from ccaudit_core.readers.warc import WarcRecord, header_value, read_warc

Target = tuple[TriagedPage, Sequence[IndexLine]]


def fetch(job: Job, file: WetFile, targets: Sequence[Target]) -> tuple[dict[str, Outcome], str | None]:
    """The outcome of each page that has one now, and the first failure among those left pending."""
    rows: list[Row] = []
    failure, clock = None, time.monotonic()
    try:
        with job.reader(file.crawl) as reader:
            arrivals = read_ahead(
                lambda each: _own_record(reader, *each), targets, job.study.requests.connections
            )
            for (page, _), found in arrivals:
                if isinstance(found, ReadFailed):
                    failure = failure or str(found)
                elif found is None:
                    rows.append({"record": page.record, "lacking_index": job.index_folder(file)})
                else:
                    rows.append(_examined(job, file, page, *found) | {"seconds": time.monotonic() - clock})
                clock = time.monotonic()
    finally:
        if rows:
            records = sorted(row["record"] for row in rows)
            key = key_of(job.study.pages.seconds_per_page, job.index_folder(file), records)
            job.keep(f"{job.extraction_folder(file)}/{key}.parquet", rows, EXTRACTION_SCHEMA)
    return {row["record"]: outcome_of(row) for row in rows}, failure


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


def _own_record(
    reader: Reader, page: TriagedPage, captures: Sequence[IndexLine]
) -> tuple[IndexLine, WarcRecord] | None:
    for capture in captures:
        record = reader.part(capture.filename, capture.offset, capture.length, response_record)
        if is_capture_of(record, page):
            return capture, record
    return None


def fetched_page(record: WarcRecord, url: str, captured: str) -> FetchedPage:
    # Bodies are stored decoded, whatever their headers say. Those of 2018-34 start with a surplus line end.
    head, _, body = record.body.partition(b"\r\n\r\n")
    return FetchedPage(url, captured, body.removeprefix(b"\r\n"), header_value(head, "Content-Type"))


def _examined(job: Job, file: WetFile, page: TriagedPage, capture: IndexLine, record: WarcRecord) -> Row:
    captured = page.captured or timestamp(record.date) or f"{file.year}-12-31T00:00:00Z"
    settings, terms = job.study.pages, job.study.terms_named(page.terms)
    verdict = examine_isolated(fetched_page(record, page.url, captured), terms, settings)
    content = f"{capture} {verdict.published} {verdict.published_source} {verdict.text}"
    return vars(verdict) | {
        "record": page.record,
        "address": record.address,
        "warc_file": capture.filename,
        "warc_offset": capture.offset,
        "warc_length": capture.length,
        "text_hash": xxh3_64_hexdigest(content.encode()),
        "reasons": verdict.reasons,
        "details": list(verdict.details.values()),
        "failed_within": settings.seconds_per_page if EXTRACTION_FAILED in verdict.reasons else None,
    }
