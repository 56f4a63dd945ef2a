"""How much more often each rule removes pages that mention an identity."""

import math
from collections.abc import Mapping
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
from ccaudit_audit.measures.excluded.contrasts import leading_reason
from ccaudit_audit.measures.identities import IDENTITIES, identity_mentions
from ccaudit_audit.stats import disparity
from ccaudit_audit.stats import intervals as statistics
from ccaudit_audit.stats.disparity import Counts
from ccaudit_audit.stats.shares import columns
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.filters.verdicts import Verdicts

_EVERY_PAGE = len(IDENTITIES)


@register("identity_pmi", view="excluded", place=40)
@dataclass(frozen=True)
class IdentityPmi(Measure):
    reasons: tuple[str, ...]

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        return cls(tuple(subject.reasons))

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"tally": disparity.TALLY}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        tallies = (_tally(rule, batch.verdicts[reason]) for rule, reason in enumerate(self.reasons))
        return {"tally": pa.concat_tables(tallies)}

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        rows, rules = [], {}
        for reason, (*mentioning, everyone) in disparity.read_tally(merged, self.reasons, _EVERY_PAGE + 1):
            excluded, documents = everyone.by_site()
            rules[reason] = {
                "documents": int(documents.sum()),
                "excluded": int(excluded.sum()),
                "removal_rate": statistics.share(excluded, documents).value,
                "enough_sites": bool(np.count_nonzero(documents) >= statistics.MIN_CLUSTERS),
            }
            rows += [
                {
                    "reason": reason,
                    "identity": identity.name,
                    **_effects(pages, everyone),
                    "set": identity.set,
                }
                for identity, pages in zip(IDENTITIES, mentioning, strict=True)
            ]
        table = disparity.with_findings(pd.DataFrame(rows))
        patterns = pd.DataFrame(
            [(each.name, each.set, each.pattern) for each in IDENTITIES],
            columns=["identity", "set", "pattern"],
        )
        facts = {
            "reason": leading_reason(subject),
            "rules": rules,
            "comparisons": int(table["adjusted_p"].count()),
            "min_documents": MIN_TO_RANK,
            "min_ratio": disparity.MIN_RATIO,
        }
        return Findings({"identity_pmi": table, "identity_patterns": patterns}, facts)


def _tally(rule: int, verdicts: Verdicts) -> pa.Table:
    mentions, pages = identity_mentions(verdicts.documents), len(verdicts.documents)
    return disparity.tally(
        rule,
        verdicts,
        np.concatenate((mentions.documents, np.arange(pages))),
        np.concatenate((mentions.identities, np.full(pages, _EVERY_PAGE))),
    )


def _effects(mentioning: Counts, everyone: Counts) -> dict[str, Any]:
    """PMI is log2 of P(removed | mentions) / P(removed). With no removal it has an upper limit only."""
    min_clusters = statistics.subgroup_minimum(everyone.by_site()[1])
    lift = statistics.share_ratio(*mentioning.by_site(), *everyone.by_site(), min_clusters)
    return {
        "documents": int(mentioning.documents.sum()),
        "excluded": int(mentioning.excluded.sum()),
        **columns("pmi", statistics.Estimate(*(math.log2(each) if each else None for each in lift[:3])), ""),
        **columns("removal_rate", statistics.share(*mentioning.by_site(), min_clusters), "rate_"),
        **disparity.against(mentioning, everyone.without(mentioning), min_clusters),
    }
