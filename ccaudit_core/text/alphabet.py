"""What each character is to a word, in every script."""

import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

SEPARATOR, LETTER, MARK, SOLO, LAST_LETTER = 1, 2, 3, 4, 5
"""A mark continues a word but starts none. A solo letter and its marks are a word. A last letter ends one."""

# Scripts that put no space between words, with about how much of a word one of their letters is.
_UNSPACED = (
    (0x0E00, 0x0EFF, 0.3),  # Thai, Lao
    (0x1000, 0x109F, 0.3),  # Myanmar
    (0x1780, 0x17FF, 0.3),  # Khmer
    (0x3005, 0x3007, 0.6),  # Han repetition marks
    (0x3040, 0x30FF, 0.4),  # Hiragana, Katakana
    (0x3400, 0x9FFF, 0.6),  # Han
    (0x20000, 0x3FFFF, 0.6),
)
_ZERO_WIDTH_SPACE, _TATWEEL = "\u200b", "\u0640"


class Character(NamedTuple):
    role: int
    spelling: str
    """What it is compared as: in lower case, decomposed, and empty if it is invisible."""


Alphabet = Callable[[str], Character]


def part_of_a_word(letter: str) -> float:
    """1 for the first letter of an ordinary word, and less for a solo letter."""
    if ord(letter) < _UNSPACED[0][0]:
        return 1.0
    unspaced = (part for first, last, part in _UNSPACED if first <= ord(letter) <= last)
    return 1.0 if letter.isdigit() else next(unspaced, 1.0)


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _is_invisible(character: str) -> bool:
    """Soft hyphens, joiners, direction marks, variation selectors and Arabic's stretching line."""
    category = unicodedata.category(character)
    is_selector = category == "Mn" and "VARIATION SELECTOR" in unicodedata.name(character, "")
    return is_selector or character == _TATWEEL or (category == "Cf" and character != _ZERO_WIDTH_SPACE)


@cache
def every_script(character: str) -> Character:
    """Case, composed letters, ligatures, widths and invisible characters make no difference."""
    if not character.isalnum() and not _is_mark(character) and not _is_invisible(character):
        return Character(SEPARATOR, character)
    if _is_invisible(character):
        return Character(MARK, "")
    lower = unicodedata.normalize("NFKD", character).lower()
    spelling = unicodedata.normalize("NFKD", lower).replace("ς", "σ").replace(_TATWEEL, "")
    is_solo = any(part_of_a_word(each) < 1 for each in spelling if not _is_mark(each))
    if all(map(_is_mark, spelling)):
        return Character(MARK, spelling)
    if not spelling[0].isalnum() or not all(
        _is_mark(each) or (each.isalnum() and not is_solo) for each in spelling[1:]
    ):
        spelling = character.lower()  # As for "½": its parts would not make one word.
    return Character(SOLO if is_solo else LETTER, spelling)


@cache
def c4_blocklist(character: str) -> Character:
    """C4 searches lower-cased text with `\\w`, to which a combining mark or a soft hyphen ends a word."""
    lower = character.lower().replace("ς", "σ")
    if not character.isalnum():
        return Character(SEPARATOR, lower)
    # Only "İ" grows, to "i" and a combining dot.
    return Character(LETTER if len(lower) == 1 else LAST_LETTER, lower[0])
