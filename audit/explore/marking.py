"""Cuts text into pieces for a template to print, so that no corpus text is ever joined with markup here."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from ccaudit_audit.search.listing import CONTEXT_CHARACTERS, MAX_MATCH_CHARACTERS
from ccaudit_core.text.terms import Span


class Piece(NamedTuple):
    text: str
    is_marked: bool


class Line(NamedTuple):
    pieces: list[Piece]
    is_dropped: bool


class InContext(NamedTuple):
    before: str
    match: str
    after: str


def in_context(text: str, span: Span, reach: int = CONTEXT_CHARACTERS) -> InContext:
    """With an empty span, the opening of the text."""
    start, end = span[0], min(span[1], span[0] + MAX_MATCH_CHARACTERS)
    after = text[end : end + reach * (1 if end else 2)]
    return InContext(text[max(0, start - reach) : start], text[start:end], after)


def in_whole_words(text: str, span: Span, reach: int = CONTEXT_CHARACTERS) -> InContext:
    """As `in_context`, with an ellipsis for the word that each end would cut."""
    before, match, after = in_context(text, span, reach)
    if len(before) < span[0]:
        before = re.sub(r"^\S{0,20}\s+|^", "… ", before, count=1)
    if span[0] + len(match) + len(after) < len(text):
        after = re.sub(r"\s\S{0,20}\Z|\Z", " …", after, count=1)
    return InContext(before, match, after)


def marked_lines(text: str, spans: Sequence[Span], dropped: Container[str] = ()) -> list[Line]:
    """`dropped` holds lines without the spaces around them."""
    is_marked = bytearray(len(text))
    for start, end in spans:
        is_marked[start:end] = b"\1" * (end - start)
    lines, at = [], 0
    for line in text.splitlines(keepends=True):
        pieces, stop = [], at + len(line)
        while at < stop:
            change = is_marked.find(not is_marked[at], at, stop)
            end = stop if change < 0 else change
            pieces.append(Piece(text[at:end], bool(is_marked[at])))
            at = end
        lines.append(Line(pieces, line.strip() in dropped))
    return lines
