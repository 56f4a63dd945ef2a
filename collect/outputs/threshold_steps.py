"""Which thresholds decide a hit's fate: those that would change it if they alone moved a step."""

from collections.abc import Mapping

from ccaudit_collect.plan.job import Row
from ccaudit_collect.stages.hits import TrackedHit
from ccaudit_collect.stages.page_result import PageResult
from ccaudit_collect.study.model import Study
from ccaudit_collect.study.page_settings import GATE_RULES
from ccaudit_collect.study.thresholds import CAP_KEY, JACCARD_KEY, thresholds_of
from ccaudit_core.filters.quality.rules import failed_rules
from ccaudit_core.filters.study import CORPUS, ENGLISH, GATED, KEPT, SCHEMA_TYPE, VALIDATED


class ThresholdSteps:
    def __init__(self, study: Study) -> None:
        self._limits = study.pages.limits
        thresholds = thresholds_of(study)
        self._cap = next(each for each in thresholds if each.key == CAP_KEY)
        by_name = {each.name: each for each in thresholds if each.measure}
        self._gate = {rule: by_name[rule.key] for rule in GATE_RULES}

    def columns(self, each: TrackedHit, page: PageResult) -> Row:
        """A hit counts if it is kept or, on the trend track, validated.

        `lost_if` names the thresholds under whose stricter step it would not. `gained_if` names those under
        whose looser step it might, and `unfetched_if` those under which its page would have to be fetched.
        """
        counts = each.stage == (KEPT if each.track == CORPUS else VALIDATED)
        let_through = [] if counts else self._let_through(each)
        return {
            "lost_if": self._lost_if(each, page) if counts else [],
            "gained_if": self._gained_if(each, page, let_through),
            "unfetched_if": [] if page.verdict else let_through,
        }

    def _lost_if(self, each: TrackedHit, page: PageResult) -> list[str]:
        keys = list(each.hit.decided_by)
        if each.track == CORPUS and page.measured:
            keys += [CAP_KEY] * (each.place_in_domain > (self._cap.stricter or 0))
            keys += dict.fromkeys(
                threshold.key
                for rule, threshold in self._gate.items()
                if threshold.stricter is not None
                and not rule.passes(page.measured[rule.measure], threshold.stricter)
            )
            keys += [JACCARD_KEY] * page.is_borderline_copy
        return keys

    def _let_through(self, each: TrackedHit) -> list[str]:
        """The thresholds before the fetch whose looser step lets a rejected hit pass."""
        if each.hit.rules:
            return list(each.hit.decided_by)
        is_held_by_cap = each.capped and each.track == CORPUS
        return [CAP_KEY] * (is_held_by_cap and each.place_in_domain <= (self._cap.looser or 0))

    def _gained_if(self, each: TrackedHit, page: PageResult, let_through: list[str]) -> list[str]:
        if not page.verdict or each.hit.term not in page.verdict["validated_terms"]:
            return []
        if each.stage == GATED:
            return [JACCARD_KEY] * page.is_borderline_copy
        if each.stage == ENGLISH and page.measured and SCHEMA_TYPE not in page.verdict["reasons"]:
            return self._gate_openers(page.measured)
        is_out_anyway = each.track == CORPUS and page.met_gate and not page.kept_terms
        return [] if is_out_anyway else let_through

    def _gate_openers(self, measured: Mapping[str, float]) -> list[str]:
        failed = failed_rules(measured, self._limits, GATE_RULES)
        # Two thresholds that make one requirement fail together, and the looser step of either can meet it.
        met: dict[str, set[str]] = {}
        for rule in failed:
            threshold = self._gate[rule]
            if threshold.looser is not None and rule.passes(measured[rule.measure], threshold.looser):
                met.setdefault(threshold.key, set()).add(rule.detail)
        return [key for key, details in met.items() if details == {rule.detail for rule in failed}]
