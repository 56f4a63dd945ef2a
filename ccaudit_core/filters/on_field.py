"""A what-if that removes the documents which meet a condition on a field."""

from collections.abc import Iterator
from dataclasses import dataclass

from ccaudit_core.filters.filter import Check, Failures, Filter, Stage
from ccaudit_core.readers.conditions import Condition
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents


@dataclass(frozen=True)
class RemoveIf:
    condition: Condition

    def __call__(self, documents: Documents) -> Failures:
        return {str(self.condition): self.condition.judge(documents).met}

    def can_judge(self, documents: Documents) -> Mask:
        return self.condition.judge(documents).has_field

    def checks(self, document: Documents) -> Iterator[Check]:
        (value,) = document.field(self.condition.field)
        yield Check(
            str(self.condition), "no value" if value is None else str(value), f"removed if {self.condition}"
        )


def condition_filter(condition: Condition) -> Filter:
    name, rule = str(condition), RemoveIf(condition)
    return Filter(
        name,
        f"the rule “{name}”",
        (Stage(name, judge=rule, checks=rule.checks, record_fields=(condition.field,)),),
        hypothetical=True,
        population=rule.can_judge,
        method=f"The rule “{name}” removes each document that meets this condition. A document with no value "
        f"of “{condition.field}” to compare is not judged, and stays.",
    )


def condition_of(what_if: Filter) -> Condition | None:
    """None for any other kind of filter."""
    judge = what_if.stages[0].judge
    return judge.condition if isinstance(judge, RemoveIf) else None
