import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccaudit_core.text.documents import Documents
from ccaudit_core.text.patterns import Match, Pattern, PatternSet

PATTERNS = [
    Pattern("address", r"(?<![\w.])\w{1,8}@\w{1,8}\.[a-z]{2,3}\b", "@"),
    Pattern("digits", r"\b\d{3}(?:-\d{2}){0,2}(?!\d)", r"\d{3}"),
    Pattern("phrase", r"(?im)^übersetzt by\b", "bersetzt by"),
]
SET = PatternSet(PATTERNS)
PIECES = ["a", "é", "😀" * 30, "x" * 70, " ", "\n", "@", "b@c.de", ".", "12", "3", "-45", "Übersetzt BY"]


def found_by_re(patterns, texts):
    return [
        Match(number, pattern.name, *match.span())
        for number, text in enumerate(texts)
        for pattern in patterns
        for match in re.finditer(pattern.regex, text)
    ]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=5))
def test_search_equals_finditer_on_each_document(texts):
    assert SET.search(Documents.of(texts)) == found_by_re(PATTERNS, texts)


def test_two_sets_used_in_turn_on_one_batch_each_equal_finditer():
    texts = ["b@c.de has 123-45", "", "é😀 Kiwi@ and KIWI 456", "kiwi"]
    batch = Documents.of(texts)
    first = SET.search(batch)
    # The second set is made after the batch was scanned. It shares one clue, and brings one of its own.
    others = [Pattern("fruit", r"(?i)\bkiwi\b", "kiwi"), Pattern("sign", r"\w@", "@")]
    second = PatternSet(others).search(batch)
    assert (len(first), len(second)) == (3, 5)
    assert first == SET.search(batch) == found_by_re(PATTERNS, texts)
    assert second == found_by_re(others, texts)


def test_a_match_never_spans_two_documents():
    assert SET.search(Documents.of(["12", "3", "", "456"])) == [Match(3, "digits", 0, 3)]


def test_a_pattern_with_no_bound_on_its_length_is_refused():
    with pytest.raises(ValueError, match="greedy can match over"):
        PatternSet([Pattern("greedy", r"\w+@", "@")])
