"""Many texts as one buffer of UTF-8 bytes: the form that compiled loops and Hyperscan read."""

import sys
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ccaudit_core.text.arrays import Bytes, Hashes, Ints, Mask, inlined

LAST_WHITESPACE = 0x3000
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))

Spans = tuple[Hashes, Ints, Ints, Ints]
"""A hash, a start and an end for each of some stretches of the texts; and the number of each text's first."""


def filled(spans: Spans) -> Spans:
    """Without the room that was left."""
    hashes, starts, ends, offsets = spans
    return hashes[: offsets[-1]], starts[: offsets[-1]], ends[: offsets[-1]], offsets


class Utf8:
    """Text `i` is `data[offsets[i]:offsets[i + 1]]`. Nothing stands between two texts."""

    def __init__(self, texts: Sequence[str] | Sequence[bytes]) -> None:
        encoded = [text if isinstance(text, bytes) else text.encode() for text in texts]
        self.content = b"".join(encoded)
        self.data: Bytes = np.frombuffer(self.content, np.uint8)
        self.offsets: Ints = np.cumsum([0, *map(len, encoded)], dtype=np.int64)

    def slice(self, start: int, end: int) -> str:
        """The text between two byte offsets, less any character that they cut."""
        return self.content[start:end].decode(errors="ignore")

    def as_characters(self, text: int, places: Iterable[int]) -> list[int]:
        """Rising byte offsets in the buffer, as offsets among the characters of one text."""
        stretches = (self.content[start:end] for start, end in pairwise([self.offsets[text], *places]))
        return list(accumulate(len(each.translate(None, _CONTINUATION_BYTES)) for each in stretches))

    def room_for_spans(self) -> Spans:
        """For every second byte."""
        room = len(self.data) // 2 + len(self.offsets) + 1
        starts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
        return np.empty(room, np.uint64), starts, ends, np.zeros_like(self.offsets)

    def owners(self, positions: Ints) -> Ints:
        """The text to which each byte offset belongs."""
        return np.searchsorted(self.offsets, positions, side="right") - 1


@inlined
def decode_at(data: Bytes, at: int | np.int64) -> tuple[int, int]:
    """The code point that starts at a byte, and its width in bytes."""
    lead: Any = np.int64(data[at])
    if lead < 0x80:
        return lead, 1
    second = data[at + 1] & 0x3F
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | second, 2
    third = data[at + 2] & 0x3F
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | second << 6 | third, 3
    return (lead & 0x07) << 18 | second << 12 | third << 6 | data[at + 3] & 0x3F, 4


@cache
def whitespace_table() -> Mask:
    """`str.isspace` for every code point."""
    table = np.zeros(sys.maxunicode + 1, np.bool_)
    table[: LAST_WHITESPACE + 1] = [chr(point).isspace() for point in range(LAST_WHITESPACE + 1)]
    return table
