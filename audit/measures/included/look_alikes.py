"""Short sketches of texts, and a search for the sketches that resemble any other in a stream.

A sketch keeps one byte of each MinHash value (Li and König, 2010), so places also agree by chance, 1 in 256.
"""

import math

import numpy as np

from ccaudit_core.text.arrays import Bytes, Hashes, Ints, Mask, compiled
from ccaudit_core.text.hash_index import HashIndex
from ccaudit_core.text.minhash import minima
from ccaudit_core.text.words import Words

SHINGLE_WORDS = 5
PLACES = 128
BAND_PLACES = 8  # One band is one 64-bit word. Sketches are compared only if a whole band agrees.
_BANDS = PLACES // BAND_PLACES
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def sketch(words: Words, seed: int) -> Bytes:
    """A row for each text. That of a text shorter than one shingle means nothing."""
    shingles, first_words = words.ngrams(SHINGLE_WORDS)
    lowest = minima(shingles, np.searchsorted(first_words, words.offsets), PLACES, seed)
    return (lowest * _SCRAMBLE >> 56).astype(np.uint8)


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
