"""The rows of the side tables. Those of documents and mentions keep the published run's column names."""

import hashlib
from collections.abc import Iterator, Sequence

from ccaudit_collect.outputs.threshold_steps import ThresholdSteps
from ccaudit_collect.pages.mentions import mentions_of, snippet
from ccaudit_collect.plan.job import Job, Row, schema_of
from ccaudit_collect.stages.hits import TrackedHit
from ccaudit_collect.stages.page_result import PageResult
from ccaudit_collect.study.fields import LIST_SEPARATOR
from ccaudit_collect.study.model import Study, Window
from ccaudit_core.filters.study import CORPUS, FETCHED, GATE_REASONS, GATED, PAGE_FAILED, VALIDATED
from ccaudit_core.ledger.files import StoredFile
from ccaudit_core.ledger.schema import GUESSED, STATED
from ccaudit_core.text.sentences import Sentences
from ccaudit_core.text.urls import registered_domain, site_of

PUBLICATION_STATUSES = (
    "before_window",
    "in_window",
    "after_window",
    "only_guessed",
    "missing_or_unparseable",
)

HIT_SCHEMA = schema_of(
    """track year:int32 batch:int32 file record id url domain term group role context triage_rules:strings
    capped:bool stage missing page_rules:strings copy_of published published_source publication_status
    lost_if:strings gained_if:strings unfetched_if:strings"""
)
POINTER_SCHEMA = schema_of(
    """id doc_id main_text_id url crawl year:int64 captured warc_file warc_offset:int64 warc_length:int64
    sha256 terms:strings groups:strings batch:int64 published published_source schema_types:strings"""
)
DOCUMENT_SCHEMA = schema_of(
    """doc_id ledger_id crawl_id url registered_domain capture_ts published_ts published_source extracted_text
    extracted_text_len:int64 matched_terms term_roles term_groups dedup_cluster_id copy_of_earlier_year:bool
    context_snippet_sentence_200 schema_types source_corpus_path source_year:int64 source_batch:int64
    source_stage source_scope guessed_ts"""
)
MENTION_SCHEMA = schema_of(
    """doc_id analysis_unit raw_form matched_text mention_start_char:int64 mention_end_char:int64
    target_sentence target_sentence_plus_adjacent token_window_5 cap_applied:bool mentions_on_page:int64
    published_year:int64 published_source publication_status crawl_id url registered_domain capture_ts
    published_ts source_year:int64"""
)


def publication_status(published: str | None, source: str | None, window: Window) -> str:
    before, within, after, guessed, missing = PUBLICATION_STATUSES
    if not published:
        return missing
    if source != STATED:
        return guessed
    year = int(published[:4])
    return before if year < window.first_year else after if year > window.last_year else within


def hit_rows(study: Study, page: PageResult, steps: ThresholdSteps) -> Iterator[Row]:
    terms = {term.name: term for term in study.terms}
    margin = study.scan.context_chars
    for each in page.hits:
        term, (start, end) = terms[each.hit.term], each.hit.span
        row = {
            "track": each.track,
            "year": page.file.year,
            "batch": page.batches[each.track],
            "file": page.file.path,
            "record": each.hit.record,
            "id": page.id,
            "url": page.scanned["url"],
            "domain": each.hit.domain,
            "term": term.name,
            "group": term.group,
            "role": term.role,
            "context": page.scanned["text"][max(0, start - margin) : end + margin],
            "triage_rules": each.hit.rules,
            "capped": each.capped,
            "stage": each.stage,
            "missing": each.missing,
            "page_rules": _page_rules(each, page),
            "copy_of": page.copy_of if each.stage == GATED else None,
            **steps.columns(each, page),
        }
        if each.reached(FETCHED):
            published, source = page.stated("published"), page.stated("published_source")
            row |= {"published": published, "published_source": source}
            row["publication_status"] = publication_status(published, source, study.window)
        yield row


def _page_rules(each: TrackedHit, page: PageResult) -> list[str]:
    """What the hit's page failed, each with what the rule found, as `schema_type:Product`."""
    if not page.verdict or not (each.reached(FETCHED) or each.missing == PAGE_FAILED):
        return []
    met_gate = each.track == CORPUS and each.reached(VALIDATED)
    failed = zip(page.verdict["reasons"], page.verdict["details"], strict=True)
    return [
        f"{rule}:{found}" if found else rule for rule, found in failed if met_gate or rule not in GATE_REASONS
    ]


def pointer_row(study: Study, page: PageResult) -> Row:
    """Where a kept page lies in the crawl, and all its labels. With its text, that makes its other rows."""
    assert page.verdict
    found = ("warc_file", "warc_offset", "warc_length", "published", "published_source", "schema_types")
    return {
        "id": page.id,
        "doc_id": page.scanned["record"],
        "main_text_id": page.id_with(page.verdict["text"]),
        "url": page.scanned["url"],
        "crawl": page.file.crawl,
        "year": page.file.year,
        "captured": page.scanned["captured"],
        "sha256": text_sha256(page.verdict["text"]),
        "terms": page.kept_terms,
        "groups": study.groups_of(page.kept_terms),
        "batch": page.batches[CORPUS],
        **{name: page.verdict[name] for name in found},
    }


def text_sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def keep_documents_and_mentions(
    job: Job, pages: Sequence[tuple[Row, str]], shard: str, paths: Sequence[str]
) -> tuple[StoredFile, StoredFile]:
    """A shard's part of both tables, from the pointer and main text of each page that it keeps."""
    documents = (_document_row(job.study, *page, shard) for page in pages)
    mentions = (row for page in pages for row in _mention_rows(job.study, *page))
    return job.keep(paths[0], documents, DOCUMENT_SCHEMA), job.keep(paths[1], mentions, MENTION_SCHEMA)


def _metadata(pointer: Row) -> Row:
    """Analyses take `published_ts` for a fact, so a guess does not go there."""
    return {
        "doc_id": pointer["doc_id"],
        "crawl_id": pointer["crawl"],
        "url": pointer["url"],
        "registered_domain": registered_domain(site_of(pointer["url"]) or ""),
        "capture_ts": pointer["captured"] or "",
        "published_ts": pointer["published"] if pointer["published_source"] == STATED else "",
        "published_source": pointer["published_source"] or "",
        "source_year": pointer["year"],
    }


def _document_row(study: Study, pointer: Row, text: str, shard: str) -> Row:
    terms = study.terms_named(pointer["terms"])
    first_match = min((span for term in terms for span in term.spans(text)), default=(0, 0))
    return _metadata(pointer) | {
        "ledger_id": pointer["id"],
        "extracted_text": text,
        "extracted_text_len": len(text),
        "matched_terms": LIST_SEPARATOR.join(pointer["terms"]),
        "term_roles": LIST_SEPARATOR.join(dict.fromkeys(term.role for term in terms)),
        "term_groups": LIST_SEPARATOR.join(pointer["groups"]),
        "context_snippet_sentence_200": snippet(Sentences(text), first_match, study.pages.snippets),
        "schema_types": LIST_SEPARATOR.join(pointer["schema_types"]),
        "source_corpus_path": shard,
        "source_batch": pointer["batch"],
        "source_stage": "collection",
        "source_scope": CORPUS,
        "guessed_ts": pointer["published"] if pointer["published_source"] == GUESSED else "",
    }


def _mention_rows(study: Study, pointer: Row, text: str) -> Iterator[Row]:
    page = _metadata(pointer)
    page["published_year"] = int(page["published_ts"][:4]) if page["published_ts"] else None
    page["publication_status"] = publication_status(
        pointer["published"], pointer["published_source"], study.window
    )
    return (page | mention for mention in mentions_of(text, study.terms, study.pages.mentions))
