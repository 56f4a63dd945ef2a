"""From a response's bytes to a parsed page, and from that to its main text."""

import logging
import warnings

from lxml.html import HtmlElement
from w3lib.encoding import html_to_unicode

from ccaudit_core.text.extraction_settings import ExtractionSettings

with warnings.catch_warnings(action="ignore"):  # About proxies, for downloads that we never make.
    import trafilatura

# It logs each page without text, which we count instead.
logging.getLogger("trafilatura").setLevel(logging.CRITICAL)


def decode(body: bytes, content_type: str | None) -> str:
    """As a browser would. trafilatura's own guess garbles a body that was cut short."""
    return html_to_unicode(content_type, body)[1]


def parse(html: str) -> HtmlElement | None:
    """None for what is not HTML. trafilatura and htmldate both take the tree and leave it unchanged."""
    return trafilatura.load_html(html)


def main_text(tree: HtmlElement | None, settings: ExtractionSettings) -> str:
    """A line for each paragraph; empty where the page has no main text."""
    if tree is None:
        return ""
    return trafilatura.extract(tree, with_metadata=False, **settings.model_dump()) or ""


def main_text_of(body: bytes, content_type: str | None) -> str:
    """With the study's settings."""
    return main_text(parse(decode(body, content_type)), ExtractionSettings())
