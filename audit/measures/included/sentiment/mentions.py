"""Where terms stand in the English documents of a batch."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ccaudit_audit.measures.included.sentiment.terms import ScoredTerm
from ccaudit_core.text.arrays import Ints, Mask
from ccaudit_core.text.documents import Documents, encoded
from ccaudit_core.text.english import is_english
from ccaudit_core.text.terms import Mentions, TermMatcher
from ccaudit_core.text.user_patterns import is_near, prefilter_for, user_pattern

_MAX_BYTES_PER_CHARACTER = 4


def find_terms(terms: tuple[ScoredTerm, ...], documents: Documents) -> Mentions:
    """`terms` of the result are positions in those given."""
    by_pattern = np.array([*_pattern_mentions(terms, documents)], np.int64).reshape(-1, 4)
    mentions = np.concatenate((_form_mentions(terms, documents), by_pattern))
    keep = is_english(documents)[mentions[:, 0]]
    needs_companion = np.array([bool(term.near) for term in terms])
    for row in np.flatnonzero(keep & needs_companion[mentions[:, 1]]):
        document, number, start, end = mentions[row].tolist()
        keep[row] = _has_companion(terms[number], documents, document, start, end)
    return Mentions(*mentions[keep].T)


@lru_cache(maxsize=4)
def _matcher(terms: tuple[ScoredTerm, ...]) -> tuple[TermMatcher, Ints, Mask]:
    """With each phrase's term, and whether it is a phrase in which that term does not count."""
    phrases = [
        (phrase, number, phrase in term.not_in)
        for number, term in enumerate(terms)
        for phrase in (*term.forms, *term.not_in)
    ]
    spellings, owners, exceptions = zip(*phrases, strict=True)
    return TermMatcher(spellings), np.array(owners), np.array(exceptions)


def _form_mentions(terms: tuple[ScoredTerm, ...], documents: Documents) -> Ints:
    """A row for each: its document, term, start and end."""
    if not any(term.forms for term in terms):
        return np.zeros((0, 4), np.int64)
    matcher, owners, exceptions = _matcher(terms)
    found = matcher.find(documents.words)
    places = found.starts * len(terms) + owners[found.terms]
    counts = ~np.isin(places, places[exceptions[found.terms]])
    return np.column_stack((found.texts, owners[found.terms], found.starts, found.ends))[counts]


def _pattern_mentions(terms: tuple[ScoredTerm, ...], documents: Documents) -> Iterator[tuple[int, ...]]:
    if not (patterns := [(number, term.pattern) for number, term in enumerate(terms) if term.pattern]):
        return
    prefilter = prefilter_for(pattern for _, pattern in patterns)
    for document, (text, data) in enumerate(zip(documents.text, encoded(documents), strict=True)):
        for number, pattern in (patterns[each] for each in sorted(prefilter.possible(data))):
            character, byte = 0, int(documents.utf8.offsets[document])
            for start, end in user_pattern(pattern).spans(text):
                character, byte = start, byte + len(text[character:start].encode())
                yield document, number, byte, byte + len(text[start:end].encode())


def _has_companion(term: ScoredTerm, documents: Documents, document: int, start: int, end: int) -> bool:
    # One character more than the reach, by which a word's boundary is judged.
    margin, utf8 = _MAX_BYTES_PER_CHARACTER * (term.within_chars + 1), documents.utf8
    first, last = utf8.offsets[document : document + 2].tolist()
    before, found = utf8.slice(max(first, start - margin), start), utf8.slice(start, end)
    passage = before + found + utf8.slice(end, min(last, end + margin))
    return is_near(term.near, term.within_chars, passage, len(before), len(before + found))
