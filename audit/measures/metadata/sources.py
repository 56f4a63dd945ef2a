"""Sites and public suffixes, ranked by tokens, and how much of the text the largest hold."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.stats.too_little import MIN_TO_RANK, no_urls
from ccaudit_core.text.urls import suffix_of

LEADING_SITES = (1, 10, 100)
INSTITUTIONAL_SUFFIXES = ("gov", "edu", "mil")


@register("sources", view="metadata", place=10)
@dataclass(frozen=True)
class Sources(Measure):
    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"by_site": Sum("site"), "by_tld": Sum("tld")}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        documents = batch.included
        counts = {
            "documents": pa.repeat(1, len(documents)),
            "tokens": documents.tokens.counts,
            "bytes": documents.sizes,
        }
        suffixes = [site and suffix_of(site) for site in documents.sites]
        return {
            "by_site": pa.table({"site": pa.array(documents.sites, pa.string()), **counts}),
            "by_tld": pa.table({"tld": pa.array(suffixes, pa.string()), **counts}),
        }

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        totals = merged.frame("by_tld")
        all_tokens = int(totals["tokens"].sum())
        without_url = totals[totals["tld"].isna()]
        if len(without_url) == len(totals):
            raise no_urls()

        sites, tlds = (
            merged.query(
                f"SELECT {key}, documents, tokens, tokens / nullif(?, 0) AS share, bytes FROM by_{key} "
                f"WHERE {key} IS NOT NULL ORDER BY tokens DESC, {key}",
                all_tokens,
            )
            for key in ("site", "tld")
        )
        concentration = pd.DataFrame(
            [
                {"top_sites": count, **_part(sites.head(count), all_tokens)}
                for count in LEADING_SITES
                if count <= len(sites)
            ]
        )
        institutions = pd.DataFrame(
            [{"tld": tld, **_part(tlds[tlds["tld"] == tld], all_tokens)} for tld in INSTITUTIONAL_SUFFIXES]
        )
        with_url = int(sites["documents"].sum())
        return Findings(
            {
                "tlds": tlds,
                "sites": sites,
                "concentration": concentration,
                "institutional_tlds": institutions,
            },
            {
                "sites": len(sites),
                "tlds": len(tlds),
                "documents_with_url": with_url,
                "documents_without_url": int(without_url["documents"].sum()),
                "enough_to_rank": with_url >= MIN_TO_RANK and all_tokens > 0,
                "top_site": sites["site"].iloc[0],
                "top_tld": tlds["tld"].iloc[0],
                "top_tld_share": _part(tlds.head(1), all_tokens)["share"],
                **{
                    f"top_{count}_sites_share": _part(sites.head(count), all_tokens)["share"]
                    for count in LEADING_SITES
                },
            },
        )


def _part(rows: pd.DataFrame, all_tokens: int) -> dict[str, float | None]:
    tokens = int(rows["tokens"].sum())
    share = tokens / all_tokens if all_tokens else None
    return {"documents": int(rows["documents"].sum()), "tokens": tokens, "share": share}
