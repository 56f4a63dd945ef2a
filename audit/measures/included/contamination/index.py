"""Searches documents for all the items of a run: word for word, nearly so, and by shared 13-grams."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ccaudit_audit.engine.store import BENCHMARK_INDEX, code_key
from ccaudit_audit.measures.included.contamination.alignment import Parts, confirm, hopeful
from ccaudit_audit.measures.included.contamination.choice import BenchmarkField
from ccaudit_audit.measures.included.contamination.field_index import (
    EDIT_PENALTY,
    MIN_EVIDENCE,
    MIN_WORDS,
    SEED_WORDS,
    Seeds,
    index_field,
)
from ccaudit_audit.measures.included.contamination.long_runs import LongRuns
from ccaudit_audit.measures.included.contamination.postings import Postings
from ccaudit_audit.measures.included.contamination.signs import sign_hashes
from ccaudit_core.files.prepared import kept
from ccaudit_core.files.storage import key_of
from ccaudit_core.text.arrays import Ints, Mask, distinct_pairs
from ccaudit_core.text.phrases import PhraseIndex
from ccaudit_core.text.sieve import Sieve
from ccaudit_core.text.words import Words

MIN_BYTES_TO_STORE = 1_000_000
"""Smaller files are indexed in a moment, and should not displace the index of large ones."""


class Match(NamedTuple):
    """A place where an item stands, and chance does not explain it."""

    document: int
    example: int
    first_word: int
    """A position in the `Words` that were searched."""
    last_word: int
    verbatim: bool
    choices_end: int
    """How many words after the question its choices end, or 0 where they are absent."""


def _in_a_row(arrays: Iterable[Any], shifts: Iterable[int]) -> Any:
    return np.concatenate([array + int(shift) for array, shift in zip(arrays, shifts, strict=False)])


class ExampleIndex:
    """Examples are numbered through all fields, in order, and so are their parts."""

    def __init__(self, fields: Sequence[BenchmarkField]) -> None:
        each = [index_field(field.items()) for field in fields]
        sizes = [(len(one.originals), len(one.rows), len(one.parts.hashes)) for one in each]
        first_examples, first_parts, first_words = np.cumsum([(0, 0, 0), *sizes], axis=0).T
        self.fields = np.repeat(np.arange(len(each)), np.diff(first_examples))
        self.rows = np.arange(first_examples[-1]) - first_examples[self.fields]
        self.originals = _in_a_row((one.originals for one in each), first_examples)
        self.has_answer = np.concatenate([one.has_answer for one in each])
        self.lengths = np.concatenate([one.lengths for one in each])
        """The words in each example's question."""

        self._examples = _in_a_row((one.rows for one in each), first_examples)
        self._can_convince = np.concatenate([one.can_convince for one in each])
        self._signs = np.concatenate([one.signs for one in each])
        offsets = _in_a_row((one.parts.offsets[:-1] for one in each), first_words)
        self._parts = Parts(*map(np.concatenate, zip(*(one.parts for one in each), strict=True)))._replace(
            offsets=np.append(offsets, first_words[-1]),
            companions=_in_a_row((one.parts.companions for one in each), first_parts),
        )
        self._seeds = Seeds(*map(np.concatenate, zip(*(one.seeds for one in each), strict=True)))._replace(
            questions=_in_a_row((one.seeds.questions for one in each), first_parts)
        )
        self._seed_sieve = Sieve(self._seeds.keys)
        self._seed_postings = Postings(self._seeds.keys, np.arange(len(self._seeds.keys)))
        self._seeds = self._seeds._replace(keys=self._seeds.keys[:0].copy())
        self._long_runs = LongRuns(
            np.concatenate([one.ngrams for one in each]),
            _in_a_row((one.ngram_rows for one in each), first_examples),
            np.concatenate([one.ngram_cores for one in each]),
        )

        self._phrases = PhraseIndex(
            self._parts.hashes,
            np.concatenate([one.word_bytes for one in each]),
            self._parts.offsets,
            np.concatenate([one.is_question for one in each]),
        )

    def search(self, words: Words) -> tuple[tuple[Ints, Ints], Iterator[Match]]:
        """The (document, example) pairs that match word for word, however short; and the real matches."""
        documents, questions, first_words = self._phrases.find(words)
        origins = first_words - words.offsets[documents]
        verbatim = np.column_stack((documents, questions, origins, np.ones_like(origins)))
        proposed = np.concatenate((verbatim[self._can_convince[questions]], self._proposed_by_seeds(words)))
        same = self._has_signs(words, documents, questions, first_words)
        pairs = distinct_pairs(documents[same], self._examples[questions[same]])
        return pairs, self._confirmed(words, proposed)

    def overlaps(self, words: Words) -> tuple[Ints, Ints]:
        """Each (document, example) pair that shares a 13-gram, once. A template's 13-grams are left out."""
        return distinct_pairs(*self._long_runs.find(words))

    def _has_signs(self, words: Words, documents: Ints, questions: Ints, first_words: Ints) -> Mask:
        """Whether each question, whose words stand at these places, has its own signs there."""
        counts = self._parts.offsets[questions + 1] - self._parts.offsets[questions]
        same: Mask = sign_hashes(words, documents, first_words, counts) == self._signs[questions]
        return same

    def _proposed_by_seeds(self, words: Words) -> Ints:
        hashes, first_words = words.ngrams(SEED_WORDS)
        passing = self._seed_sieve.passing(hashes)
        found, seeds = self._seed_postings.find(hashes[passing])
        places = passing[found]
        documents = np.searchsorted(words.offsets, first_words[places], side="right") - 1
        origins = first_words[places] - words.offsets[documents] - self._seeds.lead[seeds]
        questions, diagonals = self._seeds.questions[seeds], self._seeds.diagonals[seeds]
        return np.column_stack((documents, questions, origins, diagonals))

    def _confirmed(self, words: Words, proposed: Ints) -> Iterator[Match]:
        proposed = proposed[hopeful(self._parts, words.hashes, words.offsets, proposed)]
        found = confirm(self._parts, words.hashes, words.offsets, proposed)
        cost, length, evidence, lacking = found[:, :4].T
        needed = MIN_EVIDENCE / (1 - np.where((cost > 0) & (cost < np.inf), lacking, 0)) ** EDIT_PENALTY
        real = (cost < np.inf) & (length >= MIN_WORDS) & (evidence >= needed)
        documents, questions, places = proposed[real, 0], proposed[real, 1], found[real, 4:].astype(np.int64)
        exact, first_words = cost[real] == 0, words.offsets[documents] + places[:, 0]
        exact[exact] = self._has_signs(words, documents[exact], questions[exact], first_words[exact])
        rows = np.column_stack((documents, self._examples[questions], exact, places))
        for document, example, verbatim, start, end, choices_end in np.unique(rows, axis=0).tolist():
            first = int(words.offsets[document])
            yield Match(document, example, first + start, first + end - 1, bool(verbatim), choices_end)


@lru_cache(maxsize=1)
def example_index(fields: tuple[BenchmarkField, ...]) -> ExampleIndex:
    """The latest large one is kept on disk, since every worker of every run needs the same."""
    if sum(path.stat().st_size for path in {field.file.path for field in fields}) < MIN_BYTES_TO_STORE:
        return ExampleIndex(fields)
    return kept(BENCHMARK_INDEX, key_of(code_key(), fields), lambda: ExampleIndex(fields))
