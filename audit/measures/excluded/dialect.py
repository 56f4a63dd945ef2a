"""How often each rule removes pages of each dialect, and the dialects of each variant."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.excluded.contrasts import leading_reason
from ccaudit_audit.measures.excluded.twitter_aae import DIALECTS, DialectModel, largest
from ccaudit_audit.stats import disparity
from ccaudit_audit.stats import intervals as statistics
from ccaudit_audit.stats.disparity import Counts
from ccaudit_audit.stats.shares import columns
from ccaudit_core.text.arrays import Ints
from ccaudit_core.text.documents import SITE_GROUPS, Documents
from ccaudit_core.text.words import Words

REFERENCE = "white"
_COMPARED = ("aae", "hispanic", "other")


class _Labels:
    """Labels each text of a batch once, however many rules and variants hold it."""

    def __init__(self, model: DialectModel) -> None:
        self._model = model
        self._known: dict[str, int] = {}

    def of(self, documents: Documents) -> Ints:
        if new := [text for text in documents.text if text not in self._known]:
            words, texts = (
                (documents.words, documents.text) if 2 * len(new) > len(documents) else (Words.of(new), new)
            )
            self._known.update(zip(texts, largest(self._model.shares(words)).tolist(), strict=True))
        return np.array([self._known[text] for text in documents.text], np.int64)


@register("dialect", view="excluded", place=50)
@dataclass(frozen=True)
class Dialect(Measure):
    reasons: tuple[str, ...]
    model: DialectModel

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        return cls(tuple(subject.reasons), DialectModel.obtain(subject))

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"tally": disparity.TALLY, "variants": Sum("variant", "place", "dialect", "site_group")}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        labels = _Labels(self.model)
        tallies = [
            disparity.tally(rule, verdicts, np.arange(len(verdicts.documents)), labels.of(verdicts.documents))
            for rule, verdicts in enumerate(batch.verdicts[reason] for reason in self.reasons)
        ]
        variants = [
            pa.table(
                {
                    "variant": pa.repeat(variant, len(documents)),
                    "place": np.full(len(documents), place),
                    "dialect": labels.of(documents),
                    "site_group": documents.site_groups,
                    "documents": np.ones(len(documents), np.int64),
                }
            )
            for place, (variant, documents) in enumerate({**batch.variants, **batch.what_if_variants}.items())
        ]
        return {"tally": pa.concat_tables(tallies), "variants": pa.concat_tables(variants)}

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        rows = [
            {"reason": reason, **row}
            for reason, counts in disparity.read_tally(merged, self.reasons, len(DIALECTS))
            for row in _removals(dict(zip(DIALECTS, counts, strict=True)))
        ]
        removals = disparity.with_findings(pd.DataFrame(rows))
        leading = removals[removals["reason"] == leading_reason(subject)].set_index("dialect")
        rates = leading.loc[~leading["too_few"], "removal_rate"]
        shown = leading.copy()
        shown.loc[shown["too_few"], ["removal_rate", "low", "high", "adjusted_ratio"]] = np.nan
        facts = {
            "reason": leading_reason(subject),
            "removal_rate": {dialect: rates.to_dict().get(dialect) for dialect in DIALECTS},
            "excluded": int(leading["excluded"].sum()),
            "any_excluded": bool(removals["excluded"].any()),
            "by_dialect": {row["dialect"]: row for row in shown.reset_index().to_dict("records")},
            "comparisons": int(removals["adjusted_p"].count()),
        }
        return Findings({"dialect": removals, "dialect_shares": _shares(merged.frame("variants"))}, facts)


def _removals(counts: Mapping[str, Counts]) -> list[dict[str, object]]:
    min_clusters = statistics.subgroup_minimum(sum(pages.by_site()[1] for pages in counts.values()))
    nothing = counts[REFERENCE].without(counts[REFERENCE])
    return [
        {
            "dialect": dialect,
            "documents": int(pages.documents.sum()),
            "excluded": int(pages.excluded.sum()),
            **columns("removal_rate", statistics.share(*pages.by_site(), min_clusters), ""),
            **disparity.against(pages, counts[REFERENCE] if dialect in _COMPARED else nothing, min_clusters),
        }
        for dialect, pages in counts.items()
    ]


def _shares(labelled: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (_, variant), part in labelled.groupby(["place", "variant"]):
        counts = np.zeros((len(DIALECTS), SITE_GROUPS), np.int64)
        counts[part["dialect"], part["site_group"]] = part["documents"]
        rows += [
            (variant, dialect, int(pages.sum()), *statistics.share(pages, counts.sum(axis=0))[:3])
            for dialect, pages in zip(DIALECTS, counts, strict=True)
        ]
    table = pd.DataFrame(rows, columns=["variant", "dialect", "documents", "share", "low", "high"])
    return table.astype({"documents": "int64", "share": "float64", "low": "float64", "high": "float64"})
