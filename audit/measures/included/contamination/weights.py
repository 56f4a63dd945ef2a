"""How much each word of a benchmark says. Rare wording counts for more than common wording.

The weights of a field depend on that field alone, so adding a benchmark changes no other's result.
"""

from typing import NamedTuple

import numpy as np

from ccaudit_core.text.alphabet import part_of_a_word
from ccaudit_core.text.arrays import Floats, Hashes, Ints, Mask, compiled
from ccaudit_core.text.hash_index import HashIndex
from ccaudit_core.text.words import Words

MANY_ITEMS = 5
"""Wording that this many different items share is their template, and tells none of them from another."""
WORDING_WORDS = 5
FULL_WEIGHT_BYTES = 6  # In every language, shorter words are commoner.
COMMON_WORD_SHARE = 0.02
COMMON_WORD_DISCOUNT, TEMPLATE_DISCOUNT = 0.5, 0.3  # Where both hold, only the second applies.


class Weights(NamedTuple):
    """A value for each word."""

    lengths: Floats
    """1, or less for a letter of a script without spaces."""
    evidence: Floats
    """How far finding the word speaks against chance."""
    costs: Floats
    """What its absence costs a near match."""


@compiled
def _count_holders(numbers: Ints, owners: Ints, counted: Mask, last_owner: Ints, holders: Ints) -> None:
    for place in range(len(numbers)):
        if counted[owners[place]] and last_owner[numbers[place]] != owners[place]:
            last_owner[numbers[place]] = owners[place]
            holders[numbers[place]] += 1


def holders_of(hashes: Hashes, owners: Ints, is_original: Mask) -> Ints:
    """For each hash, how many different items hold it. `owners` ascend, and a repeated item counts once."""
    numbers, first_seen = HashIndex().add(hashes)
    holders = np.zeros_like(first_seen)
    _count_holders(numbers, owners, is_original, np.full_like(holders, -1), holders)
    return holders[numbers]


def covered(first_words: Ints, length: int, size: int) -> Mask:
    """Which of `size` words lie in a run of this length that starts at one of these."""
    is_covered = np.zeros(size, np.bool_)
    for shift in range(length):
        is_covered[first_words + shift] = True
    return is_covered


def weigh(words: Words, item_of_text: Ints, is_original: Mask) -> Weights:
    owners, size, texts = item_of_text[words.owners], len(words.hashes), len(item_of_text)
    first_bytes, lengths = words.utf8.data[words.starts], np.ones(size)
    wide = np.flatnonzero(first_bytes >= 0xE0)
    lengths[wide] = [part_of_a_word(words.utf8.slice(at, at + 4)[0]) for at in words.starts[wide].tolist()]
    is_number = np.minimum(first_bytes, words.utf8.data[words.ends - 1]) <= ord("9")
    rarity = np.minimum(lengths, np.where(is_number, 1, (words.ends - words.starts) / FULL_WEIGHT_BYTES))
    many = max(MANY_ITEMS, COMMON_WORD_SHARE * is_original.sum())
    is_common = holders_of(words.hashes, owners, is_original) >= many
    in_template = TEMPLATE_DISCOUNT * rarity
    rarity[is_common] *= COMMON_WORD_DISCOUNT

    hashes, first_words = words.ngrams(WORDING_WORDS)
    holders = holders_of(hashes, owners[first_words], is_original)
    is_shared = covered(first_words[holders > 1], WORDING_WORDS, size)
    is_template = covered(first_words[holders >= MANY_ITEMS], WORDING_WORDS, size)

    def per_text(values: Floats | Mask) -> Floats:
        return np.bincount(words.owners, values, texts).astype(np.float64)

    evidence = np.where(is_template, in_template, rarity) * (per_text(~is_template) > 0)[words.owners]
    # Items on one passage differ in a few words. Those carry half the cost, lest one be taken for another.
    own, shared = per_text(rarity * ~is_shared), per_text(rarity * is_shared)
    scale = np.divide(own, shared, out=np.ones(texts), where=(shared > own) & (own > 0))[words.owners]
    return Weights(lengths, evidence, np.where(is_shared, scale * rarity, rarity))
