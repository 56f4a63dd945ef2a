"""Runs one measure outside an audit. Its partial results may hold whole texts, so they are not kept."""

from collections import Counter

from upath import UPath

from ccaudit_audit.engine.measure import Measure
from ccaudit_audit.engine.partials import Merged, database
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.run import make_pass
from ccaudit_audit.engine.subject import Subject
from ccaudit_core.files.scratch import folder_within
from ccaudit_core.files.storage import cache_folder
from ccaudit_core.runtime.progress import log


def measure_once(measure: Measure, subject: Subject, work: UPath | None = None) -> Findings:
    with folder_within((work or cache_folder()) / "one-off") as folder:
        observed = make_pass(subject, [measure], folder)[measure.name]
        for what, count in sorted(sum((each.log.counts for each in observed), Counter()).items()):
            log.warning("Irregular records (%s): %d", what, count)
        files = {name: [file for each in observed for file in each.files[name]] for name in measure.partials}
        with database() as connection:
            return measure.finish(Merged(connection, measure.partials, files), subject)
