"""Finds the explicit signs of machine-made text that `machine_signs.toml` lists."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ccaudit_audit.engine import Search
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.patterns import Pattern, PatternSet


@dataclass(frozen=True)
class Sign:
    label: str
    phrases: tuple[str, ...] = ()
    clue: str = ""
    ignore_case: bool = False
    needs_two: bool = False
    """One of its phrases is no sign without a different one."""
    hosts: tuple[str, ...] = ()
    checked: int = 0
    correct: int = 0

    @property
    def regex(self) -> str:
        return rf"\b(?{'' if self.ignore_case else '-'}i:{'|'.join(self.phrases)})\b"

    @property
    def search(self) -> Search:
        if self.hosts:
            return Search.of(domain=self.hosts)
        then_another = rf"({self.regex})(?=(?s:.*)(?!\1\b)(?1))"
        return Search.of(pattern=then_another if self.needs_two else self.regex)


@cache
def signs() -> dict[str, Sign]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {name: Sign(**fields) for name, fields in listed.items()}


@cache
def _phrases() -> PatternSet:
    return PatternSet(
        [Pattern(name, each.regex, each.clue) for name, each in signs().items() if each.phrases]
    )


def find_signs(documents: Documents) -> dict[str, Mask]:
    found = {name: np.zeros(len(documents), np.bool_) for name in signs()}
    wordings = defaultdict(set)
    for document, name, start, end in _phrases().search(documents):
        wordings[document, name].add(documents.text[document][start:end])
    for (document, name), distinct in wordings.items():
        found[name][document] = len(distinct) > 1 or not signs()[name].needs_two
    for name, sign in signs().items():
        if sign.hosts:
            endings = tuple(f".{host}" for host in sign.hosts)
            found[name][:] = [f".{site}".endswith(endings) for site in documents.sites]
    return found
