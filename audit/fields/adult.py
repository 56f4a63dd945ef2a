"""Whether a page is pornography or sex-trade spam. data/adult/README.md says how the rule was chosen.

A blocklist removes a page for one word, and so removes pages on health, LGBT life, law and abuse. Here a page
needs several signs, and few of the words with which people discuss such things.
"""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from ccaudit_audit.fields.topic import ADULT, topics_of
from ccaudit_core.fields import UNKNOWN, Field, Kind, register
from ccaudit_core.text.arrays import Ints, Mask, distinct_pairs
from ccaudit_core.text.documents import Documents, per_text
from ccaudit_core.text.english import ENGLISH, languages_of
from ccaudit_core.text.phrases import PhraseIndex
from ccaudit_core.text.words import Words

MIN_DIFFERENT, MIN_DIFFERENT_WITH_TOPIC = 4, 2
"""Fewer words will do in an English page whose topic is Adult."""
MIN_OFFERS = 3
"""In such a page, so many words like "videos" and "join" count as one explicit word."""
MIN_PER_THOUSAND_WORDS = 5
MENTIONS_PER_SOBER_WORD = 8
_SOBER = -1


@register("adult", "Flagged as adult")
class Adult(Field):
    kind, languages, section = Kind.YES_OR_NO, (ENGLISH, "zh"), "adult"
    is_like_a_blocklist = True

    def __call__(self, documents: Documents) -> list[str]:
        """On all the documents, whose words are split already. Those of a subset would be split again."""
        return flags_given(documents, topics_of(documents))

    derive = __call__


def flags_given(documents: Documents, topics: Sequence[str]) -> list[str]:
    codes = languages_of(documents)
    has_topic = np.array([each == (ENGLISH, ADULT) for each in zip(codes, topics, strict=True)], np.bool_)
    different, mentions, sober = count_signs(documents, has_topic)
    is_flagged = different >= np.where(has_topic, MIN_DIFFERENT_WITH_TOPIC, MIN_DIFFERENT)
    is_flagged &= _is_dense(mentions, documents.word_counts) & (mentions >= MENTIONS_PER_SOBER_WORD * sober)
    return [
        UNKNOWN if code not in Adult.languages else "yes" if flag else "no"
        for code, flag in zip(codes, is_flagged.tolist(), strict=True)
    ]


def count_signs(documents: Documents, has_topic: Mask) -> Ints:
    """As `count_listed`, with the host's name and offers where the page has the topic and no sober word."""
    counts = np.array(_counts(documents), np.int64).reshape(-1, 3).T
    if (is_likely := has_topic & (counts[2] == 0)).any():
        pages, stems = documents.where(is_likely), word_lists()[ENGLISH]["hosts"].replace(",", " ").split()
        is_named = [any(stem in (site or "").replace("-", "") for stem in stems) for site in pages.sites]
        offers, _, _ = count_listed(pages.words, "offers")
        sells = (offers >= MIN_OFFERS) & _is_dense(offers, pages.word_counts)
        counts[:2, is_likely] += MIN_DIFFERENT_WITH_TOPIC * np.array(is_named) + sells
    return counts


def _is_dense(found: Ints, words: Ints) -> Mask:
    return 1000 * found >= MIN_PER_THOUSAND_WORDS * words


@per_text
def _counts(documents: Documents) -> Iterator[tuple[int, ...]]:
    return zip(*(each.tolist() for each in count_listed(documents.words)), strict=True)


def count_listed(words: Words, name: str = "explicit") -> tuple[Ints, Ints, Ints]:
    """For each text: its different entries of that list, their mentions, and the mentions of sober words."""
    index, entry_of = _listed(name)
    found = index.find(words)
    # A phrase that overlaps an earlier or longer one is no further evidence, as "porn" in "free porn".
    ends = found.first_words + index.lengths[found.phrases]
    order = np.lexsort((-ends, found.first_words))
    reached = np.maximum.accumulate(np.concatenate(([0], ends[order])))[:-1]
    apart = order[found.first_words[order] >= reached]
    texts, entries = found.texts[apart], entry_of[found.phrases[apart]]
    is_listed, size = entries != _SOBER, len(words.counts)
    once_each, _ = distinct_pairs(texts[is_listed], entries[is_listed])
    return (
        np.bincount(once_each, minlength=size),
        np.bincount(texts[is_listed], minlength=size),
        np.bincount(texts[~is_listed], minlength=size),
    )


@cache
def word_lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(files("ccaudit_data").joinpath("adult/words.toml").read_text("utf-8"))


@cache
def _listed(name: str) -> tuple[PhraseIndex, Ints]:
    """Every spelling of every language, and the number of the entry to which each belongs."""
    entry_of: dict[str, int] = {}
    for lists in word_lists().values():
        for entry in lists.get(name, "").split(","):
            entry_of |= dict.fromkeys(entry.split("/"), len(entry_of))
        entry_of |= dict.fromkeys(lists["sober"].replace("/", ",").split(","), _SOBER)
    return PhraseIndex.of(Words.of(list(entry_of))), np.array(list(entry_of.values()))
