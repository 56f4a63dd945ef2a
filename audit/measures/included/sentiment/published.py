"""Tells which published lexicon a user's file holds, so that it can be cited."""

from collections.abc import Iterable
from math import isclose
from statistics import correlation
from typing import NamedTuple

from ccaudit_audit.measures.included.sentiment.lexicon_files import Scores
from ccaudit_audit.measures.included.sentiment.lexicons import Lexicon

# A lexicon is known by its size and by these words' valences, on any scale. A file's name proves nothing.
_WORDS = ("abandon", "abbey", "abuse", "accept", "achieve", "agenda", "aging", "airport")
_WARRINER = (2.84, 5.85, 1.53, 6.39, 7.75, 5.05, 3.0, 6.0)
_NRC_VAD = (0.052, 0.580, 0.071, 0.847, 0.816, 0.531, 0.214, 0.729)
MIN_CORRELATION = 0.999
"""Allows for rounding. The two independent ratings above reach 0.96."""
SIZE_TOLERANCE = 0.02
"""Editions differ by a few hundred words."""


class _Published(NamedTuple):
    references: tuple[str, ...]
    """Keys of `references.yaml`."""
    words: int
    valences: tuple[float, ...]

    def is_in(self, scores: Scores) -> bool:
        found = [scores[word] for word in _WORDS if word in scores]
        return (
            isclose(len(scores), self.words, rel_tol=SIZE_TOLERANCE)
            and len(set(found)) == len(_WORDS)
            and correlation(found, self.valences) >= MIN_CORRELATION
        )


# NRC-VAD's second version adds to the entries of the first, and its author asks that both papers be cited.
_PUBLISHED = (
    _Published(("warriner2013",), 13_915, _WARRINER),
    _Published(("mohammad2018",), 20_000, _NRC_VAD),
    _Published(("mohammad2018", "mohammad2025"), 54_801, _NRC_VAD),
    _Published(("mohammad2018", "mohammad2025"), 44_728, _NRC_VAD),  # Its file of single words.
)


def lexicon_references(lexicons: Iterable[Lexicon]) -> dict[str, list[str]]:
    """The works to cite, for each lexicon that is recognised."""
    return {
        lexicon.name: list(published.references)
        for lexicon in lexicons
        for published in _PUBLISHED
        if published.is_in(next(iter(lexicon.dimensions.values())))
    }
