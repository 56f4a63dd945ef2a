"""What each rule removes: in all, alone, and together with each other rule."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Merged, Rows
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.excluded.contrasts import leading_reason, rules_of_variant
from ccaudit_audit.measures.excluded.outcomes import OUTCOMES, Outcomes, count_outcomes
from ccaudit_audit.stats.too_little import MIN_TO_RANK


@register("exclusions", view="excluded", place=10)
@dataclass(frozen=True)
class Exclusions(Measure):
    reasons: tuple[str, ...]

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        return cls(tuple(subject.reasons))

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"outcomes": OUTCOMES}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        return {"outcomes": count_outcomes(batch, self.reasons)}

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        outcomes = Outcomes.of(merged.frame("outcomes"), len(self.reasons))
        pages, removed = outcomes.documents, outcomes.removed
        failures = removed.sum(axis=1)
        table = pd.DataFrame(
            {
                "reason": self.reasons,
                "documents": pages @ removed,
                "only_reason": (pages * (failures == 1)) @ removed,
            }
        )
        table["shared"] = table["documents"] - table["only_reason"]
        table["judged"] = pages @ outcomes.judged
        table["removal_rate"] = table["documents"] / table["judged"]

        both = (removed.T * pages) @ removed
        pairs = [
            (self.reasons[first], self.reasons[second], int(both[first, second]))
            for first, second in combinations(range(len(self.reasons)), 2)
        ]
        overlaps = pd.DataFrame(pairs, columns=["reason", "other_reason", "documents"])
        overlaps = overlaps.astype({"documents": "int64"}).sort_values(
            "documents", ascending=False, kind="stable", ignore_index=True
        )
        rules = rules_of_variant(subject)
        own = [reason in rules for reason in self.reasons]
        documents, excluded = (int(pages @ each[:, own].any(axis=1)) for each in (outcomes.judged, removed))
        facts = {
            "reason": leading_reason(subject),
            "rules": list(rules),
            "documents": documents,
            "excluded": excluded,
            "removal_rate": excluded / documents if documents else None,
            "by_several_rules": int(pages @ (removed[:, own].sum(axis=1) > 1)),
            "largest": table[own].nlargest(1, "documents").to_dict("records")[0],
            "too_few": excluded < MIN_TO_RANK,
        }
        return Findings({"exclusions": table, "exclusion_overlaps": overlaps}, facts)
