"""The words that set excluded text apart from included text, and both in one plane."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Lowest, Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.excluded.contrasts import Contrast, contrasts
from ccaudit_audit.measures.excluded.projection import TermCounts, principal_components, sample_rows
from ccaudit_audit.stats.bags import MIN_SITES, Bags, WordTotals
from ccaudit_audit.stats.log_odds import distinctive_words
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.text.documents import Documents

SIDES = ("excluded", "included")
MAX_POINTS_PER_SIDE = 1000
_DIMENSIONS = 8  # Two are drawn; finding a few more makes those two accurate.


@register("distinctive_words", view="excluded", place=70)
@dataclass(frozen=True)
class DistinctiveWords(Measure):
    finishes_on_worker = True

    contrasts: tuple[Contrast, ...]
    points: int
    seed: int

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        settings = subject.settings
        return cls(contrasts(subject), min(settings.sample, MAX_POINTS_PER_SIDE), settings.seed)

    @property
    def partials(self) -> Mapping[str, Rows]:
        rules: dict[str, Rows] = {"sizes": Sum("reason")}
        for reason in (contrast.reason for contrast in self.contrasts):
            rules[f"{reason}_totals"] = WordTotals()
            rules |= {f"{reason}_{side}": Lowest(self.points) for side in SIDES}
        return rules

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        tables, sizes = {}, []

        @cache  # Rules that see the same text share one `Documents`.
        def bagged(documents: Documents) -> tuple[Bags, pa.Table]:
            bags = Bags.of(documents.words)
            return bags, sample_rows(bags, documents, self.seed)

        for contrast in self.contrasts:
            reason, verdicts = contrast.reason, contrast.verdicts(batch)
            documents, sides = verdicts.documents, (verdicts.removed, verdicts.judged & ~verdicts.removed)
            bags, rows = bagged(documents)
            tables[f"{reason}_totals"] = bags.totals(documents.site_groups, *sides)
            tables |= {
                f"{reason}_{side}": rows.filter(pages) for side, pages in zip(SIDES, sides, strict=True)
            }
            sizes.append({"reason": reason, "excluded": int(sides[0].sum()), "included": int(sides[1].sum())})
        return tables | {"sizes": pa.Table.from_pylist(sizes)}

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        sizes = merged.frame("sizes").set_index("reason").to_dict("index")
        rules: dict[str, dict[str, Any]] = {}
        words, points = [], [pd.DataFrame({"reason": "", "side": "", "x": 0.0, "y": 0.0}, index=[])]
        for contrast in self.contrasts:
            reason = contrast.reason
            too_few = min(sizes[reason].values()) < MIN_TO_RANK
            rules[reason] = {**sizes[reason], "rules": list(contrast.rules), "too_few": too_few}
            ranked = distinctive_words(merged, f"{reason}_totals", *SIDES)
            ranked.insert(0, "reason", reason)
            words.append(ranked.head(0) if too_few else ranked)
            if too_few:
                continue
            sample = TermCounts.read(merged, [f"{reason}_{side}" for side in SIDES], f"{reason}_totals")
            if components := principal_components(sample, _DIMENSIONS, self.seed):
                x, y = components.coordinates[:, :2].round(4).T
                sides = np.array(SIDES)[sample.tables[sample.order]]
                points.append(pd.DataFrame({"reason": reason, "side": sides, "x": x, "y": y}))
                rules[reason]["plane_variance_share"] = round(float(components.variance_shares[:2].sum()), 4)
        tables = {
            "distinctive_words": pd.concat(words, ignore_index=True),
            "text_map": pd.concat(points, ignore_index=True),
        }
        return Findings(tables, {"rules": rules, "min_sites": MIN_SITES, "max_points": self.points})
