"""Each fast path of the search for benchmark items, against its plain definition."""

from random import Random

import numpy as np
import pytest

from ccaudit_audit.measures.included.contamination.alignment import confirm, hopeful
from ccaudit_audit.measures.included.contamination.field_index import index_field
from ccaudit_audit.measures.included.contamination.items import Item
from ccaudit_audit.measures.included.contamination.long_runs import LongRuns, cores_within
from ccaudit_audit.measures.included.contamination.postings import Postings
from ccaudit_core.text.sieve import Sieve
from ccaudit_core.text.words import Words

VOCABULARY = [f"word{number}" for number in range(40)]


@pytest.mark.parametrize("size", [0, 1, 5000])
def test_postings_find_every_value_of_a_key_and_a_sieve_passes_every_key(size):
    chance = np.random.default_rng(size)
    hashes = chance.integers(2**64, size=20_000, dtype=np.uint64)
    keys = chance.choice(hashes[:3000], size)
    places, values = Postings(keys, np.arange(size)).find(hashes)
    expected = np.nonzero(hashes[:3000, None] == keys)
    assert sorted(zip(places, values, strict=True)) == sorted(zip(*expected, strict=True))
    passing = Sieve(keys).passing(hashes)
    assert set(places) <= set(passing) and len(passing) < len(set(places)) + 200


@pytest.mark.parametrize("seed", range(5))
def test_long_runs_are_all_found_and_none_spans_two_texts(seed):
    chance = Random(seed)
    items = [chance.choices(VOCABULARY, k=chance.randint(5, 30)) for _ in range(20)]
    stream = [
        word
        for item in chance.choices(items, k=150)
        for word in item[chance.randrange(4) :] + chance.choices(VOCABULARY, k=chance.randrange(3))
    ]
    cuts = sorted(chance.choices(range(len(stream)), k=80))
    texts = [stream[start:stop] for start, stop in zip([0, *cuts], [*cuts, None], strict=True)]

    def runs(words):
        return {tuple(words[at : at + 13]) for at in range(len(words) - 12)}

    listed = Words.of([" ".join(item) for item in items])
    hashes, first_words = listed.ngrams(13)
    index = LongRuns(hashes, listed.owners[first_words], cores_within(listed.hashes, first_words))
    found = set(zip(*index.find(Words.of([" ".join(text) for text in texts])), strict=True))
    expected = {
        (row, number)
        for row, text in enumerate(texts)
        for number, item in enumerate(items)
        if runs(text) & runs(item)
    }
    assert found == expected and len(found) > 20


@pytest.mark.parametrize("seed", range(5))
def test_no_place_that_alignment_accepts_is_given_up_beforehand(seed):
    chance = Random(seed)
    questions = [chance.choices(VOCABULARY, k=chance.randint(6, 30)) for _ in range(200)]
    items = [Item(" ".join(each), answers=("yes",) * (row % 2)) for row, each in enumerate(questions)]

    def edited(words):
        edits = chance.choices([[0], [1], [], [0, 1]], [7, 1, 1, 1], k=len(words))
        return [(word, "other")[which] for word, edit in zip(words, edits, strict=True) for which in edit]

    index, words = index_field(items), Words.of([" ".join(edited(each)) for each in questions])
    proposed = np.array(
        [(row, part, chance.randint(-6, 1), 9) for row, part in enumerate(np.flatnonzero(index.is_question))]
    )
    accepted = confirm(index.parts, words.hashes, words.offsets, proposed)[:, 0] < np.inf
    kept = hopeful(index.parts, words.hashes, words.offsets, proposed)
    assert kept[accepted].all() and accepted.sum() > 20 and not kept.all()
