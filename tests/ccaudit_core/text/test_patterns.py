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


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=5))
def test_search_equals_finditer_on_each_document(texts):
    assert SET.search(Documents.of(texts)) == [
        Match(number, pattern.name, *match.span())
        for number, text in enumerate(texts)
        for pattern in PATTERNS
        for match in re.finditer(pattern.regex, text)
    ]


def test_a_match_never_spans_two_documents():
    assert SET.search(Documents.of(["12", "3", "", "456"])) == [Match(3, "digits", 0, 3)]


def test_a_pattern_with_no_bound_on_its_length_is_refused():
    with pytest.raises(ValueError, match="greedy can match over"):
        PatternSet([Pattern("greedy", r"\w+@", "@")])
