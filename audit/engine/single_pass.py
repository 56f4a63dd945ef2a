"""One task of the pass over the text: some shards feed every measure, and the results go into one pack."""

import copy
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from upath import UPath

from ccaudit_audit.engine.batch import Batch, RankSample
from ccaudit_audit.engine.measure import Measure
from ccaudit_audit.engine.packs import PackWriter
from ccaudit_audit.engine.partials import PartialWriter, database
from ccaudit_audit.engine.plugins import origin
from ccaudit_audit.engine.subject import BatchSource, ShardSource
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import require_shared
from ccaudit_core.ledger.files import StoredFile, sign
from ccaudit_core.readers.joining import JoinedShard
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.runtime.progress import report_documents

# Each batch costs every measure a fixed time, so tiny shards are read as one, unless there are only a few.
JOINED_BYTES = 1_000_000
FEW_SHARDS = 8


@dataclass(frozen=True)
class PassTask:
    sources: Mapping[str, BatchSource]
    """By key."""
    measures: dict[str, Measure]
    """By key. The driver works keys out, since a plug-in's could differ on a worker."""
    fields: Sequence[str]
    """Those of the records that the measures need."""
    share: float
    """Of the corpus. A sample keeps a few times this share of its rows, and with 1 all of them."""
    folder: UPath
    notes: Mapping[str, Any]
    """What the pack's receipt says of the run."""
    view_sample: RankSample | None = None


@dataclass
class _Gathered:
    """What the shards read so far have given."""

    writers: dict[tuple[str, str], PartialWriter]
    """By a measure's key and a table's name."""
    sources: list[str] = field(default_factory=list)
    log: ReadLog = field(default_factory=ReadLog)
    batches: int = 0

    def copy(self) -> "_Gathered":
        writers = {table: writer.copy() for table, writer in self.writers.items()}
        return _Gathered(writers, list(self.sources), copy.deepcopy(self.log), self.batches)


def run_task(task: PassTask) -> StoredFile:
    """If a shard fails or is interrupted, the shards before it are still stored."""
    require_shared(task.folder)
    pack, whole, pages, failure = PackWriter(task.folder), _Gathered({}), 0, None
    with database() as connection, pack.writing():
        for key, measure in task.measures.items():
            for name, rule in measure.partials.items():
                whole.writers[key, name] = PartialWriter(rule.for_share(task.share), pack, connection)
        try:
            for keys, source in _joined(task.sources):
                more = whole.copy()
                for batch in source.batches(more.log, task.fields):
                    more.batches += 1
                    for key, measure, shown in _shown(task, batch):
                        for name, table in _observe(measure, shown).items():
                            more.writers[key, name].add(table)
                    report_documents(pages := pages + len(batch.pages))
                more.sources += keys
                whole = more
        except (Exception, KeyboardInterrupt) as error:
            if not whole.sources:
                raise
            failure = error
        notes = _close(task, whole)
    stored = sign(task.folder, pack.path, whole.batches, notes)
    if failure:
        raise failure
    return stored


def _joined(sources: Mapping[str, BatchSource]) -> Iterator[tuple[list[str], BatchSource]]:
    """Neighbours that are tiny, and alike in all but their shards, become one source."""
    waiting = deque(sources.items())
    while waiting:
        key, first = waiting.popleft()
        if len(sources) <= FEW_SHARDS or not isinstance(first, ShardSource):
            yield [key], first
            continue
        shards, room = {key: first.shard}, JOINED_BYTES - first.size
        while waiting and isinstance(other := waiting[0][1], ShardSource) and other.size < room:
            if other.with_shard(first.shard) != first:
                break
            shards[waiting.popleft()[0]] = other.shard
            room -= other.size
        yield list(shards), first.with_shard(JoinedShard([*shards.values()])) if len(shards) > 1 else first


def _shown(task: PassTask, batch: Batch) -> Iterator[tuple[str, Measure, Batch]]:
    """Each measure with its key, and the batch or the sample of it that the measure is to see."""
    sample, part = task.view_sample, None
    for key, measure in task.measures.items():
        if sample and measure.view == "excluded":
            yield key, measure, (part := part or sample.within(batch))
        else:
            yield key, measure, batch if measure.reads_verdicts else batch.without_verdicts()


def _observe(measure: Measure, batch: Batch) -> dict[str, pa.Table]:
    with measure.explained():
        tables, rules = measure.observe(batch), measure.partials
    try:
        if set(tables) != set(rules):
            raise ValueError(f"it gave the tables {list(tables)}, and partials declares {list(rules)}")
        return {name: rule.checked(tables[name]) for name, rule in rules.items()}
    except (ValueError, TypeError, pa.ArrowException) as error:
        if not measure.is_plugin():
            raise
        raise InputError(f"{origin(type(measure))}: mend what observe returns: {error}.") from error


def _close(task: PassTask, gathered: _Gathered) -> dict[str, Any]:
    """Writes what is still held. Returns the notes of the pack's receipt, which `planning` reads."""
    measures: dict[str, Any] = {key: {"tables": {}, "cuts": {}} for key in task.measures}
    for (key, name), writer in gathered.writers.items():
        writer.close()
        measures[key]["tables"][name] = [(span.start, span.size) for span in writer.spans]
        if writer.cut is not None and writer.rule != task.measures[key].partials[name]:
            measures[key]["cuts"][name] = writer.cut.as_py()
    return {**task.notes, "sources": gathered.sources, "log": gathered.log.as_json(), "measures": measures}
