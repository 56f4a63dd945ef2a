"""Runs an audit: prepares the measures, makes the pass, merges and finishes."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from upath import UPath

from ccaudit_audit.engine.finishing import finish_all
from ccaudit_audit.engine.measure import Measure, Summary, all_measures
from ccaudit_audit.engine.partials import Merged, database
from ccaudit_audit.engine.planning import make_pass, store_key, stored_packs
from ccaudit_audit.engine.plugins import Plugin, check_findings, with_plugins
from ccaudit_audit.engine.results import Findings, NotApplicable, NotMeasured, Results, Section
from ccaudit_audit.engine.run_record import Run, blank_run
from ccaudit_audit.engine.sampled_view import ONE_IN, excluded_view_sample
from ccaudit_audit.engine.store import open_store
from ccaudit_audit.engine.subject import Subject
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import locate
from ccaudit_core.readers.fields import is_score
from ccaudit_core.readers.selection import describe_slice
from ccaudit_core.readers.shards import EXAMPLES_KEPT, ReadLog
from ccaudit_core.runtime.libraries import library_versions
from ccaudit_core.runtime.progress import log
from ccaudit_core.text.chunks import english_tokenizer

ALWAYS_MEASURED = "overview"
SPEAKS_FOR_THE_EXCLUDED_VIEW = "funnel"


def audit(
    subject: Subject,
    work: UPath | None = None,
    measures: Sequence[type[Measure]] | None = None,
    keep: bool = True,
) -> Results:
    """`work` holds the partial results; on a cluster, every worker must be able to reach it.

    `measures` replaces the registered ones. The first must read the text and always apply. Without `keep`,
    the run leaves no partial results.
    """
    chosen = measures or _chosen_measures(subject.settings.sections, subject.settings.plugins)
    if not measures and (sample := excluded_view_sample(subject)):
        subject = replace(subject, view_sample=sample)
        log.info("C4's rules are tried on one document in %d. To judge all, add --filter c4.", ONE_IN)
    sections: dict[str, Section] = {}
    prepared: list[Measure] = []
    for kind in chosen:
        if kind.view == "excluded" and subject.no_excluded_view:
            if kind.name in (SPEAKS_FOR_THE_EXCLUDED_VIEW, *subject.settings.sections):
                sections[kind.name] = kind.section(None, subject.no_excluded_view)
            continue
        try:
            with kind.explained():
                prepared.append(kind.prepare(subject))
        except NotMeasured as lack:
            sections[kind.name] = kind.section(None, lack)
        except NotApplicable:
            pass

    with open_store(work, store_key(subject), keep) as store:
        reading = [measure for measure in prepared if measure.partials]
        observed = make_pass(subject, reading, store, is_datasheet=not measures)
        sections |= finish_all(prepared, observed, subject, store)
    check_findings(chosen, sections)
    run = _describe_run(subject, observed[chosen[0].name].logs)
    for summary in (each for each in prepared if isinstance(each, Summary)):
        with suppress(NotApplicable):
            sections[summary.name] = summary.section(summary.sum_up(Results(run, sections), subject))
    return Results(run, {kind.name: sections[kind.name] for kind in chosen if kind.name in sections})


def start_workers(subject: Subject, work: UPath | None) -> None:
    """They load their libraries while this process prepares. With stored work, they may not be needed."""
    is_local = subject.execution.scheduler is None
    if is_local and subject.is_worth_workers and not stored_packs(subject, work):
        subject.execution.warm_up(_load_libraries)


def _load_libraries() -> None:
    all_measures()
    english_tokenizer()


def measure_once(measure: Measure, subject: Subject, work: UPath | None = None) -> Findings:
    """Outside an audit. Its partial results may hold whole texts, so they are not kept."""
    if work is None and subject.execution.work is not None:
        work = locate(subject.execution.work)
    with open_store(work, None, keep=False) as store:
        observed = make_pass(subject, [measure], store)[measure.name]
        for what, count in sorted(sum((each.counts for each in observed.logs), Counter()).items()):
            log.warning("Irregular records (%s): %d", what, count)
        with database() as connection:
            return measure.finish(Merged(connection, measure.partials, observed.tables), subject)


def _chosen_measures(names: Sequence[str], plugins: Sequence[Plugin]) -> list[type[Measure]]:
    known = {kind.name: kind for kind in with_plugins(plugins)}
    if unknown := sorted(set(names) - set(known)):
        raise InputError(f"--section {unknown[0]}: no such section. Choose from {', '.join(known)}.")
    return [kind for name, kind in known.items() if not names or name in (*names, ALWAYS_MEASURED)]


def _describe_run(subject: Subject, logs: Sequence[ReadLog]) -> Run:
    settings = subject.settings
    at_build = (subject.manifest or {}).get("read_log", {})
    counts = sum((each.counts for each in logs), Counter(at_build.get("counts")))
    examples = [*at_build.get("examples", ()), *(line for each in logs for line in each.examples)]
    return {
        **blank_run(subject.corpus.name),
        "variant": subject.variant,
        "group": settings.group,
        "filters": [each.described() for each in subject.filters],
        "rules": settings.rules,
        "reasons": list(subject.reasons),
        "blocklist": subject.blocklist.name if subject.blocklist else None,
        "seed": settings.seed,
        "sample": settings.sample,
        "read": subject.corpus.drawn.described() if subject.corpus.drawn else None,
        "excluded_view_one_in": ONE_IN if subject.view_sample else None,
        "files": [asdict(file) for file in subject.corpus.files],
        "ignored_files": list(subject.corpus.ignored),
        "doubtful_files": len(subject.corpus.doubtful),
        "irregular_records": dict(sorted(counts.items())),
        "irregular_examples": sorted(examples, key=_by_file_then_line)[:EXAMPLES_KEPT],
        "has_span_scores": any(map(is_score, subject.corpus.fields)),
        "slice": describe_slice(settings.reading.where, sum((each.slice for each in logs), Counter[str]())),
        # A rebuilt corpus has no record of what was removed, so it is described as any other corpus is.
        "manifest": None if "rebuild" in (subject.manifest or {}) else subject.manifest,
        "versions": library_versions(),
        "resources": _describe_resources(subject),
    }


def _by_file_then_line(place: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", place)]


def _describe_resources(subject: Subject) -> list[dict[str, str | None]]:
    of_fields = (file for each in subject.corpus.derived.prepared.values() for file in each.resources)
    used = {file.name: file for file in [*filter(None, [subject.blocklist]), *subject.resources, *of_fields]}
    return [
        {"name": name, "sha256": file.sha256, "licence": file.licence, "revision": file.revision}
        for name, file in sorted(used.items())
    ]
