"""Texts as bags of words, and exact counts of those words on two sides.

A word counts if it is purely alphabetic and stands in nothing like an e-mail address or query string
(`ADDRESS_LIKE`). `plain_bag` is the definition.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ccaudit_audit.engine import table_of
from ccaudit_audit.engine.disclosure import Held, bit_columns, gathered_bits
from ccaudit_core.text.arrays import Bytes, Hashes, Ints, Mask, compiled
from ccaudit_core.text.hash_index import HashIndex
from ccaudit_core.text.words import Words, plain_words

ADDRESS_LIKE = re.compile(r"[@=]|\?[^\W_]")
MIN_LETTERS, MAX_LETTERS = 2, 30


def plain_bag(text: str) -> Counter[str]:
    runs = (run for run in re.split(r"[\x00- ]", text) if not ADDRESS_LIKE.search(run))
    words = (word for run in runs for word in plain_words(run))
    return Counter(word for word in words if word.isalpha() and MIN_LETTERS <= len(word) <= MAX_LETTERS)


@compiled
def _drop_addresses(
    data: Bytes, text_offsets: Ints, starts: Ints, ends: Ints, offsets: Ints, wanted: Mask
) -> None:
    for text in range(len(offsets) - 1):
        at, run_start, last, is_address = text_offsets[text], offsets[text], offsets[text + 1], False
        for word in range(offsets[text], last + 1):
            stop = starts[word] if word < last else text_offsets[text + 1]
            for place in range(at, stop + (word == last)):
                byte = data[place] if place < stop else 0x20  # The end of the text ends a run too.
                if byte <= 0x20:
                    if is_address:
                        for inside in range(run_start, word):
                            wanted[inside] = False
                    run_start, is_address = word, False
                elif byte == 0x40 or byte == 0x3D or (byte == 0x3F and place + 1 == stop and word < last):
                    is_address = True
            at = ends[word] if word < last else stop


@compiled
def _gather(
    numbers: Ints, wanted: Mask, offsets: Ints, max_words: int, places: Ints, bags: tuple[Ints, Ints, Ints]
) -> int:
    """`places` is where each word was last put in a bag."""
    (words, counts, first_entries), size = bags, 0
    for text in range(len(offsets) - 1):
        for position in range(offsets[text], min(offsets[text + 1], offsets[text] + max_words)):
            if wanted[position]:
                word = numbers[position]
                if places[word] < first_entries[text]:
                    places[word], words[size], counts[size] = size, word, 0
                    size += 1
                counts[places[word]] += 1
        first_entries[text + 1] = size
    return size


def _spell(words: Words, positions: Ints) -> pa.Array:
    """`Words.spell` for ascending positions, without a Python string for each ASCII word."""
    bounds = np.concatenate(([0], np.column_stack((words.starts[positions], words.ends[positions])).ravel()))
    gaps_and_words = pa.LargeStringArray.from_buffers(
        len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(words.utf8.data)
    )
    spellings = gaps_and_words.take(np.arange(1, len(gaps_and_words), 2)).cast(pa.string())
    is_wide = pc.invert(pc.string_is_ascii(spellings))
    wide = pa.array(words.spell(positions[np.asarray(is_wide)]), pa.string())
    return pc.replace_with_mask(pc.ascii_lower(spellings), is_wide, wide)


@dataclass(frozen=True)
class Bags:
    """Text `i` holds each of `words[offsets[i]:offsets[i + 1]]` as often as `counts` says."""

    hashes: Hashes
    spellings: pa.Array
    words: Ints
    """Positions in `hashes` and `spellings`."""
    counts: Ints
    offsets: Ints

    @classmethod
    def of(cls, words: Words, max_words: int | None = None) -> "Bags":
        """`max_words` takes only the opening of each text."""
        numbers, first_seen = HashIndex().add(words.hashes)
        spellings = _spell(words, first_seen)
        letters = pc.utf8_length(spellings).to_numpy()
        usable = np.asarray(pc.utf8_is_alpha(spellings)) & (letters >= MIN_LETTERS) & (letters <= MAX_LETTERS)
        wanted, places = usable[numbers], np.full(len(first_seen), -1)
        _drop_addresses(words.utf8.data, words.utf8.offsets, words.starts, words.ends, words.offsets, wanted)
        bags = held, counts, offsets = (
            np.empty_like(numbers),
            np.empty_like(numbers),
            np.zeros_like(words.offsets),
        )
        size = _gather(numbers, wanted, words.offsets, max_words or len(numbers), places, bags)
        return cls(words.hashes[first_seen], spellings, held[:size], counts[:size], offsets)

    def totals(self, holders: Ints, first: Mask, second: Mask, **keys: str) -> pa.Table:
        """Rows for `WordTotals`, from which texts are on each side. `keys` are further columns.

        `holders` are the texts' `holder_bits`.
        """
        wanted, size = first | second, len(self.hashes)
        entries, sizes = np.repeat(wanted, np.diff(self.offsets)), np.diff(self.offsets)[wanted]
        # Two places for each word: one for the first side, and one for the second.
        places = self.words[entries] + np.repeat(size * second[wanted], sizes)
        counts = np.bincount(places, self.counts[entries], 2 * size).astype(np.int64).reshape(2, size)
        bits = gathered_bits(holders, np.repeat(np.flatnonzero(wanted), sizes), places, 2 * size)
        met = np.flatnonzero(counts[0] | counts[1])
        columns = {"first": counts[0, met], "second": counts[1, met]}
        columns |= bit_columns(bits[met], "first_") | bit_columns(bits[size + met], "second_")
        return table_of(hash=self.hashes[met], word=self.spellings.take(met), **columns, **keys)


class WordTotals(Held):
    """Each word's count and holders on either side."""

    def __init__(self, *apart: str) -> None:
        """`apart` are further key columns."""
        super().__init__("hash", *apart)

    def merging(self, column: str) -> str:
        return "min(word)" if column == "word" else super().merging(column)

    def checked(self, columns: pa.Table) -> pa.Table:
        return columns
