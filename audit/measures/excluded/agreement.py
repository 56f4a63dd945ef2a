"""What-ifs side by side: whom each judged, where they agree, and what only one removes."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, CONTEXT, Finding, Population, Search
from ccaudit_audit.engine.batch import RankSample
from ccaudit_audit.stats.shares import share_of

_VERDICTS = ("judged", "removed")


@engine.register("agreement", view="excluded", place=24)
class Agreement(engine.Measure):
    filters: tuple[str, ...]

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        what_ifs = [each for each in subject.filters if each.hypothetical]
        if len(what_ifs) < 2 and not any(each.population for each in what_ifs):
            raise engine.NotApplicable
        return cls(tuple(each.name for each in what_ifs))

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        keys = (f"{verdict}_{number}" for number in range(len(self.filters)) for verdict in _VERDICTS)
        return {"outcomes": engine.Sum("site_group", *keys)}

    def observe(self, batch: engine.Batch) -> engine.Tables:
        columns: dict[str, Any] = {"site_group": batch.pages.site_groups, "documents": batch.chosen}
        for number, verdicts in enumerate(map(batch.verdicts.of_filter, self.filters)):
            columns |= {f"judged_{number}": verdicts.judged, f"removed_{number}": verdicts.removed}
        return {"outcomes": engine.table_of(**columns).filter(batch.chosen)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        what_ifs = [each for each in subject.filters if each.hypothetical]
        rows = merged.frame("outcomes")
        pages = rows["documents"].to_numpy()
        judged, removed = (rows.filter(like=f"{verdict}_").to_numpy(np.bool_) for verdict in _VERDICTS)
        sampled = [isinstance(each.population, RankSample) for each in what_ifs]
        # Outside the sample nobody knows what a slow filter would say, so all are compared within it.
        compared = pages * judged[:, sampled].all(axis=1)
        votes, total = removed.sum(axis=1), int(compared.sum())
        each_alone = []
        for number, name in enumerate(self.filters):
            rate = share_of(rows[judged[:, number]], removed[judged[:, number], number])
            each_alone.append(
                {
                    "filter": name,
                    "sampled": sampled[number],
                    "judged": int(pages @ judged[:, number]),
                    "not_judged": int(pages @ ~judged[:, number]),
                    "removed": rate["documents"],
                    "removal_rate": rate["share"],
                    **{bound: rate[bound] if sampled[number] else None for bound in ("low", "high")},
                    "removed_of_compared": int(compared @ removed[:, number]),
                    "only_this": int(compared @ (removed[:, number] & (votes == 1))),
                }
            )
        pairs = [
            {"filter": self.filters[one], "other_filter": self.filters[other]}
            | _pair(compared, removed[:, one], removed[:, other])
            for one, other in combinations(range(len(self.filters)), 2)
        ]
        by_any = int(compared @ (votes > 0))
        facts = {
            "documents": int(pages.sum()),
            "compared": total,
            "removed_by_any": by_any,
            "removed_by_any_share": by_any / total if total else None,
            "removed_by_all": int(compared @ (votes == len(self.filters))),
            "removed_by_one": int(compared @ (votes == 1)),
            "filters": each_alone,
        }
        if not pairs and not each_alone[0]["not_judged"]:
            raise engine.NotApplicable
        table = pd.DataFrame(each_alone).astype(dict.fromkeys(("removal_rate", "low", "high"), "float64"))
        tables = {"what_ifs": table} | ({"agreement": pd.DataFrame(pairs)} if pairs else {})
        return engine.Findings(tables, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        filters, on_sample = facts["filters"], facts["compared"] < facts["documents"]
        compared = Population(facts["compared"], "sampled document" if on_sample else "document")
        if len(filters) > 1:
            removed, names = facts["removed_by_any"], [row["filter"] for row in filters]
            numbers = {name: value for name, value in facts.items() if name.startswith("removed_by_")}
            sampled = [row["filter"] for row in filters if row["sampled"]]  # They share one sample.
            search = Search.of(reason=names, judged_by=sampled[:1]) if removed else None
            yield Finding("together", ANSWER if removed else CONTEXT, compared, numbers, search)
        for row in (row for row in filters if row["not_judged"]):
            weight = ANSWER if row["not_judged"] > row["judged"] and not row["sampled"] else CONTEXT
            kind, option = ("sampled", "reason") if row["sampled"] else ("not_judged", "judged_by")
            search = Search.of(**{option: row["filter"]}) if row["judged"] else Search.of(pattern="^")
            yield Finding(kind, weight, Population(facts["documents"]), row, search)


def _pair(pages: Any, one: Any, other: Any) -> dict[str, float]:
    both, either = int(pages @ (one & other)), int(pages @ (one | other))
    return {
        "both": both,
        "only_filter": int(pages @ (one & ~other)),
        "only_other": int(pages @ (other & ~one)),
        "neither": int(pages.sum()) - either,
        "overlap": both / either if either else np.nan,
    }
