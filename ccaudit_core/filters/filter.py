"""A filter: stages in order, each of which judges what the earlier ones left."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ccaudit_core.errors import InputError
from ccaudit_core.filters.pipeline_stats import Step
from ccaudit_core.filters.reasons import ANY, DATATROVE, SUPPLIED, describe
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents

Failures = Mapping[str, Mask]
"""By reason, the documents that fail for it. A document can fail for several."""
WHOLE, STAGE, REASON = "filter", "stage", "reason"
"""The levels of a rule."""
MAX_REASONS = 200
MAX_REASON_CHARACTERS = 80


class Check(NamedTuple):
    """What one rule measured in one document, in words for a reader."""

    reason: str
    measured: str
    threshold: str


@dataclass(frozen=True)
class Stage:
    """It travels to workers by pickle, and its `repr` must hold all that decides its verdicts."""

    name: str
    """As the tables spell it. No two stages of a run share one."""
    title: str = ""
    """What a sentence calls it, as "the blocklist". Without one it is "the stage “NAME”"."""
    reasons: tuple[str, ...] = ()
    """Our own reason codes, in order. A user's stage lists none: its reasons are taken as they are met."""
    judge: Callable[[Documents], Failures] | None = None
    """For a what-if, given only the documents that reach the stage. A recorded stage has none."""
    reads: Callable[[Documents], Documents] | None = None
    """Gives the text that the stage sees, where that is not the text as it stands."""
    checks: Callable[[Documents], Iterable[Check]] | None = field(default=None, repr=False)
    """For one document, the values behind the verdict."""
    dropped_lines: Callable[[Documents], Iterable[str]] | None = None
    """For one document, the lines that the stage cuts out of it."""
    record_fields: tuple[str, ...] = ()
    """The fields that `judge` and `checks` read."""
    makes: str | None = None
    """The variant that is left after it."""

    @property
    def label(self) -> str:
        return self.title.removeprefix("the ").removeprefix("study's ") or self.name


@dataclass(frozen=True)
class Filter:
    name: str
    title: str
    """What a sentence calls it, as "C4's rules"."""
    stages: tuple[Stage, ...]
    hypothetical: bool = False
    """A what-if judges the corpus as it stands. A recorded filter made the corpus."""
    population: Callable[[Documents], Mask] | None = None
    """For a what-if that judges only some documents: a sample, or those that have a field."""
    method: str = ""
    """Whole sentences that say what it does and whom it judges, with every threshold."""
    limit: str = ""
    """Whole sentences on what its numbers cannot show."""
    for_comparison: bool = False
    """It is recorded, but did not make the chosen variant. Its counts stand beside the others'."""
    focus: str | None = None
    """The stage that is described where none stands out, and whose removals alone are clustered."""
    term_patterns: tuple[str, ...] = ()
    """For a study, those of the terms for which its pages were collected."""
    reported: tuple[Step, ...] = field(default=(), repr=False)
    """The pipeline's own counts, where it left any."""

    def rules(self, met: Mapping[str, Sequence[str]] | None = None) -> list["Rule"]:
        """The whole filter, then each stage followed by its reasons. `met` lists those that a pass found.

        What holds only one part is not listed apart from it.
        """
        title, rules = self.title, []
        # A pipeline's log can hold steps whose removed text is not at hand.
        lacks_some = sum(step.removed > 0 for step in self.reported) > len(self.stages)
        if lacks_some and [stage.name for stage in self.stages] != [SUPPLIED]:
            title = "the part of the filtering whose removed text was supplied"
        if len(self.stages) > 1:
            rules.append(Rule(self.name, ANY, ANY, WHOLE, self.name, title, f"all stages ({self.name})"))
        for stage in self.stages:
            reasons = stage.reasons or (met or {}).get(stage.name, ())
            phrase = stage.title or (f"the stage “{stage.name}”" if len(self.stages) > 1 else title)
            only = reasons[0] if len(reasons) == 1 else stage.name
            rules.append(Rule(self.name, stage.name, only, STAGE, stage.name, phrase, stage.label))
            for reason in reasons if len(reasons) > 1 else ():
                code = reason if stage.reasons else f"{stage.name}/{reason}"
                label = describe(reason) if stage.reasons else DATATROVE.get(reason, reason)
                rules.append(Rule(self.name, stage.name, reason, REASON, code, f"the rule “{label}”", label))
        return rules

    @property
    def main_rule(self) -> "Rule":
        """Its focus, or else all of it."""
        rules = self.rules()
        return next((rule for rule in rules if rule.code == self.focus), rules[0])

    def described(self) -> dict[str, Any]:
        """What the results say of it."""
        stages = [
            {"name": each.name, "label": each.label, "reasons": list(each.reasons), "makes": each.makes}
            for each in self.stages
        ]
        about = ("name", "title", "hypothetical", "for_comparison", "method", "limit")
        return {name: getattr(self, name) for name in about} | {"stages": stages}


class Rule(NamedTuple):
    """A filter, a stage or a reason, with its names. A whole filter has `any` for stage and reason."""

    filter: str
    stage: str
    reason: str
    """For a stage of several reasons, the stage's name."""
    level: str
    code: str
    """What `--reason` takes, and the key of its verdicts."""
    phrase: str
    """For a sentence."""
    label: str
    """For a row of a table."""


def failures_of(reasons: Sequence[Iterable[str]], source: str) -> dict[str, Mask]:
    """From each document's reasons. `source` says where they come from, for an error message."""
    failed: dict[str, Mask] = {}
    for row, own in enumerate(reasons):
        for reason in own:
            name = " ".join(reason.split())[:MAX_REASON_CHARACTERS]
            if name not in failed:
                failed[name] = np.zeros(len(reasons), np.bool_)
            failed[name][row] = True
        if len(failed) > MAX_REASONS:
            raise InputError(
                f"{source}: there are more than {MAX_REASONS} different reasons. A reason is a short name "
                "that many documents share, without a document's own score or text."
            )
    return dict(sorted(failed.items()))


def fields_read(filters: Sequence[Filter], *others: str) -> list[str]:
    own = (name for each in filters for stage in each.stages if stage.judge for name in stage.record_fields)
    return list(dict.fromkeys((*others, *own)))


def require_distinct(filters: Sequence[Filter]) -> None:
    seen: set[str] = set()
    for each in filters:
        names = [stage.name for stage in each.stages]
        if twice := [name for name in names if name in {ANY, *seen} or names.count(name) > 1]:
            raise InputError(f"The name {twice[0]!r} is taken, so no stage can have it. Rename the stage.")
        seen |= {each.name, *names}
