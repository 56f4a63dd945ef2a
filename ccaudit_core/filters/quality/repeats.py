"""Gopher's counts of repeated word n-grams, as DataTrove makes them, but looking at few n-grams.

Equal text has equal hashes, so an n-gram with a hash of its own is no repeat. The rest are compared as text.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

_ODD = np.uint64(0x9E3779B97F4A7C15)


class Repeats:
    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._offsets = np.cumsum([0, *map(len, words)])
        points = np.frombuffer("".join([*words, " "]).encode("utf-32-le"), np.uint32).astype(np.uint64)
        pairs = (points[:-1] << np.uint64(32) | points[1:]) * _ODD
        # A stretch's hash is the sum over its pairs of characters, wherever its words were cut.
        self._sums = np.cumsum(np.insert((pairs ^ pairs >> np.uint64(29)) * _ODD, 0, 0))

    def commonest(self, size: int) -> int:
        """The characters in all occurrences of the commonest n-gram, or of the first among equals."""
        if len(self._words) < size:
            return 0
        # If none repeats, the text's first n-gram is the first among equals.
        places = dict.fromkeys([0, *self._suspects(size)])
        [(ngram, count)] = Counter(" ".join(self._words[at : at + size]) for at in places).most_common(1)
        return len(ngram) * count

    def repeated(self, size: int) -> int:
        """The characters in n-grams that have occurred before. A repeat is passed over whole."""
        seen: set[str] = set()
        characters = resume_at = 0
        for at in self._suspects(size):
            if at >= resume_at:
                ngram = "".join(self._words[at : at + size])
                if ngram in seen:
                    characters, resume_at = characters + len(ngram), at + size
                seen.add(ngram)
        return characters

    def _suspects(self, size: int) -> list[int]:
        """The places of the n-grams that share their hash with another."""
        hashes = self._sums[self._offsets[size:] - 1] - self._sums[self._offsets[:-size]]
        _, kinds, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        places: list[int] = np.flatnonzero(counts[kinds] > 1).tolist()
        return places
