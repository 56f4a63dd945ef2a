"""Builds a ledger from start to end, doing only what an earlier run left undone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import compress
from typing import Any

import pyarrow as pa
from upath import UPath

from ccaudit_collect.build.deduplication import DeduplicatedShard, deduplicate
from ccaudit_collect.build.inputs import InputShard, open_inputs
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.files.storage import PathLike, key_of, locate
from ccaudit_core.filters.blocklist import blocklist_entries, choose_blocklist, describe_blocklist
from ccaudit_core.filters.c4.judging import Repeats, c4_columns
from ccaudit_core.filters.c4.rules import RuleSet
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger.files import NEXT, SHARDS, StoredFile, place_for, store
from ccaudit_core.ledger.schema import C4_VARIANTS, ledger_batch, page_columns
from ccaudit_core.ledger.writing import Contents, Recipe, require_free_or_ours, writing
from ccaudit_core.readers.remote import reaching
from ccaudit_core.readers.selection import report_slice
from ccaudit_core.readers.shards import EXAMPLES_KEPT, ReadLog, ReadOptions
from ccaudit_core.runtime.progress import log, report_documents
from ccaudit_core.runtime.workers import Execution
from ccaudit_core.text.documents import Documents

READ = "read"


@dataclass(frozen=True)
class BuildSettings:
    rules: RuleSet
    blocklist: PathLike | None
    reading: ReadOptions
    overwrite: bool


def build_ledger(
    given: Sequence[Any], folder: PathLike, settings: BuildSettings, execution: Execution
) -> Ledger:
    with reaching(folder, execution.offline):
        require_free_or_ours(locate(folder))
    try:
        blocklist = choose_blocklist(settings.blocklist, execution.offline)
    except Unavailable as error:
        raise Unavailable(
            f"{error} The variant en needs a blocklist; --blocklist FILE gives your own."
        ) from None
    entries = blocklist_entries(blocklist)
    inputs = open_inputs(given, settings.reading, execution)
    described = describe_blocklist(blocklist, entries)
    reading = settings.reading
    chosen = {"where": list(reading.where), "date_field": reading.date_field}
    stated = {name: value for name, value in chosen.items() if value}
    recipe = Recipe(
        "build", {"rules": asdict(settings.rules), "blocklist": described, **stated}, inputs.files
    )
    with writing(folder, recipe, settings.overwrite) as writer:
        shards = _write_shards(inputs.sources, settings.rules, entries, writer.folder, execution)
        counts = dict(sorted(_total(shards, "counts").items()))
        examples = [example for shard in shards for example in shard.notes["examples"]]
        read_log = {"counts": counts, "examples": examples[:EXAMPLES_KEPT]}
        for what, count in counts.items():
            log.warning("%s: %s", what, f"{count:,}")
        if reading.where:
            report_slice(inputs.files[0]["name"], reading.where, _total(shards, "slice"))
        if not any(shard.rows for shard in shards):
            raise InputError(
                f"{inputs.files[0]['name']}: no documents found. Check the input and --text-field."
            )
        extra: dict[str, Any] = {"read_log": read_log, "ignored": inputs.ignored}
        if settings.rules.deduplicate:
            repeated = _total(shards, "repeated_lines")
            extra["repeated_lines"] = {unit: repeated[unit] for unit in ("lines", "pages")}
        return writer.finish(
            Contents(shards, C4_VARIANTS, settings.rules.reasons, _funnel(shards), extra=extra)
        )


def _write_shards(
    sources: Sequence[InputShard],
    rules: RuleSet,
    entries: tuple[str, ...],
    folder: UPath,
    execution: Execution,
) -> list[StoredFile]:
    # With deduplication, every shard's verdicts depend on all the others.
    corpus_key = key_of(rules, [source.key for source in sources] if rules.deduplicate else None)
    settings_key = key_of(corpus_key, entries)
    jobs = [
        BuildJob(source, rules, entries, folder, f"{SHARDS}/{key_of(settings_key, source.key)}.parquet")
        for source in sources
    ]
    done = {}
    if (folder / SHARDS).exists():
        earlier = execution.run(BuildJob.finished, jobs, "Looking for finished shards")
        done = {job.path: shard for job, shard in zip(jobs, earlier, strict=True) if shard}
    if done:
        log.info("%d of %d shards are finished already.", len(done), len(jobs))
    if rules.deduplicate and len(done) < len(jobs):
        parts = deduplicate(sources, rules, folder, corpus_key, execution)
        jobs = [replace(job, deduplicated=part) for job, part in zip(jobs, parts, strict=True)]
    left = [job for job in jobs if job.path not in done]
    written = execution.run(BuildJob.write, left, "Judging pages", [job.source.shard.size for job in left])
    done |= {job.path: shard for job, shard in zip(left, written, strict=True)}
    return [done[job.path] for job in jobs]


def _funnel(shards: Sequence[StoredFile]) -> list[dict[str, Any]]:
    counts: Counter[tuple[int | None, str]] = Counter()
    for shard in shards:
        counts.update({(year, stage): count for year, stage, count in shard.notes["funnel"]})
    return [
        {"track": "build", "year": year, "stage": stage, "unit": "documents", "count": counts[year, stage]}
        for year in sorted({year for year, _ in counts}, key=lambda year: year or 0)
        for stage in (READ, *C4_VARIANTS)
    ]


def _total(shards: Sequence[StoredFile], note: str) -> Counter[str]:
    return sum((Counter(shard.notes[note]) for shard in shards), Counter[str]())


@dataclass(frozen=True)
class BuildJob:
    source: InputShard
    rules: RuleSet
    blocklist: tuple[str, ...]
    folder: UPath
    path: str
    deduplicated: DeduplicatedShard | None = None

    def finished(self) -> StoredFile | None:
        waiting = self.source.finished(self.folder, NEXT + self.path)
        return waiting or self.source.finished(self.folder, self.path)

    def write(self) -> StoredFile:
        """The notes hold the reader's log, and the pages left at each stage as [year, stage, count]."""
        notes: dict[str, Any] = {"skip_bad": self.source.skip_bad}
        return store(self.folder, place_for(self.folder, self.path), self._judged_batches(notes), notes=notes)

    def _judged_batches(self, notes: dict[str, Any]) -> Iterator[pa.RecordBatch]:
        log, read = ReadLog(), 0
        funnel: Counter[tuple[int | None, str]] = Counter()
        repeated: Counter[str] = Counter()
        for pages, repeats in self._read(log):
            columns = page_columns(pages) | c4_columns(pages, self.rules, self.blocklist, repeats)
            funnel.update((year, READ) for year in pages.years)
            for variant in C4_VARIANTS:
                funnel.update((year, variant) for year in compress(pages.years, columns[f"in_{variant}"]))
            if repeats:
                repeated.update(pages=len(repeats.lines), lines=sum(map(len, repeats.lines.values())))
            report_documents(read := read + len(pages))
            yield ledger_batch(columns | self.source.columns(pages))
        notes.update(
            vars(log), repeated_lines=repeated, funnel=[[*key, count] for key, count in funnel.items()]
        )

    def _read(self, log: ReadLog) -> Iterator[tuple[Documents, Repeats | None]]:
        if self.deduplicated:
            return self.deduplicated.read(log)
        return ((pages, None) for pages in self.source.shard.read(log))
