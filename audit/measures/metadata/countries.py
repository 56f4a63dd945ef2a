"""The countries of the servers: by the address recorded at crawl time, or else by DNS on a sample."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, DETAIL, NOTE, Finding, Population
from ccaudit_audit.lookup import store
from ccaudit_audit.lookup.population import PagePool, count_population, lookup_command
from ccaudit_audit.measures import geography
from ccaudit_audit.measures.geography import PAPER_COUNTRIES, UNRESOLVED
from ccaudit_audit.measures.metadata.first_archived import reading_lookups
from ccaudit_audit.stats.independence import stands_alone, with_pool
from ccaudit_audit.stats.intervals import share_ratio
from ccaudit_audit.stats.shares import per_site_group, share_of, shares_table
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE
from ccaudit_core.errors import Unavailable
from ccaudit_core.net.resources import GEOIP, ResourceFile, obtain, user_file

COUNTRIES_SHOWN = 15


@engine.register("countries", view="metadata", place=60)
class Countries(engine.Measure):
    database: ResourceFile
    partials = {
        "population": engine.Sum(),
        "servers": engine.Sum("site_group", "alone", "country", "cdn", "recorded"),
    }

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        settings = subject.settings
        try:
            file = user_file(settings.geoip) if settings.geoip else obtain(GEOIP, settings.offline)
        except Unavailable:
            raise engine.NotMeasured(
                "No IP database was at hand.", "ccaudit datasheet --corpus CORPUS --geoip FILE.mmdb"
            ) from None
        geography.open_database(file)  # Refuses a wrong file before the pass.
        return cls(file)

    def observe(self, batch: engine.Batch) -> engine.Tables:
        documents = batch.included
        servers = self._locate(documents.address, documents.site_groups.tolist())
        servers = servers.append_column("alone", pa.array(stands_alone(documents)))
        return {"population": count_population(batch), "servers": servers}

    def _locate(self, addresses: Sequence[str | None], site_groups: Sequence[int]) -> pa.Table:
        database = geography.open_database(self.database)
        parsed = {text: geography.parse_address(text) for text in set(addresses)}
        countries = {text: database.country_of(address) for text, address in parsed.items()}
        cdns = {text: geography.cdn_of(address) for text, address in parsed.items()}
        return engine.table_of(
            site_group=pa.array(site_groups, pa.int64()),
            country=[countries[text] for text in addresses],
            cdn=[cdns[text] for text in addresses],
            recorded=pa.array(map(bool, addresses), pa.bool_()),
            documents=1,
        )

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        rows, population = with_pool(merged.frame("servers")), PagePool.of(merged)
        recorded = int(rows["documents"][rows["recorded"]].sum())
        facts: dict[str, Any] = {"source": "crawl", "recorded": recorded, "population": population.documents}
        with reading_lookups(subject):
            sampled = self._from_dns(population) if recorded < population.documents else None
        if sampled:
            rows, facts = sampled
        elif not recorded:
            raise engine.NotMeasured(
                "The corpus records no server addresses, and DNS has resolved none of its hosts.",
                lookup_command(subject),
            )
        subject.resources.append(self.database)
        database = geography.open_database(self.database)
        facts |= {
            "database": self.database.path.name,
            "database_built": database.built.isoformat(),
            "is_dbip": not subject.settings.geoip or database.is_dbip,
            "command": lookup_command(subject),
        }
        return _findings(rows, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        is_sample = facts["source"] == "dns"
        documents = Population(facts["documents"], "sampled document" if is_sample else "document")
        if documents.size < MIN_FOR_A_SHARE:
            yield Finding("too_few", NOTE, documents)
        elif not facts["countries"]:
            yield Finding("unplaced", NOTE, documents)
        else:
            top = {**facts["leading"][0], "unknown": facts["unresolved"]["share"]}
            yield Finding("top_country", CONTEXT, documents, top)
            if facts["cdn"]["documents"]:
                yield Finding("on_cdns", DETAIL, documents, facts["cdn"])
        if not is_sample and facts["recorded"] < documents.size:
            yield Finding("without_address", NOTE, Population(documents.size - facts["recorded"]))

    def _from_dns(self, population: PagePool) -> tuple[pd.DataFrame, dict[str, Any]] | None:
        for sample in store.samples(population.fingerprint):
            resolutions = store.resolutions(sample.resolver)
            documents = sample.reached_by_dns(resolutions)
            asked = [resolutions[document.host] for document in documents if not document.address]
            outcomes = Counter(resolution.outcome for resolution in asked)
            if outcomes["resolved"]:
                addresses = [document.address or resolutions[document.host].address for document in documents]
                return self._locate(addresses, [document.site_group for document in documents]).to_pandas(), {
                    "source": "dns",
                    "resolver": sample.resolver,
                    "recorded": len(documents) - len(asked),
                    "population": population.with_url,
                    "seed": sample.seed,
                    "last_asked": max(resolution.asked for resolution in asked).isoformat(),
                    "no_such_host": outcomes["no_such_host"],
                    "dns_failed": outcomes["failed"],
                }
        return None


def _largest_first(rows: pd.DataFrame, column: str) -> list[str]:
    totals = rows.groupby(column)["documents"].sum()
    return sorted(totals.index, key=lambda value: (-totals[value], value))


def _findings(rows: pd.DataFrame, facts: dict[str, Any]) -> engine.Findings:
    placed = _largest_first(rows[rows["country"] != UNRESOLVED], "country")
    countries = shares_table(rows, "country", [*placed, UNRESOLVED])
    behind_cdn = rows["cdn"] != ""
    in_cdn = rows[behind_cdn].groupby("country")["documents"].sum()
    countries["name"] = countries["country"].map(geography.country_name)
    countries["cdn_documents"] = in_cdn.reindex(countries["country"], fill_value=0).to_numpy("int64")
    direct = shares_table(rows[~behind_cdn], "country", [*placed, UNRESOLVED]).drop(columns="documents")
    countries = countries.merge(direct, on="country", suffixes=("", "_without_cdns"))
    tables = {
        "countries": countries,
        "countries_against_us": _against_us(rows),
        "cdns": shares_table(rows, "cdn", _largest_first(rows[behind_cdn], "cdn")),
    }
    listed = countries.assign(cdn_share=countries["cdn_documents"] / countries["documents"].sum())
    is_shown = (listed.index < COUNTRIES_SHOWN) | (listed["country"] == UNRESOLVED)
    facts |= {
        "documents": int(rows["documents"].sum()),
        "countries": len(placed),
        "leading": listed[is_shown].to_dict("records"),
        "most_on_cdns": listed.loc[listed["cdn_documents"].idxmax()].to_dict(),
        "unresolved": share_of(rows, rows["country"] == UNRESOLVED),
        "us": share_of(rows, rows["country"] == "US"),
        "documents_off_cdns": int(rows["documents"][~behind_cdn].sum()),
        "cdn": share_of(rows, behind_cdn),
        "cdn_names": sorted({name for *_, name in geography.cdn_ranges()}),
        "min_documents": MIN_FOR_A_SHARE,
    }
    return engine.Findings(tables, facts)


def _against_us(rows: pd.DataFrame) -> pd.DataFrame:
    everything, us = per_site_group(rows), per_site_group(rows, rows["country"] == "US")
    compared = []
    for code, in_c4 in PAPER_COUNTRIES.items():
        own = per_site_group(rows, rows["country"] == code)
        ratio = share_ratio((own, everything), (us, everything), pooled=True)
        bounds = ratio[:3] if us.any() else (None, None, None)
        compared.append((code, geography.country_name(code), int(own.sum()), *bounds, in_c4))
    columns = ["country", "name", "documents", "share_of_us", "low", "high", "c4_share_of_us"]
    return pd.DataFrame(compared, columns=columns).astype(dict.fromkeys(columns[3:], "float64"))
