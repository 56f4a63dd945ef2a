"""Finds which of very many keys stand in a stream of hashes. A key may be listed more than once."""

import numpy as np

from ccaudit_core.text.arrays import Bytes, Hashes, Ints, compiled, members_of
from ccaudit_core.text.hash_index import HashIndex

_FILTER_BITS_PER_KEY = 16


@compiled
def _set_bits(keys: Hashes, bits: Bytes) -> None:
    for key in keys:
        bits[key & np.uint64(len(bits) - 1)] |= 1 << (key >> np.uint64(61))


@compiled
def _passing(hashes: Hashes, bits: Bytes) -> Ints:
    places, count = np.empty(len(hashes) + 1, np.int64), 0
    for place in range(len(hashes)):
        places[count] = place
        count += bits[hashes[place] & np.uint64(len(bits) - 1)] >> (hashes[place] >> np.uint64(61)) & 1
    return places[:count]


class Postings:
    def __init__(self, keys: Hashes) -> None:
        self._bits = np.zeros(1 << (len(keys) * _FILTER_BITS_PER_KEY // 8).bit_length(), np.uint8)
        _set_bits(keys, self._bits)
        self._index = HashIndex()
        numbers, _ = self._index.add(keys)
        self._entries = np.argsort(numbers, kind="stable")
        self._offsets = np.concatenate(([0], np.cumsum(np.bincount(numbers))))

    def find(self, hashes: Hashes) -> tuple[Ints, Ints]:
        """Each place in `hashes` that holds a key, paired with each of that key's places in `keys`."""
        places = _passing(hashes, self._bits)
        numbers = self._index.find(hashes[places])
        found, members = members_of(numbers[numbers >= 0], self._offsets)
        return places[numbers >= 0][found], self._entries[members]
