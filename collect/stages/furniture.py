"""Tells page furniture (menus, buttons, notices) from running prose that uses the same words."""

import re

_PIECE_END = re.compile(r"[\n|•»›·]|[.!?](?=\s|$)")
_WORD = re.compile(r"[^\W\d_][\w'’-]*")
_CLAUSE_WORDS = frozenset(("is", "isn't", "isn’t", "was", "were", "has", "had", "not"))
# A notice is written in sentences, but it speaks of the site or tells the reader what to press.
_NOTICE = re.compile(
    r"\b(?:(?:this|our) (?:(?:web ?)?site|profile|mode|privacy|cookies?)|uses? cookies|click)", re.IGNORECASE
)
MIN_OTHER_WORDS = 3


def is_running_prose(text: str, start: int, end: int) -> bool:
    """Whether a phrase stands within a sentence. Its own line or menu entry is all that is looked at."""
    before = _PIECE_END.split(text[:start])[-1]
    after = _PIECE_END.split(text[end:], maxsplit=1)[0]
    others = _WORD.findall(f"{before} {after}")
    if len(others) < MIN_OTHER_WORDS or _NOTICE.search(before + text[start:end] + after):
        return False
    if not _CLAUSE_WORDS.isdisjoint(word.lower() for word in others):
        return True  # Also a headline in which every word has a capital.
    # A capital in the middle of a line starts a new entry of a menu.
    reads_on = text[start].islower() or (not before.strip() and others[0].islower())
    return reads_on and 2 * sum(word.islower() for word in others) > len(others)
