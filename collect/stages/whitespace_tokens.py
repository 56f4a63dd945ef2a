"""Counts whitespace tokens in UTF-8 without decoding it. `len(text.split())` is the definition."""

import numpy as np

from ccaudit_core.text.arrays import Bytes, compiled, inlined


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
    starts = np.empty(len(padded) - 5, np.uint8)  # Summing in this loop would make its vectors 64 bits wide.
    for at in range(len(starts)):
        a, b, c = padded[at], padded[at + 1], padded[at + 2]
        d, e, f = padded[at + 3], padded[at + 4], padded[at + 5]
        ended = _one_byte_space(c) | _two_byte_space(b, c) | _three_byte_space(a, b, c)
        begins = _one_byte_space(d) | _two_byte_space(d, e) | _three_byte_space(d, e, f)
        starts[at] = ended > begins
    return int(starts.sum())
