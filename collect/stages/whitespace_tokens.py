"""Counts whitespace tokens in UTF-8 without decoding it. `len(text.split())` is the definition."""

import numpy as np

from ccaudit_core.text.arrays import Bytes, compiled, inlined

_STRETCH = 128
"""The bytes counted at a time. Their count fits in a byte, which keeps the loops' vectors narrow."""


def count_tokens(data: bytes) -> int:
    """Bytes that are not UTF-8 count as the replacement character does: as part of a token."""
    # The margins let the loop look three bytes back and two ahead with no test, so that it vectorises.
    return _count(np.frombuffer(b"".join((b"   ", data, b"  ")), np.uint8))


@inlined
def _one_byte_space(byte: int) -> bool:
    return ((byte >= 0x09) & (byte <= 0x0D)) | ((byte >= 0x1C) & (byte <= 0x20))


@inlined
def _two_byte_space(first: int, second: int) -> bool:
    """U+0085 and U+00A0."""
    return (first == 0xC2) & ((second == 0x85) | (second == 0xA0))


@inlined
def _three_byte_space(first: int, second: int, third: int) -> bool:
    """U+1680, U+2000 to U+200A, U+2028, U+2029, U+202F, U+205F and U+3000."""
    punctuation = ((third >= 0x80) & (third <= 0x8A)) | (third == 0xA8) | (third == 0xA9) | (third == 0xAF)
    return (
        ((first == 0xE1) & (second == 0x9A) & (third == 0x80))
        | ((first == 0xE2) & (second == 0x80) & punctuation)
        | ((first == 0xE2) & (second == 0x81) & (third == 0x9F))
        | ((first == 0xE3) & (second == 0x80) & (third == 0x80))
    )


@compiled
def _count(padded: Bytes) -> int:
    """A token starts where a whitespace character has just ended and none begins."""
    tokens = 0
    for start in range(0, len(padded) - 5, _STRETCH):
        stretch = padded[start : start + _STRETCH + 5]
        starts = may_be_wide = np.uint8(0)
        for at in range(len(stretch) - 5):
            starts = np.uint8(starts + (_one_byte_space(stretch[at + 2]) > _one_byte_space(stretch[at + 3])))
        for at in range(len(stretch) - 2):
            first = stretch[at]
            may_be_wide = np.uint8(may_be_wide | (first == 0xC2) | ((first >= 0xE1) & (first <= 0xE3)))
        if may_be_wide:  # Most stretches have no byte that can start a space of several bytes.
            starts = np.uint8(0)
            for at in range(len(stretch) - 5):
                a, b, c = stretch[at], stretch[at + 1], stretch[at + 2]
                d, e, f = stretch[at + 3], stretch[at + 4], stretch[at + 5]
                ended = _one_byte_space(c) | _two_byte_space(b, c) | _three_byte_space(a, b, c)
                begins = _one_byte_space(d) | _two_byte_space(d, e) | _three_byte_space(d, e, f)
                starts = np.uint8(starts + (ended > begins))
        tokens += int(starts)
    return tokens
