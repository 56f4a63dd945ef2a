"""All that is known of one WET record when its year is done."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ccaudit_collect.plan.job import Row, WetFile
from ccaudit_collect.stages.hits import TrackedHit
from ccaudit_core.filters.study import CORPUS, KEPT, VALIDATED
from ccaudit_core.text.documents import Documents


@dataclass(frozen=True)
class PageResult:
    file: WetFile
    batches: Mapping[str, int]
    scanned: Row
    hits: Sequence[TrackedHit]
    verdict: Row | None
    copy_of: str | None
    is_borderline_copy: bool
    """A step in the threshold of likeness would make it a near-duplicate, or end its being one."""

    @cached_property
    def id(self) -> str:
        """The ledger's, which repeat captures with the same text share."""
        return self.id_with(self.scanned["text"])

    def id_with(self, text: str) -> str:
        return f"{Documents.of([text], url=[self.scanned['url'] or None]).ids[0]:016x}"

    @property
    def corpus_hits(self) -> list[TrackedHit]:
        return [each for each in self.hits if each.track == CORPUS]

    @property
    def met_gate(self) -> bool:
        return any(each.reached(VALIDATED) for each in self.corpus_hits)

    @property
    def measured(self) -> Mapping[str, float] | None:
        return self.verdict["measured"] if self.verdict and self.met_gate else None

    @property
    def kept_terms(self) -> list[str]:
        """Empty unless the page is in the study."""
        return [each.hit.term for each in self.hits if each.stage == KEPT]

    def stated(self, column: str) -> str | None:
        """A text column of the verdict, if the page has one."""
        return self.verdict[column] if self.verdict else None
