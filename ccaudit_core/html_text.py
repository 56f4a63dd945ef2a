"""From a response's bytes to a parsed page, and from that to its main text."""

import logging
from email.message import Message

import trafilatura
from charset_normalizer.utils import any_specified_encoding, iana_name
from lxml.html import HtmlElement

from ccaudit_core.extraction_settings import ExtractionSettings

# It logs each page without text, which we count instead.
logging.getLogger("trafilatura").setLevel(logging.CRITICAL)


def decode(body: bytes, content_type: str | None) -> str:
    """By the charset that the header or else the page declares. Guessing garbles bodies that were cut short."""
    header = Message()
    header["Content-Type"] = content_type or ""
    declared = header.get_content_charset() or ""
    try:
        charset = iana_name(declared)
    except ValueError:
        charset = any_specified_encoding(body) or "utf_8"
    return body.decode("cp1252" if charset in ("latin_1", "ascii") else charset, "replace")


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
