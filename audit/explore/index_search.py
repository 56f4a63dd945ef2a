"""Runs a query of `search` on the index."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import orjson
import pyarrow.compute as pc

from ccaudit_audit.explore.index import Index
from ccaudit_audit.explore.indexing import AS_READ, READING, encoded, variant_reading
from ccaudit_audit.search import criteria, passages
from ccaudit_audit.search.criteria import Criterion, any_of, flags
from ccaudit_audit.search.query import Query
from ccaudit_core.fields import Kind
from ccaudit_core.filters.filter import Failures, Filter, Stage
from ccaudit_core.filters.rule_codes import meaning_of
from ccaudit_core.filters.verdicts import BatchVerdicts
from ccaudit_core.readers.conditions import ORDERS, Condition
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.words import Words

REMEMBERED = 16
# Our tokenizers and Hyperscan's scratch space are not thread-safe, and each request has a thread.
reading_text = threading.Lock()


@dataclass(frozen=True)
class InClusters(Criterion):
    """What `search` finds by a list of each cluster's ids, the index has as a tag."""

    clusters: tuple[str, ...]


class IndexSearch:
    def __init__(self, index: Index, filters: Sequence[Filter]) -> None:
        self._index, self._filters = index, filters
        self._scanned = lru_cache(REMEMBERED)(lambda _passage: np.zeros((2, len(index)), np.bool_))
        self._meeting = lru_cache(REMEMBERED)(self._meets)
        # To the index, every filter is a recorded one.
        recorded = [
            replace(each, population=None, stages=tuple(replace(stage, judge=None) for stage in each.stages))
            for each in filters
        ]
        self._verdicts = BatchVerdicts.of(recorded, self._offered, self._record)

    def rows(self, query: Query) -> Mask:
        """One form of each page that the query finds."""
        searched, sliced = self.readings(query)
        found = searched.copy()
        for condition in query.where:
            found &= self._index.of_the_same_pages(self._meeting(condition) & sliced)
        for criterion in query.criteria:
            found &= self._holding(criterion, found)
        return found

    def readings(self, query: Query) -> tuple[Mask, Mask]:
        """The forms that the criteria read, and those that `where` reads, which are a rule's filter's."""
        searched = sliced = AS_READ if query.every_page else variant_reading(query.variant)
        if query.every_page and query.text_of:
            meaning = meaning_of(query.text_of, self._filters)
            of_its_stage = meaning.stages[0] if len(meaning.stages) == 1 else AS_READ
            searched = query.text_of if meaning.is_filter else of_its_stage
            owners = {one.name: each.name for each in self._filters for one in each.stages}
            sliced = searched if meaning.is_filter else owners.get(searched, AS_READ)
        return self._index.tag(READING).holding([searched]), self._index.tag(READING).holding([sliced])

    def _offered(self, filter: Filter) -> tuple[Documents, Mask]:
        return Documents.of([]), self._index.tag("judged_by").holding([filter.stages[0].name])

    def _record(self, stage: Stage) -> tuple[Documents, Failures]:
        tag, prefix = self._index.tag("reason"), f"{stage.name}/"
        own = (each for each in tag.values.to_pylist() if each.startswith(prefix))
        return Documents.of([]), {each.removeprefix(prefix): tag.holding([each]) for each in own}

    def _holding(self, criterion: Criterion, among: Mask) -> Mask:
        index = self._index
        match criterion:
            case criteria.Meets(condition):
                return self._meeting(condition)
            case criteria.RemovedBy():
                return criterion.pages(self._verdicts)
            case criteria.UnderDomains(domains):
                sites = index.tag("ccaudit.site")
                hosts = pc.replace_substring(sites.values, '"', ".")
                return any_of(sites.where(pc.ends_with(hosts, f".{domain}.")) for domain in domains)
            case InClusters(clusters):
                return index.tag("cluster").holding(clusters)
            case passages.BlocklistEntries(entries):
                return index.tag("entry").holding(entries)
            case passages.Terms(terms):
                return any_of(self._holding_term(term, among) for term in terms)
            case passages.Passage():
                return self._scan(criterion, among)
        assert isinstance(criterion, criteria.Listed | criteria.WithinUrl)
        holds = np.zeros(len(index), np.bool_)
        for rows, part in index.stream(np.flatnonzero(among), "record_id, url, ids"):
            record_ids, urls, ids = part.select(["record_id", "url", "ids"]).to_pydict().values()
            holds[rows] = criterion.names(record_ids, urls, *zip(*ids, strict=True))
        return holds

    def _meets(self, condition: Condition) -> Mask:
        """The condition judges each different value once."""
        tag = self._index.field_tag(condition.about)
        if condition.operator == "!=":  # None of a list's items may be listed.
            return ~self._meets(replace(condition, operator="=")) & self._judged(condition)
        if condition.about.kind is Kind.TEXT and not condition.about.labels:
            return tag.holding(map(encoded, condition.meant))  # There may be millions of sites.
        if condition.threshold is not None and not np.isnan(tag.as_numbers).all():
            return tag.where(ORDERS[condition.operator](tag.as_numbers, condition.threshold))
        return self._judged(condition, is_met=True)

    def _judged(self, condition: Condition, is_met: bool = False) -> Mask:
        tag = self._index.field_tag(condition.about)
        answers = (condition.holds(orjson.loads(each)) for each in tag.values.to_pylist())
        return tag.where(flags(each if is_met else each is not None for each in answers))

    def _holding_term(self, term: str, among: Mask) -> Mask:
        """The index settles a single word. Of anything else, it says which texts need reading."""
        if "_" in term or term.endswith(passages.ANY_ENDING):
            return self._scan(passages.Terms((term,)), among)
        words = Words.of([term])
        holding_all = np.all([among, *map(self._index.holding_word, words.hashes.tolist())], axis=0)
        is_one_word = (words.ends - words.starts).tolist() == [len(term.encode())]
        return holding_all if is_one_word else self._scan(passages.Terms((term,)), holding_all)

    def _scan(self, passage: passages.Passage, among: Mask) -> Mask:
        """Remembers what it has read, so that the next page or facet reads nothing again."""
        is_read, holds = self._scanned(passage)
        for rows, part in self._index.stream(np.flatnonzero(among & ~is_read), "text"):
            with reading_text:
                spans = passage.spans(Documents.of(part["text"].to_pylist()), first_only=True)
            holds[rows], is_read[rows] = flags(spans), True
        return np.asarray(holds)
