"""Near-duplicates by the Jaccard similarity of word n-grams, in near-linear time.

MinHash bands propose the pairs, and the exact similarity has the last word on each.
"""

import math
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from typing import IO

import numpy as np
import xxhash

from ccaudit_collect.study.page_settings import DuplicateSettings
from ccaudit_core.text.arrays import Hashes, Ints
from ccaudit_core.text.minhash import jaccard, minima
from ccaudit_core.text.words import Words

MISS_CHANCE = 1e-9
"""That a pair exactly at the threshold is never proposed. Closer pairs are missed less often."""
_BAND_CHANCE = 0.4  # That one band proposes such a pair. Lower means fewer false proposals but more hashing.
_MAX_BAND_ROWS = 16


def _ngrams(text: str, size: int) -> Hashes:
    """Distinct and in order. A text shorter than `size` is one n-gram."""
    words = Words.of([text])
    return np.unique(words.ngrams(max(1, min(size, len(words.hashes))))[0])


def _band_keys(ngrams: Hashes, bands: int, rows: int) -> Hashes:
    """Two pages have the same key in a band when all of that band's MinHash values agree."""
    lowest = minima(ngrams, np.array([0, len(ngrams)]), bands * rows, seed=0).reshape(bands, rows)
    return np.array([xxhash.xxh3_64_intdigest(band.data) for band in lowest], np.uint64)


def _bands_and_rows(min_jaccard: float) -> tuple[int, int]:
    rows = max(n for n in range(1, _MAX_BAND_ROWS + 1) if min_jaccard**n >= _BAND_CHANCE)
    return math.ceil(math.log(MISS_CHANCE) / math.log(max(1 - min_jaccard**rows, MISS_CHANCE))), rows


class _SpilledSets:
    """Each page's n-grams, on disk."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._offsets = file, [0]

    def append(self, ngrams: Hashes) -> None:
        self._offsets.append(self._offsets[-1] + self._file.write(ngrams.tobytes()))

    def __getitem__(self, page: int) -> Hashes:
        self._file.seek(self._offsets[page])
        return np.frombuffer(self._file.read(self._offsets[page + 1] - self._offsets[page]), np.uint64)


def _shared_buckets(keys: Hashes) -> Ints:
    """Turns a page's key in each band into a bucket's number, or -1 where no other page has that key."""
    buckets = keys.view(np.int64)
    for band in range(keys.shape[1]):
        _, numbers, sizes = np.unique(keys[:, band], return_inverse=True, return_counts=True)
        buckets[:, band] = np.where(sizes[numbers] > 1, numbers + band * len(keys), -1)
    return buckets


def find_copies(pages: Iterable[tuple[str, str, int]], settings: DuplicateSettings) -> dict[str, str]:
    """From (id, text, precedence), the id of each copy with that of the page that stands for it.

    Pages are taken by lowest precedence, then longest first, and compared with those kept so far.
    """
    bands, rows = _bands_and_rows(settings.min_jaccard)
    places: list[tuple[int, int, str]] = []
    keys = bytearray()
    with tempfile.TemporaryFile(prefix="ccaudit-") as file:
        sets = _SpilledSets(file)
        for page_id, text, precedence in pages:
            ngrams = _ngrams(text, settings.ngram_words)
            sets.append(ngrams)
            keys += _band_keys(ngrams, bands, rows).tobytes()
            places.append((precedence, -len(text), page_id))
        buckets = _shared_buckets(np.frombuffer(keys, np.uint64).reshape(-1, bands))

        copies = {}
        kept: defaultdict[int, list[int]] = defaultdict(list)
        for page in sorted(np.flatnonzero((buckets >= 0).any(axis=1)).tolist(), key=places.__getitem__):
            own_buckets, ngrams = buckets[page][buckets[page] >= 0].tolist(), sets[page]
            proposed = {other for bucket in own_buckets for other in kept[bucket]}
            for other in sorted(proposed, key=places.__getitem__):
                if jaccard(ngrams, sets[other]) >= settings.min_jaccard:
                    copies[places[page][-1]] = places[other][-1]
                    break
            else:
                for bucket in own_buckets:
                    kept[bucket].append(page)
    return copies
