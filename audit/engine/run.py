"""Runs an audit: prepares the measures, makes the pass, merges and finishes."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import PurePath
from typing import Any

from upath import UPath

from ccaudit_audit.engine.measure import Measure
from ccaudit_audit.engine.partials import Merged, database
from ccaudit_audit.engine.plugins import Plugin, check_findings, with_plugins
from ccaudit_audit.engine.results import Findings, NotApplicable, NotMeasured, Results, Section
from ccaudit_audit.engine.single_pass import Observed, ShardJob, run_shard
from ccaudit_audit.engine.subject import Subject
from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.files.scratch import remove_all_drafts
from ccaudit_core.files.storage import cache_folder, exclusive, key_of
from ccaudit_core.readers.shards import EXAMPLES_KEPT
from ccaudit_core.runtime.libraries import library_versions
from ccaudit_core.runtime.workers import Execution
from ccaudit_core.text.urls import bare_url

ALWAYS_MEASURED = "overview"


def audit(
    subject: Subject,
    work: UPath | None = None,
    measures: Sequence[type[Measure]] | None = None,
    plugins: Sequence[Plugin] = (),
) -> Results:
    """`work` holds the partial results; on a cluster, every worker must be able to reach it.

    `measures` replaces the registered ones. The first must read the text and always apply.
    """
    chosen = measures or _chosen_measures(subject.settings.sections, plugins)
    sections: dict[str, Section] = {}
    prepared: list[Measure] = []
    for kind in chosen:
        try:
            with kind.explained():
                prepared.append(kind.prepare(subject))
        except NotMeasured as lack:
            sections[kind.name] = kind.section(None, lack)
        except NotApplicable:
            pass

    folder = (work or cache_folder()) / "partials" / key_of(subject.corpus.location, subject.variant)
    with exclusive(folder):
        observed = make_pass(subject, [measure for measure in prepared if measure.partials], folder)
        run = describe_run(subject, observed[chosen[0].name])
        sections |= {section.name: section for section in _finish_all(prepared, observed, subject) if section}
    check_findings(chosen, sections)
    run["resources"] = _describe_resources(subject)
    return Results(run, {kind.name: sections[kind.name] for kind in chosen if kind.name in sections})


def _chosen_measures(names: Sequence[str], plugins: Sequence[Plugin]) -> list[type[Measure]]:
    known = {kind.name: kind for kind in with_plugins(plugins)}
    if unknown := sorted(set(names) - set(known)):
        raise InputError(f"--section {unknown[0]}: no such section. Choose from {', '.join(known)}.")
    return [kind for name, kind in known.items() if not names or name in (*names, ALWAYS_MEASURED)]


def make_pass(subject: Subject, measures: list[Measure], folder: UPath) -> dict[str, list[Observed]]:
    for measure in measures:
        for name in measure.record_fields:
            subject.corpus.require_field(name, measure.name)
    jobs = ShardJob.all_of(subject.sources, measures, folder)
    _remove_stale(folder, jobs)
    remove_all_drafts(folder)
    found = _observed(jobs, subject.execution)
    left = [
        replace(job, measures=[measure for measure in measures if measure.name not in done])
        for job, done in zip(jobs, found, strict=True)
    ]
    if unfinished := sorted((job for job in left if job.measures), key=lambda job: -job.source.size):
        sizes = [job.source.size or 1 for job in unfinished]
        subject.execution.run(run_shard, unfinished, "Reading the corpus", sizes)
        remove_all_drafts(folder)  # Of workers that died.
        found = [old | new for old, new in zip(found, _observed(left, subject.execution), strict=True)]

    if any(len(done) < len(measures) for done in found):
        raise CcauditError(
            f"{folder}: partial results are missing. Give --work a folder that all workers share."
        )
    observed = {measure.name: [done[measure.name] for done in found] for measure in measures}
    if not any(each.batches for each in observed[measures[0].name]):
        raise InputError(f"{subject.corpus.name}: the corpus holds no readable document. Check the path.")
    return observed


def _observed(jobs: Sequence[ShardJob], execution: Execution) -> list[dict[str, Observed]]:
    """Checking them reads every partial result, which on a cluster is work for the workers."""
    if execution.scheduler is None:
        return [job.observed() for job in jobs]
    return execution.run(ShardJob.observed, jobs, "Checking partial results")


def _remove_stale(folder: UPath, jobs: Sequence[ShardJob]) -> None:
    """Keeps the cache to one set of shards for each corpus and variant."""
    wanted = {job.folder.name for job in jobs}
    for entry in folder.iterdir() if folder.exists() else ():
        if entry.is_dir() and entry.name not in wanted:
            entry.fs.rm(entry.path, recursive=True)


def _finish_all(
    measures: Sequence[Measure], observed: Mapping[str, Sequence[Observed]], subject: Subject
) -> list[Section | None]:
    jobs = [(measure, observed.get(measure.name, [])) for measure in measures]
    # A corpus of one shard was read without workers, and starting them would cost more than it saves.
    has_workers = subject.execution.scheduler is not None or len(subject.sources) > 1
    away = [job for job in jobs if has_workers and job[0].finishes_on_worker]
    light = replace(subject, corpus=replace(subject.corpus, shards=()), execution=Execution(1), sources=())
    outcomes = subject.execution.run(partial(_finish, light), away, "Measuring samples")
    here = [job for job in jobs if job not in away]
    outcomes += [_finish(subject, job) for job in here]
    return [
        outcome and measure.section(*outcome)
        for (measure, _), outcome in zip(away + here, outcomes, strict=True)
    ]


def _finish(
    subject: Subject, job: tuple[Measure, Sequence[Observed]]
) -> tuple[Findings | None, NotMeasured | None] | None:
    measure, observed = job
    files = {name: [file for each in observed for file in each.files[name]] for name in measure.partials}
    with database(subject.execution.worker_count) as connection, measure.explained():
        try:
            return measure.finish(Merged(connection, measure.partials, files), subject), None
        except NotMeasured as lack:
            return None, lack
        except NotApplicable:
            return None


def describe_run(subject: Subject, observed: Sequence[Observed]) -> dict[str, Any]:
    """What `Results.run` holds. It is published, so it has no path of the user's machine."""
    settings = subject.settings
    at_build = (subject.manifest or {}).get("read_log", {})
    counts = sum((each.log.counts for each in observed), Counter(at_build.get("counts")))
    examples = [*at_build.get("examples", ()), *(line for each in observed for line in each.log.examples)]
    return {
        "corpus": subject.corpus.name,
        "options": _as_typed(subject),
        "variant": subject.variant,
        "group": settings.group,
        "filters": [each.described() for each in subject.filters],
        "exclusion": "ledger"
        if subject.manifest
        else "what_if"
        if subject.filters and subject.filters[0].hypothetical
        else "supplied",
        "rules": settings.rules,
        "reasons": list(subject.reasons),
        "blocklist": subject.blocklist.name if subject.blocklist else None,
        "seed": settings.seed,
        "sample": settings.sample,
        "files": [asdict(file) for file in subject.corpus.files],
        "ignored_files": list(subject.corpus.ignored),
        "irregular_records": dict(sorted(counts.items())),
        "irregular_examples": sorted(examples, key=_by_file_then_line)[:EXAMPLES_KEPT],
        "manifest": subject.manifest,
        "versions": library_versions(),
    }


def _by_file_then_line(place: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", place)]


def _as_typed(subject: Subject) -> dict[str, Any]:
    """The options that decide what a command reads. Of an absolute path, only the last part is published."""
    settings = subject.settings
    paths = {"--corpus": subject.typed, "--blocklist": settings.blocklist}
    options = {option: _publishable(path) for option, path in paths.items() if path}
    fields = {
        "--text-field": settings.reading.text_field,
        "--url-field": settings.reading.url_field,
        "--reason-field": settings.reason_field,
    }
    options |= {
        name: value for name, value in {**fields, "--encoding": settings.reading.encoding}.items() if value
    }
    excluded = {"--excluded": list(map(_publishable, settings.excluded))} if settings.excluded else {}
    return {"--corpus": subject.corpus.name, **options, **excluded}


def _publishable(path: str) -> str:
    if "://" in path:
        return path if path.startswith("hf://") else PurePath(bare_url(path)).name
    return PurePath(path).name if PurePath(path).anchor else path


def _describe_resources(subject: Subject) -> list[dict[str, str | None]]:
    used = {file.name: file for file in [*filter(None, [subject.blocklist]), *subject.resources]}
    return [
        {"name": name, "sha256": used[name].sha256, "licence": used[name].licence} for name in sorted(used)
    ]
