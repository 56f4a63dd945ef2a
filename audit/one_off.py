"""Runs one measure outside an audit. Its partial results may hold whole texts, so they are not kept."""

from collections import Counter

from upath import UPath

from audit.measure import Measure
from audit.partials import Merged, database
from audit.results import Findings
from audit.run import make_pass
from audit.subject import Subject
from ccaudit_core.progress import log
from ccaudit_core.scratch import folder_within
from ccaudit_core.storage import cache_folder


def measure_once(measure: Measure, subject: Subject, work: UPath | None = None) -> Findings:
    with folder_within((work or cache_folder()) / "one-off") as folder:
        receipts = make_pass(subject, [measure], folder)[measure.name]
        for what, count in sorted(sum((receipt.log.counts for receipt in receipts), Counter()).items()):
            log.warning("Irregular records (%s): %d", what, count)
        files = {name: [file for each in receipts for file in each.files[name]] for name in measure.partials}
        with database() as connection:
            return measure.finish(Merged(connection, measure.partials, files), subject)
