"""All that needs a fetched page's HTML: its main text, its date and its schema types."""

import re
from collections.abc import Sequence

from lxml.etree import XPath
from lxml.html import HtmlElement

from ccaudit_collect.pages.dates import publication_date
from ccaudit_collect.pages.verdict import FetchedPage, PageVerdict
from ccaudit_collect.study.page_settings import PageSettings
from ccaudit_collect.study.terms import Term
from ccaudit_core.filters import study as codes
from ccaudit_core.text import html as html_text

_JSON_LD = XPath("//script[contains(translate(@type, 'LDJSON', 'ldjson'), 'ld+json')]/text()")
_MICRODATA_AND_RDFA = XPath("//@itemtype | //@typeof")
_TYPE_METAS = {"og:type", "dc.type", "dcterms.type"}  # OpenGraph and Dublin Core.
# Read without a JSON parser, since much published JSON-LD is not valid JSON.
_TYPE_VALUE = re.compile(r'"@type"\s*:\s*("[^"]*"|\[[^\[\]]*\])')
_NAME = re.compile(r'[^\s",\[\]]+')
_VOCABULARY = re.compile(r"^.*[/#:]")


def examine(page: FetchedPage, terms: Sequence[Term], settings: PageSettings) -> PageVerdict:
    tree = html_text.parse(html_text.decode(page.body, page.content_type))
    text = html_text.main_text(tree, **settings.extraction.model_dump())
    if not text:
        return PageVerdict((codes.EXTRACTION_FAILED, codes.NO_MAIN_TEXT), {codes.NO_MAIN_TEXT: ""})
    found = tuple(term.name for term in terms if any(term.spans(text)))
    failed = {} if found else {codes.TERM_NOT_IN_MAIN_TEXT: ""}
    published, source = publication_date(tree, page, settings.dates)
    return PageVerdict(codes.VALIDATION_REASONS, failed, text, found, published, source, schema_types(tree))


def schema_types(tree: HtmlElement) -> tuple[str, ...]:
    """What the markup says the page is, at any depth. `https://schema.org/Product` is `Product`."""
    values = [value for script in _JSON_LD(tree) for value in _TYPE_VALUE.findall(script)]
    values += _MICRODATA_AND_RDFA(tree)
    for meta in tree.iter("meta"):
        if (meta.get("property") or meta.get("name") or "").lower() in _TYPE_METAS:
            values.append(meta.get("content", ""))
    names = {_VOCABULARY.sub("", name.rstrip("\\/")) for value in values for name in _NAME.findall(value)}
    return tuple(sorted(names - {""}))
