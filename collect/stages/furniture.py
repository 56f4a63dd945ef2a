"""Tells page furniture (menus, buttons, notices) from running prose that uses the same words."""

import re

_PIECE_END = re.compile(r"[|•»›·]|[.!?](?=\s|$)")
_WORD = re.compile(r"[^\W\d_][\w'’-]*")
_CLAUSE_WORDS = frozenset(("is", "isn't", "isn’t", "was", "were", "has", "had", "not"))
# A notice is written in sentences, but it speaks of the site or tells the reader what to press.
_NOTICE = re.compile(
    r"\b(?:(?:this|our) (?:(?:web ?)?site|profile|mode|privacy|cookies?)|uses? cookies|click)", re.IGNORECASE
)
MIN_OTHER_WORDS = 3
_REACH = 200


def is_running_prose(text: str, start: int, end: int) -> bool:
    """Whether a phrase stands within a sentence. Its own line is all that is looked at."""
    before = text[max(0, start - _REACH) : start].rpartition("\n")[2]
    after = text[end : end + _REACH].partition("\n")[0]
    if _NOTICE.search(before + text[start:end] + after):
        return False
    before, after = _PIECE_END.split(before)[-1], _PIECE_END.split(after)[0]
    others = _WORD.findall(f"{before} {after}")
    if len(others) < MIN_OTHER_WORDS:
        return False
    if not _CLAUSE_WORDS.isdisjoint(word.lower() for word in others):
        return True  # Also a headline in which every word has a capital.
    # A capital in the middle of a line starts a new entry of a menu.
    reads_on = text[start].islower() or (not before.strip() and others[0].islower())
    return reads_on and 2 * sum(word.islower() for word in others) > len(others)
