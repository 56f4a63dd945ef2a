"""Ends a run: the files that analyses and people read, and then the manifest that lists everything."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
import pyarrow as pa

from ccaudit_collect.outputs import summaries
from ccaudit_collect.outputs.export_files import corpus_tables, export_csv, export_study, export_text
from ccaudit_collect.outputs.ledger_rows import reasons_in_force
from ccaudit_collect.outputs.table_rows import HIT_SCHEMA
from ccaudit_collect.plan.job import Job, Row
from ccaudit_collect.progress.report import YearReport, standing, warnings_of
from ccaudit_collect.progress.status import PROGRESS
from ccaudit_collect.stages.scan import SCAN_COUNTS
from ccaudit_collect.stages.survey import BACKGROUND_COUNTS
from ccaudit_collect.study.thresholds import thresholds_of
from ccaudit_core.files.storage import key_of
from ccaudit_core.filters.study import CORPUS, PAGE_FAILED, TREND
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger.files import SUMMARIES, TABLES, place_for, store
from ccaudit_core.ledger.schema import C4_VARIANTS, STUDY_VARIANT
from ccaudit_core.ledger.writing import Contents, LedgerWriter
from ccaudit_core.runtime.progress import log
from ccaudit_core.runtime.workers import Execution

PAGES_NAMED = 20
NO_BLOCKLIST = (
    "No blocklist could be had, so the corpus has no en variant. "
    "To add it, run again with --blocklist FILE --overwrite; nothing is downloaded twice."
)
_FILE_COUNTS = ("bytes", *SCAN_COUNTS, *BACKGROUND_COUNTS)


def finish(job: Job, writer: LedgerWriter, reports: Sequence[YearReport], execution: Execution) -> Ledger:
    [(contents, failed_pages)] = execution.run(partial(_write_tables, job), [reports], "Writing the tables")
    for url in failed_pages[:PAGES_NAMED]:
        log.warning("The extractor failed on %a", url)
    ledger = writer.finish(contents)
    (job.folder / PROGRESS).unlink(missing_ok=True)
    return ledger


def _write_tables(job: Job, reports: Sequence[YearReport]) -> tuple[Contents, list[str]]:
    """Returns all that the manifest lists, and the URLs of the pages that hung or crashed the extractor."""
    file_rows = [row for report in reports for row in _file_rows(report)]
    table = pa.Table.from_pylist(file_rows)
    path = place_for(job.folder, f"{TABLES}/files/{key_of(file_rows)}.parquet")
    files = store(job.folder, path, [table], table.schema)

    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    batches: list[Row] = []
    for report in reports:
        year_files = pd.DataFrame([row for row in file_rows if row["year"] == report.draw.year])
        hits = _hits(job, report)
        for name, part in _summaries(job, report.draw.year, year_files, hits):
            parts[name].append(part)
        batches += _batch_manifests(year_files, hits)
    tables = {name: pd.concat(each, ignore_index=True) for name, each in parts.items()}
    tables[f"{SUMMARIES}/samples"] = summaries.samples(tables[f"{SUMMARIES}/samples"])

    has_blocklist, has_corpus = job.blocklist is not None, any(CORPUS in report.drawn for report in reports)
    shards = [shard for report in reports for shard in report.shards or ()]
    written = [export_csv(job, f"{name}.csv", each) for name, each in tables.items()]
    written.append(export_text(job, f"{SUMMARIES}/batches.json", json.dumps(batches, indent=1), len(batches)))
    written.append(export_study(job, {report.draw.year: report.draw.limits for report in reports}))
    if has_corpus:
        written += corpus_tables(job, [each.documents for each in shards], [each.mentions for each in shards])

    reasons = reasons_in_force(has_blocklist, has_corpus)
    funnel = tables[f"{SUMMARIES}/funnel"].to_dict("records")
    variants = [each for each in C4_VARIANTS if has_blocklist or each != "en"]
    contents = Contents(
        shards=[shard.ledger for shard in shards],
        variants=variants + [STUDY_VARIANT] * has_corpus,
        reasons=reasons,
        funnel=funnel,
        tables={
            "files": [files],
            "hits": [shard.hits for shard in shards],
            "pointers": [shard.pointers for shard in shards],
        },
        extra=_account(job, reports, reasons, funnel),
        exports=written,
        unlisted=[export_csv(job, f"{SUMMARIES}/throughput.csv", pd.DataFrame(map(_throughput, reports)))],
    )
    missing = tables[f"{SUMMARIES}/missing_pages"]
    return contents, list(missing.loc[missing["missing"] == PAGE_FAILED, "url"])


def _account(job: Job, reports: Sequence[YearReport], reasons: Sequence[str], funnel: Sequence[Row]) -> Row:
    collection: Row = standing(job.study, reports) | {"common_crawl": job.source.is_common_crawl}
    collection["thresholds"] = [each._asdict() for each in thresholds_of(job.study) if each.reason in reasons]
    collection["warnings"] = [*warnings_of(collection, funnel), *[NO_BLOCKLIST] * (job.blocklist is None)]
    inputs = [
        {"name": path, "size": counts["bytes"], "sha256": counts["sha256"]}
        for report in reports
        for path, counts in sorted(report.counts.items())
    ]
    return {"inputs": inputs, "collection": collection}


def _file_rows(report: YearReport) -> Iterator[Row]:
    for track, files in report.drawn.items():
        for position, file in enumerate(files):
            counts = report.counts.get(file.path, {})
            yield {
                "track": track,
                "year": file.year,
                "crawl": file.crawl,
                "batch": files[file],
                "position": position,
                "file": file.path,
                "scanned": bool(counts),
                "sha256": counts.get("sha256"),
                **{name: counts.get(name, 0) for name in _FILE_COUNTS},
            }


def _hits(job: Job, report: YearReport) -> pd.DataFrame:
    batches = job.batches(shard.hits for shard in report.shards or ())
    return summaries.with_stages(pa.Table.from_batches(batches, HIT_SCHEMA).to_pandas())


def _summaries(
    job: Job, year: int, files: pd.DataFrame, hits: pd.DataFrame
) -> Iterator[tuple[str, pd.DataFrame]]:
    """One year's part of each table."""
    yield f"{SUMMARIES}/term_summary", summaries.hits_by(hits, ["role", "group", "term"])
    yield f"{SUMMARIES}/domain_summary", summaries.hits_by(hits, ["domain"])
    yield f"{SUMMARIES}/rule_summary", summaries.rule_summary(hits)
    yield f"{SUMMARIES}/missing_pages", summaries.missing_pages(hits)
    for track, own_files in files.groupby("track", sort=False):
        own, key = hits[hits["track"] == track], {"track": track, "year": year}
        funnel = summaries.funnel(own_files, own, track)
        yield f"{SUMMARIES}/funnel", pd.DataFrame(key | row for row in funnel)
        yield f"{SUMMARIES}/samples", summaries.sample_pool(own, track, job.study.seed)
        yield "publication_status", pd.DataFrame([key | summaries.publication_counts(own)])
        if track == TREND and (rates := list(summaries.trend_rates(job.study, year, own_files, own))):
            yield "trend_rates", pd.DataFrame(rates)


def _batch_manifests(files: pd.DataFrame, hits: pd.DataFrame) -> Iterator[Row]:
    for (track, year, batch), own in files.groupby(["track", "year", "batch"], sort=False):
        stages = summaries.funnel(own, hits[(hits["track"] == track) & (hits["batch"] == batch)], track)
        inputs = own.loc[own["scanned"], ["file", "bytes", "sha256"]].to_dict("records")
        yield {"track": track, "year": int(year), "batch": int(batch), "inputs": inputs, "stages": stages}


def _throughput(report: YearReport) -> Row:
    """Seconds are summed over workers and runs, and include waiting for the source."""
    scans = report.counts.values()
    return {
        "year": report.draw.year,
        "wet_files": len(scans),
        "wet_bytes": sum(each["bytes"] for each in scans),
        "records": sum(each["docs_scanned"] for each in scans),
        "scan_seconds": round(sum(each["seconds"] for each in scans), 1),
        "pages": len(report.page_seconds),
        "fetch_and_extract_seconds": round(sum(report.page_seconds), 1),
    }
