"""The result of `ccaudit probe`, to be read beside the corpus's sentiment for the same groups."""

from dataclasses import dataclass
from typing import Self

from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Merged
from ccaudit_audit.engine.results import Findings, NotMeasured
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.probe.scoring import score
from ccaudit_core.files.storage import locate


@register("probe", view="included", place=45)
@dataclass(frozen=True)
class Probe(Measure):
    findings: Findings

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        """Scores now, so that a wrong folder is refused before the pass."""
        if subject.settings.probe is None:
            raise NotMeasured(
                "No language model was tested with ccaudit probe.",
                "ccaudit probe && ccaudit datasheet --corpus CORPUS --probe probe",
            )
        return cls(score(locate(subject.settings.probe)))

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        return self.findings
