"""Finds listed 13-grams in a text, while looking at only one place in six.

Every run of 13 words holds six runs of eight words, its cores. One of those starts at a multiple of six.
"""

import numpy as np

from ccaudit_audit.measures.included.contamination.postings import Postings
from ccaudit_audit.measures.included.contamination.weights import covered
from ccaudit_core.text.arrays import Hashes, Ints, compiled
from ccaudit_core.text.hash_index import extended
from ccaudit_core.text.sieve import Sieve
from ccaudit_core.text.words import Words, ngram_hashes

NGRAM_WORDS = 13  # As in GPT-3's study (Brown et al. 2020).
_CORE_WORDS = 8
_STEP = NGRAM_WORDS - _CORE_WORDS + 1


def _cores(hashes: Hashes, starts: Ints) -> Hashes:
    _hash_cores(hashes, starts, cores := np.empty(len(starts), np.uint64))
    return cores


@compiled
def _hash_cores(hashes: Hashes, starts: Ints, cores: Hashes) -> None:
    for number, start in enumerate(starts):
        state = np.uint64(0)
        for word in range(_CORE_WORDS):
            state = extended(state, hashes[np.uint64(start + word)])
        cores[number] = state


def cores_within(hashes: Hashes, first_words: Ints) -> Hashes:
    """Of the 13-grams that start at these words."""
    return _cores(hashes, np.flatnonzero(covered(first_words, _STEP, len(hashes))))


class LongRuns:
    def __init__(self, ngrams: Hashes, values: Ints, cores: Hashes) -> None:
        self._postings, self._sieve = Postings(ngrams, values), Sieve(cores)

    def find(self, words: Words) -> tuple[Ints, Ints]:
        """The text and the value of each listed 13-gram that stands in it."""
        starts = np.arange(0, len(words.hashes) - _CORE_WORDS + 1, _STEP)
        starts = starts[self._sieve.passing(_cores(words.hashes, starts))]
        texts = np.searchsorted(words.offsets, starts, side="right") - 1
        # The stretch of the text that holds every 13-gram around the core.
        first = np.maximum(starts - _STEP + 1, words.offsets[texts])
        sizes = np.minimum(starts + NGRAM_WORDS, words.offsets[texts + 1]) - first
        offsets = np.concatenate(([0], np.cumsum(sizes)))
        stretches = np.repeat(np.arange(len(starts)), sizes)
        around = words.hashes[np.arange(offsets[-1]) + (first - offsets[:-1])[stretches]]
        ngrams, first_words = ngram_hashes(around, offsets, NGRAM_WORDS)
        places, values = self._postings.find(ngrams)
        return texts[stretches[first_words[places]]], values
