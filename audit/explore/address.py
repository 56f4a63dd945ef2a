"""A search as the parameters of an address, which hold the whole state of the page."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlencode

from ccaudit_audit.search.asking import Asked
from ccaudit_core.errors import InputError

# Each parameter is spelt as the option of `search` is. Its value here is the field of `Asked`.
NARROWING = {
    "stage": "stages",
    "reason": "reasons",
    "judged-by": "judged_by",
    "entry": "entries",
    "cluster": "clusters",
    "site": "sites",
    "domain": "domains",
    "suffix": "suffixes",
    "year": "years",
    "language": "languages",
    "dialect": "dialects",
    "identity": "identities",
    "personal": "personal",
    "contaminated-by": "contaminated_by",
}
WORDS, IS_PATTERN, VARIANT, CONCORDANCE, PAGE = "q", "pattern", "variant", "concordance", "page"
_NUMBERS = ("year", "cluster", PAGE)


@dataclass(frozen=True)
class Address:
    pairs: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, Any]]) -> Self:
        return cls(tuple((name, str(value)) for name, value in pairs if str(value).strip()))

    def __str__(self) -> str:
        return urlencode(self.pairs)

    def all(self, name: str) -> list[str]:
        return [value for own, value in self.pairs if own == name]

    def get(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def number(self, name: str, default: int = 1) -> int:
        return _number(name, self.get(name)) if self.get(name) else default

    def changed(self, name: str, *values: object) -> Self:
        """With other values, or none, for one parameter. Any change leads back to the first page."""
        others = [pair for pair in self.pairs if pair[0] not in (name, PAGE)]
        return self.of([*others, *((name, value) for value in values)])

    def asked(self) -> Asked:
        words = self.get(WORDS)
        given: dict[str, Any] = {
            field: [_number(name, value) if name in _NUMBERS else value for value in self.all(name)]
            for name, field in NARROWING.items()
        }
        given |= {"pattern": words} if self.get(IS_PATTERN) else {"terms": [words] if words else []}
        return Asked(**given, variant=self.get(VARIANT) or None)

    def as_arguments(self) -> list[str]:
        """For the `ccaudit search` that finds the same documents."""
        words = [
            word
            for name, value in self.pairs
            if name in (*NARROWING, VARIANT)
            for word in (f"--{name}", value)
        ]
        if typed := self.get(WORDS):
            words += ["--", typed] if self.get(IS_PATTERN) else [f"--term={typed}"]
        return words


def _number(name: str, typed: str) -> int:
    if not (typed.isascii() and typed.isdigit() and len(typed) < 10):
        raise InputError(f"{name} is {typed[:40]!r} in the address. Give a whole number.")
    return int(typed)
