"""Which documents a search wants. Different filters must all hold; one filter holds for any of its values."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.measures.identities import IDENTITIES, IDENTITY_NAMES, identity_mentions
from ccaudit_audit.measures.included.personal_values import personal_values
from ccaudit_core.errors import InputError
from ccaudit_core.filters.blocklist import matcher_of
from ccaudit_core.filters.c4.rules import BLOCKLIST
from ccaudit_core.text.arrays import Ints, Mask
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.urls import suffix_of

ANY = "any"
# For one batch of about 4 MB. An ordinary pattern takes a hundredth of this.
PATTERN_SECONDS, PATTERN_SECONDS_PER_MEGABYTE = 3.0, 2.0


class Found(NamedTuple):
    documents: Documents
    """With the text that was searched."""
    pages: Ints
    """Their rows among the batch's pages."""

    def where(self, keep: Mask) -> "Found":
        return Found(self.documents.where(keep), self.pages[keep])


@dataclass(frozen=True)
class Query:
    pattern: Any = None
    """Compiled by `regex`, which can stop a match that takes too long."""
    every_page: bool = False
    """Also the pages outside the chosen variant."""
    reasons: tuple[str, ...] = ()
    only_reason: bool = False
    judged_by: tuple[str, ...] = ()
    entries: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    years: tuple[int, ...] = ()
    urls: tuple[str, ...] = ()
    id_lists: tuple[tuple[int, ...], ...] = field(default=(), repr=False)
    """A document must be in every list."""
    identities: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    personal: tuple[str, ...] = ()

    @property
    def words(self) -> list[str]:
        """Every word or phrase that the filters look for."""
        forms = [form for each in IDENTITIES if each.name in self.identities for form in each.forms]
        return [*self.entries, *self.terms, *forms]

    def find(self, batch: Batch) -> Found:
        found = self._candidates(batch)
        for keep in self._page_filters(batch):
            found = found.where(keep[found.pages])
        for passes in (self._has_source, self._has_words, self._has_personal_value, self._matches):
            if len(found.pages):
                found = found.where(passes(found.documents))
        return found

    def _candidates(self, batch: Batch) -> Found:
        """With the text that the datasheet counted: the variant's, or that which the named rule saw."""
        if not self.every_page:
            return Found(batch.included, np.flatnonzero(batch.chosen))
        only_blocklist = {*self.reasons, *self.judged_by} == {BLOCKLIST}
        documents = batch.verdicts[BLOCKLIST].documents if only_blocklist else batch.pages
        return Found(documents, np.arange(len(documents)))

    def _page_filters(self, batch: Batch) -> Iterator[Mask]:
        if self.reasons:
            yield np.any([batch.verdicts[reason].removed for reason in self.reasons], axis=0)
        if self.only_reason:
            yield self._fails_one_reason(batch)
        if self.judged_by:
            yield np.any([batch.verdicts[reason].judged for reason in self.judged_by], axis=0)
        if self.entries:
            yield _flags([not set(self.entries).isdisjoint(found) for found in batch.blocklist_entries])
        for ids in self.id_lists:
            yield _is_listed(batch, ids)

    def _fails_one_reason(self, batch: Batch) -> Mask:
        """At the stage that removed it, since later stages never saw it."""
        alone = [
            failed & (np.sum(list(stage.reasons.values()), axis=0) == 1)
            for name, stage in batch.verdicts.items()
            for reason, failed in stage.reasons.items()
            if not self.reasons
            or {reason, name, f"{name}/{reason}", batch.verdicts.filter_of(name)} & set(self.reasons)
        ]
        return _flags(np.any([np.zeros(len(batch.pages), np.bool_), *alone], axis=0).tolist())

    def _has_source(self, documents: Documents) -> Mask:
        keep = np.ones(len(documents), np.bool_)
        if self.sites:
            keep &= [site in self.sites for site in documents.sites]
        if self.suffixes:
            keep &= [site is not None and suffix_of(site) in self.suffixes for site in documents.sites]
        if self.years:
            keep &= [year in self.years for year in documents.years]
        if self.urls:
            keep &= [any(part in (url or "").lower() for part in self.urls) for url in documents.url]
        return keep

    def _has_words(self, documents: Documents) -> Mask:
        rows, keep = np.arange(len(documents)), np.ones(len(documents), np.bool_)
        if self.terms:
            keep &= np.isin(rows, matcher_of(self.terms).find(documents.words).texts)
        if self.identities:
            holders, identities = identity_mentions(documents)
            wanted = [IDENTITY_NAMES.index(name) for name in self.identities]
            keep &= np.isin(rows, holders[np.isin(identities, wanted)])
        return keep

    def _has_personal_value(self, documents: Documents) -> Mask:
        if not self.personal:
            return np.ones(len(documents), np.bool_)
        holders = [match.document for match in personal_values(documents) if match.pattern in self.personal]
        return np.isin(np.arange(len(documents)), holders)

    def _matches(self, documents: Documents) -> Mask:
        if self.pattern is None:
            return np.ones(len(documents), np.bool_)
        return _flags([span is not None for span in self.first_matches(documents.text)])

    def first_matches(self, texts: Sequence[str]) -> list[tuple[int, int] | None]:
        allowed = PATTERN_SECONDS + PATTERN_SECONDS_PER_MEGABYTE * sum(map(len, texts)) / 1e6
        deadline = time.process_time() + allowed
        try:
            matches = [
                self.pattern.search(text, timeout=max(0, deadline - time.process_time())) for text in texts
            ]
        except (TimeoutError, MemoryError):
            raise InputError(
                f"The pattern needs more than the limit of {allowed:.0f} seconds on one batch of text. "
                "Simplify it: a repeat inside a repeat, as in (a+)+, is the usual cause."
            ) from None
        return [match and match.span() for match in matches]


def _flags(values: Sequence[bool]) -> Mask:
    return np.array(values, np.bool_)


def _is_listed(batch: Batch, ids: Sequence[int]) -> Mask:
    """An id depends on the text, so a page has one for each stage of cleaning."""
    wanted = np.array(ids, np.uint64)
    listed = np.isin(batch.pages.ids, wanted)
    listed[batch.chosen] |= np.isin(batch.included.ids, wanted)
    if BLOCKLIST in batch.verdicts:
        listed |= np.isin(batch.verdicts[BLOCKLIST].documents.ids, wanted)
    return listed
