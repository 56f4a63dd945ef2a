"""Measures all that Gopher's and FineWeb's rules ask of a text. DataTrove stops at a first failure."""

import re
from collections import Counter

from datatrove.pipeline.filters.gopher_quality_filter import STOP_WORDS
from datatrove.pipeline.filters.gopher_repetition_filter import find_duplicates
from datatrove.utils.text import PUNCTUATION_SET, TERMINAL_PUNCTUATION

from ccaudit_core.filters.quality.repeats import Repeats
from ccaudit_core.filters.quality.rules import REPEATED_NGRAM_LIMITS, SHORT_LINE_LENGTH, TOP_NGRAM_LIMITS
from ccaudit_core.filters.quality.words import words_of

_LINE_ENDS = tuple(TERMINAL_PUNCTUATION)


def measure_quality(text: str, short_line_length: int = SHORT_LINE_LENGTH) -> dict[str, float]:
    """By the `measure` of each rule. A share of nothing is zero."""
    words = words_of(text)
    return (
        paragraph_values(text)
        | _repetition_values(text, words)
        | _gopher_values(text, words)
        | _fineweb_values(text, words, short_line_length)
    )


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def paragraph_values(text: str) -> dict[str, float]:
    paragraphs = re.split(r"\n{2,}", text.strip())
    repeats, characters = find_duplicates(paragraphs)
    return {
        "repeated_paragraphs": _share(repeats, len(paragraphs)),
        "repeated_paragraph_text": _share(characters, len(text)),
    }


def _repetition_values(text: str, words: list[str]) -> dict[str, float]:
    lines, ngrams = re.split(r"\n+", text), Repeats(words)
    repeats, characters = find_duplicates(lines)
    return {
        "repeated_lines": _share(repeats, len(lines)),
        "repeated_line_text": _share(characters, len(text)),
        **{f"commonest_{n}_words": _share(ngrams.commonest(n), len(text)) for n in TOP_NGRAM_LIMITS},
        **{f"repeated_{n}_words": _share(ngrams.repeated(n), len(text)) for n in REPEATED_NGRAM_LIMITS},
    }


def _gopher_values(text: str, words: list[str]) -> dict[str, float]:
    counts = Counter(words)
    proper = {word: count for word, count in counts.items() if not PUNCTUATION_SET.issuperset(word)}
    with_letter = sum(count for word, count in counts.items() if any(map(str.isalpha, word)))
    lines = [line.strip() for line in text.splitlines()]
    return {
        "words": sum(proper.values()),
        "word_length": _share(sum(len(word) * count for word, count in proper.items()), sum(proper.values())),
        "hashes": _share(text.count("#"), len(words)),
        "ellipses": _share(text.count("...") + text.count("…"), len(words)),
        "bullet_lines": _share(sum(line.startswith(("•", "-")) for line in lines), len(lines)),
        "ellipsis_lines": _share(sum(line.endswith(("...", "…")) for line in lines), len(lines)),
        "alphabetic_words": _share(with_letter, len(words)),
        "stop_words": sum(word in counts for word in STOP_WORDS),
    }


def _fineweb_values(text: str, words: list[str], short_line_length: int) -> dict[str, float]:
    lines, breaks = [line for line in text.split("\n") if line.strip()], text.count("\n")
    return {
        "punctuated_lines": _share(sum(line.endswith(_LINE_ENDS) for line in lines), len(lines)),
        "short_lines": _share(sum(len(line) <= short_line_length for line in lines), len(lines)),
        "repeated_characters": _share(find_duplicates(lines)[1], len(text) - breaks),
        "line_breaks": _share(breaks, len(words)),
    }
