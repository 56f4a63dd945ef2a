"""Which documents hold a benchmark item, and where. The datasheet, `search` and `compare` all count these."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ccaudit_audit.measures.included.contamination.answers import WORKING_WORDS, gives_answer
from ccaudit_audit.measures.included.contamination.choice import BenchmarkField
from ccaudit_audit.measures.included.contamination.index import Match, example_index
from ccaudit_audit.measures.included.contamination.items import Item
from ccaudit_core.text.arrays import Ints
from ccaudit_core.text.documents import Documents, per_text
from ccaudit_core.text.words import Words


class Leak(NamedTuple):
    """An item that a document holds, word for word or nearly, where chance does not explain it."""

    benchmark: str
    field: str
    example: int
    """Its place in the benchmark's file, from 1."""
    start: int
    """The item, or a whole item's question, is `text[start:end]`."""
    end: int
    verbatim: bool
    answered: bool
    """Whether a whole item's answer stands nearby."""
    number: int
    """Its place in the run's `ExampleIndex`."""


class Found(NamedTuple):
    leaks: list[Leak]
    verbatim: Ints
    """The numbers of all examples that the document holds word for word, however short."""


@per_text
def found_in(documents: Documents, fields: tuple[BenchmarkField, ...]) -> Iterator[Found]:
    index, words = example_index(fields), documents.words
    (rows, examples), matches = index.search(words)
    leaks: list[dict[int, Leak]] = [{} for _ in range(len(documents))]
    for match in matches:
        field, row = fields[index.fields[match.example]], int(index.rows[match.example])
        edges = words.starts[match.first_word], words.ends[match.last_word]
        start, end = words.utf8.as_characters(match.document, edges)
        answered = bool(index.has_answer[match.example]) and _is_answered(_items(field)[row], words, match)
        leak = Leak(field.benchmark, field.name, row + 1, start, end, match.verbatim, answered, match.example)
        # Of an item's places in one document, the most telling stands for all.
        held = leaks[match.document]
        held[leak.number] = max(
            held.get(leak.number, leak), leak, key=lambda each: (each.answered, each.verbatim)
        )
    bounds = np.searchsorted(rows, np.arange(len(documents) + 1)).tolist()
    return (Found([*own.values()], examples[bounds[row] : bounds[row + 1]]) for row, own in enumerate(leaks))


def _is_answered(item: Item, words: Words, match: Match) -> bool:
    # Half of an answer's characters is more than its words.
    reach = match.choices_end + 2 * WORKING_WORDS + sum(map(len, (*item.choices, *item.answers))) // 2
    last = min(match.last_word + reach, int(words.offsets[match.document + 1]) - 1)
    after = words.utf8.slice(words.ends[match.last_word], words.ends[last])
    return gives_answer(item, after, match.choices_end)


@lru_cache(maxsize=16)
def _items(field: BenchmarkField) -> list[Item]:
    return field.items()
