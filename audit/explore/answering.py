"""Answers a query of `search` from the index."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ccaudit_audit.explore.index import Index
from ccaudit_audit.explore.indexing import AS_READ, IN_CORPUS, READING
from ccaudit_audit.measures.included.languages import UNKNOWN
from ccaudit_audit.search import criteria, passages
from ccaudit_audit.search.criteria import Criterion
from ccaudit_audit.search.query import Query
from ccaudit_core.filters.filter import Filter
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.words import Words

SCANS_REMEMBERED = 16
# Our tokenizers and Hyperscan's scratch space are not thread-safe, and each request has a thread.
reading_text = threading.Lock()


@dataclass(frozen=True)
class InClusters(Criterion):
    """What `search` finds by a list of each cluster's ids, the index has as a tag."""

    clusters: tuple[str, ...]


class Answering:
    def __init__(self, index: Index, filters: Sequence[Filter]) -> None:
        self._index, self._filters = index, filters
        self._read_as = cache(lambda reading: index.tags[READING].holding([reading]))
        self._scanned = lru_cache(SCANS_REMEMBERED)(lambda _passage: np.zeros((2, len(index)), np.bool_))

    def rows(self, query: Query) -> Mask:
        """One form of each page that the query finds."""
        reading = AS_READ if query.every_page else IN_CORPUS
        if query.every_page and query.text_of:
            reading = self._reading_of(query.text_of)
        found = self._read_as(reading).copy()
        for criterion in query.criteria:
            found &= self._holding(criterion, found)
        return found

    def _holding(self, criterion: Criterion, among: Mask) -> Mask:
        tags = self._index.tags
        match criterion:
            case criteria.FromSites(sites):
                return tags["site"].holding(sites)
            case criteria.UnderDomains(domains):
                hosts = pc.binary_join_element_wise("", tags["site"].values, ".")
                return _any([tags["site"].where(pc.ends_with(hosts, f".{domain}")) for domain in domains])
            case criteria.UnderSuffixes(suffixes):
                return tags["suffix"].holding(suffixes)
            case criteria.CapturedIn(years):
                return tags["year"].holding(map(str, years))
            case criteria.InLanguage(codes):
                return tags["language"].holding(code or UNKNOWN for code in codes)
            case criteria.InDialect(dialects):
                return tags["dialect"].holding(dialects)
            case criteria.RemovedBy(codes):
                return tags["reason"].holding(
                    reason for code in codes for reason in self._reasons_within(code)
                )
            case criteria.JudgedBy(codes):
                return tags["judged_by"].holding(stage for code in codes for stage in self._stages_of(code))
            case InClusters(clusters):
                return tags["cluster"].holding(clusters)
            case passages.BlocklistEntries(entries):
                return tags["entry"].holding(entries)
            case passages.Identities(names):
                return tags["identity"].holding(names)
            case passages.PersonalValues(kinds):
                return tags["personal"].holding(kinds)
            case passages.BenchmarkItems(_, benchmarks):
                return tags["benchmark"].holding(benchmarks or tags["benchmark"].values.to_pylist())
            case passages.Terms(terms):
                return _any([self._holding_term(term, among) for term in terms])
        assert isinstance(criterion, passages.Passage), "an address cannot ask for any other criterion"
        return self._scan(criterion, among)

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
            holds[rows], is_read[rows] = criteria.flags(spans), True
        return np.asarray(holds)

    def _stages_of(self, code: str) -> list[str]:
        """The stages that judge for a rule: a filter, a stage, STAGE/REASON, or a reason in any stage."""
        stages = [stage for each in self._filters for stage in each.stages]
        return (
            [stage.name for stage in stages if stage.name == code]
            or [stage.name for each in self._filters if each.name == code for stage in each.stages]
            or [stage.name for stage in stages if code in stage.reasons or code.startswith(f"{stage.name}/")][
                :1
            ]
            or [stage.name for stage in stages if not stage.reasons]
        )

    def _reading_of(self, code: str) -> str:
        if any(each.name == code for each in self._filters):
            return code
        stages = self._stages_of(code)
        return stages[0] if len(stages) == 1 else AS_READ

    def _reasons_within(self, code: str) -> list[str]:
        """The tags of the reasons that a rule covers. Each is STAGE/REASON."""
        stages = self._stages_of(code)
        if code in stages or any(each.name == code for each in self._filters):
            met: pa.Array = self._index.tags["reason"].values
            return [tag for tag in met.to_pylist() if tag.startswith(tuple(f"{stage}/" for stage in stages))]
        return [code, *(f"{stage}/{code}" for stage in stages)]


def _any(masks: list[Mask]) -> Mask:
    return np.asarray(np.any(masks, axis=0))
