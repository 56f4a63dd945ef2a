"""What a run will download, store and take, said before it starts."""

import time
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, fields, replace
from typing import NamedTuple

from ccaudit_collect.crawl.failures import NoSuchFile
from ccaudit_collect.crawl.index import index_file
from ccaudit_collect.crawl.listing import warc_of
from ccaudit_collect.plan.draw import Draw
from ccaudit_collect.plan.job import Job, in_groups
from ccaudit_collect.plan.settings import FETCH_WAYS, FILES, PAGES
from ccaudit_core.errors import Unavailable
from ccaudit_core.filters.study import CORPUS, TREND

# Common Crawl's announcements give 100 to 160 MiB for a WET file, and about 1 GiB for a WARC file.
USUAL_WET_BYTES = 135_000_000
USUAL_WARC_BYTES = 1_070_000_000
WARC_PER_WET_BYTE = USUAL_WARC_BYTES / USUAL_WET_BYTES
USUAL_CLUSTER_BYTES = 150_000_000
# The published ADHD/autism run fetched about 250 pages for each WET file.
PAGES_PER_WET_BYTE = 250 / USUAL_WET_BYTES
BYTES_PER_INDEX_BLOCK = 200_000
BYTES_PER_RECORD = 30_000
DISK_PER_PAGE = 20_000
# A rough figure: about 560 of a file's 43,000 records are kept, most of them long, each in several forms.
DISK_PER_WET_BYTE = 0.08
DISK_PER_CLUSTER_BYTE = 0.4
# One core's speed on real samples, rounded down: compressed WET, and pages through extraction and the gate.
SCANNED_BYTES_PER_SECOND = 25_000_000
PAGES_PER_SECOND = 10
WARC_BYTES_PER_SECOND = 200_000_000
# A connection is timed until either is reached. Less than a tenth of both says nothing of its speed.
TRIAL_SECONDS, TRIAL_BYTES = 3, 100_000_000


class Link(NamedTuple):
    bytes_per_second: float
    origin: str


ASSUMED_LINK = Link(10_000_000, "assumed; see --megabytes-per-second")


@dataclass(frozen=True)
class Cost:
    wet_files: int = 0
    wet_bytes: float = 0
    cluster_bytes: float = 0
    located_pages: int = 0
    """Pages of scanned files that are still to be fetched, and that have been found in the index."""
    other_pages: int = 0
    """The same, but not yet looked up."""
    warc_files: int = 0
    warc_bytes: float = 0
    """What `--fetch files` reads in place of the index and the pages."""

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))

    @property
    def lookups(self) -> float:
        return self.wet_bytes * PAGES_PER_WET_BYTE + self.other_pages

    @property
    def pages(self) -> float:
        return self.lookups + self.located_pages

    @property
    def download_bytes(self) -> float:
        """With `--fetch pages`."""
        for_pages = self.lookups * BYTES_PER_INDEX_BLOCK + self.pages * BYTES_PER_RECORD
        return self.wet_bytes + self.cluster_bytes + for_pages

    def download_by(self, way: str) -> float:
        return self.wet_bytes + self.warc_bytes if way == FILES else self.download_bytes

    @property
    def disk_bytes(self) -> float:
        for_pages = (self.located_pages + self.other_pages) * DISK_PER_PAGE
        return for_pages + self.wet_bytes * DISK_PER_WET_BYTE + self.cluster_bytes * DISK_PER_CLUSTER_BYTE


@dataclass(frozen=True)
class CostEstimate:
    least: Cost
    """If one more batch at most brings each year to the corpus track's target."""
    most: Cost
    years: int
    scanned_files: int
    job: Job = field(repr=False)
    workers: int
    unmeasured: str | None = None
    """Why the source could not be asked for its sizes."""
    measured_link: Link | None = None

    @property
    def link(self) -> Link:
        given = self.job.megabytes_per_second
        return Link(given * 1e6, "as given") if given else self.measured_link or ASSUMED_LINK

    def seconds(self, cost: Cost, way: str | None = None) -> float:
        """By default, the way that the run fetches."""
        way, on_pages = way or self.job.fetch, cost.pages / PAGES_PER_SECOND
        requests, workers, source = cost.lookups + cost.pages, self.workers, self.job.source
        if way == FILES:
            on_pages += cost.warc_bytes / WARC_BYTES_PER_SECOND
            requests = 2 * cost.warc_files
            workers = workers if source.is_folder else min(workers, source.requests.connections)
        work = cost.wet_bytes / SCANNED_BYTES_PER_SECOND / self.workers + on_pages / workers
        if source.is_folder:
            return work
        download = cost.download_by(way) / self.link.bytes_per_second
        return max(work, download, (2 * cost.wet_files + requests) / source.requests.per_second)

    def _quicker(self) -> str:
        by_pages, by_files = (self.seconds(self.most, way) for way in FETCH_WAYS)
        if _duration(by_pages) == _duration(by_files):
            return "neither"
        return f"--fetch {FILES if by_files < by_pages else PAGES}"

    def __str__(self) -> str:
        def span(show: Callable[[Cost], str]) -> str:
            return " to ".join(dict.fromkeys((show(self.least), show(self.most))))

        def both_ways(show: Callable[[Cost, str], str]) -> str:
            def one(way: str) -> str:
                return f"about {span(lambda cost: show(cost, way))} with --fetch {way}"

            return f"{one(self.job.fetch)}\n            ({one(PAGES if self.job.fetch == FILES else FILES)})"

        basis = [
            f"usual file sizes ({self.unmeasured})"
            if self.unmeasured
            else "the size of one WET and one WARC file per crawl",
            "250 pages per full WET file, as in the published ADHD/autism run (commoner terms cost more)",
            f"disk at {DISK_PER_WET_BYTE:.0%} of the WET files' size, plus the index",
            f"{PAGES_PER_SECOND} pages and {_size(SCANNED_BYTES_PER_SECOND)} of WET a second "
            f"per worker (workers: {self.workers})",
        ]
        if not self.job.source.is_folder:
            link = f"a connection of {_size(self.link.bytes_per_second)}/s ({self.link.origin})"
            basis.append(f"{link} and {self.job.source.requests.per_second:g} requests a second")
        if self.least != self.most:
            basis.append("the lower figures hold if no year needs a further batch to meet its target")
        files = span(lambda cost: f"{cost.wet_files:,}")
        known = self.most.located_pages + self.most.other_pages
        lines = [
            f"Crawls:     {self.years}",
            f"WET files:  {files} to read; {self.scanned_files:,} read already",
            *[f"Pages:      {known:,} to fetch for the files read already"] * bool(self.scanned_files),
            f"Disk:       about {span(lambda cost: _size(cost.disk_bytes))}",
            f"Download:   {both_ways(lambda cost, way: _size(cost.download_by(way)))}",
            f"Time:       {both_ways(lambda cost, way: _duration(self.seconds(cost, way)))}",
            f"Quicker:    {self._quicker()}",
            "Basis:      " + ";\n            ".join(basis) + ".",
        ]
        return "\n".join(lines)


def estimate(
    job: Job, years: Sequence[tuple[Draw, Cost]], at_target: Container[int], workers: int, same_rules: bool
) -> CostEstimate:
    """From each year's draw and unfetched pages. The source is asked only for the sizes of what is unread."""
    least, most, scanned, unmeasured = Cost(), Cost(), 0, None

    def size_of(path: str, usual: int) -> int:
        nonlocal unmeasured
        try:
            if not unmeasured:
                with job.source.open() as reader:
                    return reader.size(path) or usual
        except Unavailable as failure:
            # A source need not hold the index, or a WARC file, for the other sizes to be had.
            if usual == USUAL_WET_BYTES or not isinstance(failure, NoSuchFile):
                unmeasured = failure.cause
        return usual

    for draw, unfetched in years:
        every = {file for track in draw.active for file in draw.files[track]}
        left = {file for file in every if not job.is_scanned(file)}
        scanned += len(every - left)
        needed = left & set(draw.files.get(TREND, ()))
        if draw.year not in at_target:
            batches = in_groups(draw.files.get(CORPUS, ()), job.study.corpus.batch_files)
            needed |= next(filter(None, map(left.intersection, batches)), set())
        elif same_rules:
            left = needed
        sample = min(left or every, key=lambda file: file.path)
        wet = size_of(sample.path, USUAL_WET_BYTES) if left else 0
        lacks_index = (left or unfetched.other_pages) and not (job.folder / job.index_folder(sample)).exists()
        cluster = size_of(index_file(draw.crawl), USUAL_CLUSTER_BYTES) if lacks_index else 0
        warc = size_of(warc_of(sample.path), USUAL_WARC_BYTES) if left else 0
        least += unfetched + _of_files(len(needed), wet, warc, cluster)
        most += unfetched + _of_files(len(left), wet, warc, cluster)
    return CostEstimate(least, most, len(years), scanned, job, workers, unmeasured)


def with_measured_link(expected: CostEstimate, draws: Sequence[Draw]) -> CostEstimate:
    """Times the start of one WARC file, unless the speed is known or does not matter."""
    job = expected.job
    if job.megabytes_per_second or job.source.is_folder or 10 * expected.most.warc_bytes < TRIAL_BYTES:
        return expected
    file = next(file for draw in draws for track in draw.active for file in draw.files[track])
    received, seconds = 0, 0.0
    with (
        suppress(Unavailable),
        job.source.open() as reader,
        closing(reader.stream(warc_of(file.path))) as chunks,
    ):
        next(chunks, None)
        started = time.perf_counter()
        for chunk in chunks:
            received, seconds = received + len(chunk), time.perf_counter() - started
            if received >= TRIAL_BYTES or seconds >= TRIAL_SECONDS:
                break
    if 10 * received < TRIAL_BYTES and 10 * seconds < TRIAL_SECONDS:
        return expected
    return replace(expected, measured_link=Link(received / seconds, f"measured on {_size(received)}"))


def usual_estimate(job: Job, limits: Sequence[Mapping[str, int]], workers: int, why: str) -> CostEstimate:
    """Without the source, from each year's limits alone."""
    first = sum(
        min(limit, job.study.corpus.batch_files) if track == CORPUS else limit
        for year in limits
        for track, limit in year.items()
    )
    every = sum(sum(year.values()) for year in limits)
    least, most = (
        _of_files(files, USUAL_WET_BYTES, USUAL_WARC_BYTES, len(limits) * USUAL_CLUSTER_BYTES)
        for files in (first, every)
    )
    return CostEstimate(least, most, len(limits), 0, job, workers, why)


def _of_files(files: int, wet: int, warc: int, cluster: int) -> Cost:
    return Cost(files, files * wet, cluster, warc_files=files, warc_bytes=files * warc)


def _size(size: float) -> str:
    unit, scale = ("TB", 1e12) if size >= 1e12 else ("GB", 1e9) if size >= 1e9 else ("MB", 1e6)
    return f"{size / scale:,.{0 if size / scale >= 10 else 1}f} {unit}"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return "a minute"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.0f} hours"
