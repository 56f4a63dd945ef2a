"""Where each year of a collection stands: for the manifest, the status command and the closing warnings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ccaudit_collect.plan.draw import Draw
from ccaudit_collect.plan.job import Row, WetFile
from ccaudit_collect.study.model import Study
from ccaudit_core.filters.study import CORPUS, FETCHED, NOT_IN_INDEX, PAGE_FAILED, TRACKS, VALIDATED
from ccaudit_core.ledger.files import StoredFile

# The published run validated 42% to 53% of its hits a year.
MIN_VALIDATED_SHARE = 0.4


class ShardFiles(NamedTuple):
    ledger: StoredFile
    hits: StoredFile
    pointers: StoredFile
    documents: StoredFile
    mentions: StoredFile


@dataclass
class YearReport:
    """It is filled in as the work goes on."""

    draw: Draw
    drawn: dict[str, dict[WetFile, int]] = field(default_factory=dict)
    """By track, the files of the batches that have been started, each with its batch's number."""
    counts: dict[str, Row] = field(default_factory=dict)
    """By path, for each file that has been read whole."""
    documents: Counter[str] = field(default_factory=Counter)
    """Surviving, by group."""
    pending_pages: dict[str, int] = field(default_factory=dict)
    page_seconds: list[float] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    shards: list[ShardFiles] | None = None
    """None until the year is done."""

    @property
    def pending_files(self) -> list[str]:
        return sorted({file.path for files in self.drawn.values() for file in files} - self.counts.keys())


def standing(study: Study, reports: Sequence[YearReport]) -> Row:
    """The manifest's account of the collection. It holds no address, no local path and no corpus text."""
    pending = [
        {"year": report.draw.year, "kind": kind, "file": path, "count": count}
        for report in reports
        for kind, counts in (
            ("wet_file", dict.fromkeys(report.pending_files, 1)),
            ("pages", report.pending_pages),
        )
        for path, count in sorted(counts.items())
    ]
    return {
        "study": study.as_json(),
        "note": study.note,
        "crawls": [_crawl(study, report) for report in reports],
        "wet_file_limits": {str(report.draw.year): dict(report.draw.limits) for report in reports},
        "yield": [row for report in reports if CORPUS in report.draw.limits for row in _yield(study, report)],
        "pending": {
            "files": sum(item["count"] for item in pending if item["kind"] == "wet_file"),
            "pages": sum(item["count"] for item in pending if item["kind"] == "pages"),
            "items": pending,
        },
    }


def _crawl(study: Study, report: YearReport) -> Row:
    draw, crawl = report.draw, study.crawls[report.draw.year]
    row: Row = {"year": draw.year, "crawl": draw.crawl, "from": crawl.start, "to": crawl.end}
    row |= {"listed_files": draw.listed_files, "done": report.shards is not None}
    for track in TRACKS:
        files = report.drawn.get(track, {})
        row[f"{track}_files"] = len(files)
        row[f"{track}_scanned"] = sum(file.path in report.counts for file in files)
    return row


def _yield(study: Study, report: YearReport) -> Iterator[Row]:
    files, goal = report.drawn.get(CORPUS, {}), study.corpus
    for group in study.target_groups:
        documents = report.documents[group]
        short = "short" if documents < goal.short_below else "under_target"
        yield {
            "year": report.draw.year,
            "group": group,
            "documents": documents,
            "target": goal.target_documents,
            "short_below": goal.short_below,
            "status": "met" if documents >= goal.target_documents else short,
            "batches": max(files.values(), default=0),
            "wet_files": len(files),
        }


def warnings_of(collection: Row, funnel: Sequence[Row]) -> Iterator[str]:
    yields = collection["yield"]
    unread = {
        crawl["year"] for crawl in collection["crawls"] if crawl["corpus_files"] < crawl["listed_files"]
    }
    for group in dict.fromkeys(row["group"] for row in yields):
        if short := [row for row in yields if row["group"] == group and row["status"] == "short"]:
            years = ", ".join(f"{row['year']} ({row['documents']:,})" for row in short)
            remedy = (
                "Raise corpus.max_wet_files or --wet-files and run again to read more."
                if any(row["year"] in unread for row in short)
                else "The source lists no more WET files to read."
            )
            least = short[0]["short_below"]
            yield f"The group {group} is short, with under {least:,} documents in {years}. {remedy}"
    counts = {(row["track"], row["year"], row["stage"], row["unit"]): row["count"] for row in funnel}
    for track, year in dict.fromkeys((row["track"], row["year"]) for row in funnel):
        fetched, validated = (counts[track, year, stage, "hits"] for stage in (FETCHED, VALIDATED))
        if validated < MIN_VALIDATED_SHARE * fetched:
            yield (
                f"In {year}, the {track} track validated only {validated:,} of {fetched:,} fetched hits "
                f"(under {MIN_VALIDATED_SHARE:.0%}). collection/samples.csv shows some of the others."
            )
        for loss, what in ((NOT_IN_INDEX, "the index lacks"), (PAGE_FAILED, "the extractor failed on")):
            if lost := counts[track, year, loss, "pages"]:
                yield (
                    f"In {year}, {what} {lost:,} of the {track} track's pages. "
                    "collection/missing_pages.csv names them."
                )
