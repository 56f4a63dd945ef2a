"""What a search can ask of a document. A criterion with several values holds for any of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ccaudit_audit.engine import Batch
from ccaudit_audit.engine.batch import id_forms
from ccaudit_core.filters.rule_codes import meaning_of
from ccaudit_core.filters.verdicts import BatchVerdicts
from ccaudit_core.readers.conditions import Condition
from ccaudit_core.readers.document_lists import DocumentList, Texts
from ccaudit_core.text.arrays import Ints, Mask
from ccaudit_core.text.documents import Documents


class Hits(NamedTuple):
    documents: Documents
    """With the text that was searched."""
    pages: Ints
    """Their rows among the batch's pages."""

    def where(self, keep: Mask) -> "Hits":
        return Hits(self.documents.where(keep), self.pages[keep])


class Criterion:
    def holds(self, batch: Batch, hits: Hits) -> Mask:
        """A flag for each of `hits`, which are those that met the criteria before this one."""
        raise NotImplementedError


def any_of(masks: Iterable[Mask]) -> Mask:
    return np.asarray(np.any(list(masks), axis=0))


def flags(values: Iterable[object]) -> Mask:
    return np.fromiter(map(bool, values), np.bool_)


@dataclass(frozen=True)
class Meets(Criterion):
    condition: Condition

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        return self.condition.judge(hits.documents).met


@dataclass(frozen=True)
class RemovedBy(Criterion):
    codes: tuple[str, ...]
    """Of filters, stages or reasons."""

    def pages(self, verdicts: BatchVerdicts) -> Mask:
        return any_of(verdicts[code].removed for code in self.codes)

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        return self.pages(batch.verdicts)[hits.pages]


class JudgedBy(RemovedBy):
    def pages(self, verdicts: BatchVerdicts) -> Mask:
        return any_of(verdicts[code].judged for code in self.codes)


class RemovedOnlyBy(RemovedBy):
    """For one reason alone, at the stage that removed it, since later stages never saw it."""

    def pages(self, verdicts: BatchVerdicts) -> Mask:
        return any_of(
            verdicts[code].removed & (np.sum(list(verdicts[stage].reasons.values()), axis=0) == 1)
            for code in self.codes
            for stage in meaning_of(code, verdicts.filters).stages
        )


@dataclass(frozen=True)
class Listed(Criterion):
    listed: DocumentList = field(repr=False)

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        ids = [form[hits.pages].tolist() for form in id_forms(batch)]
        return self.names(hits.documents.record_id, hits.documents.url, hits.documents.ids.tolist(), *ids)

    def names(self, record_ids: Texts, urls: Texts, *ids: Sequence[int]) -> Mask:
        return self.listed.judge(record_ids, urls, *ids)[0]


@dataclass(frozen=True)
class UnderDomains(Criterion):
    domains: frozenset[str]

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        endings = tuple(f".{domain}" for domain in self.domains)
        return flags(site and f".{site}".endswith(endings) for site in hits.documents.sites)


@dataclass(frozen=True)
class WithinUrl(Criterion):
    parts: tuple[str, ...]

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        return self.names((), hits.documents.url)

    def names(self, record_ids: Texts, urls: Texts, *ids: Sequence[int]) -> Mask:
        return flags(url and any(part in url.lower() for part in self.parts) for url in urls)
