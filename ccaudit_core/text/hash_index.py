"""Numbers 64-bit hashes 0, 1, 2, ... so that facts about words can live in plain arrays."""

import numpy as np

from ccaudit_core.text.arrays import Hashes, Ints, compiled, inlined

HASH_START = np.uint64(0xCBF29CE484222325)
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@inlined
def mix(state: np.uint64, value: np.uint64) -> np.uint64:
    """Fold one more value into a running hash."""
    product = (state ^ value) * _ODD_MULTIPLIER
    return product ^ (product >> np.uint64(32))


@inlined
def extended(state: np.uint64, word: np.uint64) -> np.uint64:
    """Quicker than `mix`, for words' hashes, which are mixed already, where a find is checked afterwards."""
    return (state << np.uint64(3)) + state + word


@inlined
def slot_of(slots: Hashes, key: np.uint64) -> int:
    """The row of `slots` that holds `key`, or the free row where it belongs."""
    last = len(slots) - 1
    slot = int(key >> np.uint64(16)) & last
    while slots[slot, 1] != 0 and slots[slot, 0] != key:
        slot = (slot + 1) & last
    return slot


@compiled
def _find(slots: Hashes, keys: Hashes, numbers: Ints) -> None:
    for i in range(len(keys)):
        numbers[i] = np.int64(slots[slot_of(slots, keys[i]), 1]) - 1


@compiled
def _add(
    slots: Hashes, size: int, keys: Hashes, start: int, numbers: Ints, first_seen: Ints
) -> tuple[int, int]:
    """Number keys from `start` until the table is half full. Returns the next key and how many were new."""
    new = 0
    for i in range(start, len(keys)):
        slot = slot_of(slots, keys[i])
        if slots[slot, 1] == 0:
            if 2 * (size + new) >= len(slots):
                return i, new
            first_seen[new] = i
            new += 1
            slots[slot, 0] = keys[i]
            slots[slot, 1] = size + new
        numbers[i] = np.int64(slots[slot, 1]) - 1
    return len(keys), new


@compiled
def _move(slots: Hashes, larger: Hashes) -> None:
    for old in range(len(slots)):
        if slots[old, 1] != 0:
            slot = slot_of(larger, slots[old, 0])
            larger[slot, 0], larger[slot, 1] = slots[old, 0], slots[old, 1]


class HashIndex:
    """A growing set of hashes, numbered in order of first appearance."""

    def __init__(self, keys: Hashes | None = None) -> None:
        # Each row is a key and its number plus one; zero marks a free row.
        self.slots: Hashes = np.zeros((1024, 2), np.uint64)
        self._size = 0
        if keys is not None:
            self.add(keys)

    def __len__(self) -> int:
        return self._size

    def find(self, keys: Hashes) -> Ints:
        """Each key's number, or -1."""
        _find(self.slots, keys, numbers := np.empty(len(keys), np.int64))
        return numbers

    def add(self, keys: Hashes) -> tuple[Ints, Ints]:
        """Each key's number, and the places in `keys` where the new ones first appear."""
        numbers, first_seen = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
        done = new = 0
        while True:
            done, added = _add(self.slots, self._size, keys, done, numbers, first_seen[new:])
            self._size += added
            new += added
            if done == len(keys):
                return numbers, first_seen[:new]
            # Where nearly every key is new, growing step by step would move them all several times.
            self._grow(self._size + (len(keys) - done) * (new > 0.9 * done > 2000))

    def _grow(self, expected: int) -> None:
        larger = np.zeros((max(4 * len(self.slots), 2 << expected.bit_length()), 2), np.uint64)
        _move(self.slots, larger)
        self.slots = larger
