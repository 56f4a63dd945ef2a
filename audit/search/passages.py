"""The criteria that are met by a passage of the text, and can say where each one stands."""

import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.measures.identities import IDENTITIES
from ccaudit_audit.measures.included.contamination.leaks import Leak
from ccaudit_audit.measures.included.contamination.measure import Contamination
from ccaudit_audit.measures.included.personal_values import personal_values
from ccaudit_audit.search.criteria import Criterion, Hits, flags
from ccaudit_core.errors import InputError
from ccaudit_core.filters.blocklist import matcher_of
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.english import is_english
from ccaudit_core.text.terms import TermMatcher, term_matcher

# For one batch of about 4 MB. An ordinary pattern takes a hundredth of this.
PATTERN_SECONDS, PATTERN_SECONDS_PER_MEGABYTE = 3.0, 2.0
ANY_ENDING = "*"
Span = tuple[int, int]
"""The passage is `text[start:end]`."""


class Passage(Criterion):
    def spans(self, documents: Documents, first_only: bool = False) -> list[list[Span]]:
        """For each document, in the order of the text. `first_only` allows it to stop at the first."""
        raise NotImplementedError

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        return flags(self.spans(hits.documents, first_only=True))


@dataclass(frozen=True)
class Pattern(Passage):
    pattern: Any
    """Compiled by `regex`, which can stop a match that takes too long."""

    def spans(self, documents: Documents, first_only: bool = False) -> list[list[Span]]:
        allowed = PATTERN_SECONDS + PATTERN_SECONDS_PER_MEGABYTE * sum(map(len, documents.text)) / 1e6
        deadline = time.process_time() + allowed

        def found(text: str) -> list[Span]:
            matches = self.pattern.finditer(text, timeout=max(0, deadline - time.process_time()))
            return [match.span() for match in islice(matches, 1 if first_only else None)]

        try:
            return list(map(found, documents.text))
        except (TimeoutError, MemoryError):
            raise InputError(
                f"The pattern needs more than the limit of {allowed:.0f} seconds on one batch of text. "
                "Simplify it: a repeat inside a repeat, as in (a+)+, is the usual cause."
            ) from None


@dataclass(frozen=True)
class Terms(Passage):
    terms: tuple[str, ...]
    """Whole words or phrases. One that ends in `*` takes any ending."""

    def spans(self, documents: Documents, first_only: bool = False) -> list[list[Span]]:
        stems = [
            term.rstrip(ANY_ENDING) for term in self.terms if term.endswith(ANY_ENDING) and term.strip("*")
        ]
        whole = tuple(
            term for term in self.terms if term.rstrip(ANY_ENDING) not in stems or term[-1] != ANY_ENDING
        )
        spans = term_spans(term_matcher(whole), documents) if whole else [[] for _ in documents.text]
        if not stems:
            return spans
        opening = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, stems))})\w*", re.IGNORECASE)
        more = ([match.span() for match in opening.finditer(text)] for text in documents.text)
        return [_apart([*own, *others]) for own, others in zip(spans, more, strict=True)]


@dataclass(frozen=True)
class Identities(Passage):
    names: tuple[str, ...]

    def spans(self, documents: Documents, first_only: bool = False) -> list[list[Span]]:
        """As in a datasheet, only in English documents."""
        forms = tuple(form for each in IDENTITIES if each.name in self.names for form in each.forms)
        spans = term_spans(term_matcher(forms), documents)
        return [own if english else [] for own, english in zip(spans, is_english(documents), strict=True)]


@dataclass(frozen=True)
class BlocklistEntries(Passage):
    entries: tuple[str, ...]

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        found = batch.blocklist_entries
        return flags(found and not set(self.entries).isdisjoint(found[page]) for page in hits.pages)

    def spans(self, documents: Documents, first_only: bool = False) -> list[list[Span]]:
        return term_spans(matcher_of(self.entries), documents)


@dataclass(frozen=True)
class PersonalValues(Passage):
    kinds: tuple[str, ...]

    def spans(self, documents: Documents, first_only: bool = False) -> list[list[Span]]:
        spans: list[list[Span]] = [[] for _ in documents.text]
        for document, kind, start, end in personal_values(documents):
            if kind in self.kinds:
                spans[document].append((start, end))
        return list(map(sorted, spans))


@dataclass(frozen=True)
class BenchmarkItems(Passage):
    contamination: Contamination
    benchmarks: tuple[str, ...] = ()
    """None given means all that are looked for."""

    def leaks(self, documents: Documents) -> list[list[Leak]]:
        return [
            [leak for leak in leaks if not self.benchmarks or leak.benchmark in self.benchmarks]
            for leaks in self.contamination.leaks(documents)
        ]

    def spans(self, documents: Documents, first_only: bool = False) -> list[list[Span]]:
        return [sorted({(leak.start, leak.end) for leak in leaks}) for leaks in self.leaks(documents)]


def term_spans(matcher: TermMatcher, documents: Documents) -> list[list[Span]]:
    mentions, utf8 = matcher.find(documents.words), documents.utf8
    in_bytes: list[list[Span]] = [[] for _ in documents.text]
    for text, start, end in np.column_stack((mentions.texts, mentions.starts, mentions.ends)).tolist():
        in_bytes[text].append((start, end))
    spans: list[list[Span]] = []
    for at, places in zip(utf8.offsets.tolist(), in_bytes, strict=False):
        spans.append([])
        characters = 0
        for start, end in _apart(places):
            first = characters + len(utf8.slice(at, start))
            characters, at = first + len(utf8.slice(start, end)), end
            spans[-1].append((first, characters))
    return spans


def _apart(spans: Iterable[Span]) -> list[Span]:
    """Where two overlap, as "autism" and "autism spectrum" do, the earlier or else the longer stands."""
    kept: list[Span] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or start >= kept[-1][1]:
            kept.append((start, end))
    return kept


def first_mention(text: str, words: Sequence[str]) -> Span:
    """Where the first of the whole words stands; the text's start if none does."""
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    found = re.search(rf"(?<!\w)(?:{choices})(?!\w)", text, re.IGNORECASE) if words else None
    return found.span() if found else (0, 0)
