"""Learns which verdicts a measure reads, so that its partial results outlast a change of all the others."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Protocol, Self, runtime_checkable

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.subject import BatchSource
from ccaudit_core.files.storage import key_of
from ccaudit_core.filters.filter import Filter
from ccaudit_core.readers.shards import Shard

ANY_OTHER = "*"


@runtime_checkable
class JudgedSource(BatchSource, Protocol):
    """A source whose `key` stands for its documents alone. In any other, it stands for the whole batch."""

    @property
    def deciders(self) -> Mapping[str, str]:
        """For each part of a batch, a key of what else decides it.

        A part is an attribute (`verdicts`), an item of one (`verdicts.language`) or `ANY_OTHER`.
        """


@runtime_checkable
class ShardSource(BatchSource, Protocol):
    """A source that could as well read another shard."""

    @property
    def shard(self) -> Shard: ...

    def with_shard(self, shard: Shard) -> Self: ...


def deciders(source: BatchSource) -> Mapping[str, str]:
    return source.deciders if isinstance(source, JudgedSource) else {}


def filter_deciders(filters: Sequence[Filter], *others: object) -> dict[str, str]:
    """For a source whose documents no filter changes. A stage depends on those before it."""
    stages = {
        f"verdicts.{stage.name}": key_of(each.name, each.hypothetical, each.population, each.stages[:count])
        for each in filters
        for count, stage in enumerate(each.stages, 1)
    }
    return stages | dict.fromkeys(("included", "pages", "chosen"), "") | {ANY_OTHER: key_of(filters, others)}


def decider_of(part: str, known: Mapping[str, str]) -> str | None:
    """`part` is a name that `watched` recorded. An item with no key of its own has that of the whole."""
    return next((known[name] for name in (part, part.partition(".")[0], ANY_OTHER) if name in known), None)


def watched(batch: Batch, read: set[str]) -> Batch:
    """The same batch. It adds to `read` each part that is read, as `pages` or `verdicts.language`."""
    kind: type = type(batch)
    copy: Batch = object.__new__(_watching(kind))
    vars(copy).update(vars(batch), _read=read)
    return copy


@cache
def _watching(kind: type) -> Any:
    def get(self: Any, name: str) -> Any:
        value, own = object.__getattribute__(self, name), object.__getattribute__(self, "__dict__")
        # A copy made with `replace` has no record of its own, and making it has read every part.
        if name not in own or "_read" not in own or name.startswith("_"):
            return value
        if isinstance(value, Mapping):
            return _WatchedItems(name, value, own["_read"])
        own["_read"].add(name)
        return value

    return type(kind.__name__, (kind,), {"__getattribute__": get})


class _WatchedItems(Mapping[str, Any]):
    def __init__(self, name: str, items: Mapping[str, Any], read: set[str]) -> None:
        self._name, self._items, self._read = name, items, read

    def __getattr__(self, name: str) -> Any:
        self._read.add(self._name)
        return getattr(self._items, name)

    def __getitem__(self, key: str) -> Any:
        self._read.add(f"{self._name}.{key}")
        return self._items[key]

    def __contains__(self, key: object) -> bool:
        self._read.add(f"{self._name}.{key}")
        return key in self._items

    def __iter__(self) -> Iterator[str]:
        self._read.add(self._name)
        return iter(self._items)

    def __len__(self) -> int:
        self._read.add(self._name)
        return len(self._items)
