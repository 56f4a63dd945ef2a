"""The rows of the hit, document and mention tables. The last two keep the published run's column names."""

from collections.abc import Iterator

import pyarrow as pa

from ccaudit_collect.plan.job import Row
from ccaudit_collect.stages.hits import TrackedHit
from ccaudit_collect.stages.page_result import PageResult, groups_of
from ccaudit_collect.study.fields import LIST_SEPARATOR
from ccaudit_collect.study.model import Study, Window
from ccaudit_core.filters.study import CORPUS, FETCHED, GATE_REASONS, GATED, PAGE_FAILED, VALIDATED

PUBLICATION_STATUSES = ("before_window", "in_window", "after_window", "missing_or_unparseable")


def _schema(names: str, **other_types: pa.DataType) -> pa.Schema:
    return pa.schema([(name, other_types.get(name, pa.string())) for name in names.split()])


HIT_SCHEMA = _schema(
    """track year batch file record id url domain term group role context triage_rules capped stage missing
    page_rules copy_of published published_source publication_status""",
    year=pa.int32(),
    batch=pa.int32(),
    triage_rules=pa.list_(pa.string()),
    page_rules=pa.list_(pa.string()),
    capped=pa.bool_(),
)
DOCUMENT_SCHEMA = _schema(
    """doc_id ledger_id crawl_id url registered_domain capture_ts published_ts published_source extracted_text
    extracted_text_len matched_terms term_roles term_groups dedup_cluster_id copy_of_earlier_year
    context_snippet_sentence_200 schema_types source_corpus_path source_year source_batch source_stage
    source_scope""",
    extracted_text_len=pa.int64(),
    copy_of_earlier_year=pa.bool_(),
    source_year=pa.int64(),
    source_batch=pa.int64(),
)
MENTION_SCHEMA = _schema(
    """doc_id analysis_unit raw_form matched_text mention_start_char mention_end_char target_sentence
    target_sentence_plus_adjacent token_window_5 cap_applied mentions_on_page published_year published_source
    publication_status crawl_id url registered_domain capture_ts published_ts source_year""",
    mention_start_char=pa.int64(),
    mention_end_char=pa.int64(),
    cap_applied=pa.bool_(),
    mentions_on_page=pa.int64(),
    published_year=pa.int64(),
    source_year=pa.int64(),
)


def publication_status(published: str | None, window: Window) -> str:
    before, within, after, missing = PUBLICATION_STATUSES
    if not published:
        return missing
    year = int(published[:4])
    return before if year < window.first_year else after if year > window.last_year else within


def hit_rows(study: Study, page: PageResult) -> Iterator[Row]:
    terms = {term.name: term for term in study.terms}
    spans = {hit["term"]: (hit["start"], hit["end"]) for hit in page.scanned["hits"]}
    margin = study.scan.context_chars
    for each in page.hits:
        term, (start, end) = terms[each.hit.term], spans[each.hit.term]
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
        }
        if each.reached(FETCHED):
            row["published"], row["published_source"] = (
                page.stated("published"),
                page.stated("published_source"),
            )
            row["publication_status"] = publication_status(page.stated("published"), study.window)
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


def _metadata(page: PageResult) -> Row:
    return {
        "doc_id": page.scanned["record"],
        "crawl_id": page.file.crawl,
        "url": page.scanned["url"],
        "registered_domain": page.hits[0].hit.domain,
        "capture_ts": page.scanned["captured"] or "",
        "published_ts": page.stated("published") or "",
        "published_source": page.stated("published_source") or "",
        "source_year": page.file.year,
    }


def document_row(study: Study, page: PageResult, shard: str) -> Row:
    assert page.verdict
    roles = dict.fromkeys(term.role for term in study.terms if term.name in page.kept_terms)
    return _metadata(page) | {
        "ledger_id": page.id,
        "extracted_text": page.verdict["text"],
        "extracted_text_len": len(page.verdict["text"]),
        "matched_terms": LIST_SEPARATOR.join(page.kept_terms),
        "term_roles": LIST_SEPARATOR.join(roles),
        "term_groups": LIST_SEPARATOR.join(groups_of(study, page.kept_terms)),
        "context_snippet_sentence_200": page.verdict["snippet"],
        "schema_types": LIST_SEPARATOR.join(page.verdict["schema_types"]),
        "source_corpus_path": shard,
        "source_batch": page.batches[CORPUS],
        "source_stage": "collection",
        "source_scope": CORPUS,
    }


def mention_rows(study: Study, page: PageResult) -> Iterator[Row]:
    from ccaudit_collect.pages.mentions import mentions_of

    published = page.stated("published")
    dated = {
        "published_year": int(published[:4]) if published else None,
        "publication_status": publication_status(published, study.window),
    }
    for mention in mentions_of(page.stated("text") or "", study.terms, study.pages.mentions):
        yield _metadata(page) | dated | mention._asdict()
