"""The one pass over the text: each shard feeds every measure, and stores what each made of it."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pyarrow as pa
from upath import UPath

import ccaudit_core
from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure
from ccaudit_audit.engine.partials import PartialWriter, database
from ccaudit_audit.engine.plugins import code_key, origin
from ccaudit_audit.engine.subject import BatchSource
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import key_of, require_shared, sha256_of, write_bytes
from ccaudit_core.ledger.files import finished, sign
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.runtime.libraries import library_versions
from ccaudit_core.runtime.progress import report_documents

INDEX = "tables.json"


@cache
def _code_key() -> str:
    """Partial results made by other code are never reused."""
    audit, core = Path(__file__).parents[1], Path(ccaudit_core.__file__).parent
    files = [file for folder in (audit, core) for kind in ("*.py", "*.toml") for file in folder.rglob(kind)]
    code = [sha256_of(UPath(file)) for file in sorted(files) if not file.is_relative_to(audit / "render")]
    return key_of(code, library_versions())


@dataclass(frozen=True)
class Observed:
    """What one measure made of all of one shard."""

    files: dict[str, list[UPath]]
    log: ReadLog
    batches: int


@dataclass(frozen=True)
class ShardJob:
    source: BatchSource
    measures: Sequence[Measure]
    folder: UPath
    keys: Mapping[str, str]
    """By measure. The driver works them out, since a plug-in's could differ on a worker."""

    @classmethod
    def all_of(
        cls, sources: Sequence[BatchSource], measures: Sequence[Measure], work: UPath
    ) -> "list[ShardJob]":
        keys = {each.name: key_of(each, each.record_fields, code_key(type(each))) for each in measures}
        return [cls(source, measures, work / key_of(_code_key(), source.key), keys) for source in sources]

    def folder_of(self, measure: Measure) -> UPath:
        return self.folder / f"{measure.name}-{self.keys[measure.name]}"

    def observed(self) -> dict[str, Observed]:
        """By name, for the measures that have seen all of this shard."""
        return {measure.name: found for measure in self.measures if (found := self._observed(measure))}

    def _observed(self, measure: Measure) -> Observed | None:
        """None unless every file is there and whole."""
        folder = self.folder_of(measure)
        if not (index := finished(folder, INDEX)):
            return None
        parts = json.loads((folder / INDEX).read_bytes())
        if not all(finished(folder, name) for names in parts.values() for name in names):
            return None
        files = {table: [folder / name for name in names] for table, names in parts.items()}
        return Observed(files, ReadLog(Counter(index.notes["counts"]), index.notes["examples"]), index.rows)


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


def run_shard(job: ShardJob) -> None:
    require_shared(job.folder.parent)
    log, batches, pages = ReadLog(), 0, 0
    with database() as connection:
        writers = [
            {
                name: PartialWriter(rule, job.folder_of(measure) / name, connection)
                for name, rule in rules.items()
            }
            for measure in job.measures
            for rules in [measure.partials]
        ]
        fields = sorted({name for measure in job.measures for name in measure.record_fields})
        for batch in job.source.batches(log, fields):
            batches += 1
            for measure, tables in zip(job.measures, writers, strict=True):
                for name, table in _observe(measure, batch).items():
                    tables[name].add(table)
            report_documents(pages := pages + len(batch.pages))
        for measure, tables in zip(job.measures, writers, strict=True):
            folder = job.folder_of(measure)
            for writer in tables.values():
                writer.close()
                for file in writer.files:
                    sign(folder, file.name, rows=0)
            parts = {name: [file.name for file in writer.files] for name, writer in tables.items()}
            write_bytes(folder / INDEX, json.dumps(parts).encode())
            sign(folder, INDEX, batches, vars(log))
