"""All benchmark examples of a run, indexed for exact matches and for shared 13-grams."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ccaudit_audit.measures.included.contamination.choice import BenchmarkField
from ccaudit_core.text.arrays import Ints, distinct_pairs, members_of
from ccaudit_core.text.hash_index import HashIndex
from ccaudit_core.text.phrases import PhraseIndex
from ccaudit_core.text.words import Words

NGRAM_WORDS = 13  # As in GPT-3's study (Brown et al. 2020).
_FILTER_SIZE = 1 << 23
_BRACKETS = re.compile(r"-[lr][rsc]b-", re.IGNORECASE)
_TOKENISED = re.compile(r" (?:[.,?!;](?: |$)|['’][sdm]\b|n['’]t\b)|-[lr][rsc]b-", re.IGNORECASE)
_SPLIT_WORDS = re.compile(
    r"(?<=\w) (?=n['’]t\b)|(?<=\bcan) (?=not\b)|(?<=\bgon|\bwan) (?=na\b)|(?<=\bgot) (?=ta\b)"
    r"|(?<=\bgim|\blem) (?=me\b)",
    re.IGNORECASE,
)


def spellings(example: str) -> set[str]:
    """The example as written and, if it is Treebank-tokenised, as it was before."""
    if not _TOKENISED.search(example):
        return {example}
    return {example, _SPLIT_WORDS.sub("", _BRACKETS.sub(" ", example))}


class ExampleIndex:
    """Examples are numbered through all fields, in order."""

    def __init__(self, columns: Sequence[Sequence[str]]) -> None:
        self.fields = np.repeat(np.arange(len(columns)), [len(column) for column in columns])
        self.rows = np.concatenate([np.arange(len(column)) for column in columns])
        written = [sorted(spellings(example)) for column in columns for example in column]
        self._example_of_spelling = np.repeat(np.arange(len(written)), [len(each) for each in written])
        words = Words.of([spelling for each in written for spelling in each])
        self._phrases = PhraseIndex(words)
        self.lengths = np.full(len(written), np.iinfo(np.int64).max)
        """Words in each example."""
        np.minimum.at(self.lengths, self._example_of_spelling, words.counts)

        hashes, first_words = words.ngrams(NGRAM_WORDS)
        self._maybe_ngram = np.zeros(_FILTER_SIZE, np.bool_)
        self._maybe_ngram[hashes % _FILTER_SIZE] = True
        self._ngrams = HashIndex()
        owners = self._example_of_spelling[words.owners[first_words]]
        numbers, self._holders = distinct_pairs(self._ngrams.add(hashes)[0], owners)
        self._first_holders = np.searchsorted(numbers, np.arange(len(self._ngrams) + 1))

    def exact_matches(self, words: Words) -> tuple[Ints, Ints]:
        """Each (document, example) pair once."""
        found = self._phrases.find(words)
        return distinct_pairs(found.texts, self._example_of_spelling[found.phrases])

    def overlaps(self, words: Words) -> tuple[Ints, Ints]:
        """Each (document, example) pair that shares a 13-gram, once."""
        hashes, first_words = words.ngrams(NGRAM_WORDS)
        candidates = np.flatnonzero(self._maybe_ngram[hashes.view(np.int64) & _FILTER_SIZE - 1])
        numbers = self._ngrams.find(hashes[candidates])
        rows = np.searchsorted(words.offsets, first_words[candidates[numbers >= 0]], side="right") - 1
        rows, numbers = distinct_pairs(rows, numbers[numbers >= 0])
        positions, holders = members_of(numbers, self._first_holders)
        return distinct_pairs(rows[positions], self._holders[holders])


@lru_cache(maxsize=1)
def example_index(fields: tuple[BenchmarkField, ...]) -> ExampleIndex:
    return ExampleIndex([field.examples() for field in fields])
