"""Six signs of an index page, worth a point each."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ccaudit_collect.study.model import DirectorySettings

_SEPARATOR = re.compile(r"[,;|/•»›\n]")
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)")
_SINGLE_LETTER = re.compile(r"(?<![\w'’])[A-Za-z](?![\w'’])")  # Not the s of "it's".
_ASCII_WORD = re.compile(r"\b[A-Za-z]+\b")


class DirectoryValues(NamedTuple):
    separators_per_1000: float
    short_fragments: int
    short_fragment_share: float
    sentence_ends_per_1000: float
    lexicon_entries: int
    capitalised_share: float
    single_letters: int


def directory_values(text: str, settings: DirectorySettings) -> DirectoryValues:
    pieces, thousands = _SEPARATOR.split(text), max(1, len(text)) / 1000
    lengths = [length for piece in pieces if (length := len(piece.strip()))]
    shortest, longest = settings.short_fragment_min_chars, settings.short_fragment_max_chars
    short = sum(shortest <= each <= longest for each in lengths)
    words, flat = _ASCII_WORD.findall(text), text.lower().replace("\n", " ")
    return DirectoryValues(
        separators_per_1000=(len(pieces) - 1) / thousands,
        short_fragments=short,
        short_fragment_share=short / max(1, len(lengths)),
        sentence_ends_per_1000=len(_SENTENCE_END.findall(text)) / thousands,
        lexicon_entries=sum(entry.lower() in flat for entry in set(settings.lexicon)),
        capitalised_share=sum(word[0].isupper() for word in words) / max(1, len(words)),
        single_letters=len(set(_SINGLE_LETTER.findall(flat))),
    )


def directory_signs(values: DirectoryValues, limits: Mapping[str, float]) -> dict[str, bool]:
    """`limits` has the keys of `DirectorySettings`."""
    mostly_short = values.short_fragment_share >= limits["min_short_fragment_share"]
    return {
        "separators": values.separators_per_1000 >= limits["min_separators_per_1000"],
        "short fragments": values.short_fragments >= limits["min_short_fragments"] and mostly_short,
        "little narrative": values.sentence_ends_per_1000 <= limits["max_sentence_ends_per_1000"]
        and values.separators_per_1000 >= limits["min_separators_per_1000_without_narrative"],
        "lexicon": values.lexicon_entries >= limits["min_lexicon_entries"],
        "capitals": values.capitalised_share >= limits["min_capitalised_share"] and mostly_short,
        "alphabet bar": values.single_letters >= limits["min_single_letters"],
    }
