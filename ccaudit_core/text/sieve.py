"""A Bloom filter, which drops nearly all hashes that are not among very many keys."""

import numpy as np

from ccaudit_core.text.arrays import Hashes, Ints, compiled, inlined

_KEYS_PER_BLOCK = 4  # At most, in 64 bits.
_FEWEST_BLOCKS = 2048


@inlined
def _three_bits(key: np.uint64) -> np.uint64:
    one, six_bits = np.uint64(1), np.uint64(63)
    return (
        one << (key >> np.uint64(58))
        | one << (key >> np.uint64(52) & six_bits)
        | one << (key >> np.uint64(46) & six_bits)
    )


@inlined
def passes(bits: Hashes, key: np.uint64) -> bool:
    return not _three_bits(key) & ~bits[key & np.uint64(len(bits) - 1)]


@compiled
def _set_bits(keys: Hashes, bits: Hashes) -> None:
    for key in keys:
        bits[key & np.uint64(len(bits) - 1)] |= _three_bits(key)


@compiled
def _passing(hashes: Hashes, bits: Hashes, places: Ints) -> np.uint64:
    count = np.uint64(0)
    for place, key in enumerate(hashes):
        places[count] = place
        count += np.uint64(passes(bits, key))
    return count


class Sieve:
    def __init__(self, keys: Hashes) -> None:
        self.bits = np.zeros(max(_FEWEST_BLOCKS, 1 << (len(keys) // _KEYS_PER_BLOCK).bit_length()), np.uint64)
        _set_bits(keys, self.bits)

    def passing(self, hashes: Hashes) -> Ints:
        """Every place that holds a key, and under one in a hundred of the others."""
        places = np.empty(len(hashes) + 1, np.int64)
        return places[: _passing(hashes, self.bits, places)]
