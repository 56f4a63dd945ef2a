"""How far a collection has come. It can be read while a run is going on, and after one was killed."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd
from pydantic import ValidationError

from ccaudit_collect.demo.folders import NOTE_MARK
from ccaudit_collect.plan.job import STATE, Job, Row
from ccaudit_collect.progress.report import YearReport, standing
from ccaudit_collect.study.model import Study
from ccaudit_collect.study.reading import load_study, stored_study
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate, write_bytes
from ccaudit_core.filters.study import TRACKS
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger.files import inside
from ccaudit_core.runtime.progress import log

PROGRESS = f"{STATE}/progress.json"
"""There from the start of a run until its manifest is written."""


@dataclass(frozen=True, repr=False)
class Status:
    finished: bool
    """False while a run is going on, and if the last one was stopped."""
    collection: Row
    """As in the manifest: `crawls`, `yield`, `pending` and `study`."""

    @property
    def table(self) -> pd.DataFrame:
        """Each year's documents in each target group, against the target."""
        return pd.DataFrame(self.collection["yield"])

    def __repr__(self) -> str:
        study, pending = self.collection["study"], self.collection["pending"]
        groups = list(dict.fromkeys(row["group"] for row in self.collection["yield"]))
        rows = [["year", "crawl", "trend files", "corpus files", *groups, "state"]]
        rows += [self._row(crawl, groups) for crawl in self.collection["crawls"]]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [" ".join(filter(str.isprintable, study["name"].split()))]
        lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        lines.append("Files are those read, of the most allowed. Groups show documents kept, of the target.")
        if not self.finished:
            lines.append("A run is going on or was stopped. If it was stopped, run the same command again.")
        elif pending["items"]:
            lines.append(
                f"Pending: {pending['files']:,} WET files and {pending['pages']:,} pages. Run collect again."
            )
        return "\n".join(lines)

    def _row(self, crawl: Row, groups: Sequence[str]) -> list[str]:
        year = crawl["year"]
        limits = self.collection["wet_file_limits"][str(year)]
        files = [
            f"{crawl[f'{track}_scanned']:,} of {min(limits[track], crawl['listed_files']):,}"
            if track in limits
            else "-"
            for track in TRACKS
        ]
        yields = {row["group"]: row for row in self.collection["yield"] if row["year"] == year}
        kept = [
            f"{row['documents']:,} of {row['target']:,}" if row else "-" for row in map(yields.get, groups)
        ]
        if not crawl["done"]:
            state = "under way" if crawl["trend_files"] or crawl["corpus_files"] else "waiting"
        elif any(item["year"] == year for item in self.collection["pending"]["items"]):
            state = "work pending"
        else:
            state = "done, short" if any(row["status"] == "short" for row in yields.values()) else "done"
        return [str(year), crawl["crawl"], *files, *kept, state]


def note_progress(job: Job, reports: Sequence[YearReport]) -> None:
    """With the files being read, so that `read_status` can count them as they finish."""
    scans = [
        {track: list(map(job.scan_path, files)) for track, files in each.drawn.items()} for each in reports
    ]
    write_bytes(job.folder / PROGRESS, json.dumps([standing(job.study, reports), scans]).encode())


def read_status(corpus: PathLike) -> Status:
    folder = locate(corpus)
    if (folder / PROGRESS).is_file():
        collection, scans = json.loads((folder / PROGRESS).read_bytes())
        for crawl, by_track in zip(collection["crawls"], scans, strict=True):
            for track, paths in by_track.items():
                crawl[f"{track}_scanned"] = sum(inside(folder, path).exists() for path in paths)
        return Status(False, collection)
    if not (collection := Ledger.from_manifest(corpus).manifest.get("collection")):
        raise InputError(f"{corpus} was not made by ccaudit collect. Check it with ccaudit verify instead.")
    return Status(True, collection)


def study_of(corpus: PathLike) -> Study:
    """For a run that names no study: the folder's own, or the packaged one if it has none or the demo's."""
    with suppress(InputError, ValidationError):
        own = stored_study(read_status(corpus).collection["study"])
        if NOTE_MARK not in own.note:
            log.info("Going on with the folder's own study, %r. --study FILE gives an edited one.", own.name)
            return own
    return load_study(None)
