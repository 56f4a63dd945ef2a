"""What people made of a blind sample of kept and removed pages: see `ccaudit review`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Merged, Rows
from ccaudit_audit.engine.results import Findings, NotMeasured
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.review.drawing import TALLY, tally
from ccaudit_audit.review.estimates import summarise
from ccaudit_audit.review.labels import Review, read_reviews

_COMMAND = "ccaudit review --corpus CORPUS --out review.xlsx"
_OTHER_RUN = (
    "The labelled sample was drawn from other pages or other verdicts than this run's. Use the corpus, "
    "group, rules and blocklist that it was drawn with, or draw a new one."
)


@register("hand_check", view="excluded", place=90)
@dataclass(frozen=True)
class HandCheck(Measure):
    reasons: tuple[str, ...]
    """The pass only checks that the labels are about this corpus, so new labels need no new pass."""

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        reviews = _reviews(subject)
        if not any(review.coders for review in reviews):
            lack = (
                "The review sheets hold no label yet." if subject.settings.labels else "No labels were given."
            )
            raise NotMeasured(f"{lack} Draw a sample, label it, and give the sheet to --labels.", _COMMAND)
        reasons = {reason for review in reviews for reason in review.key.tally}
        if not reasons <= set(subject.reasons):
            raise NotMeasured(_OTHER_RUN, _COMMAND)
        return cls(tuple(sorted(reasons)))

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"tally": TALLY}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        return {"tally": tally(batch, self.reasons)}

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        reviews, now = _reviews(subject), merged.frame("tally").set_index("reason")
        if any(now.loc[rule].tolist() != then for each in reviews for rule, then in each.key.tally.items()):
            raise NotMeasured(_OTHER_RUN, _COMMAND)
        return summarise(reviews)


def _reviews(subject: Subject) -> list[Review]:
    return read_reviews(subject.settings.labels)
