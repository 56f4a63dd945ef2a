"""A table of very many keys, each with its values. Put a `Sieve` before it where most look-ups would fail."""

import numpy as np

from ccaudit_core.text.arrays import Hashes, Ints, members_of

_KEYS_PER_BUCKET = 4


class Postings:
    """Values by key. A key may be listed more than once."""

    def __init__(self, keys: Hashes, values: Ints) -> None:
        self._last_bucket = np.uint64((1 << (len(keys) // _KEYS_PER_BUCKET).bit_length()) - 1)
        buckets = (keys & self._last_bucket).view(np.int64)
        self._starts = np.bincount(buckets + 1, minlength=int(self._last_bucket) + 2).cumsum()
        order = np.sort(buckets << 32 | np.arange(len(keys))) & 0xFFFFFFFF  # Quicker than `argsort`.
        self._keys, self._values = keys[order], values[order].astype(np.int32)

    def find(self, hashes: Hashes) -> tuple[Ints, Ints]:
        """Each place in `hashes` that holds a key, paired with each of that key's values."""
        places, entries = members_of((hashes & self._last_bucket).view(np.int64), self._starts)
        same = self._keys[entries] == hashes[places]
        return places[same], self._values[entries[same]].astype(np.int64)
