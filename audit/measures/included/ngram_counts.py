"""Counts the word sequences that the most documents hold, and tells which of them may be published."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ccaudit_audit.engine.disclosure import MIN_SOURCES, Holders, may_publish
from ccaudit_core.text.arrays import Bytes, Hashes, Ints, Mask, compiled
from ccaudit_core.text.hash_index import HashIndex
from ccaudit_core.text.masking import LONGEST_VALUE, without_private_values
from ccaudit_core.text.words import Words, joined, plain_words

MAX_PLACES_CHECKED = 60
_CONTEXT_BYTES = 100
_BUCKETS = np.uint64(1 << 22)


class Counted(NamedTuple):
    ngram: str | None
    """None for one that may not be published."""
    occurrences: int
    holders: Ints
    """The documents that hold it."""


class NgramCounter:
    """`keys` has a row of `holder_keys` for each text. `is_cut` marks the texts whose end is missing."""

    def __init__(self, texts: Sequence[str], keys: Ints, is_cut: Mask) -> None:
        self._words = words = Words.of(texts)
        self._keys = keys
        data, size = words.utf8.data, len(words.hashes)
        # Digits that masking leaves, as "555, 0143", could be joined up again from overlapping sequences.
        self._is_barred = np.zeros(size, np.bool_)
        self._is_barred[np.searchsorted(words.starts, np.flatnonzero(data - 0x30 < 10), "right") - 1] = True
        # Half an address at a cut would get past masking.
        last_bytes = words.utf8.offsets[1:] - LONGEST_VALUE * is_cut
        self._is_barred |= words.ends > last_bytes[words.owners]
        barred = np.flatnonzero(self._is_barred)
        lines = np.searchsorted(words.starts, np.flatnonzero(data == 0x0A))
        run_starts = np.sort(np.concatenate((words.offsets, lines, barred, barred + 1)))
        self._runs = replace(words, offsets=run_starts)
        self._starts_run = np.zeros(size + 1, np.bool_)
        self._starts_run[self._runs.offsets] = True

    def commonest(self, size: int, count: int) -> Iterator[Counted]:
        """Up to `count` that may be published, among those that may not."""
        hashes, first_words = self._runs.ngrams(size)
        usable = np.flatnonzero(_may_recur(hashes) & ~self._is_barred[first_words])
        keys, first_words = hashes[usable], first_words[usable]
        owners = self._words.owners[first_words]
        ranked = _ranked(keys, owners, self._keys[:, :2].max(axis=1, initial=0))[: 4 * count]
        numbers = HashIndex(ranked).find(keys)
        places = np.flatnonzero(numbers >= 0)
        places = places[np.argsort(numbers[places].astype(np.int16), kind="stable")]
        bounds = np.searchsorted(numbers[places], np.arange(len(ranked) + 1))
        for number in range(len(ranked)):
            own = places[bounds[number] : bounds[number + 1]]
            holders, firsts = np.unique(owners[own], return_index=True)
            spelt = self._words.spell(first_words[own[0]] + np.arange(size))
            if any(map(str.isdigit, "".join(spelt))):
                continue
            variety = self._variety(first_words[own], size) if self._keys[holders, 1].any() else 0
            is_public = self._is_public(spelt, first_words[own[firsts]], variety)
            yield Counted(joined(spelt) if is_public else None, len(own), holders)
            if not (count := count - is_public):
                return

    def _variety(self, places: Ints, size: int) -> int:
        """The different words before a sequence, or after it if those are fewer. A line's end is one."""
        hashes, ends = self._words.hashes, places + size
        before = np.where(self._starts_run[places], 0, hashes[places - 1])
        after = np.where(self._starts_run[ends], 0, hashes[ends % len(hashes)])
        return min(len(np.unique(before)), len(np.unique(after)))

    def _is_public(self, spelt: list[str], places: Ints, variety: int) -> bool:
        """Counts those that hold it outside any contact detail or query string.

        Without sources, words that always stand between the same others may be one writer's signature. So
        such texts count only as far as its surroundings vary.
        """

        def are_enough(keys: Sequence[Sequence[int]]) -> bool:
            sources, unsourced, texts = (len(set(column) - {0}) for column in zip(*keys, strict=True))
            return bool(may_publish(Holders(sources, min(unsourced, variety), texts)))

        every, counted = self._keys[self._words.owners[places]], []
        # The first of each source goes first, so that one large site does not use up the checks.
        _, firsts = np.unique(every[:, 0] << 32 | every[:, 1], return_index=True)
        firsts = firsts[np.argsort(every[firsts, 0] == 0, kind="stable")][:MAX_PLACES_CHECKED]
        if not are_enough(every[firsts].tolist()):
            return False
        for first in firsts.tolist():
            if self._survives_masking(spelt, places[first]):
                counted.append(every[first].tolist())
                if are_enough(counted):
                    return True
        return False

    def _survives_masking(self, spelt: list[str], place: int) -> bool:
        words, content = self._words, self._words.utf8.content
        first, stop = words.utf8.offsets[words.owners[place] :][:2].tolist()
        start, end = int(words.starts[place]), int(words.ends[place + len(spelt) - 1])
        context_start = content.rfind(b" ", first, max(0, start - _CONTEXT_BYTES))
        start = max(first, content.rfind(b"\n", first, start), context_start)
        line_end = content.find(b"\n", end, stop)
        end = min(stop if line_end < 0 else line_end, end + 2 * _CONTEXT_BYTES)
        lines = without_private_values(words.utf8.slice(start, end)).split("\n")
        return any(f" {' '.join(spelt)} " in f" {' '.join(plain_words(line))} " for line in lines)


def _ranked(keys: Hashes, owners: Ints, sites: Ints) -> Hashes:
    """The keys that several `sites` hold, with those in the most documents first. `owners` are in order."""
    numbers, first_seen = HashIndex().add(keys)
    seen, documents = np.full((len(first_seen), MIN_SOURCES + 1), -1), np.zeros_like(first_seen)
    _count_spread(numbers, owners, sites, seen, documents)
    is_spread = seen[:, MIN_SOURCES - 1] >= 0
    held, documents = keys[first_seen[is_spread]], documents[is_spread]
    return held[np.lexsort((held, -documents))]


def _may_recur(keys: Hashes) -> Mask:
    """False for most keys that occur too seldom, as nearly all long sequences do, and for no other."""
    _mark_recurring(keys, np.zeros(_BUCKETS, np.uint8), may_recur := np.empty(len(keys), np.bool_))
    return may_recur


@compiled
def _mark_recurring(keys: Hashes, seen: Bytes, may_recur: Mask) -> None:
    for key in keys:
        seen[key % _BUCKETS] += seen[key % _BUCKETS] < MIN_SOURCES
    for place in range(len(keys)):
        may_recur[place] = seen[keys[place] % _BUCKETS] == MIN_SOURCES


@compiled
def _count_spread(numbers: Ints, owners: Ints, sites: Ints, seen: Ints, documents: Ints) -> None:
    """Counts the documents that hold each key. `seen` holds its first few sites and its last owner."""
    for place in range(len(numbers)):
        number, owner = numbers[place], owners[place]
        if owner != seen[number, MIN_SOURCES]:
            seen[number, MIN_SOURCES] = owner
            documents[number] += 1
            for known in range(MIN_SOURCES):
                if seen[number, known] < 0 or seen[number, known] == sites[owner]:
                    seen[number, known] = sites[owner]
                    break
