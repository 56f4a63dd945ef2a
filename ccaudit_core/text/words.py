"""Words with case and punctuation normalised away, as hashes. `plain_words` is the definition."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ccaudit_core.text.alphabet import LAST_LETTER, LETTER, MARK, SEPARATOR, SOLO, Alphabet, every_script
from ccaudit_core.text.arrays import Bytes, Hashes, Ints, Mask, compiled
from ccaudit_core.text.hash_index import HASH_START, mix
from ccaudit_core.text.utf8 import Spans, Utf8, decode_at, filled

_WORD_BASE = np.uint64(0xAF251AF3B0F025B5)
_ROLLING_BASE = np.uint64(0xD1342543DE82EF95)
_BLOCK = 128


def plain_words(text: str) -> list[str]:
    """Runs of letters, digits and their marks. In a script without spaces, each letter counts as a word."""
    if text.isascii():
        return re.findall("[a-z0-9]+", text.lower())
    words, open_word = [""], SEPARATOR
    for role, spelling in map(every_script, text):
        if role == SOLO or (role == LETTER and open_word != LETTER):
            words.append("")
        if role != MARK:
            open_word = role
        if open_word != SEPARATOR:
            words[-1] += spelling
    return [unicodedata.normalize("NFC", word) for word in words[1:]]


def joined(words: Iterable[str]) -> str:
    """Words as they are written: with no space between the letters of a script that has none."""
    text, after_solo = "", False
    for word in words:
        is_solo = every_script(word[0]).role == SOLO
        text += word if not text or (is_solo and after_solo) else f" {word}"
        after_solo = is_solo
    return text


class _Table:
    """An alphabet as arrays. A character turns a word's hash into `hash * factor + addend`.

    A ligature thus does what its letters do, and a composed letter what its letter and accent do. Accents
    only add, so their order makes no difference. Blocks of characters are filled in when they are first met.
    """

    def __init__(self, alphabet: Alphabet) -> None:
        self._alphabet = alphabet
        self.roles = np.zeros(sys.maxunicode + 1, np.uint8)
        self.factors = np.zeros(len(self.roles), np.uint64)
        self.addends = np.zeros(len(self.roles), np.uint64)
        self.fill(0)

    def fill(self, block: int) -> None:
        base = int(_WORD_BASE)
        for point in range(block * _BLOCK, (block + 1) * _BLOCK):
            role, spelling = self._alphabet(chr(point))
            factor, addend = 1, 0
            for part in "" if role == SEPARATOR else spelling:
                if unicodedata.combining(part):
                    addend += pow(3, ord(part), 2**64)
                else:
                    factor, addend = factor * base, addend * base + ord(part)
            self.factors[point], self.addends[point] = factor % 2**64, addend % 2**64
            self.roles[point] = role


_table_of = cache(_Table)


@compiled
def _split(
    data: Bytes,
    offsets: Ints,
    roles: Bytes,
    factors: Hashes,
    addends: Hashes,
    unknown_blocks: Mask,
    spans: Spans,
) -> None:
    """Writes the open word at every character and keeps it at its end, to avoid unpredictable branches."""
    hashes, starts, ends, first_words = spans
    count, one, nothing = np.uint64(0), np.uint64(1), np.uint64(0)
    for text in range(len(offsets) - 1):
        at, stop = np.uint64(offsets[text]), np.uint64(offsets[text + 1])
        start, state = at, nothing
        while at < stop:
            hashes[count], starts[count], ends[count] = state, start, at
            if data[at] < 0x80:
                letter, after = addends[data[at]], at + one
                count += np.uint64((letter == 0) & (at > start))
                state = state * _WORD_BASE + letter if letter else nothing
                start, at = start if letter else after, after
                continue
            point, width = decode_at(data, np.int64(at))
            role, after = roles[point], at + np.uint64(width)
            if role == LETTER or (role == MARK and at > start):
                state, at = state * factors[point] + addends[point], after
                continue
            if role == 0:
                unknown_blocks[point // _BLOCK] = True
            if role != LAST_LETTER:
                count += np.uint64(at > start)
                start, state = at, nothing
            if role in (SOLO, LAST_LETTER):
                state = state * factors[point] + addends[point]
                while after < stop:
                    point, width = decode_at(data, np.int64(after))
                    if roles[point] != MARK:
                        break
                    state, after = state * factors[point] + addends[point], after + np.uint64(width)
                hashes[count], starts[count], ends[count] = state, start, after
                count += one
            start, at, state = after, after, nothing
        hashes[count], starts[count], ends[count] = state, start, at
        count += np.uint64(at > start)
        first_words[text + 1] = count
    for word in range(count):
        hashes[word] = mix(HASH_START, hashes[word])


def ngram_hashes(hashes: Hashes, offsets: Ints, size: int) -> tuple[Hashes, Ints]:
    ngrams, first_words = np.empty(len(hashes), np.uint64), np.empty(len(hashes), np.int64)
    count = _roll(hashes, offsets, size, ngrams, first_words)
    return ngrams[:count], first_words[:count]


@compiled
def _roll(hashes: Hashes, offsets: Ints, size: int, ngrams: Hashes, first_words: Ints) -> int:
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
    return count


@dataclass(frozen=True)
class Words:
    """The words of many texts. Text `i` holds words `offsets[i]` up to `offsets[i + 1]`."""

    utf8: Utf8
    hashes: Hashes
    starts: Ints
    """Where each word starts in `utf8`, in bytes."""
    ends: Ints
    offsets: Ints
    alphabet: Alphabet

    @classmethod
    def of(cls, texts: Utf8 | Sequence[str], alphabet: Alphabet = every_script) -> "Words":
        utf8, table = texts if isinstance(texts, Utf8) else Utf8(texts), _table_of(alphabet)
        spans = utf8.room_for_spans()
        while True:
            unknown = np.zeros(len(table.roles) // _BLOCK, np.bool_)
            _split(utf8.data, utf8.offsets, table.roles, table.factors, table.addends, unknown, spans)
            if not unknown.any():
                return cls(utf8, *filled(spans), alphabet)
            for block in np.flatnonzero(unknown).tolist():
                table.fill(block)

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
        return ngram_hashes(self.hashes, self.offsets, size)

    def spell(self, positions: Ints) -> list[str]:
        """The words at these positions, as `plain_words` spells them."""
        spans = zip(self.starts[positions].tolist(), self.ends[positions].tolist(), strict=True)
        written = (self.utf8.slice(start, end) for start, end in spans)
        return [word.lower() if word.isascii() else plain_words(word)[0] for word in written]
