"""MinHash (Broder, 1997): the chance that two sets share a minimum is their Jaccard similarity."""

import numpy as np
from numpy.typing import NDArray

from ccaudit_core.text.arrays import Hashes, Ints, compiled

Minima = NDArray[np.uint32]


@compiled
def _minima(members: Hashes, offsets: Ints, factors: Minima, shifts: Minima) -> Minima:
    found, lowest = np.empty((len(offsets) - 1, len(factors)), np.uint32), np.empty_like(factors)
    for row in range(len(found)):
        lowest[:] = 0xFFFFFFFF
        for member in members[offsets[row] : offsets[row + 1]]:
            short = np.uint32(member >> np.uint64(32))
            for place in range(len(lowest)):
                lowest[place] = min(lowest[place], np.uint32(factors[place] * short + shifts[place]))
        found[row] = lowest
    return found


def minima(members: Hashes, offsets: Ints, count: int, seed: int) -> Minima:
    """A row of `count` minima for each set. Set `i` is `members[offsets[i]:offsets[i + 1]]`."""
    factors, shifts = np.random.default_rng(seed).integers(1 << 32, size=(2, count), dtype=np.uint32)
    return _minima(members, offsets, factors | np.uint32(1), shifts)


def jaccard(first: Hashes, second: Hashes) -> float:
    """The exact similarity of two sets, neither of which repeats a member."""
    common = len(np.intersect1d(first, second, assume_unique=True))
    return common / max(1, len(first) + len(second) - common)
