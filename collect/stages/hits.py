"""How far each hit comes: the domain cap, and the stage that its page's verdict lets it reach."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from ccaudit_core.filters import study as codes


class Hit(NamedTuple):
    record: str
    term: str
    domain: str
    rules: tuple[str, ...]
    """The triage rules that fired. Empty if any occurrence of the term passed them all."""
    span: tuple[int, int] = (0, 0)
    """Of the first occurrence that passed, or else of the first."""
    decided_by: tuple[str, ...] = ()
    """The thresholds of the triage that would turn its verdict if they alone moved a step."""


class TriagedPage(NamedTuple):
    """What it takes to find a WET record's own capture."""

    record: str
    url: str
    captured: str
    refers_to: str | None
    terms: tuple[str, ...]


class Outcome(NamedTuple):
    """A page's verdict without its text."""

    in_index: bool
    validated_terms: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    text_hash: str = ""
    seconds: float = 0.0
    awaits_gate: bool = False
    """Its text holds a term, and has not been measured yet."""


class TrackedHit(NamedTuple):
    hit: Hit
    track: str
    capped: bool
    stage: str
    """The last that it passed."""
    missing: str | None = None
    """Why its page has no verdict, though the track asked for it."""
    place_in_domain: int = 0
    """Counting from 1, among the year's hits that passed triage."""

    def reached(self, stage: str) -> bool:
        return codes.STAGES.index(self.stage) >= codes.STAGES.index(stage)


class DomainCap:
    """For one year and track. Each batch fills what room is left, so a further batch evicts nothing."""

    def __init__(self, cap: int, seed: int) -> None:
        self._cap, self._seed = cap, seed
        self._hits: Counter[str] = Counter()
        self.capped: set[Hit] = set()
        self.places: dict[Hit, int] = {}

    def admit(self, batch: Iterable[Hit]) -> None:
        def rank(hit: Hit) -> tuple[int, Hit]:
            return xxh3_64_intdigest(hit.record.encode(), self._seed), hit

        for hit in sorted((hit for hit in batch if not hit.rules), key=rank):
            self._hits[hit.domain] += 1
            self.places[hit] = self._hits[hit.domain]
            if self._hits[hit.domain] > self._cap:
                self.capped.add(hit)


def is_wanted(hit: Hit, track: str, capped: bool) -> bool:
    """The trend track also fetches capped hits, for rates that do not depend on sample size."""
    return not hit.rules and not (capped and track == codes.CORPUS)


def progress_of(
    hit: Hit, track: str, capped: bool, outcome: Outcome | None, is_copy: bool
) -> tuple[str, str | None]:
    """The `stage` and `missing` of its `TrackedHit`."""
    if not is_wanted(hit, track, capped):
        return codes.CANDIDATE if hit.rules else codes.TRIAGED, None
    if outcome is None or (outcome.awaits_gate and track == codes.CORPUS):
        return codes.TRIAGED, codes.PENDING
    if not outcome.in_index or codes.EXTRACTION_FAILED in outcome.reasons:
        return codes.TRIAGED, codes.PAGE_FAILED if outcome.in_index else codes.NOT_IN_INDEX
    if hit.term not in outcome.validated_terms:
        return codes.FETCHED, None
    if track != codes.CORPUS or codes.NOT_ENGLISH in outcome.reasons:
        return codes.VALIDATED, None
    if outcome.reasons:
        return codes.ENGLISH, None
    return codes.GATED if is_copy else codes.KEPT, None
