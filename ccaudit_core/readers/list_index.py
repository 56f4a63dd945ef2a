"""The entries of one list, packed so that every worker can hold millions."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_128_digest

from ccaudit_core.readers.list_keys import Key
from ccaudit_core.readers.list_notation import Effect, Entry


class Match(NamedTuple):
    entry: int
    """Its number in the list."""
    key: Key
    is_rival: bool


class ListIndex:
    def __init__(self, name: str, entries: Iterable[Entry]) -> None:
        self.name = name
        self.kinds: set[str] = set()
        """Of the keys by which it lists."""
        self.all_kinds: set[str] = set()
        """With those of rivals, and of lines that are passed over."""
        self.doubts: dict[int, str] = {}
        self.effects: dict[int, Effect] = {}
        self.passed_over: dict[int, str] = {}
        self.first_passed_over: dict[str, str] = {}
        """As typed, for each reason."""
        self._typed = BytesIO()
        # An entry's number stands for its keys, and the complement of that number for its rivals.
        digests, owners, firsts = bytearray(), array("i"), array("i")
        for number, (typed, keys, rivals, doubt, passed_over, effect) in enumerate(entries):
            self._typed.write(_bytes(typed.replace("\n", " ")) + b"\n")
            if passed_over:
                self.passed_over[number] = passed_over
                self.first_passed_over.setdefault(passed_over, typed)
            elif effect:
                self.effects[number] = effect
            if not passed_over and effect is not Effect.EXEMPTS:
                self.kinds.add(keys[0][0])
                firsts.append(len(owners))
            if rivals:
                self.doubts[number] = doubt
            for position, key in enumerate(keys + rivals):
                self.all_kinds.add(key[0])
                digests += _digest(key)
                owners.append(number if position < len(keys) else ~number)
        halves = np.frombuffer(digests, np.uint64).reshape(-1, 2)
        self.size = len(np.unique(halves[np.asarray(firsts), 0]))
        """The number of different entries that list anything."""
        order = np.argsort(halves[:, 0], kind="stable")
        self._high, self._low, self._owners = halves[order, 0], halves[order, 1], np.asarray(owners)[order]

    def typed(self) -> Iterator[str]:
        """Each entry as it was written, in order."""
        return (line[:-1].decode(errors="replace") for line in BytesIO(self._typed.getvalue()))

    def matches(self, keys: Iterable[Iterable[Key]]) -> dict[int, list[Match]]:
        """By row, for the documents with these keys that any entry names, in the order of their keys."""
        flat = [(row, key) for row, own in enumerate(keys) for key in own]
        halves = np.frombuffer(b"".join(_digest(key) for _, key in flat), np.uint64).reshape(-1, 2)
        starts, ends = (np.searchsorted(self._high, halves[:, 0], side) for side in ("left", "right"))
        found: dict[int, list[Match]] = {}
        for position in np.flatnonzero(starts < ends).tolist():
            (row, key), slots = flat[position], slice(starts[position], ends[position])
            for owner in self._owners[slots][self._low[slots] == halves[position, 1]].tolist():
                found.setdefault(row, []).append(Match(max(owner, ~owner), key, is_rival=owner < 0))
        return found

    def listing(self, matches: Sequence[Match]) -> list[Match]:
        """Those of one document's matches that put it on the list."""
        meant = [each for each in matches if not each.is_rival]
        effects = [self.effects.get(each.entry, Effect.LISTS) for each in meant]
        if max(effects, default=None) is Effect.EXEMPTS:
            return []
        return [each for each, effect in zip(meant, effects, strict=True) if effect is not Effect.EXEMPTS]


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _digest(key: Key) -> bytes:
    """Of 128 bits, so that no document of any corpus is listed by chance."""
    return xxh3_128_digest(_bytes(" ".join(key)))
