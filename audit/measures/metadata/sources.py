"""Domains, sites and public suffixes, ranked by tokens, and how much of the text the largest hold."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, NOTE, Finding, Population, Search, Weight
from ccaudit_audit.measures.model_tokens import tokenizer_of
from ccaudit_audit.measures.sizes import size_columns
from ccaudit_audit.stats.too_little import MIN_TO_RANK, no_urls
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.text.urls import registered_domain, suffix_of

LEADING_SITES = (1, 10, 100)
INSTITUTIONAL_SUFFIXES = ("gov", "edu", "mil")


@engine.register("sources", view="metadata", place=10)
class Sources(engine.Measure):
    stores_findings = True

    tokenizer: ResourceFile | None = None
    partials = {"by_site": engine.Sum("site", "domain"), "by_tld": engine.Sum("tld")}

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        return cls(tokenizer_of(subject))

    def observe(self, batch: engine.Batch) -> Mapping[str, pa.Table]:
        sites, counts = batch.included.sites, size_columns(batch.included, self.tokenizer)
        domains = pa.array([site and registered_domain(site) for site in sites], pa.string())
        suffixes = pa.array([site and suffix_of(site) for site in sites], pa.string())
        return {
            "by_site": pa.table({"site": pa.array(sites, pa.string()), "domain": domains, **counts}),
            "by_tld": pa.table({"tld": suffixes, **counts}),
        }

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        totals = merged.frame("by_tld")
        all_tokens = int(totals["tokens"].sum())
        without_url = totals[totals["tld"].isna()]
        if len(without_url) == len(totals):
            raise no_urls()

        merged.keep("by_site")
        sites, tlds = (self._ranked(merged, key, all_tokens) for key in ("site", "tld"))
        domains = self._ranked(merged, "domain", all_tokens)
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
        largest_tenth = self._ranked(merged, "domain", all_tokens, "bytes", math.ceil(len(domains) / 10))
        largest_tenth["share_of_bytes"] = largest_tenth["bytes"] / (totals["bytes"].sum() or math.nan)
        with_url = int(totals["documents"].sum() - without_url["documents"].sum())
        return engine.Findings(
            {
                "domains": domains,
                "domains_largest_tenth": largest_tenth,
                "tlds": tlds,
                "sites": sites,
                "concentration": concentration,
                "institutional_tlds": institutions,
            },
            {
                "domains": len(domains),
                "sites": len(sites),
                "tlds": len(tlds),
                "documents_with_url": with_url,
                "documents_without_url": int(without_url["documents"].sum()),
                "enough_to_rank": with_url >= MIN_TO_RANK and all_tokens > 0,
                "min_documents": MIN_TO_RANK,
                "top_domain": domains["domain"].iloc[0],
                "top_domain_documents": int(domains["documents"].iloc[0]),
                "top_domain_sites": int(domains["sites"].iloc[0]),
                "top_domain_share": _part(domains.head(1), all_tokens)["share"],
                "largest_tenth": {"domains": len(largest_tenth), **_part(largest_tenth, all_tokens)},
                "top_domain_by_bytes": largest_tenth.iloc[0].to_dict(),
                "top_site": sites["site"].iloc[0],
                "top_tld": tlds["tld"].iloc[0],
                "top_tld_share": _part(tlds.head(1), all_tokens)["share"],
                **{
                    f"top_{count}_sites_share": _part(sites.head(count), all_tokens)["share"]
                    for count in LEADING_SITES
                },
            },
        )

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        with_url = Population(facts["documents_with_url"])
        if facts["documents_without_url"]:
            yield Finding("without_url", NOTE, Population(facts["documents_without_url"]))
        if not facts["enough_to_rank"]:
            yield Finding("too_few", NOTE, Population(with_url.size, "URL"))
            return
        by_tokens = results.facts["overview"]["tokens_are_words"]
        top = results.tables["domains"].iloc[0].to_dict() if by_tokens else facts["top_domain_by_bytes"]
        search = Search.of(domain=top["domain"])
        if facts["domains"] == 1:
            yield Finding("one_domain", CONTEXT, with_url, top, search)
        else:
            share, unit = (top["share"], "tokens") if by_tokens else (top["share_of_bytes"], "bytes")
            weight = Weight("concentration", share, documents=top["documents"])
            yield Finding(
                "top_domain", weight, with_url, {**facts, **top, "share": share, "unit": unit}, search
            )

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        options = {
            "suffix" if key == "tld" else key: row[key] for key in ("domain", "site", "tld") if key in row
        }
        return {"documents": Search.of(**options)} if options else {}

    def _ranked(
        self, merged: engine.Merged, key: str, all_tokens: int, by: str = "tokens", limit: int | None = None
    ) -> pd.DataFrame:
        documents, tokens, size, model_tokens = (
            f"sum({name})::BIGINT AS {name}" for name in ("documents", "tokens", "bytes", "model_tokens")
        )
        share = "sum(tokens) / nullif(?, 0) AS share"
        columns = [size, share, "count(*) AS sites"] if key == "domain" else [share, size]
        return merged.long_table(
            f"SELECT {', '.join([key, documents, tokens, *columns] + [model_tokens] * bool(self.tokenizer))} "
            f"FROM {'by_tld' if key == 'tld' else 'by_site'} WHERE {key} IS NOT NULL GROUP BY {key} "
            f"ORDER BY {by} DESC, {key} LIMIT ?",
            all_tokens,
            limit,
        )


def _part(rows: pd.DataFrame, all_tokens: int) -> dict[str, Any]:
    tokens = int(rows["tokens"].sum())
    share = tokens / all_tokens if all_tokens else None
    return {"documents": int(rows["documents"].sum()), "tokens": tokens, "share": share}
