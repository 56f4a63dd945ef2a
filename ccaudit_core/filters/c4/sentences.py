"""Counts the sentences that spaCy's sentencizer finds, without running it on every text.

The sentencizer starts a sentence at the first token after a full stop that is not punctuation. So all that
it needs to know of a chunk is how many sentences start inside it, and how it begins and ends.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ccaudit_core.text.arrays import Bytes, Ints, compiled
from ccaudit_core.text.chunks import Chunks, ShapeAnswers, english_tokenizer
from ccaudit_core.text.tokens import affordable_pieces
from ccaudit_core.text.utf8 import Utf8

# A chunk's summary: three flags, then the number of starts inside it.
_BEGINS_WITH_WORD, _ENDS_WITH_WORD, _ENDS_WITH_STOP, _ONE_START = 1, 2, 4, 8


@cache
def _full_stops() -> frozenset[str]:
    from spacy.pipeline import Sentencizer

    return frozenset(Sentencizer.default_punct_chars)


def _summarise(chunk: str) -> int:
    """Punctuation other than full stops changes nothing, so the summary leaves it out."""
    stops = _full_stops()
    tokens = (token for piece in affordable_pieces(chunk) for token in english_tokenizer()(piece))
    is_stop = [token.text in stops for token in tokens if token.text in stops or not token.is_punct]
    if not is_stop:
        return 0
    starts = sum(is_stop[i - 1] and not is_stop[i] for i in range(1, len(is_stop)))
    ending = _ENDS_WITH_STOP if is_stop[-1] else _ENDS_WITH_WORD
    return starts * _ONE_START + ending + (0 if is_stop[0] else _BEGINS_WITH_WORD)


_summaries = ShapeAnswers(_summarise)


@compiled
def _count(
    data: Bytes, text_offsets: Ints, starts: Ints, ends: Ints, offsets: Ints, summaries: Ints, counts: Ints
) -> None:
    for text in range(len(counts)):
        at, stop = text_offsets[text], text_offsets[text + 1]
        count, after_stop = 1 if stop > at else 0, False
        for chunk in range(offsets[text], offsets[text + 1]):
            summary = summaries[chunk]
            # Whitespace other than one space is a token, and starts a sentence as a word does.
            if after_stop and (starts[chunk] > at or summary & _BEGINS_WITH_WORD):
                count += 1
                after_stop = False
            count += summary // _ONE_START
            if summary & (_ENDS_WITH_WORD | _ENDS_WITH_STOP):
                after_stop = summary & _ENDS_WITH_STOP != 0
            at = ends[chunk]
            if at < stop and data[at] == 0x20:
                at += 1
        counts[text] = count + (after_stop and stop > at)


def count_sentences(texts: Sequence[str]) -> Ints:
    utf8 = Utf8(texts)
    chunks, counts = Chunks.of(utf8), np.zeros(len(texts), np.int64)
    _count(utf8.data, utf8.offsets, chunks.starts, chunks.ends, chunks.offsets, _summaries(chunks), counts)
    return counts
