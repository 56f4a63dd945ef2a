"""Finds any of very many word sequences in a stream of words.

Each phrase is filed under one anchor of up to four of its words. The search hashes every window of the
text, drops nearly all of them at a sieve, and compares whole phrases at the rest.
"""

from typing import NamedTuple

import numpy as np

from ccaudit_core.text.arrays import Bytes, Hashes, Ints, Mask, compiled, inlined
from ccaudit_core.text.hash_index import HASH_START, HashIndex, extended, slot_of
from ccaudit_core.text.sieve import Sieve, passes
from ccaudit_core.text.words import Words

# A wider anchor proposes fewer false places but slows the scan, so only a long list of phrases gets one.
ANCHOR_WORDS, SHORT_LIST_ANCHOR_WORDS, SHORT_LIST = 4, 1, 1000


class Occurrences(NamedTuple):
    """One entry for each place where a phrase stands."""

    texts: Ints
    phrases: Ints
    first_words: Ints
    """Positions in the `Words` that were searched."""


@compiled
def _choose_anchors(
    hashes: Hashes, sizes: Bytes, offsets: Ints, widest: int, anchors: Hashes, shifts: Ints
) -> None:
    """Each phrase's window with the most letters: long words are rare, so few places need comparing."""
    for phrase in range(len(anchors)):
        first, length = offsets[phrase], offsets[phrase + 1] - offsets[phrase]
        width, most_letters = min(length, widest), 0
        for shift in range(length - width + 1):
            letters = 0
            for word in range(first + shift, first + shift + width):
                letters += sizes[word]
            if letters > most_letters:
                most_letters, shifts[phrase] = letters, shift
        state = HASH_START
        for word in range(first + shifts[phrase], first + shifts[phrase] + width):
            state = extended(state, hashes[word])
        anchors[phrase] = state


@inlined
def _same_words(left: Hashes, left_start: int, right: Hashes, right_start: int, length: int) -> bool:
    same = 0
    while same < length and left[left_start + same] == right[right_start + same]:
        same += 1
    return same == length


@compiled
def _propose(hashes: Hashes, bits: Hashes, widest: int, places: Ints) -> np.uint64:
    """The words at which an anchor may start. The loop has no branch that the processor could mispredict."""
    count, stop = np.uint64(0), max(0, len(hashes) - ANCHOR_WORDS)
    for place in range(np.uint64(stop)):
        state = extended(HASH_START, hashes[place])
        may_start = passes(bits, state)
        if widest > 1:
            for word in range(np.uint64(1), np.uint64(ANCHOR_WORDS)):
                state = extended(state, hashes[place + word])
                may_start |= passes(bits, state)
        places[count] = place
        count += np.uint64(may_start)
    for last in range(stop, len(hashes)):
        places[count] = last
        count += np.uint64(1)
    return count


@compiled
def _search(
    hashes: Hashes,
    offsets: Ints,
    proposed: Ints,
    bits: Hashes,
    slots: Hashes,
    filed: Ints,
    file_offsets: Ints,
    shifts: Ints,
    phrase_hashes: Hashes,
    phrase_offsets: Ints,
    widest: int,
    found: Ints,
) -> int:
    """Fills `found` as far as it has room, and returns the room needed."""
    count = text = 0
    for position in proposed:
        while offsets[text + 1] <= position:
            text += 1
        first, stop, state = offsets[text], offsets[text + 1], HASH_START
        for word in range(position, min(position + widest, stop)):
            state = extended(state, hashes[word])
            anchor = np.int64(slots[slot_of(slots, state), 1]) if passes(bits, state) else 0
            if anchor == 0:
                continue
            for entry in range(file_offsets[anchor - 1], file_offsets[anchor]):
                phrase = filed[entry]
                start = position - shifts[phrase]
                length = phrase_offsets[phrase + 1] - phrase_offsets[phrase]
                if start < first or start + length > stop:
                    continue
                if _same_words(hashes, start, phrase_hashes, phrase_offsets[phrase], length):
                    if count < len(found):
                        found[count, 0], found[count, 1], found[count, 2] = text, phrase, start
                    count += 1
    return count


class PhraseIndex:
    """Phrases to be found as whole words, whatever the case and punctuation. An empty one never matches."""

    def __init__(self, hashes: Hashes, sizes: Bytes, offsets: Ints, sought: Mask) -> None:
        """From words' hashes and sizes in bytes, where each phrase starts, and which phrases are sought."""
        self.lengths = np.diff(offsets)
        """Words in each phrase."""
        self._hashes, self._offsets = hashes, offsets
        wanted = SHORT_LIST_ANCHOR_WORDS if len(self.lengths) <= SHORT_LIST else ANCHOR_WORDS
        self._widest = int(min(wanted, self.lengths.max(initial=0)))
        anchors, self._shifts = np.empty(len(self.lengths), np.uint64), np.zeros_like(self.lengths)
        _choose_anchors(hashes, sizes, offsets, self._widest, anchors, self._shifts)
        self._anchors = HashIndex()
        numbers, _ = self._anchors.add(anchors := anchors[sought])
        order = np.argsort(numbers, kind="stable")
        self._filed = np.flatnonzero(sought)[order]
        self._file_offsets = np.searchsorted(numbers[order], np.arange(len(self._anchors) + 1))
        self._bits = Sieve(anchors).bits

    @classmethod
    def of(cls, words: Words) -> "PhraseIndex":
        sizes = np.minimum(words.ends - words.starts, 255).astype(np.uint8)
        return cls(words.hashes.copy(), sizes, words.offsets, words.counts > 0)

    def find(self, words: Words) -> Occurrences:
        """Every occurrence, overlapping ones included. None runs from one text into the next."""
        proposed = np.empty(len(words.hashes) + 1, np.int64)
        proposed = proposed[: _propose(words.hashes, self._bits, self._widest, proposed)]
        room = len(proposed)
        while True:
            found = np.empty((room, 3), np.int64)
            needed = _search(
                words.hashes,
                words.offsets,
                proposed,
                self._bits,
                self._anchors.slots,
                self._filed,
                self._file_offsets,
                self._shifts,
                self._hashes,
                self._offsets,
                self._widest,
                found,
            )
            if needed <= room:
                return Occurrences(*found[:needed].T.copy())
            room = needed
