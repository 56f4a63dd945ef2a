"""The task for one WET file: scan it and triage its hits, unless that is done, and report where it stands."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa
from threadpoolctl import threadpool_limits

from ccaudit_collect.crawl.failures import ReadFailed
from ccaudit_collect.pages.language import language_of
from ccaudit_collect.plan.job import Job, Row, WetFile, schema_of
from ccaudit_collect.stages.hits import Hit, Outcome, TriagedPage
from ccaudit_collect.stages.scan import SCAN_SCHEMA, scan
from ccaudit_collect.stages.stored_pages import known_outcomes
from ccaudit_collect.stages.triage import Triage, TriageVerdict, url_rules
from ccaudit_collect.study.model import Study
from ccaudit_core.ledger.files import StoredFile, finished
from ccaudit_core.text.urls import registered_domain, site_of

_TRIAGE_SCHEMA = schema_of(
    "record url captured refers_to domain term rules:strings decided_by:strings", span=pa.list_(pa.int64())
)
BACKGROUND_COUNTS = tuple(
    f"background_{language}{unit}{length}"
    for language in ("", "english_")
    for unit in ("docs", "tokens")
    for length in ("", "_minlen")
)


@dataclass
class Survey:
    """It holds no text, so that the driver can keep a year of them."""

    file: WetFile
    counts: Row | None = None
    """None until the file has been read whole."""
    hits: list[Hit] = field(default_factory=list)
    pages: dict[str, TriagedPage] = field(default_factory=dict)
    """Those with a hit that passed triage."""
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    failure: str | None = None
    """Why this run left work on the file pending."""


def survey(job: Job, file: WetFile, may_download: bool, may_write: bool = True) -> Survey:
    scanned = finished(job.folder, job.scan_path(file))
    if not (scanned or may_download):
        return Survey(file)
    try:
        scanned = scanned or _scan(job, file)
    except ReadFailed as failure:
        return Survey(file, failure=str(failure))
    triaged = finished(job.folder, job.triage_path(file))
    if not triaged and may_write:
        counts = dict(scanned.notes) | count_background(job.rows(scanned), job.study)
        triaged = job.keep(job.triage_path(file), _triage(job, scanned), _TRIAGE_SCHEMA, counts)

    found = Survey(file, dict((triaged or scanned).notes), outcomes=known_outcomes(job, file))
    terms = defaultdict(list)
    for row in (rows := list(job.rows(triaged) if triaged else _triage(job, scanned))):
        verdict = (tuple(row[name]) for name in TriageVerdict._fields)
        found.hits.append(Hit(row["record"], row["term"], row["domain"], *verdict))
        terms[row["record"]].append(row["term"])
    for row in rows:
        if not row["rules"]:
            record = row["record"]
            found.pages[record] = TriagedPage(
                record, row["url"], row["captured"] or "", row["refers_to"], tuple(terms[record])
            )
    return found


def _scan(job: Job, file: WetFile) -> StoredFile:
    def keep(chunks: Iterator[bytes]) -> StoredFile:
        totals: Row = {}
        return job.keep(job.scan_path(file), scan(chunks, file.path, job.study, totals), SCAN_SCHEMA, totals)

    with job.reader(file.crawl) as reader:
        return reader.whole(file.path, keep)


def _triage(job: Job, scanned: StoredFile) -> Iterator[Row]:
    triage, terms = Triage(job.study), {term.name: term for term in job.study.terms}
    for page in job.rows(scanned):
        if page["hits"]:
            domain = registered_domain(site_of(page["url"]) or "")
            by_url = url_rules(page["url"], job.study.triage)
            for hit in page["hits"]:
                verdict = triage.judge(page["text"], terms[hit["term"]].spans(page["text"]), by_url)
                yield page | {"text": None, "domain": domain, "term": hit["term"], **verdict._asdict()}


def count_background(scanned: Iterable[Row], study: Study) -> Row:
    counts, settings = dict.fromkeys(BACKGROUND_COUNTS, 0), study.pages.language
    with threadpool_limits(1):  # py3langid would otherwise keep every core spinning.
        for page in (page for page in scanned if page["background"]):
            is_english = language_of(page["text"], settings) == settings.code
            for language in ("", "english_") if is_english else ("",):
                for length in ("", "_minlen") if len(page["text"]) >= study.scan.min_chars else ("",):
                    counts[f"background_{language}docs{length}"] += 1
                    counts[f"background_{language}tokens{length}"] += page["tokens"]
    return counts
