"""The task that turns some WET files' results into one ledger shard and its parts of the other tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ccaudit_collect.outputs import table_rows
from ccaudit_collect.outputs.ledger_rows import COLLECTED_SCHEMA, ledger_rows
from ccaudit_collect.outputs.threshold_steps import ThresholdSteps
from ccaudit_collect.plan.job import ROWS_PER_GROUP, STATE, Job, Row, WetFile, in_groups
from ccaudit_collect.progress.report import ShardFiles
from ccaudit_collect.stages.hits import TrackedHit
from ccaudit_collect.stages.page_result import PageResult
from ccaudit_collect.stages.stored_pages import verdicts
from ccaudit_collect.study.thresholds import thresholds_of
from ccaudit_core.errors import CcauditError
from ccaudit_core.files.storage import key_of
from ccaudit_core.ledger.files import SHARDS, TABLES, finished, finished_anywhere, place_for, store
from ccaudit_core.runtime.libraries import library_versions


@dataclass(frozen=True)
class FileResult:
    """Its `repr` holds all that decides the file's rows, and nothing of where or when it was read."""

    file: WetFile = field(repr=False)
    sha256: str
    batches: Mapping[str, int]
    """By each track that drew the file."""
    hits: Sequence[TrackedHit]
    fetched: Mapping[str, str]
    """The text hash of each record whose verdict counts."""
    copies: Mapping[str, str]
    borderline_copies: Sequence[str]


def write_shard(job: Job, results: Sequence[FileResult]) -> ShardFiles:
    study = job.study
    thresholds = thresholds_of(study)
    settings = (study.terms, study.scan, study.seed, study.pages, study.window, thresholds, job.blocklist)
    inputs = [(result.file.path, result) for result in results]
    name = f"{results[0].file.year}-{key_of(inputs, settings, library_versions())}.parquet"
    folders = (SHARDS, f"{TABLES}/hits", f"{TABLES}/pointers", f"{STATE}/documents", f"{STATE}/mentions")
    paths = [f"{folder}/{name}" for folder in folders]
    earlier = [stored for path in paths if (stored := finished_anywhere(job.folder, path))]
    if len(earlier) == len(paths):
        return ShardFiles(*earlier)

    hits: list[Row] = []
    kept: list[tuple[Row, str]] = []
    steps = ThresholdSteps(study)

    def pages() -> Iterator[PageResult]:
        """The ledger's rows stream past. The other tables are far smaller, and are gathered on the way."""
        for result in results:
            for page in _pages(job, result):
                hits.extend(table_rows.hit_rows(study, page, steps))
                if page.kept_terms:
                    kept.append((table_rows.pointer_row(study, page), page.stated("text") or ""))
                yield page

    batches = (ledger_rows(job, group) for group in in_groups(pages(), ROWS_PER_GROUP))
    return ShardFiles(
        store(job.folder, place_for(job.folder, paths[0]), batches, COLLECTED_SCHEMA),
        job.keep(place_for(job.folder, paths[1]), hits, table_rows.HIT_SCHEMA),
        job.keep(place_for(job.folder, paths[2]), (row for row, _ in kept), table_rows.POINTER_SCHEMA),
        *table_rows.keep_documents_and_mentions(job, kept, paths[0], paths[3:]),
    )


def _pages(job: Job, result: FileResult) -> Iterator[PageResult]:
    scanned = finished(job.folder, job.scan_path(result.file))
    fetched = {record: row for record, row in verdicts(job, result.file).items() if record in result.fetched}
    if not scanned or len(fetched) < len(result.fetched):
        raise CcauditError(f"{job.folder}: a working file was changed during the run. Run the command again.")
    hits = defaultdict(list)
    for each in result.hits:
        hits[each.hit.record].append(each)
    for row in job.rows(scanned):
        record = row["record"]
        copy_of, is_borderline = result.copies.get(record), record in result.borderline_copies
        yield PageResult(
            result.file, result.batches, row, hits[record], fetched.get(record), copy_of, is_borderline
        )
