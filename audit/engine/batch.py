"""What a measure is shown: the chosen variant's documents, and what each rule made of every page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NoReturn, Self, TypeVar

import numpy as np

from ccaudit_core.filters.verdicts import BatchVerdicts
from ccaudit_core.text.arrays import Hashes, Mask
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


class _Undeclared:
    """Stands for the parts of a batch that a measure has not declared, so that no use of one goes unseen."""

    def _refuse(self, *_: object) -> NoReturn:
        raise RuntimeError("A measure reads verdicts, so it must set `reads_verdicts = True`.")

    __getattr__ = __getitem__ = __iter__ = __len__ = __call__ = _refuse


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

    def without_verdicts(self) -> Self:
        """With only the parts that no filter can change. A ledger stores its blocklist's entries."""
        hidden: Any = _Undeclared()
        whole = self.whole_ledger
        return replace(
            self,
            verdicts=hidden,
            what_if_variants=hidden,
            only=hidden,
            blocklist_entries=hidden if self.ledger is None else self.blocklist_entries,
            whole_ledger=whole and (lambda: whole().without_verdicts()),
        )


@dataclass(frozen=True)
class RankSample:
    """A random part of a corpus, whatever the order of reading: the documents of lowest seeded hash."""

    seed: int
    highest_rank: int

    @classmethod
    def one_in(cls, count: int, seed: int) -> Self:
        return cls(seed, 2**64 // count)

    def __call__(self, documents: Documents) -> Mask:
        return documents.ranks(self.seed) <= self.highest_rank

    def within(self, batch: Batch) -> Batch:
        assert batch.only is not None
        return batch.only(self(batch.pages))


def id_forms(batch: Batch) -> list[Hashes]:
    """Every id under which a table or a search can list each page: one for each stage of its cleaning."""
    forms, ledger = [batch.pages.ids], batch.ledger or {}
    for name in (name for name in batch.variants if f"in_{name}" in ledger):
        form = batch.pages.ids.copy()
        form[np.array(ledger[f"in_{name}"], np.bool_)] = batch.variants[name].ids
        forms.append(form)
    return forms
