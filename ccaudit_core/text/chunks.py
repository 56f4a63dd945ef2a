"""Cuts text at whitespace into chunks, and gives chunks that spaCy must treat alike the same shape.

spaCy's English rules see only a few things in a run of ASCII letters: whether a rule or an exception spells
it out, the case of its first and last two letters, whether it is all lower case (a URL's ending) and whether
it is very short. So "well-known," and "blue-green," have one shape, and spaCy is asked about it once.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from ccaudit_core.files.prepared import prepared
from ccaudit_core.text.arrays import Bytes, Hashes, Ints, Mask, compiled, inlined
from ccaudit_core.text.hash_index import HASH_START, HashIndex, mix
from ccaudit_core.text.sieve import Sieve, passes
from ccaudit_core.text.utf8 import Spans, Utf8, decode_at, filled, whitespace_table

_LONGEST_OUTLINED_CHUNK = 62  # spaCy's URL rule limits a label's length, so a longer chunk is its own shape.
# spaCy's rules for IP addresses and for "<333" read a short number's digits, and only a long one's length.
_LONGEST_SPELT_NUMBER = 3
_MAX_SHAPES = 500_000  # Then spaCy's vocabulary and ours are dropped, to bound memory.
_LETTER_RUN, _DIGIT_RUN = 1 << 32, 1 << 33


@cache
def english_tokenizer() -> Any:
    """`spacy.blank("en").tokenizer`, made once in a process. Of a token's flags, only two are set."""
    import spacy
    from spacy.attrs import IS_PUNCT, IS_SPACE

    tokenizer = spacy.blank("en").tokenizer
    # Working out every attribute of a new word costs more than finding the word.
    getters = tokenizer.vocab.lex_attr_getters
    tokenizer.vocab.lex_attr_getters = {flag: getters[flag] for flag in (IS_PUNCT, IS_SPACE)}
    return tokenizer


@inlined
def _is_letter(byte: int) -> bool:
    return 0x61 <= byte | 0x20 <= 0x7A


@inlined
def _letter_run(data: Bytes, start: int, stop: int) -> tuple[int, np.uint64, int]:
    """The run's end, the hash of its spelling, and the little that spaCy's general rules see of it."""
    at, spelling, all_lower = start, np.uint64(0), 0x20
    while at < stop and _is_letter(data[np.uint64(at)]):
        byte = data[np.uint64(at)]
        # A number in base 129, which is quicker to build than a hash by `mix`.
        spelling += (spelling << np.uint64(7)) + np.uint64(byte)
        all_lower &= byte
        at += 1
    cases = (data[start] & 0x20) | (data[at - 1] & 0x20) << 1 | (data[max(start, at - 2)] & 0x20) << 2
    return at, mix(HASH_START, spelling), _LETTER_RUN | cases | all_lower << 3 | min(at - start, 3)


@compiled
def _spell_each(data: Bytes, offsets: Ints, hashes: Hashes) -> None:
    for i in range(len(hashes)):
        hashes[i] = _letter_run(data, offsets[i], offsets[i + 1])[1]


@compiled
def _split(
    data: Bytes, offsets: Ints, whitespace: Mask, spelt_out: Hashes, joins: Mask, spans: Spans
) -> None:
    shapes, starts, ends, first_chunks = spans
    count = 0
    for text in range(len(offsets) - 1):
        at, stop = offsets[text], offsets[text + 1]
        while at < stop:
            start, shape, gap = at, HASH_START, 0
            while at < stop:
                if _is_letter(data[np.uint64(at)]):
                    end, spelling, outline = _letter_run(data, at, stop)
                    # A run that passes by chance only gets a shape of its own.
                    shape = mix(shape, spelling if passes(spelt_out, spelling) else np.uint64(outline))
                    at = end
                    if at < stop - 1 and data[at] == 0x20 and not joins[data[at - 1], data[at + 1]]:
                        gap = 1  # As below, but most chunks end so.
                        break
                elif 0x30 <= data[at] <= 0x39:
                    end, spelling = at, HASH_START
                    while end < stop and 0x30 <= data[end] <= 0x39:
                        spelling = mix(spelling, np.uint64(data[end]))
                        end += 1
                    is_long = end - at > _LONGEST_SPELT_NUMBER
                    shape = mix(shape, np.uint64(_DIGIT_RUN | (end - at)) if is_long else spelling)
                    at = end
                else:
                    point, width = decode_at(data, at)
                    if whitespace[np.uint32(point)] and not (
                        point == 0x20 and start < at < stop - 1 and joins[data[at - 1], data[at + 1]]
                    ):
                        gap = width
                        break
                    shape = mix(shape, np.uint64(point))
                    at += width
            if at > start:
                if at - start > _LONGEST_OUTLINED_CHUNK:
                    shape = HASH_START
                    for byte in range(start, at):
                        shape = mix(shape, np.uint64(data[byte]))
                shapes[count], starts[count], ends[count] = shape, start, at
                count += 1
            at += gap
        first_chunks[text + 1] = count


@prepared("spacy")
def _rule_tables() -> tuple[Hashes, Mask]:
    """A sieve of the letter runs that spaCy's rules spell out, and the bytes that it may join across a space.

    spaCy's last step looks for exceptions such as ":))" in the tokens and ignores spaces as it does. A find
    across a space can hide one inside a chunk, so such neighbours stay in one chunk.
    """
    from spacy.tokenizer import Tokenizer

    english = english_tokenizer()
    affixes = [english.prefix_search, english.suffix_search, english.infix_finditer]
    sources = " ".join([*english.rules, *(affix.__self__.pattern for affix in affixes)])
    runs = Utf8(sorted(set(re.findall("[A-Za-z]+", sources))))
    without_exceptions = Tokenizer(english.vocab, {}, *affixes, url_match=english.url_match)
    joins = np.zeros((256, 256), np.bool_)
    for exception in english.rules:
        for left, right in pairwise(without_exceptions(exception)):
            joins[left.text.encode()[-1], right.text.encode()[0]] = True
    _spell_each(runs.data, runs.offsets, spellings := np.empty(len(runs.offsets) - 1, np.uint64))
    return Sieve(spellings).bits, joins


@dataclass(frozen=True)
class Chunks:
    """The chunks of many texts. Text `i` holds chunks `offsets[i]` up to `offsets[i + 1]`.

    Tokenising a text gives its chunks' tokens, and whitespace tokens between them. A chunk may hold a space.
    """

    utf8: Utf8
    shapes: Hashes
    starts: Ints
    ends: Ints
    offsets: Ints

    @classmethod
    def of(cls, utf8: Utf8) -> "Chunks":
        _split(utf8.data, utf8.offsets, whitespace_table(), *_rule_tables(), spans := utf8.room_for_spans())
        return cls(utf8, *filled(spans))


class ShapeAnswers:
    """Asks a question about spaCy's tokens once for each shape of chunk. The answer is a whole number."""

    def __init__(self, question: Callable[[str], int]) -> None:
        self._question = question
        self._forget()

    def _forget(self) -> None:
        self._index = HashIndex()
        self._answers: Ints = np.empty(0, np.int64)

    def __call__(self, chunks: Chunks) -> Ints:
        """The answer for each chunk."""
        # Sizes differ only when an interrupt came between numbering shapes and answering for them.
        if len(self._index) > _MAX_SHAPES or len(self._index) != len(self._answers):
            self._forget()
            english_tokenizer.cache_clear()
        numbers, new = self._index.add(chunks.shapes)
        spans = zip(chunks.starts[new].tolist(), chunks.ends[new].tolist(), strict=True)
        answers = [self._question(chunks.utf8.slice(start, end)) for start, end in spans]
        self._answers = np.concatenate((self._answers, np.array(answers, np.int64)))
        return self._answers[numbers]
