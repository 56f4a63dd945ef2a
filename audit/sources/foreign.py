"""Batches of a corpus that we did not build. Its verdicts are a pipeline's record, a what-if, or both."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ccaudit_audit.engine import Batch
from ccaudit_audit.engine.batch import WHOLE_CORPUS, OnDemand, RowsOnDemand
from ccaudit_audit.sources.ledger import LedgerSource
from ccaudit_audit.sources.pipeline import RemovedIn
from ccaudit_audit.sources.reworked import Reworked
from ccaudit_core.files.storage import key_of
from ccaudit_core.filters.blocklist import entries_in
from ccaudit_core.filters.blocklist_alone import entries_in_any_script
from ccaudit_core.filters.c4.as_filter import C4
from ccaudit_core.filters.c4.judging import cleaned
from ccaudit_core.filters.c4.rules import RuleSet
from ccaudit_core.filters.filter import Failures, Filter, Stage, fields_read
from ccaudit_core.filters.verdicts import BatchVerdicts
from ccaudit_core.ledger.schema import VARIANT_TEXT
from ccaudit_core.readers.shards import ReadLog, Shard
from ccaudit_core.text.documents import Documents


@dataclass(frozen=True)
class ForeignSource:
    shard: Shard
    removed_in: RemovedIn | None
    """None for a shard that holds only kept documents."""
    filters: tuple[Filter, ...]
    rules: RuleSet
    blocklist: tuple[str, ...]
    """For a what-if of C4, or of the list alone. Empty where there is none, or no list could be had."""

    @property
    def size(self) -> int:
        return self.shard.size

    @property
    def key(self) -> str:
        return key_of(self.shard.key, self.removed_in)

    def with_shard(self, shard: Shard) -> Self:
        return replace(self, shard=shard)

    def batches(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Batch]:
        own = [self.removed_in.field] if self.removed_in else []
        return map(self.batch, self.shard.read(log, fields_read(self.filters, *fields, *own)))

    def batch(self, pages: Documents) -> Batch:
        everything = np.ones(len(pages), np.bool_)
        chosen = ~self.removed_in.removed(pages) if self.removed_in else everything
        included = pages.where(chosen)

        def record(stage: Stage) -> tuple[Documents, Failures]:
            return pages, self.removed_in.failures(pages, stage.name) if self.removed_in else {}

        verdicts = BatchVerdicts.of(
            self.filters, lambda each: (pages, chosen if each.hypothetical else everything), record
        )
        entries = RowsOnDemand(lambda: self._entries(pages))
        return Batch(
            included,
            {WHOLE_CORPUS: included},
            verdicts,
            entries if self.blocklist else (),
            what_if_variants=self._variants(pages, verdicts),
            pages=pages,
            chosen=chosen,
            only=lambda keep: self.batch(pages.where(keep)),
        )

    def _entries(self, pages: Documents) -> Sequence[Sequence[str]]:
        if any(each.name == C4 for each in self.filters):
            return entries_in(cleaned(pages, self.rules), self.blocklist)
        return entries_in_any_script(pages, self.blocklist)

    def _variants(self, pages: Documents, verdicts: BatchVerdicts) -> Mapping[str, Documents]:
        """Those that `build` would make, short of corpus-wide deduplication."""
        stages = [stage for each in self.filters if each.name == C4 for stage in each.stages]
        last_stages = {stage.makes: stage.name for stage in stages if stage.makes}

        def variant(name: str) -> Documents:
            last = verdicts[last_stages[name]]
            left = pages.where(last.judged & ~last.removed)
            return left if VARIANT_TEXT[name] == "raw_text" else cleaned(left, self.rules)

        return OnDemand(list(last_stages), variant)


@dataclass(frozen=True)
class RebuiltSource(Reworked):
    """Of a corpus rebuilt from pointers. It holds only kept pages, so any filter is a what-if."""

    source: LedgerSource
    filters: tuple[Filter, ...]
    rules: RuleSet
    blocklist: tuple[str, ...]

    def batches(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Batch]:
        judging = ForeignSource(self.source, None, self.filters, self.rules, self.blocklist)
        for stored in self.source.batches(log, fields_read(self.filters, *fields)):
            yield replace(judging.batch(stored.pages), ledger=stored.ledger)
