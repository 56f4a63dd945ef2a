from random import Random

import pytest

from ccaudit_collect.pages import duplicates
from ccaudit_collect.pages.duplicates import find_copies
from ccaudit_collect.study.page_settings import DuplicateSettings
from ccaudit_collect.study.reading import load_study
from ccaudit_core.text.words import plain_words

SETTINGS = load_study(None).pages.duplicates


def brute_force(pages, min_jaccard):
    kept, copies = {}, {}
    for page_id, text, _ in sorted(pages, key=lambda page: (page[2], -len(page[1]), page[0])):
        words = plain_words(text)
        ngrams = {tuple(words[start : start + 5]) for start in range(max(1, len(words) - 4))}
        alike = (
            other for other, held in kept.items() if len(ngrams & held) / len(ngrams | held) >= min_jaccard
        )
        if original := next(alike, None):
            copies[page_id] = original
        else:
            kept[page_id] = ngrams
    return copies


def families(count, members, random):
    """Each page is an edit of the one before, so similarities lie on both sides of any threshold."""
    pages = []
    for _ in range(count):
        words = [f"w{random.randrange(5000)}" for _ in range(random.choice((3, 60, 200, 400)))]
        for _ in range(members):
            for _ in range(random.randrange(4)):
                words[random.randrange(len(words))] = f"W{random.randrange(5000)},"
            pages.append((f"page{len(pages)}", " ".join(words), random.randrange(2)))
    return pages


@pytest.mark.parametrize("min_jaccard", [0.5, 0.9, 1])
def test_copies_are_those_of_brute_force_in_any_order(min_jaccard):
    pages, settings = families(30, 8, Random(1)), DuplicateSettings(ngram_words=5, min_jaccard=min_jaccard)
    expected = brute_force(pages, min_jaccard)
    assert 30 < len(expected) < 200
    assert find_copies(iter(pages), settings) == find_copies(reversed(pages), settings) == expected


def test_exactly_the_threshold_is_a_copy_and_one_ngram_less_is_not():
    words = [f"w{number}" for number in range(104)]
    whole = ("whole", " ".join(words), 0)
    assert find_copies([whole, ("part", " ".join(words[:94]), 0)], SETTINGS) == {"part": "whole"}
    assert find_copies([whole, ("part", " ".join(words[:93]), 0)], SETTINGS) == {}
    assert find_copies([], SETTINGS) == {}


def test_comparisons_grow_with_the_pages_and_not_with_their_pairs(monkeypatch):
    compared, exact = [], duplicates.jaccard
    monkeypatch.setattr(duplicates, "jaccard", lambda *pair: compared.append(1) or exact(*pair))
    footer = " ".join(f"f{number}" for number in range(20))
    texts = [" ".join(f"p{page % 400}w{word}" for word in range(80)) for page in range(800)] + ["same"] * 400
    copies = find_copies(((str(n), f"{text} {footer}", 0) for n, text in enumerate(texts)), SETTINGS)
    assert len(copies) == 400 + 399
    assert len(compared) < len(texts)
