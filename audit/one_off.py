"""Runs one measure outside an audit. Its partial results may hold whole texts, so they are not kept."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from upath import UPath

from audit.measure import Measure
from audit.partials import Merged, database
from audit.single_pass import ShardJob, run_shard
from audit.subject import Subject
from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.progress import log
from ccaudit_core.scratch import folder_within
from ccaudit_core.storage import cache_folder


@contextmanager
def merged_pass(measure: Measure, subject: Subject, work: UPath | None = None) -> Iterator[Merged]:
    with folder_within((work or cache_folder()) / "one-off") as folder:
        jobs = [ShardJob.of(source, [measure], folder) for source in subject.sources]
        subject.execution.run(run_shard, jobs, "Reading the corpus", [job.source.size or 1 for job in jobs])
        receipts = [receipt for job in jobs if (receipt := job.receipt(measure))]
        if len(receipts) < len(jobs):
            raise CcauditError(f"{folder}: results are missing. Give --work a folder that all workers share.")
        if not any(receipt.batches for receipt in receipts):
            raise InputError(f"{subject.corpus.name}: the corpus holds no readable document. Check the path.")
        for what, count in sorted(sum((receipt.log.counts for receipt in receipts), Counter()).items()):
            log.warning("Irregular records (%s): %d", what, count)
        files = {name: [file for each in receipts for file in each.files[name]] for name in measure.partials}
        with database() as connection:
            yield Merged(connection, measure.partials, files)
