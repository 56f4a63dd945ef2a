"""Finds which of very many keys stand in a stream of hashes. A key may be listed more than once."""

import numpy as np

from ccaudit_core.text.arrays import Bytes, Hashes, Ints, compiled, inlined

_FILTER_BITS_PER_KEY = 16


@inlined
def _two_bits(key: np.uint64) -> int:
    return 1 << int(key >> np.uint64(61)) | 1 << int(key >> np.uint64(58) & np.uint64(7))


@compiled
def _set_bits(keys: Hashes, bits: Bytes) -> None:
    for key in keys:
        bits[key & np.uint64(len(bits) - 1)] |= _two_bits(key)


@compiled
def _passing(hashes: Hashes, bits: Bytes) -> Ints:
    places, count = np.empty(len(hashes) + 1, np.int64), 0
    for place in range(len(hashes)):
        places[count], wanted = place, _two_bits(hashes[place])
        count += bits[hashes[place] & np.uint64(len(bits) - 1)] & wanted == wanted
    return places[:count]


class Postings:
    """A small Bloom filter drops nearly every hash, and a binary search settles the rest."""

    def __init__(self, keys: Hashes, values: Ints) -> None:
        self._bits = np.zeros(1 << (len(keys) * _FILTER_BITS_PER_KEY // 8).bit_length(), np.uint8)
        _set_bits(keys, self._bits)
        order = np.argsort(keys)
        self._keys, self._values = keys[order], values[order].astype(np.int32)

    def find(self, hashes: Hashes) -> tuple[Ints, Ints]:
        """Each place in `hashes` that holds a key, paired with each of that key's values."""
        places = _passing(hashes, self._bits)
        places = places[np.argsort(hashes[places])]  # Searching in order is kinder to the processor's cache.
        first = np.searchsorted(self._keys, hashes[places])
        is_key = self._keys.take(first, mode="clip") == hashes[places] if len(self._keys) else first < 0
        places, first = places[is_key], first[is_key]
        stop = np.searchsorted(self._keys, hashes[places], "right")
        found = np.repeat(np.arange(len(places)), stop - first)
        entries = np.arange(len(found)) + (stop - np.cumsum(stop - first))[found]
        return places[found], self._values[entries].astype(np.int64)
