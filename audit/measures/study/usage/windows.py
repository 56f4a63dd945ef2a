"""The mentions of each unit, and the words on either side of each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ccaudit_audit.measures.included.sentiment.mentions import find_terms, passage
from ccaudit_audit.measures.study.usage.units import Unit
from ccaudit_core.text.documents import Documents

WINDOW_WORDS = 5
NO_WORD = ""
"""Stands for a number or an address, which takes a place in the window but is never stored."""
# A web or e-mail address, or else letters and digits with the hyphens and apostrophes inside them.
_WORD = re.compile(r"(?<!\S)\S*(?:@|://)\S*|[^\W_]+(?:['’-][^\W_]+)*")
_OF_LETTERS = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
_MAX_WORD_CHARACTERS = 40
_MARGINS_IN_BYTES = (120, 1000, 8000)


class Mention(NamedTuple):
    document: int
    unit: int
    start: int
    """A byte offset into `Documents.utf8`."""
    end: int
    term: int
    """Its place among the unit's terms."""


def mentions_of(units: tuple[Unit, ...], documents: Documents) -> list[Mention]:
    """Of a unit's matches that overlap, as "autism" and "autism spectrum", the first and longest counts."""
    owners = [(number, place) for number, unit in enumerate(units) for place in range(len(unit.terms))]
    if not owners:
        return []
    found = find_terms(tuple(term for unit in units for term in unit.terms), documents)
    matches = [
        Mention(document, owners[term][0], start, end, owners[term][1])
        for document, term, start, end in zip(*(column.tolist() for column in found), strict=True)
    ]
    kept: list[Mention] = []
    for match in sorted(matches, key=lambda each: (each.unit, each.start, -each.end, each.term)):
        if not kept or kept[-1].unit != match.unit or kept[-1].end <= match.start:
            kept.append(match)
    return kept


def window_of(mention: Mention, documents: Documents) -> Iterator[str]:
    """Up to five words on either side, in lower case. A word that holds the mention is part of it."""
    first, last = documents.utf8.offsets[mention.document : mention.document + 2].tolist()
    for margin in _MARGINS_IN_BYTES:
        text, start, end = passage(documents, mention.document, mention.start, mention.end, margin)
        is_cut_before, is_cut_after = mention.start - margin > first, mention.end + margin < last
        # Where the passage is cut, the token at its edge may be only a part of one.
        left = len(text.split(None, 1)[0]) if is_cut_before and not text[0].isspace() else 0
        right = len(text) - (len(text.rsplit(None, 1)[-1]) if is_cut_after and not text[-1].isspace() else 0)
        words = list(_WORD.finditer(text, left, right))
        before = [word[0] for word in words if word.end() <= start][-WINDOW_WORDS:]
        after = [word[0] for word in words if word.start() >= end][:WINDOW_WORDS]
        has_all_before = len(before) == WINDOW_WORDS or not is_cut_before
        if has_all_before and (len(after) == WINDOW_WORDS or not is_cut_after):
            break
    for word in (*before, *after):
        plain = word.lower().replace("’", "'")
        yield plain if len(plain) <= _MAX_WORD_CHARACTERS and _OF_LETTERS.fullmatch(plain) else NO_WORD
