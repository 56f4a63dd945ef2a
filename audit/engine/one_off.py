"""Runs one measure outside an audit. Its partial results may hold whole texts, so they are not kept."""

from collections import Counter

from upath import UPath

from ccaudit_audit.engine.measure import Measure
from ccaudit_audit.engine.partials import Merged, database
from ccaudit_audit.engine.planning import make_pass
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.store import open_store
from ccaudit_audit.engine.subject import Subject
from ccaudit_core.files.storage import locate
from ccaudit_core.runtime.progress import log


def measure_once(measure: Measure, subject: Subject, work: UPath | None = None) -> Findings:
    if work is None and subject.execution.work is not None:
        work = locate(subject.execution.work)
    with open_store(work, None, keep=False) as store:
        observed = make_pass(subject, [measure], store)[measure.name]
        for what, count in sorted(sum((each.counts for each in observed.logs), Counter()).items()):
            log.warning("Irregular records (%s): %d", what, count)
        with database() as connection:
            return measure.finish(Merged(connection, measure.partials, observed.tables), subject)
