"""Draws the blind sample: in each group, some pages that a rule removed and as many that it kept."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import ClassVar

import numpy as np
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.review.key import CORPUS, Grouping
from ccaudit_audit.search.passages import first_mention
from ccaudit_core.filters.verdicts import Verdicts
from ccaudit_core.text.arrays import Hashes, Mask
from ccaudit_core.text.english import is_english
from ccaudit_core.text.terms import term_matcher
from ccaudit_core.text.user_patterns import user_pattern

MAX_CHARACTERS = 16_000  # An Excel cell holds 32,767 UTF-16 units, and a character can take two.
MAX_URL_CHARACTERS = 2000
PASSAGE_REACH = 200
STRATUM = ("reason", "group", "removed")
_STRATUM_TYPES = {"reason": pa.string(), "group": pa.string(), "removed": pa.bool_()}
_SIZES = pa.schema(_STRATUM_TYPES | {"population": pa.int64()})
_DRAWN = pa.schema(
    _STRATUM_TYPES
    | {"rank": pa.uint64(), "id": pa.uint64(), "site_group": pa.int64()}
    | dict.fromkeys(("url", "passage", "text"), pa.large_string())
)
TALLY = engine.Sum("reason")


def _verdicts(batch: engine.Batch, code: str) -> Verdicts:
    if code == CORPUS and code not in batch.verdicts:
        return Verdicts(batch.pages, batch.chosen, np.zeros_like(batch.chosen))
    return batch.verdicts[code]


def tally(batch: engine.Batch, reasons: Sequence[str]) -> pa.Table:
    """Rows for `TALLY`. The sums tell whether two runs gave the same pages the same verdicts."""
    marks = (batch.pages.ids >> np.uint64(40)).astype(np.int64)
    rules = [_verdicts(batch, reason) for reason in reasons]
    return pa.table(
        {
            "reason": pa.array(reasons, pa.string()),
            "judged": [rule.judged.sum() for rule in rules],
            "removed": [rule.removed.sum() for rule in rules],
            "checksum": [marks[rule.judged].sum() + marks[rule.removed].sum() for rule in rules],
        }
    )


@dataclass(frozen=True)
class Drawing(engine.Measure):
    name: ClassVar[str] = "review"
    by: Grouping
    reasons: tuple[str, ...]
    size: int
    seed: int
    terms: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    """Those of a study's terms."""
    clusters: Mapping[str, Sequence[int]] = field(default_factory=dict, repr=False)
    """The ids in each."""
    clustered: int = 0
    """The pages in all clusters, drawn from or not."""

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        return {
            "removed": engine.Lowest(self._quota(removed=True), STRATUM),
            "kept": engine.Lowest(self._quota(removed=False), STRATUM),
            "sizes": engine.Sum(*STRATUM),
            "tally": TALLY,
            "clusterable": engine.Sum(),
        }

    def _quota(self, removed: bool) -> int:
        """Clusters hold only removed pages, so one stratum of kept pages is mixed in with them all."""
        return self.size if removed else self.size * max(1, len(self.clusters) // 2)

    def observe(self, batch: engine.Batch) -> Mapping[str, pa.Table]:
        ranks, sizes = batch.pages.ranks(self.seed), []
        drawn: dict[bool, list[dict[str, object]]] = {True: [], False: []}
        for reason in self.reasons:
            for group, removed, members in self._strata(_verdicts(batch, reason), batch.pages.ids):
                stratum = {"reason": reason, "group": group, "removed": removed}
                rows = np.flatnonzero(members)
                sizes.append(stratum | {"population": len(rows)})
                lowest = rows[np.argsort(ranks[rows])[: self._quota(removed)]].tolist()
                drawn[removed] += [stratum | {"rank": ranks[row]} | self._page(batch, row) for row in lowest]
        return {
            "removed": pa.Table.from_pylist(drawn[True], _DRAWN),
            "kept": pa.Table.from_pylist(drawn[False], _DRAWN),
            "sizes": pa.Table.from_pylist(sizes, _SIZES),
            "tally": tally(batch, self.reasons),
            "clusterable": pa.table({"pages": [self._clusterable(batch)]}),
        }

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        drawn = merged.query("SELECT * FROM removed UNION ALL SELECT * FROM kept ORDER BY ALL")
        return engine.Findings(
            {"drawn": drawn, "sizes": merged.frame("sizes"), "tally": merged.frame("tally")},
            {"clusterable": int(merged.frame("clusterable").iloc[0, 0])},
        )

    def _clusterable(self, batch: engine.Batch) -> int:
        """The clusters are of the removed pages that are English, or of a sample of them."""
        if self.by != "cluster":
            return 0
        pages = batch.verdicts.of_filter(batch.verdicts.filters[0].name).documents
        return int(is_english(pages.where(batch.verdicts[self.reasons[0]].removed)).sum())

    def _strata(self, rule: Verdicts, page_ids: Hashes) -> Iterator[tuple[str, bool, Mask]]:
        kept = rule.judged & ~rule.removed
        if self.by in ("cluster", CORPUS):
            for cluster, ids in self.clusters.items():
                yield cluster, True, rule.removed & np.isin(page_ids, np.array(ids, np.uint64))
            yield "", False, kept
            return
        groups = {"": rule.judged}
        if self.by == "term":
            mentions, rows = term_matcher(self.terms).find(rule.documents.words), np.arange(len(kept))
            groups = {
                term: np.isin(rows, mentions.texts[mentions.terms == number])
                for number, term in enumerate(self.terms)
            }
        for group, members in groups.items():
            yield group, True, members & rule.removed
            yield group, False, members & kept

    def _page(self, batch: engine.Batch, row: int) -> dict[str, object]:
        """The text before cleaning, since cleaned text would tell the kept pages from the removed ones.

        A sample of the corpus alone has nothing to hide, and shows the corpus's own text.
        """
        pages = batch.pages
        text = batch.included.text[int(batch.chosen[:row].sum())] if self.by == CORPUS else pages.text[row]
        found = (span for pattern in self.patterns for span in islice(user_pattern(pattern).spans(text), 1))
        start, end = first_mention(text, self.terms) if self.terms else min(found, default=(0, 0))
        return {
            "id": pages.ids[row],
            "site_group": pages.site_groups[row],
            "url": (pages.url[row] or "")[:MAX_URL_CHARACTERS],
            "passage": " ".join(text[max(0, start - PASSAGE_REACH) : end + PASSAGE_REACH].split()),
            "text": text if len(text) <= MAX_CHARACTERS else text[:MAX_CHARACTERS] + " [cut here]",
        }
