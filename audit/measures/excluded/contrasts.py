"""Which removed pages a measure sets against the kept ones."""

from dataclasses import dataclass

import numpy as np

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.subject import Subject
from ccaudit_core.filters.c4.rules import BLOCKLIST, REASONS, variant_rules
from ccaudit_core.filters.reasons import ANY, SUPPLIED
from ccaudit_core.filters.verdicts import Verdicts
from ccaudit_core.ledger.schema import STUDY_VARIANT


def leading_reason(subject: Subject) -> str | None:
    """The removals that the paper studies: the blocklist's, or those that the user supplied."""
    return next((reason for reason in (SUPPLIED, BLOCKLIST) if reason in subject.reasons), None)


@dataclass(frozen=True)
class Contrast:
    """One rule's removals, or those of all the rules that make the chosen variant."""

    reason: str
    rules: tuple[str, ...]

    def verdicts(self, batch: Batch) -> Verdicts:
        if self.reason != ANY:
            return batch.verdicts[self.reason]
        removed = np.logical_or.reduce([batch.verdicts[rule].removed for rule in self.rules])
        # On the text before cleaning, since cleaning may have left none.
        return Verdicts(batch.pages, batch.chosen | removed, removed)


def contrasts(subject: Subject) -> tuple[Contrast, ...]:
    leading, rules = leading_reason(subject), rules_of_variant(subject)
    together = () if rules == (leading,) else (Contrast(ANY, rules),)
    return (Contrast(leading, (leading,)), *together) if leading else together


def rules_of_variant(subject: Subject) -> tuple[str, ...]:
    """A ledger also holds the verdicts of rules that do not bear on the chosen variant."""
    if not subject.manifest:
        return tuple(subject.reasons)
    if subject.variant == STUDY_VARIANT:
        return tuple(rule for rule in subject.reasons if rule not in REASONS)
    return variant_rules(subject.reasons)[subject.variant]
