"""A batch of documents, and what rules and measures derive from its text, each thing once."""

import dataclasses
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from operator import itemgetter
from typing import Any, TypeVar, cast

import numpy as np
import xxhash

from ccaudit_core.errors import InputError
from ccaudit_core.text.arrays import Function, Hashes, Ints, Mask
from ccaudit_core.text.chunks import Chunks
from ccaudit_core.text.tokens import TokenCounts, count_tokens
from ccaudit_core.text.urls import site_of
from ccaudit_core.text.utf8 import Utf8
from ccaudit_core.text.words import Words

BATCH_BYTES = 7_000_000
BATCH_DOCUMENTS = 20_000
# Intervals resample whole sites. Dealing sites into a fixed number of groups keeps each site whole, and keeps
# partial results small however many sites there are.
SITE_GROUPS = 1024
_NEARLY_ALL = 0.9  # Of a batch's documents: see `Documents.once`.
_COLUMNS = ("text", "url", "captured", "address", "published", "record_id", "source", "file", "position")

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Documents:
    """Columns of equal length. None stands for what the corpus does not record."""

    text: Sequence[str]
    url: Sequence[str | None]
    captured: Sequence[str | None]
    """Crawl time in UTC, as `2019-04-25T12:57:54Z`."""
    address: Sequence[str | None]
    """The server's IP address at crawl time."""
    published: Sequence[str | None]
    """The publication date that the page itself states, as `2019-04-25`."""
    record_id: Sequence[str | None]
    """The id that the corpus itself gives the record. `ids` holds ours."""
    source: Sequence[str | None]
    """What `--source-field` holds or, for a document with no URL, what the corpus offers. Use `sources`."""
    file: Sequence[str | None]
    """The record's file, relative to the corpus."""
    position: Sequence[int | None]
    """The record's number, counted from where its shard starts to count. Use `number`."""
    positions_before: Callable[[], int] = int
    """What to add to `position`. It may have to count a file's lines, so it is called only on demand."""
    fields: Mapping[str, Sequence[Any]] = dataclasses.field(default_factory=dict)
    """The records' own values of the fields that the run asked for. Use `field`."""
    source_is_named: bool = False
    """Whether `source` is what `--source-field` holds."""
    derived: Mapping[str, Callable[["Documents"], Sequence[Any]]] = dataclasses.field(default_factory=dict)
    """The run's register of fields. Use `field`."""
    memory: dict[Hashable, dict[Any, Any]] = dataclasses.field(default_factory=dict, repr=False)
    """What was worked out already. A batch shares it with its subsets and cleaned forms: see `once`."""

    @classmethod
    def of(cls, text: Sequence[str], **columns: Any) -> "Documents":
        """Documents with only some of the columns."""
        unknown = [None] * len(text)
        columns = dict.fromkeys(_COLUMNS[1:], unknown) | columns
        return cls(text, **columns)

    @classmethod
    def joined(cls, parts: Sequence["Documents"]) -> "Documents":
        """One after another. They must hold the same fields."""
        if any(part.positions_before is not parts[0].positions_before for part in parts):
            parts = [replace(part, position=part.number, positions_before=int) for part in parts]
        columns: dict[str, Any] = {
            name: [value for part in parts for value in getattr(part, name)] for name in _COLUMNS
        }
        fields = {name: [value for part in parts for value in part.fields[name]] for name in parts[0].fields}
        return replace(parts[0], fields=fields, memory={}, **columns)

    def __len__(self) -> int:
        return len(self.text)

    def where(self, keep: Mask) -> "Documents":
        """The chosen documents. Choosing all keeps what was already computed."""
        return self if keep.all() else self.take(np.flatnonzero(keep).tolist())

    def take(self, rows: Sequence[int]) -> "Documents":
        def pick(values: Sequence[Any]) -> list[Any]:
            return list(itemgetter(*rows)(values)) if len(rows) > 1 else [values[row] for row in rows]

        columns: dict[str, Any] = {name: pick(getattr(self, name)) for name in _COLUMNS}
        fields = {name: pick(values) for name, values in self.fields.items()}
        return replace(self, fields=fields, **columns)

    def with_text(self, text: Sequence[str]) -> "Documents":
        """The same pages at another stage of cleaning."""
        return replace(self, text=text)

    def encoded_as(self, utf8: Sequence[bytes]) -> "Documents":
        """For a reader that has encoded the texts already, to check them."""
        self.memory[encoded, ()] = dict(zip(self.text_numbers, utf8, strict=True))
        return self

    @property
    def number(self) -> list[int | None]:
        """Each record's line, row or record number in its file, from 1."""
        before = self.positions_before()
        return [None if position is None else before + position for position in self.position]

    def field(self, name: str) -> Sequence[Any]:
        """Each document's value of a field, or None. A measure lists what it reads in `record_fields`."""
        if name in self.fields:
            return self.fields[name]
        if name in self.derived:
            return self.derived[name](self)
        raise InputError(f"The field {name} was not asked for. List it in the measure's `record_fields`.")

    def once(
        self,
        task: Hashable,
        keys: Sequence[Hashable],
        compute: Callable[["Documents"], Iterable[Item]],
        is_cheap: bool = False,
    ) -> list[Item]:
        """An item for each document. Of those in a batch with one key, `compute` is given only one.

        One that `is_cheap` is given all where nearly all are new, since their words are split already.
        """
        known = self.memory.setdefault(task, {})
        with suppress(KeyError):
            return list(map(known.__getitem__, keys))
        new = {key: row for row, key in enumerate(keys) if key not in known}
        if len(new) >= len(self) * (_NEARLY_ALL if is_cheap else 1):
            known.update(zip(keys, items := list(compute(self)), strict=True))
            return items
        known.update(zip(new, compute(self.take(list(new.values()))), strict=True))
        return list(map(known.__getitem__, keys))

    @cached_property
    def text_numbers(self) -> list[int]:
        """The same for equal texts in a batch. As keys, they are much quicker than the texts."""
        numbers = self.memory.setdefault(str, {})
        return [numbers.setdefault(text, len(numbers)) for text in self.text]

    @cached_property
    def answered(self) -> dict[Hashable, Any]:
        """What `per_batch` functions gave for just these documents."""
        return {}

    @cached_property
    def utf8(self) -> Utf8:
        return Utf8(encoded(self))

    @cached_property
    def words(self) -> Words:
        """Split once for the same texts, as when many tasks lack just those that were cleaned."""
        known, texts = self.memory.setdefault(Words, {}), tuple(self.text_numbers)
        if texts not in known:
            known[texts] = Words.of(self.utf8)
        return cast(Words, known[texts])

    @cached_property
    def chunks(self) -> Chunks:
        return Chunks.of(self.utf8)

    @cached_property
    def tokens(self) -> TokenCounts:
        both = np.array(_token_counts(self), np.int64).reshape(-1, 2)
        return TokenCounts(both[:, 0].copy(), both[:, 1] > 0)

    @property
    def word_counts(self) -> Ints:
        """As `words.counts`, but no text is split that the batch has counted already."""
        return np.array(_word_counts(self), np.int64)

    @property
    def sizes(self) -> Ints:
        """Bytes of UTF-8 text in each document."""
        return np.fromiter(map(len, encoded(self)), np.int64, len(self))

    @cached_property
    def sites(self) -> list[str | None]:
        return self.once(site_of, self.url, lambda new: map(site_of, new.url))

    @cached_property
    def years(self) -> list[int | None]:
        """The year of each capture."""
        return [int(captured[:4]) if captured else None for captured in self.captured]

    @cached_property
    def text_hashes(self) -> Hashes:
        return np.array(_text_hashes(self), np.uint64)

    @cached_property
    def ids(self) -> Hashes:
        """A hash of URL and text, so it does not depend on file or shard. Shown as 16 hexadecimal digits."""
        pairs = zip(self.url, self.text_hashes.tolist(), strict=True)
        hashes = (xxhash.xxh3_64_intdigest((url or "").encode(), seed=text) for url, text in pairs)
        return np.fromiter(hashes, np.uint64, len(self))

    def ranks(self, seed: int) -> Hashes:
        """A seeded hash of each document. A sample is the documents of lowest rank."""
        hashes = (xxhash.xxh3_64_intdigest(each.to_bytes(8), seed=seed) for each in self.ids.tolist())
        return np.fromiter(hashes, np.uint64, len(self))

    @cached_property
    def sources(self) -> list[str | None]:
        """What a document shares with others that may resemble it: its source, else its site, else None."""
        return [source or site for source, site in zip(self.source, self.sites, strict=True)]

    @cached_property
    def site_groups(self) -> Ints:
        """The unit that intervals resample. A document with no source stands for itself."""
        pairs = zip(self.sources, self.ids.tolist(), strict=True)
        hashes = (xxhash.xxh3_64_intdigest(site.encode()) if site else own for site, own in pairs)
        return np.fromiter((each % SITE_GROUPS for each in hashes), np.int64, len(self))


def per_batch(compute: Function) -> Function:
    """Caches a function `(documents, *settings)` that many measures ask of the same documents.

    The settings must be hashable, and callers must not change the answer.
    """

    @wraps(compute)
    def cached(documents: Documents, *settings: Hashable) -> Any:
        if (task := (compute, settings)) not in documents.answered:
            documents.answered[task] = compute(documents, *settings)
        return documents.answered[task]

    return cast(Function, cached)


def per_text(compute: Callable[..., Iterable[Item]]) -> Callable[..., list[Item]]:
    """Caches a function `(documents, *settings)` that gives an item for each document, from its text alone.

    A text is then seldom worked on twice in a batch, whichever of its subsets or cleaned forms asks first.
    The settings must be hashable, and callers must not change the items.
    """

    @per_batch
    def items(documents: Documents, *settings: Hashable) -> list[Item]:
        task, keys = (cached, settings), documents.text_numbers
        return documents.once(task, keys, lambda new: compute(new, *settings), is_cheap=True)

    @wraps(compute)
    def cached(documents: Documents, *settings: Hashable) -> list[Item]:
        return list(items(documents, *settings))

    return cached


@per_text
def encoded(documents: Documents) -> Iterable[bytes]:
    return map(str.encode, documents.text)


@per_text
def _text_hashes(documents: Documents) -> Iterable[int]:
    return map(xxhash.xxh3_64_intdigest, encoded(documents))


@per_text
def _word_counts(documents: Documents) -> list[int]:
    return list(documents.words.counts.tolist())


@per_text
def _token_counts(documents: Documents) -> Iterable[tuple[int, bool]]:
    counts, approximate = count_tokens(documents.chunks)
    return zip(counts.tolist(), approximate.tolist(), strict=True)
