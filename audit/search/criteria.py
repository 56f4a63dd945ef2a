"""What a search can ask of a document. A criterion with several values holds for any of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.ids import id_forms
from ccaudit_audit.measures.excluded.twitter_aae import (
    DIALECTS,
    DialectModel,
    dialect_labels,
)
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.text.arrays import Ints, Mask
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.english import is_english, languages_of
from ccaudit_core.text.urls import suffix_of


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


def _any(masks: list[Mask]) -> Mask:
    return np.asarray(np.any(masks, axis=0))


def flags(values: Iterable[object]) -> Mask:
    return np.fromiter(map(bool, values), np.bool_)


@dataclass(frozen=True)
class RemovedBy(Criterion):
    codes: tuple[str, ...]
    """Of filters, stages or reasons."""

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        return _any([batch.verdicts[code].removed for code in self.codes])[hits.pages]


@dataclass(frozen=True)
class JudgedBy(Criterion):
    codes: tuple[str, ...]

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        return _any([batch.verdicts[code].judged for code in self.codes])[hits.pages]


@dataclass(frozen=True)
class ForOneReason(Criterion):
    """At the stage that removed it, since later stages never saw it."""

    codes: tuple[str, ...]
    """The reason must be, or lie within, one of these, if any are given."""

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        alone = np.zeros(len(batch.pages), np.bool_)
        for name, stage in batch.verdicts.items():
            has_one = np.sum(list(stage.reasons.values()), axis=0) == 1
            for reason, failed in stage.reasons.items():
                codes = {reason, name, f"{name}/{reason}", batch.verdicts.filter_of(name)}
                if not self.codes or not codes.isdisjoint(self.codes):
                    alone |= failed & has_one
        return alone[hits.pages]


@dataclass(frozen=True)
class Listed(Criterion):
    listed: DocumentList = field(repr=False)

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        ids = [form[hits.pages].tolist() for form in id_forms(batch)]
        return self.listed.judge(
            hits.documents.record_id, hits.documents.url, hits.documents.ids.tolist(), *ids
        )[0]


@dataclass(frozen=True)
class FromSites(Criterion):
    sites: tuple[str, ...]

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        return flags(site in self.sites for site in hits.documents.sites)


@dataclass(frozen=True)
class UnderDomains(Criterion):
    domains: tuple[str, ...]

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        endings = tuple(f".{domain}" for domain in self.domains)
        return flags(site and f".{site}".endswith(endings) for site in hits.documents.sites)


@dataclass(frozen=True)
class UnderSuffixes(Criterion):
    suffixes: tuple[str, ...]

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        return flags(site and suffix_of(site) in self.suffixes for site in hits.documents.sites)


@dataclass(frozen=True)
class WithinUrl(Criterion):
    parts: tuple[str, ...]

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        return flags(url and any(part in url.lower() for part in self.parts) for url in hits.documents.url)


@dataclass(frozen=True)
class CapturedIn(Criterion):
    years: tuple[int, ...]

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        return flags(year in self.years for year in hits.documents.years)


@dataclass(frozen=True)
class InLanguage(Criterion):
    codes: tuple[str | None, ...]
    """None for a language that cannot be told."""

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        return flags(code in self.codes for code in languages_of(hits.documents))


@dataclass(frozen=True)
class InDialect(Criterion):
    dialects: tuple[str, ...]
    model: DialectModel

    def holds(self, batch: Batch, hits: Hits) -> Mask:
        labels = dialect_labels(hits.documents, self.model)
        return is_english(hits.documents) & np.isin(labels, [DIALECTS.index(each) for each in self.dialects])
