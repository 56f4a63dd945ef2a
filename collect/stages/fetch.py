"""Fetches pages, by byte range or out of a whole WARC file, and has each one examined as it comes."""

import re
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing

from xxhash import xxh3_64_hexdigest

from ccaudit_collect.crawl.failures import BadReply, ReadFailed
from ccaudit_collect.crawl.index import IndexLine
from ccaudit_collect.crawl.listing import warc_of
from ccaudit_collect.crawl.members import picked_members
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
from ccaudit_core.readers.records import DamagedFile
from ccaudit_core.readers.warc import WarcRecord, header_value, read_warc

Target = tuple[TriagedPage, Sequence[IndexLine]]
Arrival = tuple[TriagedPage, tuple[IndexLine, WarcRecord] | ReadFailed | None]
"""None for a page that the index lacks."""
Fetched = tuple[dict[str, Outcome], str | None]
"""The outcome of each page that has one now, and the first failure among those left pending."""
Name = str | tuple[str | None, str | None] | None
"""A record's id, or its URL and time."""


def fetch(job: Job, file: WetFile, targets: Sequence[Target]) -> Fetched:
    """With a request for each page."""
    with job.reader(file.crawl) as reader:
        reads = read_ahead(lambda each: _own_record(reader, *each), targets, job.study.requests.connections)
        return _examine_all(job, file, ((page, found) for (page, _), found in reads))


def fetch_from_file(job: Job, file: WetFile, pages: Sequence[TriagedPage]) -> Fetched:
    """With one pass over the WET file's WARC. A page that this does not give is left without an outcome."""
    with job.reader(file.crawl) as reader, closing(_in_file(reader, warc_of(file.path), pages)) as arrivals:
        return _examine_all(job, file, arrivals)


def _examine_all(job: Job, file: WetFile, arrivals: Iterable[Arrival]) -> Fetched:
    rows: list[Row] = []
    failure, clock = None, time.monotonic()
    try:
        for page, found in arrivals:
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


def _in_file(reader: Reader, path: str, pages: Sequence[TriagedPage]) -> Generator[Arrival, None, None]:
    sought: dict[Name, list[TriagedPage]] = {}
    for page in pages:
        sought.setdefault(_name_sought(page), []).append(page)

    def wants(head: bytes) -> bool:
        return any(name in sought for name in _names(WarcRecord(head, b"")))

    failure = ReadFailed(f"{path}: no sound record of the page")
    try:
        with closing(reader.stream(path)) as chunks:
            for offset, stored in picked_members(chunks, wants):
                try:
                    record = response_record(stored)
                except (BadReply, DamagedFile):
                    continue
                capture = _capture(record, path, offset, len(stored))
                for name in _names(record):
                    yield from ((page, (capture, record)) for page in sought.pop(name, ()))
                if not sought:
                    return
    except ReadFailed as failed:
        failure = failed
    yield from ((page, failure) for left in sought.values() for page in left)


def response_record(stored: bytes) -> WarcRecord:
    """The one record in a fetched range."""
    records = read_warc([stored], "fetched range")
    record = next(records)
    if next(records, None):
        raise BadReply("the range holds more than one record")
    return record


def _name_sought(page: TriagedPage) -> Name:
    return page.refers_to or (page.url, page.captured)


def _names(record: WarcRecord) -> tuple[Name, ...]:
    """The ways in which a WET record may refer to this one."""
    if record.type != "response":
        return ()
    return record.header("WARC-Record-ID"), (record.url, timestamp(record.date))


def _own_record(
    reader: Reader, page: TriagedPage, captures: Sequence[IndexLine]
) -> tuple[IndexLine, WarcRecord] | None:
    for capture in captures:
        record = reader.part(capture.filename, capture.offset, capture.length, response_record)
        if _name_sought(page) in _names(record):
            return _capture(record, capture.filename, capture.offset, capture.length), record
    return None


def _capture(record: WarcRecord, path: str, offset: int, length: int) -> IndexLine:
    """In the record's own spelling, which the index may not share, so that both ways of fetching agree."""
    return IndexLine(record.url or "", re.sub(r"\D", "", record.date or ""), path, offset, length)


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
