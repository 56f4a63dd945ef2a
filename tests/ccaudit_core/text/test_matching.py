import random
import re
import sys
import unicodedata

import numpy as np
import pytest

from ccaudit_core.text.hash_index import HashIndex
from ccaudit_core.text.phrases import SHORT_LIST, PhraseIndex
from ccaudit_core.text.terms import BlocklistMatcher, TermMatcher
from ccaudit_core.text.words import Words, joined, plain_words
from tests.support.samples import real_texts


def random_texts(rng, parts, count, longest):
    return ["".join(rng.choices(parts, k=rng.randint(0, longest))) for _ in range(count)]


def c4_verdicts(entries, texts):
    pattern = re.compile(r"(?:\W|^)(?:{})(?:\W|$)".format("|".join(map(re.escape, entries))))
    return [bool(pattern.search(text.lower())) for text in texts]


def test_hashes_are_numbered_in_order_of_first_appearance_as_the_index_grows():
    keys = np.random.default_rng(1).integers(0, 2**64, 3000, np.uint64)[np.arange(9000) * 7 % 3001 % 3000]
    numbers, index = {}, HashIndex()
    found, new = index.add(keys)
    assert found.tolist() == [numbers.setdefault(key, len(numbers)) for key in keys.tolist()]
    assert keys[new].tolist() == list(numbers)
    assert index.find(np.array([keys[5], 12], np.uint64)).tolist() == [found[5], -1]


def test_words_equal_their_plain_definition_for_every_character():
    texts = [f"a{chr(point)}b" for point in range(sys.maxunicode + 1) if chr(point).isprintable()]
    words, plain = Words.of(texts), [plain_words(text) for text in texts]
    assert words.counts.tolist() == list(map(len, plain))
    spelt = [word for each in plain for word in each]
    assert (words.hashes == Words.of(spelt).hashes).all()
    assert len(set(words.hashes.tolist())) == len(set(spelt) - {"aṻb"})  # It has the accents of "ǖ".


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (unicodedata.normalize("NFD", "Việt Nam"), ["việt", "nam"]),
        ("Vi\xea\u0323t", ["việt"]),
        ("The ﬁrst oﬃce", ["the", "first", "office"]),
        ("mar\xadket ＡＢＣ１", ["market", "abc1"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("我有3个iPhone。", ["我", "有", "3", "个", "iphone"]),
        ("ｶﾞｽ น้ำ", ["ガ", "ス", "น้", "ำ"]),
        ("\u0301 a\u200bb", ["a", "b"]),
    ],
)
def test_words_in_every_script(written, words):
    found = Words.of([written])
    assert plain_words(written) == found.spell(np.arange(len(words))) == words
    assert found.hashes.tolist() == Words.of(words).hashes.tolist()
    assert plain_words(joined(words)) == words


def test_words_equal_their_plain_definition_in_mixed_text():
    texts = random_texts(random.Random(6), [*"aÉe\u0301\u0323\xadﬁ中か\u3099कि 1."], 3000, 8)
    words, plain = Words.of(texts), [word for text in texts for word in plain_words(text)]
    assert words.spell(np.arange(len(words.hashes))) == plain
    hashes = words.hashes.tolist()
    assert len(set(zip(plain, hashes, strict=True))) == len(set(plain)) == len(set(hashes))


def test_terms_are_whole_words_in_every_script():
    matcher = TermMatcher(["café", "苹果", "कम", "fit", "big cat", "trans+"])
    held = {
        "Cafe\u0301!": ["café"],
        "cafe cafés": [],
        "我有苹果吗": ["苹果"],
        "苹，果": [],
        "कमी": [],
        "बहुत कम है": ["कम"],
        "ﬁt": ["fit"],
        "bene\xadfit a_fit": [],
        "big, cat trans": [],
        "trans+ BIG CAT": ["big cat", "trans+"],
    }
    assert matcher.terms_in_each(Words.of(list(held))) == list(held.values())


def test_ngrams_are_equal_exactly_when_their_words_are():
    texts = random_texts(random.Random(2), ["a ", "B, ", "b ", "c."], 300, 9)
    plain = [tuple(w[i : i + 3]) for w in map(plain_words, texts) for i in range(len(w) - 2)]
    hashes = Words.of(texts).ngrams(3)[0].tolist()
    assert len(set(zip(plain, hashes, strict=True))) == len(set(plain)) == len(set(hashes))


@pytest.mark.parametrize("listed", [200, SHORT_LIST + 1])
def test_phrases_equal_a_plain_search(listed):
    rng, parts = random.Random(3), ["a ", "bb ", "Ccc, ", "a-", "É ", "é\n"]
    phrases, texts = random_texts(rng, parts, listed, 7), random_texts(rng, parts, 150, 30)
    found = PhraseIndex.of(Words.of(phrases)).find(Words.of(texts))
    expected = [
        (row, number)
        for row, text in enumerate(map(plain_words, texts))
        for number, phrase in enumerate(map(plain_words, phrases))
        for at in range(len(text))
        if phrase and text[at : at + len(phrase)] == phrase
    ]
    assert sorted(zip(found.texts.tolist(), found.phrases.tolist(), strict=True)) == expected


def test_terms_equal_c4s_expression_on_awkward_text():
    entries = ["rat", "big cat", "s&m", "g-spot", "🖕", "trans+", "#tag", "naïve", "a_b", "pak"]
    parts = [
        *entries,
        "RAT",
        "Big",
        "cat",
        "NAÏVE",
        "pakİ",
        "\u212a",
        "pa",
        " ",
        " ",
        "\n",
        "_",
        "1",
        "é",
        "-",
        "\u0301",
        "\xad",
        "中",
    ]
    texts = random_texts(random.Random(4), parts, 4000, 5)
    held = BlocklistMatcher(entries).terms_in_each(Words.of(texts))
    for entry in entries:
        assert [entry in each for each in held] == c4_verdicts([entry], texts), entry


def test_a_term_matches_neither_inside_a_word_nor_across_documents():
    matcher = TermMatcher(["rat", "big cat", ""])
    texts = ["frustration", "a big", "cat", "big  cat", "Rat!"]
    assert matcher.terms_in_each(Words.of(texts)) == [[], [], [], [], ["rat"]]


def test_the_real_blocklist_on_real_pages(shared):
    entries = (shared / "lexicons/ldnoobw_en_25e679f.txt").read_text("utf-8").splitlines()
    matcher = BlocklistMatcher(entries)
    assert not any(matcher.terms_in_each(Words.of(real_texts(*shared.glob("c4/en-*")))))
    for name in ("dolma-cccc", "fineweb-edu"):
        texts = real_texts(shared / f"other-corpora/{name}.jsonl.gz")
        verdicts = list(map(bool, matcher.terms_in_each(Words.of(texts))))
        assert any(verdicts)
        assert verdicts == c4_verdicts(entries, texts)
