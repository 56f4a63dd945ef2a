"""The sites and public suffixes that lose most."""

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
from ccaudit_audit.measures.excluded.contrasts import Contrast, contrasts
from ccaudit_audit.stats.too_little import MIN_TO_RANK, no_urls
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.urls import suffix_of

# Past this many sites, a rule's row for each would be most of the memory that a datasheet takes.
MAX_SITES_LISTED = 1_000_000
TOP_SITES = 10


@register("losses", view="excluded", place=60)
@dataclass(frozen=True)
class Losses(Measure):
    contrasts: tuple[Contrast, ...]

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        return cls(contrasts(subject))

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"by_site": Sum("site"), "by_tld": Sum("tld")}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        sites = batch.pages.sites
        counts: dict[str, Mask] = {}
        for number, rule in enumerate(contrast.verdicts(batch) for contrast in self.contrasts):
            counts |= {f"documents_{number}": rule.judged, f"excluded_{number}": rule.removed}
        has_site = np.array([site is not None for site in sites], np.bool_)
        places = {"site": sites, "tld": [site and suffix_of(site) for site in sites]}
        return {
            f"by_{unit}": pa.table({unit: pa.array(names, pa.string()), **counts}).filter(has_site)
            for unit, names in places.items()
        }

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        if merged.query("SELECT * FROM by_tld LIMIT 1").empty:
            raise no_urls()
        sites, tlds, rules = [], [], {}
        for number, contrast in enumerate(self.contrasts):
            reason = contrast.reason
            sites.append(_ranked(merged, "site", number, reason))
            tlds.append(_ranked(merged, "tld", number, reason))
            losing, judged = merged.query(
                f"SELECT count(*) FILTER (excluded_{number} > 0), count(*) FILTER (documents_{number} > 0) "
                "FROM by_site"
            ).iloc[0]
            excluded = int(tlds[-1]["excluded"].sum())
            rules[reason] = {
                "rules": list(contrast.rules),
                "excluded": excluded,
                "sites": int(judged),
                "losing_sites": int(losing),
                "sites_listed": len(sites[-1]),
                "top_site": next(iter(sites[-1]["site"]), None),
                "too_few": excluded < MIN_TO_RANK,
                "top_sites_share": float(sites[-1]["share"].head(TOP_SITES).sum()) if excluded else None,
            }
        tables = {
            "site_losses": pd.concat(sites, ignore_index=True),
            "tld_losses": pd.concat(tlds, ignore_index=True),
        }
        largest = int(max(tables["site_losses"]["excluded"], default=0))
        limits = {"top_sites": TOP_SITES, "min_documents": MIN_TO_RANK}
        return Findings(tables, {"rules": rules, "largest_site_loss": largest, **limits})


def _ranked(merged: Merged, unit: str, number: int, reason: str) -> pd.DataFrame:
    """`share` is of all removed documents that have a site."""
    documents, excluded = f"documents_{number}", f"excluded_{number}"
    return merged.query(
        f"SELECT ? AS reason, {unit}, {documents} AS documents, {excluded} AS excluded, "
        "excluded / documents AS removal_rate, "
        f"excluded / (SELECT sum({excluded}) FROM by_tld) AS share FROM by_{unit} "
        f"WHERE excluded > 0 ORDER BY excluded DESC, documents, {unit} LIMIT {MAX_SITES_LISTED}",
        reason,
    )
