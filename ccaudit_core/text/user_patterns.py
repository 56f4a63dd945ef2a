"""Regular expressions that a user wrote: searched in bounded time, behind a Hyperscan prefilter."""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from ccaudit_core.errors import InputError

MAX_SECONDS_PER_PAGE = 5.0
MAX_WAYS_TO_MATCH = 1000
_REPEATS = (_parser.MAX_REPEAT, _parser.MIN_REPEAT, _parser.POSSESSIVE_REPEAT)
_ONE_CHARACTER = (_parser.IN, _parser.ANY, _parser.NOT_LITERAL)
_LOOKAROUNDS = (_parser.ASSERT, _parser.ASSERT_NOT)
_END_OF_CASED_LETTERS = 0x1F000
_MAX_COUNTED_REPEAT = 8


class UserPattern:
    """A pattern that ignores case.

    `re` cannot be interrupted, so it runs only patterns that have few ways to match at any one place and
    therefore take linear time. The others run in the `regex` module, under a time limit.
    """

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._tree = _parser.parse(pattern, re.IGNORECASE)
        self._compiled: Any = re.compile(pattern, re.IGNORECASE)
        self._limit = {}
        if _ways_to_match(self._tree) > MAX_WAYS_TO_MATCH:
            import regex

            self._compiled = regex.compile(pattern, regex.IGNORECASE)
            self._limit = {"timeout": MAX_SECONDS_PER_PAGE}

    @property
    def can_be_empty(self) -> bool:
        return bool(self._tree.getwidth()[0] == 0)

    @property
    def clue(self) -> str:
        """A pattern over UTF-8 bytes that matches wherever this one does, and perhaps elsewhere."""
        return _loosened(self._tree)

    def spans(self, text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
        try:
            for match in self._compiled.finditer(
                text, start, len(text) if end is None else end, **self._limit
            ):
                yield match.span()
        except TimeoutError:
            raise InputError(
                f"The study's pattern {self.pattern} took over {MAX_SECONDS_PER_PAGE:g} seconds on one page. "
                "Give its repeats an upper bound, as {0,20} for *, and put no repeat inside another."
            ) from None

    def occurs(self, text: str, start: int = 0, end: int | None = None) -> bool:
        return next(self.spans(text, start, end), None) is not None


@cache
def user_pattern(pattern: str) -> UserPattern:
    return UserPattern(pattern)


def is_near(companion: str | None, within_chars: int, text: str, start: int, end: int) -> bool:
    """Whether a term at `text[start:end]` has its companion pattern in reach, if it needs one."""
    return not companion or user_pattern(companion).occurs(
        text, max(0, start - within_chars), end + within_chars
    )


class Prefilter:
    """Says which patterns may occur in some bytes. Not to be shared between threads."""

    def __init__(self, patterns: Sequence[UserPattern]) -> None:
        import hyperscan

        self._everything = set(range(len(patterns)))
        self._database: Any = None
        if not patterns:
            return
        # Clues that are too large for Hyperscan cost speed only.
        with suppress(hyperscan.error):
            database = hyperscan.Database()
            database.compile(
                expressions=[pattern.clue.encode() for pattern in patterns],
                ids=list(range(len(patterns))),
                flags=hyperscan.HS_FLAG_CASELESS | hyperscan.HS_FLAG_DOTALL | hyperscan.HS_FLAG_SINGLEMATCH,
            )
            self._database = database

    def possible(self, data: bytes) -> set[int]:
        if self._database is None:
            return self._everything
        found: set[int] = set()
        self._database.scan(data, lambda pattern, *_: found.add(pattern))
        return found


def prefilter_for(patterns: Iterable[str]) -> Prefilter:
    """Compiled once for each thread."""
    return _prefilter(tuple(patterns), threading.get_ident())


@lru_cache(maxsize=256)
def _prefilter(patterns: tuple[str, ...], _thread: int) -> Prefilter:
    return Prefilter([user_pattern(pattern) for pattern in patterns])


def _ways_to_match(tree: Any) -> int:
    """An upper bound on the paths that backtracking tries at one place, cut off past the limit."""
    too_many, ways = MAX_WAYS_TO_MATCH + 1, 1
    for operation, argument in tree:
        if operation is _parser.BRANCH:
            ways *= sum(map(_ways_to_match, argument[1]))
        elif operation is _parser.SUBPATTERN or operation in _LOOKAROUNDS:
            ways *= _ways_to_match(argument[-1])
        elif operation in _REPEATS and argument[1] <= MAX_WAYS_TO_MATCH:
            least, most, repeated = argument
            ways *= (most - least + 1) * _ways_to_match(repeated) ** most
        elif operation not in (_parser.LITERAL, _parser.AT, *_ONE_CHARACTER):
            return too_many
    return min(ways, too_many)


def _loosened(tree: Any) -> str:
    """Drops boundaries and lookarounds, which Hyperscan reads otherwise than `re`, and widens classes."""
    parts = []
    for operation, argument in tree:
        if operation is _parser.LITERAL:
            parts.append(_in_any_case(chr(argument)))
        elif operation in _ONE_CHARACTER:
            parts.append(".{1,4}")
        elif operation is _parser.BRANCH:
            parts.append(f"(?:{'|'.join(map(_loosened, argument[1]))})")
        elif operation is _parser.SUBPATTERN:
            parts.append(_loosened(argument[-1]))
        elif operation in _REPEATS:
            least, most, repeated = argument
            upper = most if most <= _MAX_COUNTED_REPEAT else ""
            parts.append(f"(?:{_loosened(repeated)}){{{min(least, _MAX_COUNTED_REPEAT)},{upper}}}")
        elif operation is not _parser.AT and operation not in _LOOKAROUNDS:
            parts.append(".*")
    return "".join(parts)


@cache
def _in_any_case(character: str) -> str:
    """The bytes of every character that `re` takes for this one: for "s", also the long s."""
    if character == "\N{REPLACEMENT CHARACTER}":  # It also stands for bytes that are not UTF-8.
        return ".{1,3}"
    alike = {character, *re.findall(re.escape(character), _cased_letters(), re.IGNORECASE)}
    spellings = sorted({each.encode(errors="replace").lower() for each in alike})
    return "(?:" + "|".join("".join(f"\\x{byte:02x}" for byte in each) for each in spellings) + ")"


@cache
def _cased_letters() -> str:
    every = map(chr, range(_END_OF_CASED_LETTERS))
    return "".join(each for each in every if each.lower() != each.upper())
