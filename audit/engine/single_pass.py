"""The one pass over the text: each shard feeds every measure, and stores what each made of it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from upath import UPath

import ccaudit_core
from ccaudit_audit.engine.measure import Measure
from ccaudit_audit.engine.partials import PartialWriter, database, widened
from ccaudit_audit.engine.subject import BatchSource
from ccaudit_core.files.storage import key_of, require_shared, sha256_of, write_bytes
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.runtime.progress import report_documents

RECEIPT = "receipt.json"
LIBRARIES = (
    "ccaudit",
    "spacy",
    "tldextract",
    "langdetect",
    "scikit-learn",
    "vaderSentiment",
    "numpy",
    "scipy",
)


@cache
def _code_key() -> str:
    """Partial results made by other code are never reused."""
    audit, core = Path(__file__).parents[1], Path(ccaudit_core.__file__).parent
    files = [file for folder in (audit, core) for kind in ("*.py", "*.toml") for file in folder.rglob(kind)]
    code = [sha256_of(UPath(file)) for file in sorted(files) if not file.is_relative_to(audit / "render")]
    return key_of(code, [version(library) for library in LIBRARIES])


@dataclass(frozen=True)
class Receipt:
    """Written last, so its presence means that one measure has seen all of one shard."""

    files: dict[str, list[UPath]]
    log: ReadLog
    batches: int


@dataclass(frozen=True)
class ShardJob:
    source: BatchSource
    measures: Sequence[Measure]
    folder: UPath

    @classmethod
    def of(cls, source: BatchSource, measures: Sequence[Measure], work: UPath) -> "ShardJob":
        return cls(source, measures, work / key_of(_code_key(), source.key))

    def folder_of(self, measure: Measure) -> UPath:
        return self.folder / f"{measure.name}-{key_of(measure, measure.record_fields)}"

    def receipts(self) -> dict[str, Receipt]:
        """By name, for the measures that have seen all of this shard."""
        return {measure.name: receipt for measure in self.measures if (receipt := self.receipt(measure))}

    def receipt(self, measure: Measure) -> Receipt | None:
        """None unless every file is there and whole."""
        folder = self.folder_of(measure)
        try:
            stored = json.loads((folder / RECEIPT).read_bytes())
            if any(
                sha256_of(folder / name) != digest
                for part in stored["files"].values()
                for name, digest in part
            ):
                return None
        except (FileNotFoundError, ValueError):
            return None
        files = {table: [folder / name for name, _ in part] for table, part in stored["files"].items()}
        log = ReadLog(examples=stored["examples"])
        log.counts.update(stored["counts"])
        return Receipt(files, log, stored["batches"])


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
                for name, table in measure.observe(batch).items():
                    tables[name].add(widened(table, measure.partials[name]))
            report_documents(pages := pages + len(batch.pages))
        for measure, tables in zip(job.measures, writers, strict=True):
            for writer in tables.values():
                writer.close()
            files = {
                name: [(file.name, sha256_of(file)) for file in writer.files]
                for name, writer in tables.items()
            }
            receipt = {"files": files, "counts": log.counts, "examples": log.examples, "batches": batches}
            write_bytes(job.folder_of(measure) / RECEIPT, json.dumps(receipt).encode())
