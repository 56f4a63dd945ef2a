"""The signs of arithmetic between words. Words alone cannot tell `x + 3` from `x - 3`."""

import numpy as np

from ccaudit_core.text.arrays import Bytes, Hashes, Ints, compiled, inlined
from ccaudit_core.text.hash_index import mix
from ccaudit_core.text.utf8 import decode_at
from ccaudit_core.text.words import Words

# The ways to write each sign. Its code is its place here, from 1. The first three are also punctuation.
_SIGNS = ("-‐‑‒–—−－", "*×·⋅∗", "/÷⁄", "+＋", "=＝", "<＜", ">＞", "≠", "±")
_MINUS, _TIMES, _OVER, _PLUS, _EQUALS, _LESS, _GREATER = range(1, 8)
_CODES = np.zeros(0x10000, np.uint8)
for _code, _forms in enumerate(_SIGNS, 1):
    _CODES[list(map(ord, _forms))] = _code
_CODES[ord("≤")], _CODES[ord("≥")] = _LESS << 4 | _EQUALS, _GREATER << 4 | _EQUALS
_BACKSLASH, _NEW_LINE, _SPACE, _ZERO, _NINE = b"\\\n 09"
_GREEK = (0xCE, 0xCF)  # The first byte of its letters.


def sign_hashes(words: Words, texts: Ints, first_words: Ints, counts: Ints) -> Hashes:
    """For each stretch of words within a text, a hash of its signs and their places. It is 0 for none."""
    stretches, hashes = (words.utf8.offsets[texts], first_words, counts), np.zeros(len(texts), np.uint64)
    _hash_signs(words.utf8.data, words.starts, words.ends, stretches, _CODES, hashes)
    return hashes


@inlined
def _is_operand(data: Bytes, start: int, end: int) -> bool:
    """A number, a single Latin or Greek letter, or a LaTeX command."""
    has_digit = _ZERO <= data[start] <= _NINE or _ZERO <= data[end - 1] <= _NINE
    is_letter = end - start == 1 or (end - start == 2 and data[start] in _GREEK)
    return bool(has_digit or is_letter or (start > 0 and data[start - 1] == _BACKSLASH))


@inlined
def _signs_between(
    data: Bytes, start: int, stop: int, follows_word: bool, codes: Bytes
) -> tuple[int, bool, bool]:
    """Their codes, four bits each; whether one is never punctuation; and whether they end as in `is -3`.

    A dash written as `--` is one minus. Markdown's `**`, bullets and quotation marks are no signs.
    """
    signs, last, at = 0, 0, start
    is_certain = opens_line = is_negative = False
    while at < stop:
        point, width = decode_at(data, at)
        code = int(codes[point]) if point < len(codes) else 0
        is_negative = code == _MINUS != last and (at > start or not follows_word)  # Not as in `COVID-19`.
        at += width
        if opens_line and code in (_MINUS, _TIMES, _GREATER) and at < stop and data[at] == _SPACE:
            code = 0
        elif code == last == _TIMES:
            signs, code = signs >> 4, 0
        elif code and not code == last == _MINUS:
            signs, is_certain = signs << (4 if code < 16 else 8) | code, is_certain or code >= _PLUS
        last, opens_line = code, point == _NEW_LINE or (opens_line and point == _SPACE)
    return signs, is_certain, is_negative


@compiled
def _hash_signs(
    data: Bytes, starts: Ints, ends: Ints, stretches: tuple[Ints, Ints, Ints], codes: Bytes, hashes: Hashes
) -> None:
    beginnings, first_words, counts = stretches
    for row in range(len(first_words)):
        for place in range(counts[row]):
            word = first_words[row] + place
            follows_word = word > 0 and ends[word - 1] > beginnings[row]
            start, stop = ends[word - 1] if follows_word else beginnings[row], starts[word]
            if stop - start == 1 and data[start] == _SPACE:
                continue
            signs, is_certain, is_negative = _signs_between(data, start, stop, follows_word, codes)
            left = place > 0 and _is_operand(data, starts[word - 1], ends[word - 1])
            right = _is_operand(data, stop, ends[word])
            # Elsewhere a sign is punctuation, unless it makes a number negative.
            if place == 0 or not ((left or right) if is_certain else (left and right)):
                signs = _MINUS if is_negative and _ZERO <= data[stop] <= _NINE else 0
            if signs:
                hashes[row] = mix(mix(hashes[row], np.uint64(place)), np.uint64(signs))
