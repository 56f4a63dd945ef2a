"""Fast paths against their plain definitions, on seeded random input."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

from ccaudit_core.filters.c4.lines import clean_page, clean_pages
from ccaudit_core.filters.c4.rules import PAPER, RELEASED
from ccaudit_core.text import english
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.literals import may_hold
from ccaudit_core.text.minhash import minima
from ccaudit_core.text.terms import TermMatcher
from ccaudit_core.text.utf8 import Utf8
from ccaudit_core.text.words import Words, plain_words


def random_texts(pieces, count=400, longest=12):
    chance = random.Random(1)
    return ["".join(chance.choices(pieces, k=chance.randrange(longest))) for _ in range(count)]


def test_literals_are_found_in_any_case_and_never_across_texts():
    literals = sorted({text for text in random_texts("abé{", 80, 7) if 4 <= len(text.encode()) <= 7})
    texts = random_texts("abABé{")
    expected = [any(each in text.lower() for each in literals) for text in texts]
    assert len(literals) > 18 and 0.1 < np.mean(expected) < 0.9
    assert may_hold(Utf8(texts), literals).tolist() == expected


@pytest.mark.parametrize("sizes", [(32, 32), (32, 33), (64, 2), (30, 30, 30, 30, 30)])
def test_each_literal_is_found_however_many_bytes_they_add_up_to(sizes):
    chance = random.Random(2)
    literals = [f"{number}{''.join(chance.choices('abcd', k=size - 1))}" for number, size in enumerate(sizes)]
    whole = [f"é {each.upper()}." for each in literals]
    cut = [part for each in literals for part in (each[:-1], each[1:])]
    assert may_hold(Utf8(whole + cut), literals).tolist() == [True] * len(whole) + [False] * len(cut)


def test_a_literal_of_over_64_bytes_is_known_by_its_last_64():
    literal = "".join(random.Random(2).choices("abcd", k=100))
    texts = [f"é {literal.upper()}.", literal[-64:], literal[-63:], literal[:-1], "a kiwi", ""]
    assert may_hold(Utf8(texts), [literal, "kiwi"]).tolist() == [True, True, False, False, True, False]


@pytest.mark.parametrize("rules", [PAPER, RELEASED])
def test_a_batch_is_cleaned_as_each_of_its_pages_is(rules):
    plain = ["One two three four five ", "six.", ".\n", "?\r\n"] * 5
    hidden = ["Lorem IPSUM", "Java[1]script", "JavaScript", "{", "use coo\N{KELVIN SIGN}ies", "Terms of Use"]
    texts = random_texts(plain + hidden)
    assert list(clean_pages(Documents.of(texts), rules)) == [clean_page(text, rules) for text in texts]


@pytest.mark.parametrize("limit", [5, 6])
def test_a_line_goes_for_a_long_word_or_too_few_words(limit):
    rules = replace(PAPER, max_word_characters=limit)
    for line in (f"x{text}." for text in random_texts("aaaa  \xa0", longest=30)):
        is_kept = max(map(len, line.split())) <= limit and len(line.split()) >= rules.min_words_per_line
        assert clean_page(line, rules).lines == [line] * is_kept


def test_function_words_and_all_words_are_counted_as_in_the_plain_list():
    texts = random_texts([f"{word.title()} " for word in english._FUNCTION_WORDS] + ["é", "cat ", "s"] * 20)
    expected = [sum(word in english._FUNCTION_WORDS for word in plain_words(text)) for text in texts]
    assert english.count_function_words(Words.of(texts)).tolist() == expected
    assert Documents.of(texts).word_counts.tolist() == [len(plain_words(text)) for text in texts]


def test_a_sets_minima_are_the_least_of_its_members():
    chance = np.random.default_rng(1)
    offsets = np.cumsum([0, *chance.integers(1, 8, 50)])
    members = chance.integers(2**64, size=offsets[-1], dtype=np.uint64)
    factors, shifts = np.random.default_rng(7).integers(1 << 32, size=(2, 16), dtype=np.uint32)
    each = (members >> 32).astype(np.uint32)[:, None] * (factors | 1) + shifts
    assert (minima(members, offsets, 16, 7) == np.minimum.reduceat(each, offsets[:-1])).all()


def test_plain_terms_are_found_where_an_expression_finds_them():
    terms, texts = ["ab", "a b", "a-b", "b'a", "a+"], random_texts([*"aAbB  -_'+ß", "ab"])
    expected = [
        [term for term in terms if re.search(rf"(?<!\w){re.escape(term)}(?!\w)", text.lower())]
        for text in texts
    ]
    assert TermMatcher(terms).terms_in_each(Words.of(texts)) == expected
