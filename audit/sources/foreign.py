"""Batches of a corpus that we did not build: all is included, and verdicts are a what-if or supplied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from ccaudit_audit.engine.batch import (
    BLOCKLIST,
    SUPPLIED,
    WHOLE_CORPUS,
    Batch,
    OnDemand,
    RowsOnDemand,
    Verdicts,
    holds_any,
)
from ccaudit_core.files.storage import key_of
from ccaudit_core.filters.blocklist import entries_in
from ccaudit_core.filters.c4.judging import Judgement, judge, variant_members
from ccaudit_core.filters.c4.rules import STAGES_PASSED, RuleSet
from ccaudit_core.readers.shards import ReadLog, Shard
from ccaudit_core.text.documents import Documents


@dataclass(frozen=True)
class _ForeignSource:
    shard: Shard
    blocklist: tuple[str, ...]
    """Empty where no list could be had."""

    @property
    def size(self) -> int:
        return self.shard.size

    def _entries(self, documents: Documents) -> Sequence[Sequence[str]]:
        if not self.blocklist:
            return ()
        return RowsOnDemand(lambda: entries_in(documents, self.blocklist))


@dataclass(frozen=True)
class WhatIfSource(_ForeignSource):
    """Every rule judges every document. The blocklist reads the text as it stands."""

    rules: RuleSet

    @property
    def key(self) -> str:
        return key_of(self.shard.key, self.blocklist, self.rules)

    def batches(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Batch]:
        return map(self._batch, self.shard.read(log, fields))

    def _batch(self, documents: Documents) -> Batch:
        entries, everything = self._entries(documents), np.ones(len(documents), np.bool_)
        judgement = cache(partial(judge, documents, self.rules))

        def verdicts(reason: str) -> Verdicts:
            removed = holds_any(entries) if reason == BLOCKLIST else judgement().failed[reason]
            return Verdicts(documents, everything, removed)

        reasons = what_if_reasons(self.rules, self.blocklist)
        variants = [name for name in STAGES_PASSED if self.blocklist or name != "en"]
        built = cache(lambda: self._as_built(documents, judgement()))
        return Batch(
            documents,
            {WHOLE_CORPUS: documents},
            OnDemand(reasons, verdicts),
            entries,
            what_if_variants=OnDemand(variants, lambda name: built()[name]),
            pages=documents,
            chosen=everything,
        )

    def _as_built(self, documents: Documents, judgement: Judgement) -> dict[str, Documents]:
        """The variants that `build` would make, short of corpus-wide deduplication."""
        members = variant_members(judgement.failed)
        cleaned = documents.with_text(judgement.clean_text).where(members["noblocklist"])
        variants = {"noclean": documents.where(members["noclean"]), "noblocklist": cleaned}
        if self.blocklist:
            variants["en"] = cleaned.where(~holds_any(entries_in(cleaned, self.blocklist)))
        return variants


@dataclass(frozen=True)
class SuppliedSource(_ForeignSource):
    """A shard of the corpus, or of the text that its makers removed."""

    removed: bool

    @property
    def key(self) -> str:
        return key_of(self.shard.key, self.blocklist, self.removed)

    def batches(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Batch]:
        for documents in self.shard.read(log, fields):
            removed = np.full(len(documents), self.removed)
            included = documents.where(~removed)
            verdicts = Verdicts(documents, np.ones_like(removed), removed)
            entries = self._entries(documents)
            yield Batch(
                included,
                {WHOLE_CORPUS: included},
                {SUPPLIED: verdicts},
                entries,
                pages=documents,
                chosen=~removed,
            )


def what_if_reasons(rules: RuleSet, blocklist: tuple[str, ...]) -> tuple[str, ...]:
    return (*rules.page_reasons, BLOCKLIST) if blocklist else rules.page_reasons
