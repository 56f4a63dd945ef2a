"""Which documents a search or the explorer wants: those that meet every criterion."""

from dataclasses import dataclass

import numpy as np

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.search.criteria import Criterion, Hits
from ccaudit_audit.search.passages import BenchmarkItems, Passage, Span
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents


@dataclass(frozen=True)
class Query:
    """`asking.query_of` makes one from the values of options."""

    criteria: tuple[Criterion, ...] = ()
    """The cheap ones first, since each sees only what the earlier ones left."""
    every_page: bool = False
    """Also the pages outside the chosen variant."""
    rules: tuple[str, ...] = ()
    """The codes of the filters, stages and reasons that the criteria name."""
    text_of: str | None = None
    """With `every_page`: the rule whose text is searched. None for the text before any cleaning."""

    @property
    def marked(self) -> Passage | None:
        """The criterion whose passages are shown: the last, which is the pattern if there is one."""
        return next((each for each in reversed(self.criteria) if isinstance(each, Passage)), None)

    @property
    def benchmark_items(self) -> BenchmarkItems | None:
        return next((each for each in self.criteria if isinstance(each, BenchmarkItems)), None)

    def find(self, batch: Batch) -> Hits:
        hits = self.candidates(batch)
        for criterion in self.criteria:
            if len(hits.pages):
                hits = hits.where(criterion.holds(batch, hits))
        return hits

    def mask(self, batch: Batch) -> Mask:
        """A flag for each page of the batch."""
        return np.isin(np.arange(len(batch.pages)), self.find(batch).pages)

    def spans(self, documents: Documents, first_only: bool = False) -> list[list[Span]]:
        """Every marked passage in each of any documents."""
        return self.marked.spans(documents, first_only) if self.marked else [[] for _ in documents.text]

    def candidates(self, batch: Batch) -> Hits:
        """With the text that the datasheet counted: the variant's, or that which the named rule saw."""
        if not self.every_page:
            return Hits(batch.included, np.flatnonzero(batch.chosen))
        documents = batch.verdicts[self.text_of].documents if self.text_of else batch.pages
        return Hits(documents, np.arange(len(documents)))
