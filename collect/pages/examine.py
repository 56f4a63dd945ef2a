"""Extracts, dates and judges one fetched page."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from ccaudit_collect.pages.dates import publication_date
from ccaudit_collect.pages.language import language_of
from ccaudit_collect.pages.schema_types import rejected_type, schema_types
from ccaudit_collect.pages.sentences import Sentences, lack_of_substance, snippet
from ccaudit_collect.pages.verdict import FetchedPage, PageVerdict, Span
from ccaudit_collect.study.page_settings import PageSettings
from ccaudit_collect.study.terms import Term
from ccaudit_core.filters.study import (
    EXTRACTION_FAILED,
    GATE_REASONS,
    NO_MAIN_TEXT,
    NO_SUBSTANCE,
    NOT_ENGLISH,
    SCHEMA_TYPE,
    TERM_NOT_IN_MAIN_TEXT,
    VALIDATION_REASONS,
)
from ccaudit_core.text import html as html_text


def examine(
    page: FetchedPage, terms: Sequence[Term], settings: PageSettings, gate: bool = True
) -> PageVerdict:
    """A page whose main text holds a term meets every rule of the gate, whichever it has failed already."""
    tree = html_text.parse(html_text.decode(page.body, page.content_type))
    text = html_text.main_text(tree, settings.extraction)
    if not text:
        return PageVerdict((EXTRACTION_FAILED, NO_MAIN_TEXT), {NO_MAIN_TEXT: ""})

    published, source = publication_date(tree, page, settings.dates)
    verdict = PageVerdict(
        VALIDATION_REASONS,
        text=text,
        published=published,
        published_source=source,
        schema_types=schema_types(tree),
    )
    spans = {term.name: list(term.spans(text)) for term in terms}
    matches = [span for found in spans.values() for span in found]
    if not matches:
        return replace(verdict, details={TERM_NOT_IN_MAIN_TEXT: ""})

    sentences = Sentences(text)
    verdict = replace(
        verdict,
        validated_terms=tuple(name for name, found in spans.items() if found),
        snippet=snippet(sentences, min(matches), settings.snippets),
    )
    return _gated(verdict, sentences, matches, settings) if gate else verdict


@cache
def load_gate() -> None:
    """Loads the gate's libraries and models, which must not count against the first page's time."""
    _gated(PageVerdict((), text="A page."), Sentences("A page."), [], PageSettings())


def _gated(
    verdict: PageVerdict, sentences: Sentences, matches: Sequence[Span], settings: PageSettings
) -> PageVerdict:
    # Late, because a run of the trend track alone needs neither DataTrove nor spaCy.
    from ccaudit_collect.pages.quality import quality_failures

    language = language_of(verdict.text, settings.language)
    found = {
        NOT_ENGLISH: language if language != settings.language.code else None,
        SCHEMA_TYPE: rejected_type(verdict.schema_types, settings.schema_types),
        **quality_failures(verdict.text, settings.quality),
        NO_SUBSTANCE: lack_of_substance(sentences, matches, settings.substance),
    }
    failed = {reason: detail for reason, detail in found.items() if detail}
    return replace(verdict, judged=verdict.judged + GATE_REASONS, details=failed)
