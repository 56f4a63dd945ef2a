"""Turns each measure's partial results into its section."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from duckdb import DuckDBPyConnection

from ccaudit_audit.engine.long_tables import any_is_long
from ccaudit_audit.engine.measure import Measure
from ccaudit_audit.engine.partials import Merged, database, own_tables
from ccaudit_audit.engine.planning import Observed
from ccaudit_audit.engine.results import Findings, NotApplicable, NotMeasured, Section
from ccaudit_audit.engine.store import Store
from ccaudit_audit.engine.subject import Subject
from ccaudit_core.files.storage import key_of
from ccaudit_core.runtime.workers import Execution

Outcome = Findings | NotMeasured | NotApplicable
_MEMO = "findings"


def finish_all(
    measures: Sequence[Measure], observed: Mapping[str, Observed], subject: Subject, store: Store
) -> dict[str, Section]:
    """The findings of the slow measures are stored too."""
    light = replace(subject, corpus=replace(subject.corpus, shards=()), execution=Execution(1), sources=())
    asked = key_of(replace(light, settings=replace(light.settings, sections=()), resources=[]))
    keys = {
        each.name: key_of(asked, observed[each.name].key)
        for each in measures
        if (each.finishes_on_worker or each.stores_findings) and each.name in observed
    }
    stored: dict[str, tuple[str, Outcome]] = store.recall(_MEMO) or {}
    outcomes = {name: outcome for name, (key, outcome) in stored.items() if keys.get(name) == key}
    jobs = {each.name: (each, observed.get(each.name)) for each in measures if each.name not in outcomes}

    if subject.is_worth_workers or subject.execution.scheduler is not None:
        away = {name: job for name, job in jobs.items() if job[0].finishes_on_worker}
        finished = subject.execution.run(partial(_finish_alone, light), [*away.values()], "Measuring samples")
        outcomes.update(zip(away, finished, strict=True))
    with database(subject.execution.worker_count) as shared:
        for name, job in jobs.items():
            if name not in outcomes:
                with own_tables(shared) as connection:
                    outcomes[name] = _finish(
                        light if job[0].finishes_on_worker else subject, job, connection, store
                    )
    kept = (name for name in keys.keys() & jobs.keys() if _is_worth_storing(outcomes[name]))
    if new := {name: (keys[name], outcomes[name]) for name in kept}:
        store.remember(_MEMO, stored | new)
    return {
        each.name: each.section(None, outcome) if isinstance(outcome, NotMeasured) else each.section(outcome)
        for each in measures
        if not isinstance(outcome := outcomes[each.name], NotApplicable)
    }


def _is_worth_storing(outcome: Outcome) -> bool:
    """Why a section is left out can depend on which others were asked for, and that is in no key."""
    return isinstance(outcome, Findings) and not any_is_long(outcome.tables.values())


def _finish_alone(subject: Subject, job: tuple[Measure, Observed | None]) -> Outcome:
    with database() as connection:
        return _finish(subject, job, connection)


def _finish(
    subject: Subject,
    job: tuple[Measure, Observed | None],
    connection: DuckDBPyConnection,
    store: Store | None = None,
) -> Outcome:
    measure, observed = job
    with measure.explained():
        try:
            merged = Merged(connection, measure.partials, observed.tables if observed else {}, store)
            return measure.finish(merged, subject)
        except (NotMeasured, NotApplicable) as lack:
            return lack.with_traceback(None)
