"""One run of `ccaudit collect`, from the draw of files to the manifest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial

from upath import UPath

from ccaudit_collect.crawl.failures import SourceDown
from ccaudit_collect.crawl.source import source_at
from ccaudit_collect.outputs.manifest import finish
from ccaudit_collect.plan.draw import Draw, draw_files, read_listing
from ccaudit_collect.plan.estimate import CostEstimate, estimate, usual_estimate
from ccaudit_collect.plan.job import METHOD, Job
from ccaudit_collect.progress.report import YearReport
from ccaudit_collect.progress.status import Status, note_progress
from ccaudit_collect.run.waves import run_in_waves
from ccaudit_collect.run.year import Year
from ccaudit_collect.study.model import Study
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.filters.blocklist import blocklist_entries, choose_blocklist, describe_blocklist
from ccaudit_core.filters.c4.rules import PAPER
from ccaudit_core.filters.study import TRACKS
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger.schema import STUDY_VARIANT
from ccaudit_core.ledger.writing import Recipe, writing
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.runtime.libraries import JUDGING_PAGES, library_versions
from ccaudit_core.runtime.progress import log
from ccaudit_core.runtime.workers import Execution


@dataclass(frozen=True)
class CollectSettings:
    study: Study
    years: Sequence[int]
    limits: Mapping[str, int]
    """The most WET files a year, for each track that is to run."""
    source: PathLike | None = None
    contact: str | None = None
    blocklist: PathLike | None = None
    overwrite: bool = False

    def __post_init__(self) -> None:
        if unknown := [year for year in self.years if year not in self.study.crawls]:
            known = ", ".join(map(str, self.study.crawls))
            raise InputError(f"--years: the study has no crawl for {unknown[0]}. Choose from {known}.")


@dataclass(frozen=True)
class Collected:
    estimate: CostEstimate
    ledger: Ledger | None = None
    """None after a dry run."""
    warnings: list[str] = field(default_factory=list)

    @property
    def documents(self) -> int:
        """In the `study` variant."""
        return int(self.ledger.manifest["variants"].get(STUDY_VARIANT, 0)) if self.ledger else 0

    def __str__(self) -> str:
        return str(Status(True, self.ledger.manifest["collection"]) if self.ledger else self.estimate)


def estimate_collection(corpus: PathLike, settings: CollectSettings, execution: Execution) -> Collected:
    """Asks for listings and sizes, and writes nothing."""
    job = _job(locate(corpus), settings, execution)
    try:
        draws = [_draw(job, year, settings.limits, settings.limits, None) for year in settings.years]
    except Unavailable as failure:
        why = f"the source was not reached: {failure.cause}"
        return Collected(
            usual_estimate(job, [settings.limits] * len(settings.years), execution.worker_count, why)
        )
    return Collected(estimate(job, draws, execution.worker_count))


def run_collection(corpus: PathLike, settings: CollectSettings, execution: Execution) -> Collected:
    """Raises `Unavailable` if work is pending, once everything that could be had is written."""
    job = _job(locate(corpus), settings, execution)
    job.source.require_allowed()
    blocklist = _blocklist(settings, execution)
    job = replace(job, blocklist=blocklist_entries(blocklist) if blocklist else None)
    with writing(corpus, _recipe(job, blocklist), settings.overwrite) as writer:
        previous = None if settings.overwrite else writer.previous
        draws = list(_draws(job, settings, previous))
        _require_earlier_work(job, draws, previous)
        log.info("%s", expected := estimate(job, draws, execution.worker_count))
        if execution.scheduler is not None:
            job = replace(job, source=job.source.on_cluster())
        try:
            reports, stop = _collect_years(job, draws, execution), []
        except SourceDown as down:
            log.warning("%s. Writing out what has been collected.", down)
            reports = _collect_years(job, [replace(draw, active=()) for draw in draws], execution)
            stop = [str(down)]
        failures = [*stop, *(failure for report in reports for failure in report.failures)]
        if not any(report.counts for report in reports):
            raise Unavailable(f"No WET file could be read ({failures[0]}). Check --source, then run again.")
        ledger = finish(job, writer, reports, execution)
    collection = ledger.manifest["collection"]
    for warning in collection["warnings"]:
        log.warning("Warning: %s", warning)
    if (pending := collection["pending"])["items"]:
        years = ", ".join(dict.fromkeys(str(item["year"]) for item in pending["items"]))
        raise Unavailable(
            f"{pending['files']:,} WET files and {pending['pages']:,} pages of {years} are pending"
            f"{f' ({failures[0]})' if failures else ''}. manifest.json lists them, and the corpus holds "
            "the rest. Run collect again for those years to retry."
        )
    return Collected(expected, ledger, collection["warnings"])


def _job(folder: UPath, settings: CollectSettings, execution: Execution) -> Job:
    source = source_at(settings.source, settings.study.requests, settings.contact, execution.offline)
    return Job(folder, settings.study, source, None)


def _blocklist(settings: CollectSettings, execution: Execution) -> ResourceFile | None:
    try:
        return choose_blocklist(settings.blocklist, execution.offline)
    except Unavailable as failure:
        log.warning("%s", failure)
        return None


def _recipe(job: Job, blocklist: ResourceFile | None) -> Recipe:
    """What decides a page's fate. Years, tracks, limits and targets may change freely from run to run."""
    deciding = job.study.model_dump(mode="json", include={"seed", "scan", "triage", "pages"})
    return Recipe(
        "collect",
        {
            "source": "Common Crawl" if job.source.is_common_crawl else "another source",
            "terms": {term.name: term.model_dump(exclude={"name"}) for term in job.study.terms},
            **deciding,
            "corpus": {"batch_files": job.study.corpus.batch_files},
            "rules": asdict(PAPER),
            "blocklist": blocklist and describe_blocklist(blocklist, job.blocklist or ()),
            "libraries": library_versions(JUDGING_PAGES),
            "method": METHOD,
        },
    )


def _draws(job: Job, settings: CollectSettings, previous: Ledger | None) -> Iterator[Draw]:
    """A run adds to the corpus: years and tracks that it does not name stay as the last run left them."""
    earlier = previous.manifest["collection"]["wet_file_limits"] if previous else {}
    for year in job.study.crawls:
        named = settings.limits if year in settings.years else {}
        if limits := {**earlier.get(str(year), {}), **named}:
            yield _draw(
                job, year, {track: limits[track] for track in TRACKS if track in limits}, named, job.folder
            )


def _require_earlier_work(job: Job, draws: Sequence[Draw], previous: Ledger | None) -> None:
    """The ledger is written from the working files, so without them it would lose the years not named."""
    read = {each["name"] for each in previous.manifest["inputs"]} if previous else set()
    for draw in draws:
        kept = (file for track, files in draw.files.items() if track not in draw.active for file in files)
        if any(file.path in read and not job.is_scanned(file) for file in kept):
            raise InputError(
                f"{job.folder} also holds {draw.year}, whose working files are gone or are of another "
                "source. Name that year and its tracks too, to collect it again, or drop it with --overwrite."
            )


def _draw(
    job: Job, year: int, limits: Mapping[str, int], active: Mapping[str, int], keep_in: UPath | None
) -> Draw:
    crawl = job.study.crawls[year].id
    listing = read_listing(job.source, crawl, keep_in)
    return Draw(
        year,
        crawl,
        len(listing),
        limits,
        draw_files(job.study, job.source, year, listing, limits),
        tuple(active),
    )


def _collect_years(job: Job, draws: Sequence[Draw], execution: Execution) -> list[YearReport]:
    reports = [YearReport(draw) for draw in draws]
    years = [Year(job, report).steps() for report in reports]
    return run_in_waves(years, execution, partial(note_progress, job, reports))
