"""What a measure is shown: the chosen variant's documents, and what each rule made of every page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

import numpy as np

from ccaudit_core.filters.verdicts import BatchVerdicts
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents

WHOLE_CORPUS = "all"
"""The one variant of a corpus that we did not build."""


Value = TypeVar("Value")


class OnDemand(Mapping[str, Value]):
    """Computes a value when it is first asked for, so that a run pays only for what its measures read."""

    def __init__(self, keys: Sequence[str], compute: Callable[[str], Value]) -> None:
        self._keys, self._compute = keys, cache(compute)

    def __getitem__(self, key: str) -> Value:
        if key not in self:
            raise KeyError(key)
        return self._compute(key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


class RowsOnDemand(Sequence[Value]):
    """As `OnDemand`, for a value for each page."""

    def __init__(self, compute: Callable[[], Sequence[Value]]) -> None:
        self._rows = cache(compute)

    def __getitem__(self, index: Any) -> Any:
        return self._rows()[index]

    def __iter__(self) -> Iterator[Value]:
        return iter(self._rows())

    def __len__(self) -> int:
        return len(self._rows())


def holds_any(entries: Sequence[Sequence[str]]) -> Mask:
    return np.fromiter(map(bool, entries), np.bool_, len(entries))


@dataclass(frozen=True)
class Batch:
    """`pages`, `chosen`, `verdicts`, `blocklist_entries` and `ledger` have a row for each page."""

    included: Documents
    """The chosen variant. It can be empty."""
    variants: Mapping[str, Documents]
    """Every variant, the chosen one among them, each with its own text."""
    verdicts: BatchVerdicts = field(default_factory=BatchVerdicts)
    """By stage, in order; also by the code of any other rule."""
    blocklist_entries: Sequence[Sequence[str]] = ()
    """The entries found in each page; empty when no blocklist was met."""
    ledger: Mapping[str, Sequence[object]] | None = None
    """For a corpus that we built, the ledger's columns other than text, with a row for each page."""
    what_if_variants: Mapping[str, Documents] = field(default_factory=dict)
    """In a what-if, the variants that C4's rules would leave."""
    pages: Documents = field(default_factory=lambda: Documents.of([]))
    """Every page, with its text before any cleaning."""
    chosen: Mask = field(default_factory=lambda: np.zeros(0, np.bool_))
    """The pages that are in `included`."""
    whole_ledger: "Callable[[], Batch] | None" = None
    """The same stretch of the ledger, with its background pages and every term group."""
    only: "Callable[[Mask], Batch] | None" = None
    """For a corpus that we did not build: the batch that these pages alone would make."""
