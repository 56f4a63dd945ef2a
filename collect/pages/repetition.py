"""Upper bounds on what Gopher's rules find among word n-grams, so that DataTrove need only count a few.

Equal text has equal hashes. Unequal text with equal hashes only raises a bound.
"""

from collections.abc import Sequence

import numpy as np

from ccaudit_core.text.arrays import Ints

_ODD = np.uint64(0x9E3779B97F4A7C15)


class RepeatBounds:
    def __init__(self, words: Sequence[str]) -> None:
        self._offsets = np.cumsum([0, *map(len, words)])
        points = np.frombuffer("".join([*words, " "]).encode("utf-32-le"), np.uint32).astype(np.uint64)
        pairs = (points[:-1] << np.uint64(32) | points[1:]) * _ODD
        # A stretch's hash is the sum over its pairs of characters, wherever its words were cut.
        self._sums = np.cumsum(np.insert((pairs ^ pairs >> np.uint64(29)) * _ODD, 0, 0))

    def commonest(self, size: int) -> int:
        """No n-gram's occurrences have more characters in all, with spaces between their words."""
        starts, ends, _, kinds = self._ngrams(size)
        return int(np.bincount(kinds, ends - starts + size - 1).max(initial=0))

    def repeated(self, size: int) -> int:
        """No more characters lie in n-grams that have occurred before."""
        starts, ends, firsts, _ = self._ngrams(size)
        starts, ends = np.delete(starts, firsts), np.delete(ends, firsts)
        return int((ends - np.maximum(starts, np.insert(ends, 0, 0)[:-1])).sum())

    def _ngrams(self, size: int) -> tuple[Ints, Ints, Ints, Ints]:
        """Where each starts and ends, the first of each kind, and the kind of each."""
        starts, ends = self._offsets[:-size], self._offsets[size:]
        hashes = self._sums[ends - 1] - self._sums[starts]
        _, firsts, kinds = np.unique(hashes, return_index=True, return_inverse=True)
        return starts, ends, firsts, kinds
