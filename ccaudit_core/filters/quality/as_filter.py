"""Gopher's and FineWeb's quality rules as what-ifs, with DataTrove's limits and its names for the reasons."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ccaudit_core.filters.filter import Check, Failures, Filter, Stage, failures_of
from ccaudit_core.filters.quality.rules import DEFAULT_LIMITS, QUALITY_RULES, LimitRule, failed_rules
from ccaudit_core.filters.study import FINEWEB_QUALITY, GOPHER_QUALITY, GOPHER_REPETITION
from ccaudit_core.text.documents import Documents, per_text

# For each name that `--filter` takes: its title, and those of its stages in FineWeb's order.
QUALITY_FILTERS = {
    "gopher": (
        "the quality rules of the Gopher model's corpus",
        {GOPHER_REPETITION: "Gopher's repetition rules", GOPHER_QUALITY: "Gopher's quality rules"},
    ),
    "fineweb": ("the quality rules of the FineWeb corpus", {FINEWEB_QUALITY: "FineWeb's quality rules"}),
}


@per_text
def _values(documents: Documents) -> Iterable[dict[str, float]]:
    from ccaudit_core.filters.quality.values import measure_quality  # It loads DataTrove.

    return map(measure_quality, documents.text)


@dataclass(frozen=True)
class _Rules:
    stage: str

    @property
    def rules(self) -> list[LimitRule]:
        return [rule for rule in QUALITY_RULES if rule.reason == self.stage]

    def judge(self, documents: Documents) -> Failures:
        """As in DataTrove, a document's reason is the first rule that it fails."""
        reasons = []
        for text, values in zip(documents.text, _values(documents), strict=True):
            is_empty = {GOPHER_REPETITION: not text, FINEWEB_QUALITY: not text.strip()}.get(self.stage)
            failed = failed_rules(values, DEFAULT_LIMITS, self.rules)
            reasons.append(["empty"] if is_empty else [rule.detail for rule in failed[:1]])
        return failures_of(reasons, self.stage)

    def checks(self, document: Documents) -> Iterator[Check]:
        (values,) = _values(document)
        for rule in self.rules:
            yield Check(rule.detail, f"{rule.label}: {values[rule.measure]:,.6g}", _limit(rule))


def _limit(rule: LimitRule) -> str:
    return f"at {'least' if rule.bound == 'min' else 'most'} {DEFAULT_LIMITS[rule.key]:,g}"


def quality_filter(name: str) -> Filter:
    title, titles = QUALITY_FILTERS[name]
    stages, limits = [], []
    for stage, stage_title in titles.items():
        own = _Rules(stage)
        stages.append(Stage(stage, stage_title, judge=own.judge, checks=own.checks))
        each = (
            f"{rule.label[0].lower()}{rule.label[1:]} {_limit(rule)} ({rule.detail})" for rule in own.rules
        )
        limits.append(f"{stage_title} are DataTrove's, and ask for: {'; '.join(each)}.")
    return Filter(
        name,
        title,
        tuple(stages),
        hypothetical=True,
        method=" ".join(limits),
        limit="These rules are made for English, and remove most text in other languages.",
    )
