"""How many pages are left at each stage of the pipeline."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Merged, Rows
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.excluded.outcomes import OUTCOMES, Outcomes, count_outcomes
from ccaudit_core.filters import study
from ccaudit_core.filters.c4.rules import REASONS, variant_rules

_COLUMNS = ["track", "year", "stage", "unit", "count"]
_FLOW_COLUMNS = ["track", "stage", "description", "unit", "count", "removed", "reason", "hits"]
# The manifest counts more than these: pages that were lost, and what a cap would leave of the trend.
_COLLECTION_STAGES = {
    (study.DRAWN, "files"): "WET files drawn",
    (study.SCANNED, "files"): "WET files scanned",
    (study.SCANNED, "records"): "Records scanned",
    (study.LONG_ENOUGH, "records"): "Long enough to search",
    (study.CANDIDATE, "pages"): "Hold a term",
    (study.TRIAGED, "pages"): "Pass triage",
    (study.UNDER_CAP, "pages"): "Under the domain cap",
    (study.FETCHED, "pages"): "Fetched",
    (study.VALIDATED, "pages"): "Term in the main text",
    (study.ENGLISH, "pages"): "English",
    (study.GATED, "pages"): "Pass the quality gate",
    (study.KEPT, "pages"): "Kept, less duplicates",
}


@register("funnel", view="excluded", place=20)
@dataclass(frozen=True)
class Funnel(Measure):
    reasons: tuple[str, ...]
    """Those applied one after another. A collection's own rules are counted in its manifest."""

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        return cls(tuple(reason for reason in subject.reasons if reason in REASONS or not subject.manifest))

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"outcomes": OUTCOMES}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        return {"outcomes": count_outcomes(batch, self.reasons)}

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        track = "c4" if subject.manifest else subject.filters[0].name
        steps = self._steps(Outcomes.of(merged.frame("outcomes"), len(self.reasons)), track)
        collected = [
            row for row in (subject.manifest or {}).get("funnel", ()) if row["track"] in study.TRACKS
        ]
        funnel = pd.DataFrame([*collected, *steps], columns=_COLUMNS)
        flow = pd.DataFrame([*_over_all_years(collected), *steps], columns=_FLOW_COLUMNS)
        tables = {
            "funnel": funnel.astype({"year": "Int64"}),
            "flow": flow.astype({"removed": "Int64", "hits": "Int64"}),
        }
        tracks = {
            name: {f"{row['stage']}_{row['unit']}": row["count"] for row in part.to_dict("records")}
            for name, part in flow.groupby("track", sort=False)
        }
        read, kept = steps[0]["count"], steps[-1]["count"]
        facts = {"read": read, "kept": kept, "kept_share": kept / read if read else None, "tracks": tracks}
        return Findings(tables, facts)

    def _steps(self, outcomes: Outcomes, track: str) -> list[dict[str, Any]]:
        """A page that fails several rules leaves at the first."""
        gone = np.logical_or.accumulate(outcomes.removed, axis=1)
        pages = outcomes.documents * outcomes.judged.any(axis=1)
        counts = [int(pages.sum()), *(pages @ ~gone).tolist()]
        made = variant_rules(self.reasons) if track == "c4" else {}
        variants = {rules[-1]: variant for variant, rules in made.items()}  # By the rule that completes each.
        steps = [{"stage": "read", "description": "All documents", "count": counts[0]}]
        for reason, before, after in zip(self.reasons, counts, counts[1:], strict=False):
            if reason in variants:
                stage, description = variants[reason], f"Variant {variants[reason]}"
            else:
                stage, description = f"after_{reason}", "Kept" if reason == self.reasons[-1] else "Remaining"
            loss = {"reason": reason, "removed": before - after}
            steps.append({"stage": stage, "description": description, "count": after, **loss})
        return [{"track": track, "unit": "documents", **step} for step in steps]


def _over_all_years(funnel: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The stages keep the manifest's order, which is the pipeline's."""
    totals: Counter[tuple[str, str, str]] = Counter()
    for row in funnel:
        totals[row["track"], row["stage"], row["unit"]] += row["count"]
    steps = []
    for track in study.TRACKS:
        before: dict[bool, int] = {}  # A page is a record, so only files are counted apart.
        for (own_track, stage, unit), count in totals.items():
            if own_track == track and (description := _COLLECTION_STAGES.get((stage, unit))):
                removed = before[unit == "files"] - count if (unit == "files") in before else None
                values = (description, unit, count, removed, None, totals.get((track, stage, "hits")))
                steps.append(dict(zip(_FLOW_COLUMNS, (track, stage, *values), strict=True)))
                before[unit == "files"] = count
    return steps
