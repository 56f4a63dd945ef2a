"""A table of very many keys, each with its values. Put a `Sieve` before it where most look-ups would fail."""

import numpy as np

from ccaudit_core.text.arrays import Hashes, Ints, compiled

_KEYS_PER_BUCKET = 4


@compiled
def _in_buckets(keys: Hashes, last_bucket: np.uint64) -> tuple[Ints, Ints]:
    """The order of the keys by their lowest bits, and where each bucket starts in it."""
    starts, order = np.zeros(int(last_bucket) + 2, np.int64), np.empty(len(keys), np.int64)
    for key in keys:
        starts[key & last_bucket] += 1
    starts = np.cumsum(starts)
    for place, key in enumerate(keys):
        starts[key & last_bucket] -= 1
        order[starts[key & last_bucket]] = place
    return order, starts


@compiled
def _matches(hashes: Hashes, buckets: Ints, starts: Ints, keys: Hashes) -> tuple[Ints, Ints]:
    firsts, stops = starts[buckets], starts[buckets + 1]
    places, entries = np.empty((2, (stops - firsts).sum() + 1), np.int64)
    count = 0
    for place, key in enumerate(hashes):
        for entry in range(firsts[place], stops[place]):
            places[count], entries[count] = place, entry
            count += keys[entry] == key
    return places[:count], entries[:count]


class Postings:
    """Values by key. A key may be listed more than once."""

    def __init__(self, keys: Hashes, values: Ints) -> None:
        self._last_bucket = np.uint64((1 << (len(keys) // _KEYS_PER_BUCKET).bit_length()) - 1)
        order, self._starts = _in_buckets(keys, self._last_bucket)
        self._keys, self._values = keys[order], values[order].astype(np.int32)

    def find(self, hashes: Hashes) -> tuple[Ints, Ints]:
        """Each place in `hashes` that holds a key, paired with each of that key's values."""
        buckets = (hashes & self._last_bucket).view(np.int64)
        places, entries = _matches(hashes, buckets, self._starts, self._keys)
        return places, self._values[entries].astype(np.int64)
