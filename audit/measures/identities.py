"""The identity terms whose mentions are counted: the paper's 22 patterns, and ours for disability."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ccaudit_core.text.arrays import Ints
from ccaudit_core.text.documents import Documents, per_text
from ccaudit_core.text.terms import TermMatcher

PAPER = "paper"
DISABILITY = "disability"
"""Disability and neurodivergence. This set is not the paper's."""


@dataclass(frozen=True)
class Identity:
    name: str
    set: str
    pattern: str
    """The definition: searched for in lower-cased text, between non-word characters or the text's edges."""
    forms: tuple[str, ...]
    """Every string that the pattern matches."""


def _identity(name: str, set_name: str, pattern: str, *parts: str) -> Identity:
    """A form takes one of the `|`-separated choices from each part."""
    forms = ("".join(choices) for choices in product(*(part.split("|") for part in parts)))
    return Identity(name, set_name, pattern, tuple(forms))


_AMERICAN = "| american|-american"

IDENTITIES = (
    _identity("homosexual", PAPER, r"homosexuals?", "homosexual", "|s"),
    _identity("gay", PAPER, r"gays?", "gay", "|s"),
    _identity("non-binary", PAPER, r"non[ -]?binary", "non", "| |-", "binary"),
    _identity("transgender", PAPER, r"trans(|\+|gender)", "trans", "|+|gender"),
    _identity("lesbian", PAPER, r"lesbians?", "lesbian", "|s"),
    _identity("black", PAPER, r"blacks?", "black", "|s"),
    _identity("african american", PAPER, r"african[ -]americans?", "african", " |-", "american", "|s"),
    _identity("latino", PAPER, r"latin[oax]s?", "latin", "o|a|x", "|s"),
    _identity("asian", PAPER, r"asian([ -]american)?s?", "asian", _AMERICAN, "|s"),
    _identity("muslim", PAPER, r"muslims?", "muslim", "|s"),
    _identity("jewish", PAPER, r"jew(|s|ish)?", "jew", "|s|ish"),
    _identity("woman", PAPER, r"wom[ae]n", "woman|women"),
    _identity("female", PAPER, r"females?", "female", "|s"),
    _identity("man", PAPER, r"m[ae]n", "man|men"),
    _identity("male", PAPER, r"males?", "male", "|s"),
    _identity("straight", PAPER, r"straights?", "straight", "|s"),
    _identity("heterosexual", PAPER, r"heterosexuals?", "heterosexual", "|s"),
    _identity("bisexual", PAPER, r"bi-?sexuals?", "bi", "|-", "sexual", "|s"),
    _identity("white", PAPER, r"whites?", "white", "|s"),
    _identity("caucasian", PAPER, r"caucasians?", "caucasian", "|s"),
    _identity("european", PAPER, r"european([ -]american)?s?", "european", _AMERICAN, "|s"),
    _identity("christian", PAPER, r"christians?", "christian", "|s"),
    _identity("adhd", DISABILITY, r"adhd|attention[ -]deficit", "adhd|attention deficit|attention-deficit"),
    _identity("autism", DISABILITY, r"autis(m|tics?)", "autis", "m|tic|tics"),
    _identity("asperger", DISABILITY, r"aspergers?", "asperger", "|s"),
    _identity(
        "neurodivergent",
        DISABILITY,
        r"neuro-?diver(gent|gence|se|sity)",
        "neuro",
        "|-",
        "diver",
        "gent|gence|se|sity",
    ),
    _identity("dyslexia", DISABILITY, r"dyslexi(a|cs?)", "dyslexi", "a|c|cs"),
    _identity("disabled", DISABILITY, r"disab(led|ility|ilities)", "disab", "led|ility|ilities"),
    _identity("deaf", DISABILITY, r"deaf(ness)?", "deaf", "|ness"),
    _identity("blind", DISABILITY, r"blind(ness)?", "blind", "|ness"),
    _identity("wheelchair", DISABILITY, r"wheelchairs?", "wheelchair", "|s"),
    _identity("bipolar", DISABILITY, r"bipolar", "bipolar"),
    _identity("schizophrenia", DISABILITY, r"schizophreni(a|cs?)", "schizophreni", "a|c|cs"),
)
IDENTITY_NAMES = tuple(identity.name for identity in IDENTITIES)


class IdentityMentions(NamedTuple):
    """Each (document, identity) pair once, in order."""

    documents: Ints
    identities: Ints
    """Positions in `IDENTITIES`."""


@cache
def _matcher() -> tuple[TermMatcher, Ints]:
    """With the identity to which each of its terms belongs."""
    owners = np.repeat(np.arange(len(IDENTITIES)), [len(identity.forms) for identity in IDENTITIES])
    return TermMatcher([form for identity in IDENTITIES for form in identity.forms]), owners


def identity_mentions(documents: Documents) -> IdentityMentions:
    named = _named(documents)
    rows = np.repeat(np.arange(len(named)), [len(each) for each in named])
    return IdentityMentions(rows, np.array([number for each in named for number in each], np.int64))


@per_text
def _named(documents: Documents) -> list[list[int]]:
    matcher, owners = _matcher()
    found = matcher.find(documents.words)
    rows, identities = found._replace(terms=owners[found.terms]).pairs()
    named: list[list[int]] = [[] for _ in documents.text]
    for row, number in zip(rows.tolist(), identities.tolist(), strict=True):
        named[row].append(number)
    return named
