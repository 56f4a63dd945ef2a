"""Which documents hold a benchmark item, and where. The datasheet, `search` and `compare` all count these."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ccaudit_audit.measures.included.contamination.choice import BenchmarkField
from ccaudit_audit.measures.included.contamination.index import example_index
from ccaudit_core.text.documents import Documents, per_text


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
    verbatim: list[int]
    """The numbers of all examples that the document holds word for word, however short."""


@per_text
def found_in(documents: Documents, fields: tuple[BenchmarkField, ...]) -> Iterator[Found]:
    index, words, utf8 = example_index(fields), documents.words, documents.utf8
    (rows, examples), matches = index.search(words)
    leaks: list[list[Leak]] = [[] for _ in range(len(documents))]
    for match in matches:
        field, row = fields[index.fields[match.example]], int(index.rows[match.example])
        first, last = words.starts[match.first_word], words.ends[match.last_word]
        start = len(utf8.slice(utf8.offsets[match.document], first))
        place = (start, start + len(utf8.slice(first, last)))
        leaks[match.document].append(
            Leak(field.benchmark, field.name, row + 1, *place, match.verbatim, match.answered, match.example)
        )
    bounds, numbers = np.searchsorted(rows, np.arange(len(documents) + 1)).tolist(), examples.tolist()
    return (Found(held, numbers[bounds[row] : bounds[row + 1]]) for row, held in enumerate(leaks))
