"""When the Internet Archive first captured a sample of the pages: the paper's proxy for their age."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, DETAIL, NOTE, Finding, Population, picked
from ccaudit_audit.lookup import store
from ccaudit_audit.lookup.population import PagePool, count_population, lookup_command
from ccaudit_audit.lookup.settings import INTERNET_ARCHIVE
from ccaudit_audit.stats.shares import median_of, share_of, shares_table
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE, no_urls
from ccaudit_core.files.journal import UnreadableJournal
from ccaudit_core.text.urls import site_of

UNDATED = ["never", "blocked", "pending"]
LAG_BANDS = {  # Each key is the longest lag of its band, in days.
    -1: "before the stated date",
    30: "within 30 days",
    365: "31 days to 1 year",
    1826: "1 to 5 years",
    float("inf"): "over 5 years",
}


@engine.register("first_archived", view="metadata", place=50)
class FirstArchived(engine.Measure):
    partials = {"population": engine.Sum()}

    def observe(self, batch: engine.Batch) -> engine.Tables:
        return {"population": count_population(batch)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        population = PagePool.of(merged)
        if not population.with_url:
            raise no_urls()
        with reading_lookups(subject):
            for sample in store.samples(population.fingerprint):
                rows = _outcomes(sample)
                if (rows["year"] != "pending").any():
                    return _findings(rows, sample, population, lookup_command(subject))
        raise engine.NotMeasured(
            "The Internet Archive has not been asked about this corpus.", lookup_command(subject)
        )

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        answered = Population(facts["answered"], "sampled document")
        saved = Population(facts["archived"]["documents"], "sampled page")
        if saved.size >= MIN_FOR_A_SHARE:
            yield Finding("first_saved", CONTEXT, saved, picked(facts, "median_year"))
        if answered.size >= MIN_FOR_A_SHARE:
            yield Finding("coverage", CONTEXT, answered, picked(facts, "archived", "blocked"))
        else:
            yield Finding("too_few", NOTE, answered)
        if (crawled := Population(facts["with_crawl_date"], "archived page")).size >= MIN_FOR_A_SHARE:
            yield Finding("saved_after_crawl", DETAIL, crawled, picked(facts, "after_crawl"))
        if not facts["is_internet_archive"]:
            yield Finding("other_server", NOTE, answered)
        if pending := facts["sampled"] - facts["answered"]:
            yield Finding("pending", NOTE, Population(pending, "sampled document"))
        if not facts["with_stated_date"]:
            yield Finding("no_stated_dates", NOTE, answered)


@contextmanager
def reading_lookups(subject: engine.Subject) -> Iterator[None]:
    try:
        yield
    except UnreadableJournal as error:
        reason = f"The look-up store holds {error.publishable}"
        raise engine.NotMeasured(reason, lookup_command(subject)) from None


def _outcomes(sample: store.LookupSample) -> pd.DataFrame:
    """A row for each sampled document."""
    captures = store.captures(sample.endpoint)
    reached = len(sample.reached_by_wayback(captures))
    rows = []
    for place, document in enumerate(sample.documents):
        row: dict[str, Any] = {"site_group": document.site_group, "documents": 1, "year": "pending"}
        if place < reached and (capture := captures[document.url]).outcome != "failed":
            row |= {
                "year": str(capture.first.year) if capture.first else capture.outcome,
                "asked": capture.asked.isoformat(),
                "lag": _days_from(document.published, capture.first),
                "after_crawl": _days_from(document.captured, capture.first),
            }
        rows.append(row)
    columns = ["site_group", "documents", "year", "asked", "lag", "after_crawl"]
    return pd.DataFrame(rows, columns=columns).astype({"lag": "float64", "after_crawl": "float64"})


def _days_from(start: str | None, end: date | None) -> int | None:
    try:
        return (end - date.fromisoformat(start[:10])).days if start and end else None
    except ValueError:  # A stated date can lack its day.
        return None


def _findings(
    rows: pd.DataFrame, sample: store.LookupSample, population: PagePool, command: str
) -> engine.Findings:
    answered, archived = rows[rows["year"] != "pending"], rows[~rows["year"].isin(UNDATED)]
    years = sorted(set(archived["year"]))
    among_archived = shares_table(archived, "year", years).drop(columns="documents")
    table = shares_table(rows, "year", years + UNDATED)
    table = table.merge(among_archived, "left", "year", suffixes=("", "_of_archived"))
    stated, crawled = archived.dropna(subset="lag"), archived.dropna(subset="after_crawl")
    bands = pd.cut(stated["lag"], [-float("inf"), *LAG_BANDS], labels=list(LAG_BANDS.values()))
    lags = shares_table(stated.assign(lag=bands), "lag", list(LAG_BANDS.values()))
    is_internet_archive = site_of(sample.endpoint) == site_of(INTERNET_ARCHIVE)
    command += f" --sample {len(rows)} --seed {sample.seed}"
    facts = {
        "command": command if is_internet_archive else f"{command} --wayback-url CDX_ENDPOINT",
        "server": site_of(sample.endpoint),
        "is_internet_archive": is_internet_archive,
        "first_asked": answered["asked"].min(),
        "last_asked": answered["asked"].max(),
        "seed": sample.seed,
        "population": population.with_url,
        "without_url": population.documents - population.with_url,
        "sampled": len(rows),
        "answered": len(answered),
        "archived": share_of(answered, ~answered["year"].isin(UNDATED)),
        "never": share_of(answered, answered["year"] == "never"),
        "blocked": share_of(answered, answered["year"] == "blocked"),
        "median_year": _median(archived.astype({"year": "int64"}), "year"),
        "with_stated_date": len(stated),
        "median_lag_days": _median(stated, "lag"),
        "with_crawl_date": len(crawled),
        "after_crawl": share_of(crawled, crawled["after_crawl"] > 0),
        "min_documents": MIN_FOR_A_SHARE,
    }
    tables = {"first_archived": table} | ({"first_archived_lag": lags} if len(stated) else {})
    return engine.Findings(tables, facts)


def _median(rows: pd.DataFrame, column: str) -> dict[str, int | None]:
    found = zip(("value", "low", "high"), median_of(rows, column), strict=False)
    return {name: None if number is None else int(number) for name, number in found}
