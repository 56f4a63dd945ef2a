"""Finds what earlier runs have stored, and makes the pass over the text for the rest."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any, TypeVar
from uuid import uuid4

from upath import UPath

from ccaudit_audit.engine.forecast import announce
from ccaudit_audit.engine.measure import Measure
from ccaudit_audit.engine.packs import Span
from ccaudit_audit.engine.partials import Lowest
from ccaudit_audit.engine.single_pass import PassTask, run_task
from ccaudit_audit.engine.store import Store, code_key, packs_in, partials_folder, remove
from ccaudit_audit.engine.subject import BatchSource, Subject
from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.files.storage import key_of
from ccaudit_core.ledger.files import StoredFile
from ccaudit_core.readers.selection import report_slice
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.runtime.progress import log, silence
from ccaudit_core.runtime.workers import Execution

Opened = TypeVar("Opened", bound=Subject)

# Stored bytes. A task's word counts and samples cost much the same whatever its size, so large tasks keep the
# cache small, while small ones lose less when a run is killed.
USUAL_TASK_BYTES = (8_000_000, 128_000_000)
TASKS_PER_WORKER = 4
MAX_TASKS = 4096
ASSUMED_CLUSTER_WORKERS = 64


@dataclass(frozen=True)
class Piece:
    """What one measure made of the shards of one pack."""

    folder: UPath
    pack: StoredFile
    measure: str

    @property
    def sources(self) -> Sequence[str]:
        return list(self.pack.notes["sources"])

    @property
    def notes(self) -> Mapping[str, Any]:
        return dict(self.pack.notes["measures"][self.measure])


@dataclass(frozen=True)
class Observed:
    """What one measure made of the whole corpus."""

    tables: Mapping[str, Sequence[Span]]
    logs: Sequence[ReadLog]
    key: str
    """Changes whenever the merged tables could."""

    @classmethod
    def of(cls, measure: Measure, pieces: Sequence[Piece]) -> "Observed":
        tables = {
            name: [
                Span(piece.folder / piece.pack.path, *place)
                for piece in pieces
                for place in piece.notes["tables"][name]
            ]
            for name in measure.partials
        }
        read = sorted(key for piece in pieces for key in piece.sources)
        logs = [ReadLog.from_json(piece.pack.notes["log"]) for piece in pieces]
        return cls(tables, logs, key_of(pieces[0].measure, read))


def store_key(subject: Subject) -> str:
    return key_of(subject.corpus.location, subject.variant)


def stored_packs(subject: Subject, work: UPath | None) -> list[StoredFile]:
    return packs_in(partials_folder(work) / store_key(subject))


def as_cut_before(opening: Callable[[Execution], Opened], execution: Execution, work: UPath | None) -> Opened:
    """Files are cut into shards to suit the workers. With other workers, the cut of the stored work holds."""
    subject = opening(execution)
    packs = stored_packs(subject, work)
    stored = {key for pack in packs for key in pack.notes["sources"]}

    def finished_share(opened: Subject) -> float:
        sources = _by_key(opened.sources)
        return _size({key: sources[key] for key in stored & sources.keys()}) / max(1, _size(sources))

    for workers in sorted({pack.notes["cut_for"] for pack in packs} - {execution.worker_count}):
        if finished_share(subject) < 1:
            with silence():
                other = opening(replace(execution, workers=workers))
            if finished_share(other) > finished_share(subject):
                subject = replace(other, execution=replace(execution, cut_for=workers))
    return subject


def make_pass(
    subject: Subject, measures: Sequence[Measure], store: Store, is_datasheet: bool = False
) -> dict[str, Observed]:
    """By measure."""
    sources = _by_key(subject.sources)
    wanted = {_key_of_measure(each, subject): each for each in measures}
    pieces = _stored_pieces(subject, sources, wanted, store)
    left = {key: sources[key] for key in _lacking(sources, pieces)}
    if is_datasheet:
        announce(subject, sum(source.size for source in left.values()))
    if 0 < len(left) < len(sources):
        log.info("%d of %d shards are finished already.", len(sources) - len(left), len(sources))
    _read_the_rest(subject, sources, wanted, pieces, store, whole_samples=False)
    first = next(iter(pieces.values()))
    sliced = sum((Counter(piece.pack.notes["log"]["slice"]) for piece in first), Counter[str]())
    has_rows = any(piece.pack.rows for piece in first)
    if is_datasheet or not (has_rows and subject.settings.excluded):  # A search may want only removed text.
        report_slice(subject.corpus.name, subject.settings.reading.where, sliced)
    if not has_rows:
        raise InputError(f"{subject.corpus.name}: the corpus holds no readable document. Check the path.")
    # Seldom is anything left: only where a few files hold most of a sample, and stored too little of it.
    pieces = {key: _with_whole_samples(wanted[key], found) for key, found in pieces.items()}
    _read_the_rest(subject, sources, wanted, pieces, store, whole_samples=True)
    for file in {piece.folder / piece.pack.path for found in pieces.values() for piece in found}:
        store.use(file)
    return {wanted[key].name: Observed.of(wanted[key], found) for key, found in pieces.items()}


def _key_of_measure(measure: Measure, subject: Subject) -> str:
    sample = subject.view_sample if subject.view_sample and measure.view == "excluded" else None
    # No key can tell all that a plug-in imports or opens, so its results hold for one run.
    run = uuid4().hex if measure.is_plugin() else None
    judging = (subject.filters, subject.settings.rules, subject.blocklist) if measure.reads_verdicts else None
    return key_of(measure.name, measure, measure.record_fields, run, sample, judging)


def _by_key(sources: Sequence[BatchSource]) -> dict[str, BatchSource]:
    """A shard that is given twice is read twice."""
    seen, keyed = Counter[str](), {}
    for source in sources:
        seen[key := source.key] += 1
        keyed[f"{key}-{seen[key]}"] = source
    return keyed


def _stored_pieces(
    subject: Subject, sources: Mapping[str, BatchSource], wanted: Mapping[str, Measure], store: Store
) -> dict[str, list[Piece]]:
    """By measure. No two pieces of a measure share a shard."""
    if not store.earlier:
        return {key: [] for key in wanted}
    packs = [pack for pack in packs_in(store.earlier) if set(pack.notes["sources"]) <= sources.keys()]
    if not subject.settings.reading.skip_bad:  # What was skipped then may have to be refused now.
        packs = [pack for pack in packs if not (pack.notes["skip_bad"] and pack.notes["log"]["counts"])]
    usable = [
        Piece(store.earlier, pack, key) for pack in packs for key in pack.notes["measures"] if key in wanted
    ]
    whole = _whole_packs(store.earlier, list({piece.pack for piece in usable}), subject.execution)
    chosen: dict[str, list[Piece]] = {key: [] for key in wanted}
    covered: dict[str, set[str]] = {key: set() for key in wanted}
    usable.sort(key=lambda piece: (len(piece.notes["cuts"]), -len(piece.sources), piece.pack.path))
    for piece in usable:
        if piece.pack in whole and covered[piece.measure].isdisjoint(piece.sources):
            covered[piece.measure].update(piece.sources)
            chosen[piece.measure].append(piece)
    return chosen


def _whole_packs(folder: UPath, packs: Sequence[StoredFile], execution: Execution) -> set[StoredFile]:
    """Checking them reads every byte, which on a cluster is work for the workers."""
    check = partial(StoredFile.fault, folder=folder)
    faults = (
        execution.run(check, packs, "Checking partial results") if execution.scheduler else map(check, packs)
    )
    damaged = {pack for pack, fault in zip(packs, faults, strict=True) if fault}
    for pack in damaged:
        remove(folder, pack.path)
    return set(packs) - damaged


def _lacking(sources: Mapping[str, BatchSource], pieces: Mapping[str, list[Piece]]) -> dict[str, list[str]]:
    """For each shard that is still to be read, the measures that have no piece of it."""
    covered = {key: {source for piece in found for source in piece.sources} for key, found in pieces.items()}
    lacking = {source: [key for key in pieces if source not in covered[key]] for source in sources}
    return {source: keys for source, keys in lacking.items() if keys}


def _read_the_rest(
    subject: Subject,
    sources: Mapping[str, BatchSource],
    wanted: Mapping[str, Measure],
    pieces: Mapping[str, list[Piece]],
    store: Store,
    whole_samples: bool,
) -> None:
    """Adds to `pieces`. Without `whole_samples`, a task stores only its likely share of each sample."""
    lacking = _lacking(sources, pieces)
    left = {key: sources[key] for key in lacking}
    notes = {
        "code": code_key(),
        "skip_bad": subject.settings.reading.skip_bad,
        "cut_for": subject.execution.cut_for or subject.execution.worker_count,
    }
    fields = {key: _record_fields(each, subject) for key, each in wanted.items()}
    total, limit = _size(sources), _task_bytes(_size(left), subject.execution)
    tasks = [
        PassTask(
            group,
            {key: wanted[key] for key in sorted(keys, key=lambda key: wanted[key].is_slow_to_start)},
            sorted({name for key in keys for name in fields[key]}),
            1 if whole_samples else _size(group) / total,
            store.folder,
            notes,
            subject.view_sample,
        )
        for keys, alike in groupby(left.items(), lambda item: lacking[item[0]])
        for group in _in_groups(dict(alike), limit)
    ]
    tasks.sort(key=lambda task: -_size(task.sources))
    if subject.execution.worker_count > 1:
        # On a new machine, workers that start from opposite ends compile different loops, and share them.
        tasks[1::2] = [replace(task, measures=dict(reversed(task.measures.items()))) for task in tasks[1::2]]
    sizes = [_size(task.sources) for task in tasks]
    for pack in subject.execution.run(run_task, tasks, "Reading the corpus", sizes):
        if pack.fault(store.folder, read=False):
            raise CcauditError(
                f"{store.folder}: partial results are missing. Give --work a folder that all workers share."
            )
        for key in pack.notes["measures"]:
            pieces[key].append(Piece(store.folder, pack, key))


def _record_fields(measure: Measure, subject: Subject) -> list[str]:
    fields = (subject.corpus.require_field(typed, measure.name) for typed in measure.record_fields)
    return [name for each in fields for name in each.record_fields]


def _size(sources: Mapping[str, BatchSource]) -> int:
    return sum(source.size or 1 for source in sources.values())


def _task_bytes(total: int, execution: Execution) -> float:
    workers = execution.worker_count if execution.scheduler is None else ASSUMED_CLUSTER_WORKERS
    least, most = USUAL_TASK_BYTES
    # One worker has no work to share out evenly.
    usual = min(max(total / workers / TASKS_PER_WORKER, least), most) if workers > 1 else most
    return min(total / workers, max(usual, total / MAX_TASKS))


def _in_groups(sources: Mapping[str, BatchSource], limit: float) -> Iterator[dict[str, BatchSource]]:
    """A shard joins a group if at least half of it fits."""
    group: dict[str, BatchSource] = {}
    size = 0
    for key, source in sources.items():
        if group and size + (source.size or 1) / 2 > limit:
            yield group
            group, size = {}, 0
        group[key] = source
        size += source.size or 1
    yield group


def _with_whole_samples(measure: Measure, pieces: list[Piece]) -> list[Piece]:
    """Without the pieces that stored too little: those that cut a sample off below its last rank."""
    for name, rule in measure.partials.items():
        if isinstance(rule, Lowest) and any(name in piece.notes["cuts"] for piece in pieces):
            last = rule.last_rank(Observed.of(measure, pieces).tables[name])
            pieces = [piece for piece in pieces if piece.notes["cuts"].get(name, last) >= last]
    return pieces
