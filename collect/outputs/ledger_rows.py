"""The ledger's rows for collected pages: C4's verdicts on the WET text, then the study's."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ccaudit_collect.plan.job import Job
from ccaudit_collect.stages.hits import is_wanted
from ccaudit_collect.stages.page_result import PageResult
from ccaudit_collect.stages.stored_pages import MEASURED
from ccaudit_collect.stages.triage import reasons_of
from ccaudit_core.filters import study as codes
from ccaudit_core.filters.c4.judging import c4_columns
from ccaudit_core.filters.c4.rules import BLOCKLIST, PAPER
from ccaudit_core.ledger.schema import C4_VARIANTS, SCHEMA, ledger_batch, page_columns
from ccaudit_core.text.documents import Documents

COLLECTED_SCHEMA = SCHEMA.append(pa.field("measured", MEASURED))
_CORPUS_REASONS = (codes.DOMAIN_CAP, *codes.GATE_REASONS, codes.NEAR_DUPLICATE)


def reasons_in_force(has_blocklist: bool, has_corpus_track: bool) -> list[str]:
    study = [reason for reason in codes.REASONS if has_corpus_track or reason not in _CORPUS_REASONS]
    return [*PAPER.page_reasons, *[BLOCKLIST] * has_blocklist, *study]


def ledger_rows(job: Job, pages: Sequence[PageResult]) -> pa.RecordBatch:
    documents = Documents.of(
        text=[page.scanned["text"] for page in pages],
        url=[page.scanned["url"] or None for page in pages],
        captured=[page.scanned["captured"] for page in pages],
        address=[page.stated("address") for page in pages],
        published=[page.stated("published") for page in pages],
    )
    terms = [[hit["term"] for hit in page.scanned["hits"]] for page in pages]
    candidate = np.array([bool(each) for each in terms])
    columns = page_columns(documents) | c4_columns(documents, PAPER, job.blocklist or ())
    if job.blocklist is None:
        columns["judged"] = [[reason for reason in each if reason != BLOCKLIST] for each in columns["judged"]]
        columns["in_en"] = np.zeros(len(documents), np.bool_)
    for page, judged, reasons in zip(pages, columns["judged"], columns["reasons"], strict=True):
        failed = study_verdicts(page)
        judged += failed
        reasons += [reason for reason in failed if failed[reason]]
    rows = ledger_batch(
        columns
        | {f"in_{variant}": columns[f"in_{variant}"] & candidate for variant in C4_VARIANTS}
        | {
            "crawl": [page.file.crawl for page in pages],
            "year": [page.file.year for page in pages],
            "published_source": [page.stated("published_source") for page in pages],
            "extracted_text": [page.stated("text") for page in pages],
            "matched_terms": terms,
            "term_groups": [job.study.groups_of(each) for each in terms],
            "study_terms": [page.kept_terms for page in pages],
            "study_groups": [job.study.groups_of(page.kept_terms) for page in pages],
            "tracks": [list(page.batches) for page in pages],
            "candidate": candidate,
            "background": [page.scanned["background"] for page in pages],
            "in_study": [bool(page.kept_terms) for page in pages],
        }
    )
    return rows.append_column("measured", pa.array([page.measured for page in pages], MEASURED))


def study_verdicts(page: PageResult) -> dict[str, bool]:
    """Each rule that judged the page, and whether it failed. A page falls only when all of its hits have."""
    if not page.hits:
        return {}
    if not any(each.reached(codes.TRIAGED) for each in page.hits):
        fired = reasons_of(rule for each in page.hits for rule in each.hit.rules)
        return {reason: reason in fired for reason in codes.TRIAGE_REASONS}
    failed = dict.fromkeys(codes.TRIAGE_REASONS, False)
    if page.corpus_hits:
        failed[codes.DOMAIN_CAP] = all(
            each.capped for each in page.corpus_hits if each.reached(codes.TRIAGED)
        )
    if not (wanted := [each for each in page.hits if is_wanted(each.hit, each.track, each.capped)]):
        return failed
    failed[codes.FETCH_PENDING] = any(each.missing == codes.PENDING for each in wanted)
    if failed[codes.FETCH_PENDING]:
        return failed
    failed[codes.NOT_IN_INDEX] = wanted[0].missing == codes.NOT_IN_INDEX
    if page.verdict:
        judged = [each for each in page.verdict["judged"] if page.met_gate or each not in codes.GATE_REASONS]
        failed |= {reason: reason in page.verdict["reasons"] for reason in judged}
        # The main text may hold only a term whose own hit was rejected or capped.
        if codes.TERM_NOT_IN_MAIN_TEXT in failed:
            deciding = [each for each in wanted if each in page.corpus_hits] or wanted
            failed[codes.TERM_NOT_IN_MAIN_TEXT] = not any(each.reached(codes.VALIDATED) for each in deciding)
    if any(each.reached(codes.GATED) for each in page.hits):
        failed[codes.NEAR_DUPLICATE] = not page.kept_terms
    return failed
