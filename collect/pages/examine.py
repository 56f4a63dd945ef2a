"""All that needs a fetched page's HTML: its main text, its date and its schema types."""

from collections.abc import Sequence

from ccaudit_collect.pages.dates import publication_date
from ccaudit_collect.pages.schema_types import schema_types
from ccaudit_collect.pages.verdict import FetchedPage, PageVerdict
from ccaudit_collect.study.page_settings import PageSettings
from ccaudit_collect.study.terms import Term
from ccaudit_core.filters.study import (
    EXTRACTION_FAILED,
    NO_MAIN_TEXT,
    TERM_NOT_IN_MAIN_TEXT,
    VALIDATION_REASONS,
)
from ccaudit_core.text import html as html_text


def examine(page: FetchedPage, terms: Sequence[Term], settings: PageSettings) -> PageVerdict:
    tree = html_text.parse(html_text.decode(page.body, page.content_type))
    text = html_text.main_text(tree, settings.extraction)
    if not text:
        return PageVerdict((EXTRACTION_FAILED, NO_MAIN_TEXT), {NO_MAIN_TEXT: ""})
    found = tuple(term.name for term in terms if any(term.spans(text)))
    failed = {} if found else {TERM_NOT_IN_MAIN_TEXT: ""}
    published, source = publication_date(tree, page, settings.dates)
    return PageVerdict(VALIDATION_REASONS, failed, text, found, published, source, schema_types(tree))
