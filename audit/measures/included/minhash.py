"""MinHash sketches of texts, and a search for those among some sketches that resemble any other in a stream.

Two sketches agree in a place with a probability equal to their texts' Jaccard similarity (Broder, 1997). One
byte of each minimum is kept (Li and König, 2010), which adds at most 1/256 to that.
"""

import math

import numpy as np

from ccaudit_core.text.arrays import Bytes, Hashes, Ints, Mask, compiled
from ccaudit_core.text.hash_index import HashIndex
from ccaudit_core.text.words import Words

SHINGLE_WORDS = 5
PLACES = 128
BAND_PLACES = 8  # One band is one 64-bit word. Sketches are compared only if a whole band agrees.
_BANDS = PLACES // BAND_PLACES
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


@compiled
def _minima(shingles: Hashes, offsets: Ints, permutations: np.typing.NDArray[np.uint32]) -> Bytes:
    sketches = np.empty((len(offsets) - 1, PLACES), np.uint8)
    factors, shifts, lowest = permutations[0].copy(), permutations[1].copy(), np.empty(PLACES, np.uint32)
    for text in range(len(sketches)):
        lowest[:] = 0xFFFFFFFF
        for shingle in shingles[offsets[text] : offsets[text + 1]]:
            short = np.uint32(shingle >> np.uint64(32))
            for place in range(len(lowest)):
                lowest[place] = min(lowest[place], np.uint32(factors[place] * short + shifts[place]))
        for place in range(PLACES):
            sketches[text, place] = (np.uint64(lowest[place]) * _SCRAMBLE) >> np.uint64(56)
    return sketches


def sketch(words: Words, seed: int) -> Bytes:
    """A row for each text. That of a text shorter than one shingle means nothing."""
    shingles, first_words = words.ngrams(SHINGLE_WORDS)
    permutations = np.random.default_rng(seed).integers(1 << 32, size=(2, PLACES), dtype=np.uint32)
    permutations[0] |= 1
    return _minima(shingles, np.searchsorted(first_words, words.offsets), permutations)


def _band_keys(sketches: Bytes) -> Hashes:
    return (sketches.view(np.uint64) + np.arange(_BANDS, dtype=np.uint64) * _SCRAMBLE).ravel()


@compiled
def _mark(
    sought: tuple[Bytes, Hashes],
    shown: tuple[Bytes, Hashes],
    buckets: Ints,
    filed: tuple[Ints, Ints, Ints],
    needed: int,
    matched: Mask,
) -> None:
    (sketches, texts), (other_sketches, other_texts), (members, starts, stops) = sought, shown, filed
    for band in range(len(buckets)):
        bucket, other = buckets[band], band // _BANDS
        if bucket < 0:
            continue
        at = starts[bucket]
        while at < stops[bucket]:
            one = members[at]
            if not matched[one] and texts[one] != other_texts[other]:
                agreeing = np.uint8(0)  # Counting in one byte lets the compiler compare many places at once.
                for place in range(PLACES):
                    agreeing = np.uint8(agreeing + (sketches[one, place] == other_sketches[other, place]))
                matched[one] = agreeing >= needed
            if matched[one]:  # It leaves the bucket, so a million look-alikes cost one comparison each.
                stops[bucket] -= 1
                members[at] = members[stops[bucket]]
            else:
                at += 1


class LookAlikes:
    """Marks each of the sought sketches once one of another text resembles it. Order makes no difference."""

    def __init__(self, sketches: Bytes, texts: Hashes, min_jaccard: float) -> None:
        self._sought, self._needed = (sketches, texts), math.ceil(min_jaccard * PLACES)
        self._index = HashIndex()
        buckets, _ = self._index.add(_band_keys(sketches))
        order = np.argsort(buckets)
        bounds = np.searchsorted(buckets[order], np.arange(len(self._index) + 1))
        self._filed = (order // _BANDS, bounds[:-1].copy(), bounds[1:].copy())
        self.matched: Mask = np.zeros(len(texts), np.bool_)

    def show(self, sketches: Bytes, texts: Hashes) -> None:
        """`texts` identifies each text, so that none is taken for its own look-alike."""
        buckets = self._index.find(_band_keys(sketches))
        _mark(self._sought, (sketches, texts), buckets, self._filed, self._needed, self.matched)
