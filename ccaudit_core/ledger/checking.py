"""Checks a corpus folder against its manifest."""

from collections import Counter
from dataclasses import dataclass

import pyarrow as pa

from ccaudit_core.ledger.files import MANIFEST, SHARDS, count_members, inside
from ccaudit_core.ledger.reading import MEND, Ledger, LedgerFile
from ccaudit_core.ledger.schema import WITH_BACKGROUND
from ccaudit_core.runtime.workers import Execution


@dataclass(frozen=True)
class Verification:
    files: int
    documents: int
    """The rows found in the shards that are whole."""
    faults: list[str]
    """One line for each, which names the file."""
    changed_exports: list[str]
    """Files for the user's own analyses that are no longer as written. They are no fault of the corpus."""
    has_background: bool = False

    @property
    def ok(self) -> bool:
        return not self.faults

    def __str__(self) -> str:
        documents = f"{self.documents:,}" + f", {WITH_BACKGROUND}" * self.has_background
        whole = f"The corpus is whole. Files checked: {self.files:,}. Documents: {documents}."
        lines = [f"{path} was changed or removed after it was written." for path in self.changed_exports]
        lines += [whole] if self.ok else [*self.faults, MEND]
        # The names come from a manifest, which could hold a terminal's control codes.
        return "\n".join(line if line.isprintable() else ascii(line) for line in lines)


def check_ledger(ledger: Ledger, execution: Execution) -> Verification:
    tasks = [(shard, ledger.variants) for shard in ledger.shards]
    tasks += [(file, ()) for files in ledger.tables.values() for file in files]
    results = execution.run(_check_file, tasks, "Checking files", [file.size for file, _ in tasks])
    faults = [fault for fault, _ in results if fault]
    found: Counter[str] = sum((counts for _, counts in results), Counter())
    if not faults:
        stated = {"documents": ledger.manifest.get("documents"), **ledger.manifest["variants"]}
        faults += [
            f"{MANIFEST} gives {count} for {name}, but the shards hold {found[name]}"
            for name, count in stated.items()
            if count != found[name]
        ]
    # Other programs read `ledger/*.parquet`, and would count these too.
    listed = {shard.stored.path for shard in ledger.shards}
    present = {f"{SHARDS}/{file.name}" for file in inside(ledger.folder, SHARDS).glob("[!.]*.parquet")}
    faults += [
        f"{path} is not in the manifest. If you put it there, move it elsewhere"
        for path in sorted(present - listed)
    ]
    changed = [file.stored.path for file in ledger.exports if file.stored.fault(ledger.folder)]
    return Verification(len(tasks), found["documents"], faults, changed, "collection" in ledger.manifest)


def _check_file(task: tuple[LedgerFile, tuple[str, ...]]) -> tuple[str | None, Counter[str]]:
    file, variants = task
    if fault := file.stored.fault(file.folder):
        return f"{file.stored.path} {fault}", Counter()
    try:
        return None, count_members(file.folder, file.stored, variants) if variants else Counter()
    except (pa.ArrowException, KeyError):
        return f"{file.stored.path} is not a shard of a ledger", Counter()
