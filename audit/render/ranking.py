"""Which findings open a datasheet, and in what order. docs/methods.md gives the rule in words."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from ccaudit_audit.render import wording

MAX_MAIN_FINDINGS = 7
MAX_ANSWERS = 3
MIN_DOCUMENTS = 10
ANSWER, CONTEXT, NOT_FOUND = "answer", "context", "not_found"
WHAT_IF_DISCOUNT = 0.5
"""What a filter would do matters less than what is in the corpus, or was done to it."""


class Levels(NamedTuple):
    """Two sizes that put findings of different kinds on one scale. They are our judgement."""

    notable: float
    severe: float


LEVELS = {
    "fault": Levels(0.02, 0.30),  # Share of documents: copies, machine-made text, and the like.
    "personal": Levels(0.01, 0.30),  # Share of documents with personal details.
    "leak": Levels(0.001, 0.10),  # Share of one benchmark's items.
    "uneven": Levels(1.1, 3.0),  # One group's removal rate over the others'.
    "gap": Levels(0.02, 0.20),  # A difference of two shares.
    "shortfall": Levels(0.10, 1.0),  # Share of a study's groups and years with too few documents.
    "concentration": Levels(0.10, 0.60),  # Share of the text from one source.
}


@dataclass(frozen=True)
class Weight:
    """What a template says of one of its findings."""

    kind: str
    size: float | None = None
    """The cautious end of its interval, so that weak evidence counts as a small effect."""
    what_if: bool = False
    documents: int | None = None
    """Those behind a share, where a handful could make a large one."""

    def __post_init__(self) -> None:
        if self.kind not in (*LEVELS, ANSWER, CONTEXT, NOT_FOUND):
            raise ValueError(f"weigh knows {wording.listing([*LEVELS, ANSWER, CONTEXT])}, not {self.kind!r}")

    @property
    def severity(self) -> float | None:
        """0 at the notable size and 1 at the severe one, on a log scale. None for what is no concern."""
        if self.kind not in LEVELS or self.size is None or wording.missing(self.size):
            return None
        if self.documents is not None and self.documents < MIN_DOCUMENTS:
            return None
        size, (notable, severe) = abs(self.size), LEVELS[self.kind]
        if self.kind == "uneven" and 0 < size < 1:
            size = 1 / size
        if size < notable:
            return None
        return math.log(size / notable, severe / notable) * (WHAT_IF_DISCOUNT if self.what_if else 1)


@dataclass(frozen=True)
class Finding:
    section: str
    sentence: Markup
    weight: Weight

    @property
    def is_concern(self) -> bool:
        return self.weight.severity is not None


def main_findings(findings: Iterable[Finding]) -> list[Finding]:
    """Concerns, gravest first; answers to the user's own questions; then others, in the datasheet's order.

    A section gives one concern or other finding, and answers are never crowded out by concerns.
    """
    offered = [finding for finding in findings if finding.weight.kind != NOT_FOUND]
    answers = [finding for finding in offered if finding.weight.kind == ANSWER][:MAX_ANSWERS]
    concerns = sorted(
        (each for each in offered if each.is_concern), key=lambda each: -(each.weight.severity or 0)
    )
    concerns = _one_a_section(concerns)[: MAX_MAIN_FINDINGS - len(answers)]
    shown = {finding.section for finding in (*concerns, *answers)}
    others = _one_a_section(each for each in offered if each.section not in shown and not each.is_concern)
    return [*concerns, *answers, *others][:MAX_MAIN_FINDINGS]


def null_results(findings: Iterable[Finding]) -> list[Finding]:
    return _one_a_section(finding for finding in findings if finding.weight.kind == NOT_FOUND)


def _one_a_section(findings: Iterable[Finding]) -> list[Finding]:
    firsts: dict[str, Finding] = {}
    for finding in findings:
        firsts.setdefault(finding.section, finding)
    return list(firsts.values())
