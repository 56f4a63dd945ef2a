"""Searches a batch for many regular expressions: Hyperscan finds clues, and `re` reads only around them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from re import _parser  # type: ignore[attr-defined]
from typing import ClassVar, NamedTuple

import hyperscan
import numpy as np

from ccaudit_core.text.documents import Documents, per_text

MAX_MATCH_CHARACTERS = 2000
MAX_LOOKAHEAD_CHARACTERS = 32


@dataclass(frozen=True)
class Pattern:
    name: str
    regex: str
    """For `re`. Every repeat has an upper bound, which keeps the time linear in the text."""
    clue: str
    """For Hyperscan, on UTF-8 bytes and in any ASCII letter case: something that every match contains.

    It has no anchor or word boundary, since nothing stands between two documents in the buffer.
    """


class Match(NamedTuple):
    document: int
    pattern: str
    start: int
    """The match is `documents.text[document][start:end]`."""
    end: int


class PatternSet:
    """Make it once in a process, under `functools.cache`."""

    _every_clue: ClassVar[dict[str, None]] = {}
    """Of all sets. One scan serves them all, since a scan for many clues costs little more than for one."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._patterns = patterns
        self._regexes = [re.compile(pattern.regex) for pattern in patterns]
        self._reaches = [_longest_match(pattern) + MAX_LOOKAHEAD_CHARACTERS for pattern in patterns]
        self._every_clue.update(dict.fromkeys(pattern.clue for pattern in patterns))

    def search(self, documents: Documents) -> list[Match]:
        """What each pattern's `finditer` finds in each document, by document, then pattern, then place."""
        searches = list(zip(self._patterns, self._regexes, self._reaches, strict=True))
        return [
            Match(document, pattern.name, *match.span())
            for document, places in enumerate(_clue_ends(documents, tuple(self._every_clue)))
            if places
            for pattern, regex, reach in searches
            if pattern.clue in places
            for window in _windows(places[pattern.clue], reach)
            for match in regex.finditer(documents.text[document], *window)
        ]


@per_text
def _clue_ends(documents: Documents, clues: tuple[str, ...]) -> list[dict[str, list[int]]]:
    """For each document and clue, the rising offsets of the characters at which its finds end."""
    utf8, database, finds = documents.utf8, _database(clues), list[tuple[int, int]]()

    def note(clue: int, _start: int, end: int, _flags: int, _context: object) -> None:
        finds.append((end - 1, clue))

    # Scratch space of its own lets threads share the database.
    database.scan(utf8.content, note, scratch=hyperscan.Scratch(database))
    ends, numbers = np.array(sorted(finds), np.int64).reshape(-1, 2).T
    found: list[dict[str, list[int]]] = [{} for _ in documents.text]
    for document, number, end in zip(
        utf8.owners(ends).tolist(), numbers.tolist(), ends.tolist(), strict=True
    ):
        found[document].setdefault(clues[number], []).append(end)
    for document, places in enumerate(found):
        for clue in places:
            places[clue] = utf8.as_characters(document, places[clue])
    return found


@lru_cache(maxsize=1)
def _database(clues: tuple[str, ...]) -> hyperscan.Database:
    database = hyperscan.Database()
    expressions = [clue.encode() for clue in clues]
    database.compile(expressions, ids=list(range(len(clues))), flags=hyperscan.HS_FLAG_CASELESS)
    return database


def _longest_match(pattern: Pattern) -> int:
    longest = int(_parser.parse(pattern.regex).getwidth()[1])
    if longest > MAX_MATCH_CHARACTERS:
        raise ValueError(f"The pattern {pattern.name} can match over {MAX_MATCH_CHARACTERS} characters.")
    return longest


def _windows(places: list[int], reach: int) -> Iterator[tuple[int, int]]:
    """The stretches within reach of a place, joined where they touch, so that no text is read twice."""
    start, end = places[0] - reach, places[0] + reach
    for place in places:
        if place - reach > end:
            yield max(start, 0), end
            start = place - reach
        end = place + reach
    yield max(start, 0), end
