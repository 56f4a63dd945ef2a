"""Words with case and punctuation normalised away, as hashes. `plain_words` is the definition."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ccaudit_core.text.arrays import Bytes, Hashes, Ints, compiled
from ccaudit_core.text.hash_index import HASH_START, mix
from ccaudit_core.text.utf8 import Utf8, decode_at

WORD = re.compile(r"[^\W_]+")
_END_OF_LETTERS = 0x34000  # Unicode assigns no letter or digit above plane 3.
_WORD_BASE = np.uint64(0xAF251AF3B0F025B5)
_ROLLING_BASE = np.uint64(0xD1342543DE82EF95)
_DOTTED_CAPITAL_I = 0x130  # Lower-cases to "i" and a combining dot, which ends the word.


def plain_words(text: str) -> list[str]:
    """Runs of letters and digits, in lower case. Greek's two small sigmas are one letter."""
    return WORD.findall(text.lower().replace("ς", "σ"))


@cache
def _folding_table() -> np.typing.NDArray[np.uint32]:
    """The lower-case form of each letter and digit; zero for every other code point."""
    characters = np.arange(_END_OF_LETTERS, dtype=np.uint32).view("U1")
    table = np.zeros(sys.maxunicode + 1, np.uint32)
    letters = np.flatnonzero(np.strings.isalnum(characters))
    table[letters] = letters
    for point in np.flatnonzero(np.strings.istitle(characters) & (table[:_END_OF_LETTERS] > 0)):
        table[point] = ord(chr(point).lower()[0])
    table[ord("ς")] = ord("σ")
    return table


@compiled
def _split(
    data: Bytes, offsets: Ints, folding: np.typing.NDArray[np.uint32]
) -> tuple[Hashes, Ints, Ints, Ints]:
    """Writes the open word at every character and keeps it at its end, to avoid unpredictable branches."""
    room = len(data) // 2 + len(offsets)
    hashes, starts, ends = np.empty(room, np.uint64), np.empty(room, np.int64), np.empty(room, np.int64)
    first_words = np.zeros(len(offsets), np.int64)
    count, one, nothing = np.uint64(0), np.uint64(1), np.uint64(0)
    for text in range(len(offsets) - 1):
        at, stop = np.uint64(offsets[text]), np.uint64(offsets[text + 1])
        start, state = at, nothing
        while at < stop:
            point, after = np.uint64(data[at]), at + one
            if point >= 0x80:
                wide, width = decode_at(data, int(at))
                point, after = np.uint64(wide), at + np.uint64(width)
                if point == _DOTTED_CAPITAL_I:
                    state, at, point = state * _WORD_BASE + np.uint64(folding[point]), after, nothing
            letter = np.uint64(folding[point])
            hashes[count], starts[count], ends[count] = state, start, at
            count += np.uint64((letter == 0) & (at > start))
            state = state * _WORD_BASE + letter if letter else nothing
            start, at = start if letter else after, after
        hashes[count], starts[count], ends[count] = state, start, at
        count += np.uint64(at > start)
        first_words[text + 1] = count
    for word in range(count):
        hashes[word] = mix(HASH_START, hashes[word])
    return hashes[:count], starts[:count], ends[:count], first_words


@compiled
def _ngrams(hashes: Hashes, offsets: Ints, size: int) -> tuple[Hashes, Ints]:
    ngrams, first_words = np.empty(len(hashes), np.uint64), np.empty(len(hashes), np.int64)
    oldest_weight = np.uint64(1)
    for _ in range(size):
        oldest_weight *= _ROLLING_BASE
    count = 0
    for text in range(len(offsets) - 1):
        rolling = np.uint64(0)
        for word in range(offsets[text], offsets[text + 1]):
            rolling = rolling * _ROLLING_BASE + hashes[word]
            if word - size >= offsets[text]:
                rolling -= oldest_weight * hashes[word - size]
            if word - size + 1 >= offsets[text]:
                ngrams[count], first_words[count] = mix(HASH_START, rolling), word - size + 1
                count += 1
    return ngrams[:count], first_words[:count]


@dataclass(frozen=True)
class Words:
    """The words of many texts. Text `i` holds words `offsets[i]` up to `offsets[i + 1]`."""

    utf8: Utf8
    hashes: Hashes
    starts: Ints
    """Where each word starts in `utf8`, in bytes."""
    ends: Ints
    offsets: Ints

    @classmethod
    def of(cls, texts: Utf8 | Sequence[str]) -> "Words":
        utf8 = texts if isinstance(texts, Utf8) else Utf8(texts)
        return cls(utf8, *_split(utf8.data, utf8.offsets, _folding_table()))

    @property
    def counts(self) -> Ints:
        """Words in each text."""
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> Ints:
        """The text to which each word belongs."""
        return np.repeat(np.arange(len(self.offsets) - 1), self.counts)

    def ngrams(self, size: int) -> tuple[Hashes, Ints]:
        """A hash of every run of `size` words within one text, and the position of its first word."""
        return _ngrams(self.hashes, self.offsets, size)

    def spell(self, positions: Ints) -> list[str]:
        """The lower-case spelling of the words at these positions."""
        spans = zip(self.starts[positions].tolist(), self.ends[positions].tolist(), strict=True)
        return [self.utf8.slice(start, end).lower() for start, end in spans]
