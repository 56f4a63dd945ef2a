"""One run of `ccaudit collect`, from the draw of files to the manifest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial

import pandas as pd
from upath import UPath

from ccaudit_collect.crawl.failures import SourceDown
from ccaudit_collect.crawl.source import source_at
from ccaudit_collect.outputs.manifest import finish
from ccaudit_collect.plan.draw import Draw, draw_year
from ccaudit_collect.plan.estimate import (
    WARC_PER_WET_BYTE,
    Cost,
    CostEstimate,
    estimate,
    usual_estimate,
    with_measured_link,
)
from ccaudit_collect.plan.job import METHOD, SCANS, Job, Row, in_groups
from ccaudit_collect.plan.settings import CollectSettings
from ccaudit_collect.progress.report import YearReport, standing
from ccaudit_collect.progress.status import PROGRESS, Status, note_progress
from ccaudit_collect.run.holdings import Holdings
from ccaudit_collect.run.waves import run_in_waves
from ccaudit_collect.run.year import Year
from ccaudit_collect.stages.hits import DomainCap, is_wanted
from ccaudit_collect.stages.resolve import known_pointers
from ccaudit_collect.stages.survey import survey
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.filters.blocklist import blocklist_entries, choose_blocklist, describe_blocklist
from ccaudit_core.filters.c4.rules import PAPER
from ccaudit_core.filters.study import CORPUS
from ccaudit_core.ledger import Ledger, is_ledger
from ccaudit_core.ledger.schema import STUDY_VARIANT
from ccaudit_core.ledger.writing import Recipe, changes_from, in_brief, previous_corpus, writing
from ccaudit_core.runtime.libraries import JUDGING_PAGES, library_versions
from ccaudit_core.runtime.progress import log
from ccaudit_core.runtime.workers import Execution


@dataclass(frozen=True, repr=False)
class Collected:
    """What `collect` wrote or, after a dry run, what it would cost."""

    estimate: CostEstimate
    ledger: Ledger | None = None
    """None after a dry run."""
    warnings: list[str] = field(default_factory=list)

    @property
    def documents(self) -> int:
        """In the `study` variant."""
        return int(self.ledger.manifest["variants"].get(STUDY_VARIANT, 0)) if self.ledger else 0

    @property
    def table(self) -> pd.DataFrame:
        """Each year's documents in each target group, against the target. Empty after a dry run."""
        return pd.DataFrame(self.ledger.manifest["collection"]["yield"] if self.ledger else [])

    def __repr__(self) -> str:
        return str(Status(True, self.ledger.manifest["collection"]) if self.ledger else self.estimate)


def estimate_collection(corpus: PathLike, settings: CollectSettings, execution: Execution) -> Collected:
    """Asks for listings and sizes, times a short download, and writes nothing."""
    job = _job(locate(corpus), settings, execution)
    previous = previous_corpus(job.folder)
    holdings, changes = Holdings.of(previous), []
    if is_ledger(job.folder):
        job, recipe = _with_recipe(job, settings, offline=True)
        changes = changes_from(job.folder, previous, recipe)
    objection = holdings.needs_overwrite(job.study) or (
        changes and f"was made another way: {in_brief(changes)}"
    )
    if objection and not settings.overwrite:
        log.warning("%s %s. The run will need --overwrite, and this is its estimate.", corpus, objection)
        settings = replace(settings, overwrite=True)
    try:
        draws = [draw_year(job, *each, may_write=False) for each in holdings.years(settings)]
    except Unavailable as failure:
        why, limits = f"the source was not reached: {failure.cause}", list(settings.wanted().values())
        return Collected(usual_estimate(job, limits, execution.worker_count, why))
    expected = _estimate(job, draws, holdings, not changes, execution, may_write=False)
    return Collected(with_measured_link(expected, draws))


def run_collection(corpus: PathLike, settings: CollectSettings, execution: Execution) -> Collected:
    """Raises `Unavailable` if work is pending, once everything that could be had is written."""
    job = _job(locate(corpus), settings, execution)
    if not is_ledger(job.folder):  # Stored pages can be judged again offline.
        job.source.require_allowed()
    job, recipe = _with_recipe(job, settings, execution.offline)
    _require_no_loss(job, settings)
    with writing(corpus, recipe, settings.overwrite) as writer:
        holdings = Holdings.of(writer.previous)
        draws = [draw_year(job, *each, may_write=True) for each in holdings.years(settings)]
        holdings.require_working_files(job, draws)
        expected = _estimate(job, draws, holdings, not writer.changes, execution, may_write=True)
        log.info("%s", expected)
        if execution.scheduler is not None:
            job = replace(job, source=job.source.on_cluster())
        try:
            reports, stop = _collect_years(job, draws, execution), []
        except SourceDown as down:
            log.warning("%s. Writing out what has been collected.", down.cause)
            reports = _collect_years(job, [replace(draw, active=()) for draw in draws], execution)
            stop = [down.cause]
        failures = [*stop, *(failure for report in reports for failure in report.failures)]
        pending = standing(job.study, reports)["pending"]
        if writer.previous and holdings.would_lose(pending["items"], is_replaced=bool(writer.changes)):
            (job.folder / PROGRESS).unlink(missing_ok=True)
            raise Unavailable(
                _pending_work(pending, failures),
                "The corpus stays as it was until the new one is whole. The work done is kept, so run the "
                "same command again to go on.",
            )
        if not any(report.counts for report in reports):
            raise Unavailable(f"No WET file could be read ({failures[0]}). Check --source, then run again.")
        ledger = finish(job, writer, reports, execution)
    warnings = ledger.manifest["collection"]["warnings"]
    for warning in warnings:
        log.warning("Warning: %s", warning)
    if pending["items"]:
        raise Unavailable(
            _pending_work(pending, failures),
            "manifest.json lists them, and the corpus holds the rest. "
            "Run collect again for those years to retry.",
        )
    return Collected(expected, ledger, warnings)


def _pending_work(pending: Row, failures: Sequence[str]) -> str:
    years = ", ".join(dict.fromkeys(str(item["year"]) for item in pending["items"]))
    cause = f" ({failures[0]})" if failures else ""
    return f"{pending['files']:,} WET files and {pending['pages']:,} pages of {years} are pending{cause}"


def _require_no_loss(job: Job, settings: CollectSettings) -> None:
    previous = previous_corpus(job.folder)
    if not settings.overwrite and (objection := Holdings.of(previous).needs_overwrite(job.study)):
        raise InputError(
            f"{job.folder} {objection}. Nothing was changed. "
            "Add --overwrite to go on, or choose another --corpus."
        )
    if previous and "en" in previous.variants and job.blocklist is None:
        raise Unavailable(
            f"Without a blocklist, {job.folder} would lose its en variant",
            "Nothing was changed. Give --blocklist FILE, or run again with a network.",
        )


def _job(folder: UPath, settings: CollectSettings, execution: Execution) -> Job:
    source = source_at(settings.source, settings.study.requests, settings.contact, execution.offline)
    return Job(folder, settings.study, source, None, settings.fetch, settings.megabytes_per_second)


def _with_recipe(job: Job, settings: CollectSettings, offline: bool) -> tuple[Job, Recipe]:
    """The job gains its blocklist, if one can be had."""
    described = None
    try:
        blocklist = choose_blocklist(settings.blocklist, offline)
    except Unavailable as failure:
        log.warning("%s", failure)
    else:
        entries = blocklist_entries(blocklist)
        job, described = replace(job, blocklist=entries), describe_blocklist(blocklist, entries)
    # What decides a page's fate. Years, tracks, limits and targets may change freely from run to run.
    deciding = {
        "source": "Common Crawl" if job.source.is_common_crawl else "another source",
        "terms": {term.name: term.model_dump(exclude={"name"}) for term in job.study.terms},
        **job.study.model_dump(mode="json", include={"seed", "scan", "triage", "pages"}),
        "corpus": {"batch_files": job.study.corpus.batch_files},
        "rules": asdict(PAPER),
        "blocklist": described,
        "libraries": library_versions(JUDGING_PAGES),
        "method": METHOD,
    }
    return job, Recipe("collect", deciding)


def _estimate(
    job: Job,
    draws: Sequence[Draw],
    holdings: Holdings,
    same_rules: bool,
    execution: Execution,
    may_write: bool,
) -> CostEstimate:
    active, met = [draw for draw in draws if draw.active], holdings.years_at_target(job.study)
    unfetched = [Cost()] * len(active)
    if (job.folder / SCANS).exists():
        count = partial(unfetched_pages, job, may_write=may_write)
        unfetched = execution.run(count, active, "Looking through the earlier work")
    return estimate(job, list(zip(active, unfetched, strict=True)), met, execution.worker_count, same_rules)


def _collect_years(job: Job, draws: Sequence[Draw], execution: Execution) -> list[YearReport]:
    reports = [YearReport(draw) for draw in draws]
    years = [Year(job, report).steps() for report in reports]
    run_in_waves(years, execution, partial(note_progress, job, reports))
    return reports


def unfetched_pages(job: Job, draw: Draw, may_write: bool) -> Cost:
    """Triages the files under the present rules, as the run itself will. It asks the source nothing."""
    records: dict[str, tuple[str, int]] = {}
    for track in draw.active:
        files, cap = draw.files[track], DomainCap(job.study.triage.domain_cap, job.study.seed)
        for batch in in_groups(files, job.study.corpus.batch_files if track == CORPUS else 1):
            surveys = [survey(job, file, may_download=False, may_write=may_write) for file in batch]
            cap.admit(hit for found in surveys for hit in found.hits)
            records |= {
                hit.record: (found.file.path, (found.counts or {})["bytes"])
                for found in surveys
                for hit in found.hits
                if is_wanted(hit, track, hit in cap.capped) and hit.record not in found.outcomes
            }
    if not records:
        return Cost()
    looked_up = known_pointers(job, files[0], records)
    # A WARC file is read up to its last page, and pages lie anywhere in it.
    shares = [(pages / (pages + 1), size) for (_, size), pages in Counter(records.values()).items()]
    return Cost(
        located_pages=sum(map(bool, looked_up.values())),
        other_pages=len(records) - len(looked_up),
        warc_files=len(shares),
        warc_bytes=sum(share * size for share, size in shares) * WARC_PER_WET_BYTE,
    )
