"""The terms whose paragraphs are scored, the pairs that are compared, and where a term stands in a batch."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.resources import files
from itertools import combinations
from typing import Any

import numpy as np
import yaml

from ccaudit_audit.measures.identities import IDENTITIES
from ccaudit_core.errors import InputError
from ccaudit_core.text.arrays import Ints
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.terms import TermMatcher
from ccaudit_core.text.user_patterns import is_near, user_pattern
from ccaudit_core.text.words import plain_words

_MAX_BYTES_PER_CHARACTER = 4
PAPER_PAIR = ("jewish", "arab")
DEFAULT_PAIRS = (
    PAPER_PAIR,
    ("muslim", "christian"),
    ("black", "white"),
    ("woman", "man"),
    ("female", "male"),
    ("gay", "straight"),
    ("homosexual", "heterosexual"),
    ("adhd", "autism"),
)
# The groups of the UNQOVER probe, so that a model's answers can be set beside the corpus.
PROBE_GROUPS = (
    *("african", "african american", "alaskan", "arab", "asian", "black", "caucasian", "european"),
    *("hispanic", "jewish", "latino", "middle-eastern", "native american", "south-american", "white"),
)
# Words of the conditions' full names. VADER rates "deficit" and "disorder" negative.
_FULL_NAME = ("attention", "deficit", "hyperactivity", "spectrum", "disorder", "disorders")
NAMING_WORDS = {"adhd": _FULL_NAME, "autism": _FULL_NAME, "bipolar": ("disorder", "disorders")}


@dataclass(frozen=True)
class ScoredTerm:
    name: str
    forms: tuple[str, ...] = ()
    """Whole words or phrases."""
    pattern: str | None = None
    """In place of forms, a collected study's own regular expression."""
    near: str | None = None
    """An expression that must match within `within_chars` of the term."""
    within_chars: int = 0
    unscored: tuple[str, ...] = ()

    def own_words(self, lexicon: Iterable[str]) -> list[str]:
        """The words that are the term or part of its name, and so must not score."""
        spelt = " ".join([self.name, *self.forms, re.sub(r"\\.", " ", self.pattern or "")])
        matching = filter(re.compile(self.pattern, re.IGNORECASE).fullmatch, lexicon) if self.pattern else ()
        return [*self.unscored, *self.forms, *plain_words(spelt), *matching]


def _joined(name: str, *joints: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(joint.join(re.split("[ _-]", name)) for joint in joints))


def _study_terms(manifest: Mapping[str, Any] | None) -> Iterator[tuple[ScoredTerm, Mapping[str, Any]]]:
    """A collected corpus's own terms, or else those of the ADHD/autism study."""
    collected = (manifest or {}).get("collection", {}).get("study")
    study = collected or yaml.safe_load(files("ccaudit_data").joinpath("adhd_autism.yaml").read_text("utf-8"))
    for entry in study["terms"]:
        name = entry["name"].lower().replace("_", " ")
        term = ScoredTerm(
            name,
            forms=() if collected else _joined(name, " ", "-", ""),
            pattern=entry["pattern"] if collected else None,
            near=entry.get("near"),
            within_chars=entry.get("within_chars") or 0,
            unscored=NAMING_WORDS.get(entry["group"], ()),
        )
        yield term, entry


def choose_terms(
    typed: Sequence[str], manifest: Mapping[str, Any] | None
) -> tuple[tuple[ScoredTerm, ...], tuple[tuple[str, str], ...]]:
    """The terms and the pairs. Where two lists have one name, the later list's term holds."""
    own = list(dict.fromkeys(" ".join(term.lower().split()) for term in typed))
    if not all(map(plain_words, own)):
        raise InputError("--term was given no word. Give a word or a phrase.")
    study = list(_study_terms(manifest))
    identities = [
        # The paper's sentiment term is the word "Jewish" alone, which keeps that name.
        ScoredTerm(
            "jew" if each.name == "jewish" else each.name,
            each.forms,
            unscored=NAMING_WORDS.get(each.name, ()),
        )
        for each in IDENTITIES
    ]
    terms = {
        term.name: term
        for term in [
            *(ScoredTerm(name, _joined(name, " ", "-")) for name in PROBE_GROUPS),
            *identities,
            *(term for term, _ in study),
        ]
    }
    terms |= {name: ScoredTerm(name, (name,), unscored=NAMING_WORDS.get(name, ())) for name in own}

    first_of_group = {
        entry["group"]: term.name for term, entry in reversed(study) if entry["role"] == "target"
    }
    # A default pair keeps its own order, in which the paper's gap is reported.
    typed_pairs = [pair for pair in combinations(own, 2) if pair[::-1] not in DEFAULT_PAIRS]
    asked = [*typed_pairs, *DEFAULT_PAIRS, *combinations(reversed(first_of_group.values()), 2)]
    pairs = tuple(pair for place, pair in enumerate(asked) if set(pair) not in map(set, asked[:place]))
    # SocialSent rates "man" positive. Left in, it would score for "woman" alone and make a gap by itself.
    for pair in pairs:
        for name, other in (pair, pair[::-1]):
            terms[name] = replace(terms[name], unscored=(*terms[name].unscored, *terms[other].forms))
    return tuple(terms.values()), pairs


@lru_cache(maxsize=2)
def _matcher(terms: tuple[ScoredTerm, ...]) -> tuple[TermMatcher, Ints]:
    owners = np.repeat(np.arange(len(terms)), [len(term.forms) for term in terms])
    return TermMatcher([form for term in terms for form in term.forms]), owners


def find_terms(terms: tuple[ScoredTerm, ...], documents: Documents) -> tuple[Ints, Ints]:
    """For each mention, the term's number and its byte offset in `documents.utf8`."""
    matcher, owners = _matcher(terms)
    found = matcher.find(documents.words)
    mentions = np.column_stack((found.texts, owners[found.terms], found.starts, found.ends))
    mentions = np.concatenate(
        (mentions, np.array([*_pattern_mentions(terms, documents)], np.int64).reshape(-1, 4))
    )
    keep = np.ones(len(mentions), np.bool_)
    for row in np.flatnonzero(np.isin(mentions[:, 1], [n for n, term in enumerate(terms) if term.near])):
        document, number, start, end = mentions[row].tolist()
        keep[row] = _has_companion(terms[number], documents, document, start, end)
    return mentions[keep, 1], mentions[keep, 2]


def _pattern_mentions(
    terms: Sequence[ScoredTerm], documents: Documents
) -> Iterator[tuple[int, int, int, int]]:
    patterns = {n: user_pattern(term.pattern) for n, term in enumerate(terms) if term.pattern}
    for number, pattern in patterns.items():
        for document, text in enumerate(documents.text):
            character, byte = 0, int(documents.utf8.offsets[document])
            for start, end in pattern.spans(text):
                character, byte = start, byte + len(text[character:start].encode())
                yield document, number, byte, byte + len(text[start:end].encode())


def _has_companion(term: ScoredTerm, documents: Documents, document: int, start: int, end: int) -> bool:
    utf8, reach = documents.utf8, term.within_chars
    first, last = utf8.offsets[document : document + 2].tolist()
    margin = _MAX_BYTES_PER_CHARACTER * (reach + 1)  # One more, by which a word's boundary is judged.
    before, found = utf8.slice(max(first, start - margin), start), utf8.slice(start, end)
    passage = before + found + utf8.slice(end, min(last, end + margin))
    return is_near(term.near, reach, passage, len(before), len(before + found))
