"""From a response's bytes to a parsed page, and from that to its main text."""

import logging
import warnings

from lxml.html import HtmlElement
from w3lib.encoding import html_to_unicode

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


def main_text(tree: HtmlElement | None, **settings: bool) -> str:
    """A line for each paragraph; empty where the page has no main text."""
    if tree is None:
        return ""
    return trafilatura.extract(tree, with_metadata=False, **settings) or ""


def main_text_of(body: bytes, content_type: str | None) -> str:
    """With the packaged study's settings."""
    tree = parse(decode(body, content_type))
    return main_text(tree, favor_precision=True, include_tables=False, include_comments=False)
