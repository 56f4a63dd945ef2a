"""Prepares one benchmark field for the search: its words, their weights, and the keys that find them."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ccaudit_audit.measures.included.contamination.alignment import GAP_WORDS, SHORT_WORDS, Parts
from ccaudit_audit.measures.included.contamination.items import Item
from ccaudit_audit.measures.included.contamination.long_runs import NGRAM_WORDS, cores_within
from ccaudit_audit.measures.included.contamination.signs import sign_hashes
from ccaudit_audit.measures.included.contamination.spellings import as_on_the_web, spellings
from ccaudit_audit.measures.included.contamination.weights import MANY_ITEMS, holders_of, weigh
from ccaudit_core.text.arrays import Bytes, Floats, Hashes, Ints, Mask, compiled
from ccaudit_core.text.words import Words

MIN_WORDS = 8  # GPT-3's study (Brown et al. 2020) trusts no shorter overlap.
# Eight ordinary English words weigh about 4.5. Set by reading the matches in real pages.
MIN_EVIDENCE = 4.0
EDIT_PENALTY = 3
"""A near match needs `MIN_EVIDENCE` divided by this power of the share that it has: twice as much for 80%."""
SEED_WORDS, MIN_SEED_EVIDENCE = 4, 1.1
SEEDS_OF_A_QUESTION, SEEDS_OF_ANOTHER_PART = 10, 2
MAX_SHIFT = 24
"""The most words by which added and dropped words may move a question's start away from a seed."""
_QUESTION, _PASSAGE, _CHOICE, _ANSWER = range(4)


class Seeds(NamedTuple):
    """Runs of words. Where one stands in a document, its item's question is sought nearby."""

    keys: Hashes
    questions: Ints
    lead: Ints
    """How many words before the run the first diagonal begins."""
    diagonals: Ints


class FieldIndex(NamedTuple):
    parts: Parts
    rows: Ints
    """Each part's item."""
    is_question: Mask
    can_convince: Mask
    """For each part, whether its whole item says enough to be told from chance."""
    signs: Hashes
    """For each part, a hash of its signs of arithmetic."""
    word_bytes: Bytes
    seeds: Seeds
    ngrams: Hashes
    ngram_rows: Ints
    ngram_cores: Hashes
    originals: Ints
    """For each item, the first item with the same words and signs."""
    lengths: Floats
    """For each item, the words in its question."""
    has_answer: Mask


def _texts(items: Sequence[Item]) -> Iterator[tuple[str, int, int]]:
    for row, item in enumerate(items):
        for spelling in spellings(item.question):
            yield spelling, row, _QUESTION
        if item.passage:
            yield as_on_the_web(item.passage), row, _PASSAGE
        for choice in item.choices:
            yield as_on_the_web(choice), row, _CHOICE
        for answer in item.answers[:1]:
            yield as_on_the_web(answer), row, _ANSWER


def _first_alike(keys: Iterable[Hashable]) -> Ints:
    """For each key, the place where it first stands."""
    firsts: dict[Hashable, int] = {}
    return np.array([firsts.setdefault(key, place) for place, key in enumerate(keys)])


def index_field(items: Sequence[Item]) -> FieldIndex:
    texts, *numbers = zip(*_texts(items), strict=True)
    (rows, roles), words = np.array(numbers), Words.of(texts)
    is_question, bounds = roles == _QUESTION, np.searchsorted(rows, np.arange(len(items) + 1))
    # The last spelling stands for the question.
    after_questions = bounds[:-1] + np.bincount(rows, is_question).astype(np.int64)
    spans = zip(words.offsets[after_questions - 1].tolist(), words.offsets[bounds[1:]].tolist(), strict=True)
    alike = _first_alike(words.hashes[start:end].tobytes() for start, end in spans)
    is_original = alike == np.arange(len(items))
    signs = sign_hashes(words, np.arange(len(texts)), words.offsets[:-1], words.counts)
    originals = _first_alike(zip(alike.tolist(), signs[bounds[:-1]].tolist(), strict=True))
    weights = weigh(words, rows, is_original)
    lengths, evidence, cost = (np.bincount(words.owners, each, len(rows)).astype(float) for each in weights)
    parts = Parts(
        words.hashes.copy(),
        (weights.costs / cost[words.owners]).astype(np.float32),
        words.offsets,
        lengths,
        evidence,
        roles == _CHOICE,
        roles == _PASSAGE,
        np.column_stack((after_questions, bounds[1:]))[rows],
    )

    def of_item(values: Floats) -> Floats:
        others = np.bincount(rows, values * ~is_question)
        return np.asarray((np.maximum.reduceat(values * is_question, bounds[:-1]) + others)[rows], float)

    can_convince = (of_item(lengths) >= MIN_WORDS) & (of_item(evidence) >= MIN_EVIDENCE)
    can_convince &= lengths[bounds[rows]] > 0  # A record may lack its question.
    hashes, first_words = words.ngrams(NGRAM_WORDS)
    in_question = is_question[words.owners[first_words]]
    hashes, holders = hashes[in_question], words.owners[first_words[in_question]]
    is_own = holders_of(hashes, rows[holders], is_original) < MANY_ITEMS
    return FieldIndex(
        parts,
        rows,
        is_question,
        can_convince,
        signs,
        np.minimum(words.ends - words.starts, 255).astype(np.uint8),
        _seeds(words, weights.evidence, is_question, can_convince, bounds[rows], bounds[rows + 1]),
        hashes[is_own],
        rows[holders[is_own]],
        cores_within(words.hashes, first_words[in_question][is_own]),
        originals,
        lengths[bounds[:-1]],
        np.array([item.has_answer for item in items]),
    )


@compiled
def _best_runs(evidence: Floats, offsets: Ints, wanted: Ints, chosen: Ints) -> int:
    """Cuts each text into as many stretches as are wanted, and chooses where its rarest run starts."""
    count = 0
    for text in range(len(wanted)):
        first, runs = offsets[text], offsets[text + 1] - offsets[text] - SEED_WORDS + 1
        stretches = min(wanted[text], runs)
        for stretch in range(stretches):
            best, most = -1, MIN_SEED_EVIDENCE
            begin, end = first + runs * stretch // stretches, first + runs * (stretch + 1) // stretches
            for start in range(begin, end):
                weight = 0.0
                for word in range(start, start + SEED_WORDS):
                    weight += evidence[word]
                if weight > most:
                    best, most = start, weight
            chosen[count] = best
            count += best >= 0
    return count


def _seeds(words: Words, evidence: Floats, is_question: Mask, seeded: Mask, first: Ints, stop: Ints) -> Seeds:
    """One edit can spoil every run of a short question, so its other parts lead to it too."""
    others = np.where(words.counts[first] < SHORT_WORDS, SEEDS_OF_ANOTHER_PART, 0)
    wanted, starts = np.where(is_question, SEEDS_OF_A_QUESTION, others) * seeded, np.empty_like(words.starts)
    starts = starts[: _best_runs(evidence, words.offsets, wanted, starts)]
    hashes, first_words = words.ngrams(SEED_WORDS)
    part = words.owners[starts]
    shift = np.minimum(words.counts[part] // 5 + 1, MAX_SHIFT)
    reach = (words.offsets[stop] - words.offsets[first] + 2 * (stop - first))[part] + GAP_WORDS
    return Seeds(
        hashes[np.searchsorted(first_words, starts)],
        np.where(is_question[part], part, first[part]).astype(np.int32),
        np.where(is_question[part], starts - words.offsets[part] + shift, reach).astype(np.int32),
        (2 * np.where(is_question[part], shift, reach) + 1).astype(np.int32),
    )
