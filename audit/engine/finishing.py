"""Turns each measure's partial results into its section."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ccaudit_audit.engine.measure import Measure
from ccaudit_audit.engine.partials import Merged, database
from ccaudit_audit.engine.planning import Observed
from ccaudit_audit.engine.results import Findings, NotApplicable, NotMeasured, Section
from ccaudit_audit.engine.store import Store
from ccaudit_audit.engine.subject import Subject
from ccaudit_core.files.storage import key_of
from ccaudit_core.runtime.workers import Execution

Outcome = Findings | NotMeasured | NotApplicable
# Up to this many stored bytes, starting workers and loading their libraries costs more than they save.
BYTES_TO_FINISH_HERE = 2_000_000


def finish_all(
    measures: Sequence[Measure], observed: Mapping[str, Observed], subject: Subject, store: Store
) -> dict[str, Section]:
    """The findings of a measure that needs nothing but its partial results are stored too."""
    light = replace(subject, corpus=replace(subject.corpus, shards=()), execution=Execution(1), sources=())
    asked = key_of(replace(light, settings=replace(light.settings, sections=()), resources=[]))
    keys = {
        each.name: key_of(asked, observed[each.name].key)
        for each in measures
        if (each.finishes_on_worker or each.reads_again) and each.name in observed
    }
    outcomes = {name: found for name, key in keys.items() if (found := store.recall(key)) is not None}
    jobs = {each.name: (each, observed.get(each.name)) for each in measures if each.name not in outcomes}

    is_large = sum(source.size for source in subject.sources) > BYTES_TO_FINISH_HERE
    has_workers = subject.execution.scheduler is not None or (is_large and len(subject.sources) > 1)
    away = [name for name, (each, _) in jobs.items() if name in keys and each.finishes_on_worker]
    execution = subject.execution if has_workers else Execution(1)
    finished = execution.run(partial(_finish, light), [jobs.pop(name) for name in away], "Measuring samples")
    for name, outcome in zip(away, finished, strict=True):
        store.remember(keys[name], outcome)
        outcomes[name] = outcome
    for name, job in jobs.items():
        outcomes[name] = _finish(subject, job)
        if name in keys:
            store.remember(keys[name], outcomes[name])
    return {
        each.name: each.section(None, outcome) if isinstance(outcome, NotMeasured) else each.section(outcome)
        for each in measures
        if not isinstance(outcome := outcomes[each.name], NotApplicable)
    }


def _finish(subject: Subject, job: tuple[Measure, Observed | None]) -> Outcome:
    measure, observed = job
    with database(subject.execution.worker_count) as connection, measure.explained():
        try:
            merged = Merged(connection, measure.partials, observed.tables if observed else {})
            return measure.finish(merged, subject)
        except (NotMeasured, NotApplicable) as lack:
            return lack
