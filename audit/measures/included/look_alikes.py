"""Short sketches of texts, and a search through a stream of them for those that most resemble some others.

A sketch keeps four bits of each MinHash value (Li and König, 2010), so places also agree by chance, 1 in 16.
"""

import numpy as np
from numpy.typing import NDArray

from ccaudit_core.text.arrays import Bytes, Hashes, Ints, compiled
from ccaudit_core.text.hash_index import HashIndex
from ccaudit_core.text.minhash import minima
from ccaudit_core.text.words import Words, ngram_hashes

SHINGLE_WORDS = 5
PLACES = 128
SKETCH_BYTES = PLACES // 2
# Sketches are compared only if a whole band of six places agrees. At a similarity of 0.8, one of the 21 bands
# does for 999 pairs in 1,000, and as many pairs have `MIN_AGREEING` places or more in common.
_BAND_BYTES = 3
_BANDS = SKETCH_BYTES // _BAND_BYTES
MIN_AGREEING = 90
CANDIDATES = 4
MAX_SHOWN_PER_BAND = 300
"""A band that more texts share is part of a template. It is then dropped, lest every pair be compared."""
_SCRAMBLE = np.uint32(0x9E3779B1)

ShortHashes = NDArray[np.uint32]


def sketch(words: Words, seed: int) -> Bytes:
    """A row for each text. That of a text shorter than one shingle means nothing."""
    shingles, first_words = words.ngrams(SHINGLE_WORDS)
    lowest = minima(shingles, np.searchsorted(first_words, words.offsets), PLACES, seed)
    bits = (lowest * _SCRAMBLE >> 28).astype(np.uint8)
    return np.ascontiguousarray(bits[:, ::2] << 4 | bits[:, 1::2])


def short_hashes(words: Words) -> ShortHashes:
    """All that `shingle_set` needs, at half the size."""
    return words.hashes.astype(np.uint32)


def shingle_set(words: ShortHashes) -> Hashes:
    return np.unique(ngram_hashes(words.astype(np.uint64), np.array([0, len(words)]), SHINGLE_WORDS)[0])


def _band_keys(sketches: Bytes) -> Hashes:
    bands = sketches[:, : _BANDS * _BAND_BYTES].reshape(-1, _BANDS, _BAND_BYTES).astype(np.uint64)
    packed = bands[..., 0] << 16 | bands[..., 1] << 8 | bands[..., 2]
    packed |= np.arange(_BANDS, dtype=np.uint64) << 24
    return (packed * np.uint64(0x9E3779B97F4A7C15)).ravel()


@compiled
def _compare(
    sought: tuple[Bytes, Hashes],
    shown: tuple[Bytes, Hashes],
    buckets: Ints,
    filed: tuple[Ints, Ints, Ints],
    best: tuple[Hashes, Ints],
    last_compared: Ints,
) -> None:
    (sketches, texts), (other_sketches, other_texts) = sought, shown
    (members, bounds, visits), (candidates, agreements) = filed, best
    for band in range(len(buckets)):
        bucket, other = buckets[band], band // _BANDS
        if bucket < 0 or visits[bucket] >= MAX_SHOWN_PER_BAND:
            continue
        visits[bucket] += 1
        for one in members[bounds[bucket] : bounds[bucket + 1]]:
            if last_compared[one] == other or texts[one] == other_texts[other]:
                continue
            last_compared[one] = other
            agreeing = np.uint8(0)  # Counting in one byte lets the compiler compare many places at once.
            for place in range(SKETCH_BYTES):
                differing = np.uint8(sketches[one, place] ^ other_sketches[other, place])
                agreeing = np.uint8(agreeing + (differing < 16) + (np.uint8(differing << 4) == 0))
            at = CANDIDATES
            while at > 0 and agreeing > agreements[one, at - 1]:
                at -= 1
                if at + 1 < CANDIDATES:
                    candidates[one, at + 1] = candidates[one, at]
                    agreements[one, at + 1] = agreements[one, at]
                candidates[one, at], agreements[one, at] = other_texts[other], agreeing


class LookAlikes:
    """For each sought sketch, the few other texts whose sketches agree with it most."""

    def __init__(self, sketches: Bytes, texts: Hashes) -> None:
        self._sought, self._index = (sketches, texts), HashIndex()
        buckets, _ = self._index.add(_band_keys(sketches))
        order = np.argsort(buckets, kind="stable")
        bounds = np.searchsorted(buckets[order], np.arange(len(self._index) + 1))
        self._filed = (order // _BANDS, bounds, np.zeros(len(self._index), np.int64))
        self.candidates: Hashes = np.zeros((len(texts), CANDIDATES), np.uint64)
        self.agreements: Ints = np.full((len(texts), CANDIDATES), MIN_AGREEING - 1)
        """The places that agree with each candidate, best first. Under `MIN_AGREEING` where there is none."""

    def show(self, sketches: Bytes, texts: Hashes) -> None:
        """Each text must come once, and in the same order in every run. `texts` identifies them."""
        buckets = self._index.find(_band_keys(sketches))
        best, last_compared = (self.candidates, self.agreements), np.full(len(self.candidates), -1)
        _compare(self._sought, (sketches, texts), buckets, self._filed, best, last_compared)
