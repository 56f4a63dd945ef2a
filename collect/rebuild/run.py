"""One run of `ccaudit rebuild`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from ccaudit_collect.crawl.failures import SourceDown
from ccaudit_collect.crawl.source import Source
from ccaudit_collect.outputs.export_files import corpus_tables, export_csv, export_study
from ccaudit_collect.plan.job import EXTRACTING, Job, Row, in_groups
from ccaudit_collect.rebuild.pointer_file import PointerFile
from ccaudit_collect.rebuild.shard import DIFFERS, GONE, PENDING, Absence, RebuildTask, RebuiltShard
from ccaudit_core.errors import Unavailable
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.ledger import Ledger, is_ledger
from ccaudit_core.ledger.schema import STUDY_VARIANT
from ccaudit_core.ledger.writing import Contents, LedgerWriter, Recipe, writing
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.runtime.libraries import library_versions
from ccaudit_core.runtime.progress import log
from ccaudit_core.runtime.workers import Execution

PAGES_PER_SHARD = 250
ABSENT_PAGES = "missing_pages.csv"


@dataclass(frozen=True)
class Rebuilt:
    ledger: Ledger
    documents: int
    withheld: int
    """Left out on request, by this run or an earlier one."""
    differs: int
    gone: int
    pending: int
    unmatched: Sequence[str]
    """The entries of `without` that named no page."""

    @property
    def ok(self) -> bool:
        return not (self.differs or self.gone or self.pending)

    def __str__(self) -> str:
        pointers = self.documents + self.withheld + self.differs + self.gone + self.pending
        lines = [
            f"Rebuilt {self.documents:,} of {pointers:,} documents, each with the text that was collected."
        ]
        for count, what in (
            (self.withheld, "Left out on request"),
            (len(self.unmatched), "List entries that matched nothing"),
            (self.differs, "Left out because they differ"),
            (self.gone, "Gone from the source"),
            (self.pending, "Could not be read now"),
        ):
            lines += [f"{what}: {count:,}."] * bool(count)
        if not self.ok:
            lines.append(f"{ABSENT_PAGES} in the folder names them. The same command tries them again.")
        return "\n".join(lines)


def rebuild_corpus(
    file: PointerFile,
    corpus: PathLike,
    source: Source,
    leave_out: DocumentList,
    overwrite: bool,
    execution: Execution,
) -> Rebuilt:
    job = Job(locate(corpus), file.study, source, None)
    if not is_ledger(job.folder):  # Pages can be left out offline.
        source.require_allowed()
    withheld, unmatched = _listed(file.pointers, leave_out)
    with writing(corpus, Recipe("rebuild", {"pointers": file.sha256}), overwrite) as writer:
        earlier = writer.previous.manifest.get("rebuild", {}) if writer.previous else {}
        withheld |= set(earlier.get("withheld", ()))  # A removal holds even if its list is not given again.
        _announce(file, source)
        shards = _rebuild_shards(job, file, withheld, execution)
        absent = {page: absence for shard in shards for page, absence in shard.absent.items()}
        documents = sum(shard.ledger.rows for shard in shards)
        _require_no_loss(writer, documents + len(withheld), absent, has_documents=bool(documents))
        ledger = _finish(job, writer, file, shards, absent, withheld)
    counts = Counter(absence.outcome for absence in absent.values())
    left_out = len(file.pointers) - documents - len(absent)
    return Rebuilt(ledger, documents, left_out, counts[DIFFERS], counts[GONE], counts[PENDING], unmatched)


def _listed(pointers: Sequence[Row], leave_out: DocumentList) -> tuple[set[str], list[str]]:
    """The `doc_id` of each page that is to be left out, and the entries that name none."""
    ids = ([int(each[name], 16) for each in pointers] for name in ("id", "doc_id", "main_text_id"))
    listed, used = leave_out.judge(
        [each["id"] for each in pointers], [each["url"] for each in pointers], *ids
    )
    leave_out.require_one_meaning(used)
    named = {each["doc_id"] for each, is_listed in zip(pointers, listed, strict=True) if is_listed}
    return named, leave_out.unmatched(used)


def _announce(file: PointerFile, source: Source) -> None:
    if not source.is_folder:
        log.info(
            "All %s pages are %.1f MB, and take about %s minutes at %g requests a second.",
            f"{len(file.pointers):,}",
            sum(each["warc_length"] for each in file.pointers) / 1e6,
            f"{len(file.pointers) / source.requests.per_second / 60:,.0f}",
            source.requests.per_second,
        )
    for name, installed in library_versions(EXTRACTING).items():
        if (used := file.libraries.get(name, installed)) != installed:
            log.warning(
                "The corpus was made with %s %a, and you have %s. If pages differ, install that one.",
                name,
                used,
                installed,
            )


def _rebuild_shards(
    job: Job, file: PointerFile, withheld: set[str], execution: Execution
) -> list[RebuiltShard]:
    if execution.scheduler is not None:
        job = replace(job, source=job.source.on_cluster())
    tasks = [
        RebuildTask(job, group, withheld.intersection(each["doc_id"] for each in group))
        for group in in_groups(file.pointers, PAGES_PER_SHARD)
    ]
    try:
        return execution.run(partial(RebuildTask.run, may_fetch=True), tasks, "Fetching pages")
    except SourceDown as down:
        log.warning("%s. Writing out what has been fetched.", down.cause)
        return execution.run(partial(RebuildTask.run, may_fetch=False), tasks, "Writing the ledger")


def _require_no_loss(
    writer: LedgerWriter, settled: int, absent: Mapping[str, Absence], has_documents: bool
) -> None:
    """`settled` counts the pages that are rebuilt or withheld."""
    if not absent:
        return
    first = next(iter(absent.values()))
    cause = f"{len(absent):,} pages could not be rebuilt ({first.cause or 'the source was not reached'})"
    if not has_documents:
        raise Unavailable(cause, "No corpus was written. Check --source, then run again.")
    if not writer.previous:
        return
    manifest = writer.previous.manifest
    if (
        any(absence.outcome == PENDING for absence in absent.values())
        if writer.changes
        else settled < manifest["documents"] + len(manifest["rebuild"]["withheld"])
    ):
        raise Unavailable(cause, "The corpus stays as it was. Run the same command again to go on.")


def _finish(
    job: Job,
    writer: LedgerWriter,
    file: PointerFile,
    shards: Sequence[RebuiltShard],
    absent: Mapping[str, Absence],
    withheld: set[str],
) -> Ledger:
    named = ["id", "url", "warc_file", "warc_offset", "warc_length"]
    rows = [each | absent[each["doc_id"]]._asdict() for each in file.pointers if each["doc_id"] in absent]
    exports = [
        export_csv(job, ABSENT_PAGES, pd.DataFrame(rows, columns=[*Absence._fields, *named])),
        export_study(job, {}),
        *corpus_tables(job, [each.documents for each in shards], [each.mentions for each in shards]),
    ]
    account = {
        "study": job.study.as_json(),
        "pointers": len(file.pointers),
        "absent": dict(sorted(Counter(absence.outcome for absence in absent.values()).items())),
        "withheld": sorted(withheld),
    }
    ledgers = [shard.ledger for shard in shards]
    return writer.finish(
        Contents(ledgers, [STUDY_VARIANT], [], [], extra={"rebuild": account}, exports=exports)
    )
