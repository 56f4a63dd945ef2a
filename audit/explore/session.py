"""All that the explorer's pages read: a corpus's results, its datasheet and its index."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from upath import UPath

from ccaudit_audit.engine.one_off import measure_once
from ccaudit_audit.engine.results import Results
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.explore.address import Address
from ccaudit_audit.explore.answering import Answering, InClusters
from ccaudit_audit.explore.index import Index
from ccaudit_audit.explore.indexing import Indexing
from ccaudit_audit.explore.tags import Instruments
from ccaudit_audit.search.asking import query_of
from ccaudit_audit.search.query import Query
from ccaudit_core.files.scratch import temporary_folder
from ccaudit_core.filters.reasons import ANY
from ccaudit_core.readers.conditions import ORDERS, Condition
from ccaudit_core.runtime.progress import log

MAX_PAGES = 2_000_000
MAX_TEXT_BYTES = 5_000_000_000


@dataclass(frozen=True)
class Session:
    subject: Subject
    results: Results
    folder: Path
    """Private and temporary. It holds the index, and in `datasheet` the datasheet's files."""
    index: Index
    answering: Answering
    share: float
    """Of the pages, the part that is indexed."""
    thresholds: tuple[Condition, ...]
    sheet: UPath
    """The review sheet, which may not exist yet."""
    draw: Callable[[], object]
    """Writes it."""

    @property
    def datasheet(self) -> Path:
        return self.folder / "datasheet"

    def query(self, address: Address) -> Query:
        asked = address.asked()
        query = query_of(replace(asked, clusters=()), self.subject)
        if not asked.clusters:
            return query
        in_clusters = InClusters(tuple(map(str, asked.clusters)))
        return replace(
            query, criteria=(in_clusters, *query.criteria), every_page=asked.variant in (None, ANY)
        )


@contextmanager
def open_session(
    subject: Subject, results: Results, work: UPath | None, sheet: UPath, draw: Callable[[], object]
) -> Iterator[Session]:
    conditions = (Condition.parse(typed, "--remove-if") for typed in subject.settings.remove_if)
    thresholds = tuple(each for each in conditions if each.operator in ORDERS and each.number is not None)
    scores = tuple(each.field for each in thresholds)
    stages = [stage for each in subject.filters for stage in each.stages]
    if (share := _share_to_index(results)) < 1:
        log.info("The corpus is large, so a random %.2g%% of its pages is indexed.", 100 * share)
    with temporary_folder() as folder:
        indexing = Indexing(
            folder / "index.duckdb",
            Instruments.of(subject, results),
            share,
            subject.settings.seed,
            tuple(dict.fromkeys(name for stage in stages for name in stage.record_fields)),
            scores,
        )
        measure_once(indexing, subject, work)
        with closing(Index(indexing.path)) as index:
            answering = Answering(index, subject.filters)
            yield Session(subject, results, folder, index, answering, share, thresholds, sheet, draw)


def _share_to_index(results: Results) -> float:
    """Removed pages are taken to be as long as kept ones."""
    size, stages = results.facts["overview"], results.tables.get("stages")
    documents = max(1, size["documents"])
    pages = max([documents, *([] if stages is None else stages["judged"])])
    return float(min(1, MAX_PAGES / pages, MAX_TEXT_BYTES / max(1, size["bytes"] * pages / documents)))
