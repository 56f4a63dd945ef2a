"""Draws the blind sample: in each group, some pages that a rule removed and as many that it kept."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure
from ccaudit_audit.engine.partials import Lowest, Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.review.key import Grouping
from ccaudit_audit.search.passages import first_mention
from ccaudit_core.filters.verdicts import Verdicts
from ccaudit_core.text.arrays import Hashes, Mask
from ccaudit_core.text.terms import term_matcher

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
TALLY = Sum("reason")


def tally(batch: Batch, reasons: Sequence[str]) -> pa.Table:
    """Rows for `TALLY`. The sums tell whether two runs gave the same pages the same verdicts."""
    marks = (batch.pages.ids >> np.uint64(40)).astype(np.int64)
    rules = [batch.verdicts[reason] for reason in reasons]
    return pa.table(
        {
            "reason": reasons,
            "judged": [rule.judged.sum() for rule in rules],
            "removed": [rule.removed.sum() for rule in rules],
            "checksum": [marks[rule.judged].sum() + marks[rule.removed].sum() for rule in rules],
        }
    )


@dataclass(frozen=True)
class Drawing(Measure):
    name: ClassVar[str] = "review"
    by: Grouping
    reasons: tuple[str, ...]
    size: int
    seed: int
    terms: tuple[str, ...] = ()
    clusters: Mapping[str, Sequence[int]] = field(default_factory=dict, repr=False)
    """The ids in each."""
    clustered: int = 0
    """The pages in all clusters, drawn from or not."""

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {
            "removed": Lowest(self._quota(removed=True), STRATUM),
            "kept": Lowest(self._quota(removed=False), STRATUM),
            "sizes": Sum(*STRATUM),
            "tally": TALLY,
        }

    def _quota(self, removed: bool) -> int:
        """Clusters hold only removed pages, so one stratum of kept pages is mixed in with them all."""
        return self.size if removed else self.size * max(1, len(self.clusters) // 2)

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        ranks, sizes = batch.pages.ranks(self.seed), []
        drawn: dict[bool, list[dict[str, object]]] = {True: [], False: []}
        for reason in self.reasons:
            for group, removed, members in self._strata(batch.verdicts[reason], batch.pages.ids):
                stratum, rows = (
                    dict(zip(STRATUM, (reason, group, removed), strict=True)),
                    np.flatnonzero(members),
                )
                sizes.append(stratum | {"population": len(rows)})
                lowest = rows[np.argsort(ranks[rows])[: self._quota(removed)]].tolist()
                drawn[removed] += [stratum | {"rank": ranks[row]} | self._page(batch, row) for row in lowest]
        return {
            "removed": pa.Table.from_pylist(drawn[True], _DRAWN),
            "kept": pa.Table.from_pylist(drawn[False], _DRAWN),
            "sizes": pa.Table.from_pylist(sizes, _SIZES),
            "tally": tally(batch, self.reasons),
        }

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        drawn = merged.query("SELECT * FROM removed UNION ALL SELECT * FROM kept ORDER BY ALL")
        return Findings({"drawn": drawn, "sizes": merged.frame("sizes"), "tally": merged.frame("tally")})

    def _strata(self, rule: Verdicts, page_ids: Hashes) -> Iterator[tuple[str, bool, Mask]]:
        kept = rule.judged & ~rule.removed
        if self.by == "cluster":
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

    def _page(self, batch: Batch, row: int) -> dict[str, object]:
        """Always the text before cleaning: a later stage may be empty or missing for removed pages alone."""
        pages = batch.pages
        text = pages.text[row]
        start, end = first_mention(text, self.terms)
        return {
            "id": pages.ids[row],
            "site_group": pages.site_groups[row],
            "url": (pages.url[row] or "")[:MAX_URL_CHARACTERS],
            "passage": " ".join(text[max(0, start - PASSAGE_REACH) : end + PASSAGE_REACH].split()),
            "text": text if len(text) <= MAX_CHARACTERS else text[:MAX_CHARACTERS] + " [cut here]",
        }
