"""The study's thresholds, each with the values that lie a step to either side of it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ccaudit_collect.study.model import Study
from ccaudit_collect.study.page_settings import SUBSTANCE_RULES
from ccaudit_core.filters.quality.rules import DEFAULT_LIMITS, QUALITY_RULES
from ccaudit_core.filters.study import DIRECTORY_PAGE, DOMAIN_CAP, NEAR_DUPLICATE

CAP_KEY, JACCARD_KEY = "triage.domain_cap", "pages.duplicates.min_jaccard"
STEP = 0.2
_STEP_FROM_ONE = 0.02
_DIRECTORY_LABELS = {
    "min_score": "signs needed",
    "min_separators_per_1000": "separators per 1,000 characters",
    "min_short_fragments": "short fragments",
    "min_short_fragment_share": "share of fragments that are short",
    "max_sentence_ends_per_1000": "sentence ends per 1,000 characters",
    "min_separators_per_1000_without_narrative": "separators per 1,000 characters, if few sentences",
    "min_capitalised_share": "share of words with a capital",
    "min_single_letters": "letters that stand alone",
    "min_lexicon_entries": "words typical of directories",
}


class Threshold(NamedTuple):
    key: str
    """Its place in the study file, with dots."""
    label: str
    reason: str
    value: float
    stricter: float | None
    """A step towards removing more. None where there is no room for one."""
    looser: float | None
    measure: str | None = None
    """The field of the ledger's `measured` that is held against it, if there is one."""
    bound: Literal["min", "max"] | None = None

    @property
    def name(self) -> str:
        return self.key.rpartition(".")[2]


def thresholds_of(study: Study) -> list[Threshold]:
    """In the order of the stages. A threshold that applies to two measured values is listed twice."""
    cap, jaccard = study.triage.domain_cap, study.pages.duplicates.min_jaccard
    return [
        *directory_thresholds(study),
        Threshold(CAP_KEY, "Yearly limit on pages per domain", DOMAIN_CAP, cap, *_down_and_up(cap)),
        *_gate_thresholds(study),
        Threshold(
            JACCARD_KEY, "Likeness of near-duplicates", NEAR_DUPLICATE, jaccard, *_down_and_up(jaccard)
        ),
    ]


def directory_thresholds(study: Study) -> Iterator[Threshold]:
    for name, label in _DIRECTORY_LABELS.items():
        down, up = _down_and_up(value := getattr(study.triage.directory, name))
        # These say what makes a page a directory, so a lower minimum removes more.
        moves = (down, up) if name.startswith("min_") else (up, down)
        yield Threshold(f"triage.directory.{name}", f"Directory: {label}", DIRECTORY_PAGE, value, *moves)


def _gate_thresholds(study: Study) -> Iterator[Threshold]:
    limits = study.pages.limits
    for part, rules in (("quality", QUALITY_RULES), ("substance", SUBSTANCE_RULES)):
        for rule in rules:
            value = limits[rule.key]
            down, up = _down_and_up(value, from_zero=DEFAULT_LIMITS.get(rule.key, 1))
            stricter, looser = (up, down) if rule.bound == "min" else (down, up)
            key = f"pages.{part}.{rule.key}"
            yield Threshold(key, rule.label, rule.reason, value, stricter, looser, rule.measure, rule.bound)


def _down_and_up(value: float, from_zero: float = _STEP_FROM_ONE) -> tuple[float | None, float]:
    """A step is a fifth of the value or, for a share over a half, of what it lacks to reach 1."""
    step: float
    if isinstance(value, int):
        step = max(1, round(STEP * value))
    elif value == 0:
        step = from_zero
    else:
        step = STEP * (1 - value if 0.5 < value <= 1 else value) or _STEP_FROM_ONE
    return round(value - step, 6) if value else None, round(value + step, 6)
