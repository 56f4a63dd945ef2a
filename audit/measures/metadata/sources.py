"""Domains, sites and public suffixes, ranked by tokens, and how much of the text the largest hold."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, Self

import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, NOTE, Finding, Population, Search, Weight
from ccaudit_audit.fields.origin import Domain, Suffix
from ccaudit_audit.measures.sizes import Sizes
from ccaudit_audit.stats.too_little import MIN_TO_RANK, no_urls

LEADING_SITES = (1, 10, 100)
INSTITUTIONAL_SUFFIXES = ("gov", "edu", "mil")
_OPTIONS = {"domain": "domain", "site": "site", "tld": "suffix"}


@engine.register("sources", view="metadata", place=10)
class Sources(engine.Measure):
    stores_findings = True

    sizes: Sizes
    partials = {"by_site": engine.Sum("site", "domain"), "by_tld": engine.Sum("tld")}

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        return cls(Sizes.of(subject))

    def observe(self, batch: engine.Batch) -> engine.Tables:
        sites, counts = batch.included.sites, self.sizes.columns(batch.included)
        return {
            "by_site": engine.table_of(site=sites, domain=Domain().derive(batch.included), **counts),
            "by_tld": engine.table_of(tld=Suffix().derive(batch.included), **counts),
        }

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        totals = merged.frame("by_tld")
        all_tokens = int(totals["tokens"].sum())
        without_url = totals[totals["tld"].isna()]
        if len(without_url) == len(totals):
            raise no_urls()

        merged.keep("by_site")
        sites, tlds, domains = (self._ranked(merged, key, all_tokens) for key in ("site", "tld", "domain"))
        leading = {count: _part(sites.head(count), all_tokens) for count in LEADING_SITES}
        concentration = [
            {"top_sites": count, **part} for count, part in leading.items() if count <= len(sites)
        ]
        institutions = [
            {"tld": tld, **_part(tlds[tlds["tld"] == tld], all_tokens)} for tld in INSTITUTIONAL_SUFFIXES
        ]
        largest_tenth = self._ranked(merged, "domain", all_tokens, "bytes", math.ceil(len(domains) / 10))
        largest_tenth["share_of_bytes"] = largest_tenth["bytes"] / (totals["bytes"].sum() or math.nan)
        with_url = int(totals["documents"].sum() - without_url["documents"].sum())
        tables = {
            "domains": domains,
            "domains_largest_tenth": largest_tenth,
            "tlds": tlds,
            "sites": sites,
            "concentration": pd.DataFrame(concentration),
            "institutional_tlds": pd.DataFrame(institutions),
        }
        facts = {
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
            **{f"top_{count}_sites_share": part["share"] for count, part in leading.items()},
        }
        return engine.Findings(tables, facts)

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
            numbers = {**top, "domains": facts["domains"], "share": share, "unit": unit}
            yield Finding("top_domain", weight, with_url, numbers, search)
            ending = results.tables["tlds"].iloc[0].to_dict()
            if by_tokens and facts["tlds"] > 1 and not ending["tld"].startswith("("):  # As "(none)".
                yield Finding("top_ending", CONTEXT, with_url, ending, Search.of(suffix=ending["tld"]))

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        options = {option: row[column] for column, option in _OPTIONS.items() if column in row}
        return {"documents": Search.of(**options)} if options else {}

    def _ranked(
        self, merged: engine.Merged, key: str, all_tokens: int, by: str = "tokens", limit: int | None = None
    ) -> pd.DataFrame:
        sums = {name: f"sum({name})::BIGINT" for name in ("documents", "tokens", "bytes", "model_tokens")}
        sums |= {"share": "sum(tokens) / nullif(?, 0)", "sites": "count(*)"}
        own = ["bytes", "share", "sites"] if key == "domain" else ["share", "bytes"]
        columns = self.sizes.names("documents", "tokens", *own)
        selected = ", ".join(f"{sums[name]} AS {name}" for name in columns)
        rows = f"{'by_tld' if key == 'tld' else 'by_site'} WHERE {key} IS NOT NULL"
        query = f"SELECT {key}, {selected} FROM {rows} GROUP BY {key} ORDER BY {by} DESC, {key} LIMIT ?"
        return merged.long_table(query, all_tokens, limit)


def _part(rows: pd.DataFrame, all_tokens: int) -> dict[str, Any]:
    tokens = int(rows["tokens"].sum())
    share = tokens / all_tokens if all_tokens else None
    return {"documents": int(rows["documents"].sum()), "tokens": tokens, "share": share}
