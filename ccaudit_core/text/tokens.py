"""Counts the tokens of `spacy.blank("en").tokenizer`, many times faster than running it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ccaudit_core.text.arrays import Bytes, Ints, Mask, compiled
from ccaudit_core.text.chunks import Chunks, ShapeAnswers, english_tokenizer

# spaCy reads a chunk again for each mark that it strips and each colon that might end a URL's user name.
# Two million characters read take it about half a second.
MAX_CHARACTERS_REREAD = 2_000_000
PIECE_CHARACTERS = 100
_LETTERS = re.compile(r"[^\W_]{2}")


class TokenCounts(NamedTuple):
    counts: Ints
    approximate: Mask
    """The texts that held a chunk so costly to spaCy that it was counted in pieces."""


def _is_costly(run: str) -> bool:
    if len(run) ** 2 <= MAX_CHARACTERS_REREAD:
        return False
    first, last = _LETTERS.search(run), _LETTERS.search(run[::-1])
    marks = first.start() + last.start() if first and last else len(run)
    return len(run) * (marks + run.count(":") + run.count("@")) > MAX_CHARACTERS_REREAD


def affordable_pieces(chunk: str) -> Iterator[str]:
    """The chunk itself, unless spaCy would take quadratic time on it."""
    runs = chunk.split(" ")
    if not any(map(_is_costly, runs)):
        yield chunk
        return
    for run in runs:
        yield from (run[at : at + PIECE_CHARACTERS] for at in range(0, len(run), PIECE_CHARACTERS))


@lru_cache(maxsize=16)
def _count_piece(piece: str) -> int:
    return len(english_tokenizer()(piece))


def _count_chunk(chunk: str) -> int:
    """Negative where the count is approximate."""
    counts = [_count_piece(piece) for piece in affordable_pieces(chunk)]
    return counts[0] if len(counts) == 1 else -sum(counts)


_tokens_per_chunk = ShapeAnswers(_count_chunk)


@compiled
def _add_up(
    data: Bytes, text_offsets: Ints, starts: Ints, ends: Ints, offsets: Ints, tokens: Ints, sums: TokenCounts
) -> None:
    """Chunks' tokens, and one for each run of whitespace other than a single space after a chunk."""
    counts, approximate = sums
    for text in range(len(counts)):
        at, stop, count = text_offsets[text], text_offsets[text + 1], 0
        for chunk in range(offsets[text], offsets[text + 1]):
            count += abs(tokens[chunk]) + (starts[chunk] > at)
            if tokens[chunk] < 0:
                approximate[text] = True
            at = ends[chunk]
            if at < stop and data[at] == 0x20:
                at += 1
        counts[text] = count + (stop > at)


def count_tokens(chunks: Chunks) -> TokenCounts:
    utf8, tokens, texts = chunks.utf8, _tokens_per_chunk(chunks), len(chunks.offsets) - 1
    sums = TokenCounts(np.zeros(texts, np.int64), np.zeros(texts, np.bool_))
    _add_up(utf8.data, utf8.offsets, chunks.starts, chunks.ends, chunks.offsets, tokens, sums)
    return sums
