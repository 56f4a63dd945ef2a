"""Sets the removed text that was read against what the pipeline counted for itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise

from ccaudit_audit.engine import Subject
from ccaudit_audit.measures.excluded.rule_counts import Record
from ccaudit_core.filters.filter import REASON, STAGE, Filter
from ccaudit_core.filters.pipeline_stats import Step


@dataclass(frozen=True)
class Reconciliation:
    stages: list[Record]
    """Where the counts agree, every step of the pipeline, whether or not it kept its removed text."""
    agrees: bool | None = None
    """None where there is nothing to compare with."""
    steps: Sequence[tuple[str, Step]] = ()
    """Each step, with the name that it goes by here."""


def reconcile(own: Filter, rules: Sequence[Record], subject: Subject) -> Reconciliation:
    """The counts agree if each stage is one step, in order, and the last step leaves the corpus."""
    rules = [rule for rule in rules if rule["filter"] == own.name]
    stages = [rule | {"has_text": True} for rule in rules if rule["level"] == STAGE]
    # The log counts whole runs, so it cannot be set against a slice or a random part.
    if not own.reported or subject.settings.reading.where or subject.corpus.drawn:
        return Reconciliation(stages)
    removing = [step.removed for step in own.reported if step.removed]
    if len(removing) > len(stages) == 1 and stages[0]["removed"] == sum(removing):
        return Reconciliation(stages)  # The text of all steps was given as one.
    waiting: list[Record] = list(stages)
    rows: list[Record] = []
    for step in own.reported:
        if waiting and _is_step(waiting[0], rules, step):
            rows.append(waiting.pop(0) | {"judged": step.judged})
        else:
            name, phrase = _free_name(step.name, [*rows, *waiting]), f"the stage “{step.name}”"
            names = dict.fromkeys(("stage", "reason", "rule", "code"), name)
            counts = {"judged": step.judged, "removed": step.removed, "has_text": not step.removed}
            rows.append({"filter": own.name, "level": STAGE, "phrase": phrase, **names, **counts})
    kept = stages[-1]["judged"] - stages[-1]["removed"]
    is_chain = all(one["judged"] - one["removed"] == next_["judged"] for one, next_ in pairwise(rows))
    if waiting or not is_chain or rows[-1]["judged"] - rows[-1]["removed"] != kept:
        return Reconciliation(stages, False, [(step.name, step) for step in own.reported])
    steps = [(row["stage"], step) for row, step in zip(rows, own.reported, strict=True)]
    return Reconciliation(rows, True, steps)


def _is_step(stage: Record, rules: Sequence[Record], step: Step) -> bool:
    if stage["removed"] != step.removed:
        return False
    listed = [rule for rule in rules if rule["stage"] == stage["stage"] and rule["level"] == REASON]
    reasons = {
        rule["reason"]: rule["removed"] for rule in listed or [stage] if rule["reason"] != stage["stage"]
    }
    return not reasons or not step.reasons or reasons == step.reasons


def _free_name(name: str, taken: Sequence[Record]) -> str:
    """DataTrove calls every filter that is a plain function "Lambda"."""
    names = {row["stage"] for row in taken}
    numbered = (f"{name} ({number})" for number in count(2))
    return next(free for free in chain([name], numbered) if free not in names)
