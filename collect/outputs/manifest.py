"""Ends a run: the exported tables, and then the manifest that lists everything."""

from collections.abc import Sequence
from functools import partial

from ccaudit_collect.outputs.exports import write_exports
from ccaudit_collect.outputs.ledger_rows import reasons_in_force
from ccaudit_collect.plan.job import Job, Row
from ccaudit_collect.progress.report import YearReport, standing, warnings_of
from ccaudit_collect.progress.status import PROGRESS
from ccaudit_collect.study.thresholds import thresholds_of
from ccaudit_core.filters.study import CORPUS
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger.schema import C4_VARIANTS, STUDY_VARIANT
from ccaudit_core.ledger.writing import Contents, LedgerWriter
from ccaudit_core.runtime.progress import log
from ccaudit_core.runtime.workers import Execution

PAGES_NAMED = 20
NO_BLOCKLIST = (
    "No blocklist could be had, so the corpus has no en variant. "
    "To add it, run again with --blocklist FILE --overwrite; nothing is downloaded twice."
)


def finish(job: Job, writer: LedgerWriter, reports: Sequence[YearReport], execution: Execution) -> Ledger:
    [exports] = execution.run(partial(write_exports, job), [reports], "Writing the tables")
    for url in exports.failed_pages[:PAGES_NAMED]:
        log.warning("The extractor failed on %a", url)

    has_blocklist, has_corpus = job.blocklist is not None, any(CORPUS in report.drawn for report in reports)
    reasons = reasons_in_force(has_blocklist, has_corpus)
    collection: Row = standing(job.study, reports) | {"common_crawl": job.source.is_common_crawl}
    collection["thresholds"] = [each._asdict() for each in thresholds_of(job.study) if each.reason in reasons]
    collection["warnings"] = [
        *warnings_of(collection, exports.funnel),
        *[NO_BLOCKLIST] * (not has_blocklist),
    ]
    shards = [shard for report in reports for shard in report.shards or ()]
    inputs = [
        {"name": path, "size": counts["bytes"], "sha256": counts["sha256"]}
        for report in reports
        for path, counts in sorted(report.counts.items())
    ]
    ledger = writer.finish(
        Contents(
            shards=[shard.ledger for shard in shards],
            variants=[
                *(each for each in C4_VARIANTS if has_blocklist or each != "en"),
                *[STUDY_VARIANT] * has_corpus,
            ],
            reasons=reasons,
            funnel=exports.funnel,
            tables={
                "files": [exports.files],
                "hits": [shard.hits for shard in shards],
                "pointers": [shard.pointers for shard in shards],
            },
            extra={"inputs": inputs, "collection": collection},
            exports=exports.written,
            unlisted=[exports.timings],
        )
    )
    (job.folder / PROGRESS).unlink(missing_ok=True)
    return ledger
