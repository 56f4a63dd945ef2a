"""`ccaudit.cache`."""

from dataclasses import dataclass
from typing import Unpack

from ccaudit.arguments import takes_options, work_folder
from ccaudit.options.running import CacheOptions
from ccaudit_audit.engine.store import (
    BENCHMARK_INDEX,
    LIMIT_VARIABLE,
    entries,
    partials_folder,
    prune,
    size_limit,
)
from ccaudit_core.files.prepared import SUFFIX
from ccaudit_core.files.storage import cache_folder, locate
from ccaudit_core.readers.remote import reaching


@dataclass(frozen=True)
class CacheUse:
    """Sizes are in bytes."""

    folder: str
    size: int
    corpora: int
    limit: int
    index_size: int
    """Of the benchmarks' index, which all corpora share."""
    freed: int | None
    """None unless it was cleared."""

    def __str__(self) -> str:
        lines = [] if self.freed is None else [f"Freed {_size(self.freed)}."]
        if self.freed is not None and self.size:
            lines.append("The rest belongs to a run that is going on.")
        corpora = "1 corpus" if self.corpora == 1 else f"{self.corpora:,} corpora"
        lines += [
            f"Partial results: {_size(self.size)} of {corpora}, in {self.folder}",
            f"After each run, the least recently used are pruned to {_size(self.limit)} ({LIMIT_VARIABLE}).",
        ]
        if self.index_size:
            lines.append(f"The index of the benchmarks takes {_size(self.index_size)} more.")
        if self.size and self.freed is None:
            lines.append(
                "Partial results hold unmasked samples of text. `ccaudit cache --clear` removes them."
            )
        return "\n".join([*lines, "Downloads, look-up answers and review keys are never removed."])


@takes_options
def cache(**options: Unpack[CacheOptions]) -> CacheUse:
    """How much room the partial results take. With `clear`, they are removed first."""
    work = work_folder(options)
    with reaching(locate(work or "."), options["offline"]):
        indexes = [] if work else list((cache_folder() / BENCHMARK_INDEX).glob(f"*{SUFFIX}"))
        index_size, freed = sum(file.stat().st_size for file in indexes), None
        if options["clear"]:
            index_size, freed = 0, index_size + prune(work, limit=0)
            for file in indexes:
                file.unlink(missing_ok=True)
        stored = entries(work)
    size, corpora = sum(entry.size for entry in stored), len({entry.folder for entry in stored})
    return CacheUse(str(partials_folder(work)), size, corpora, size_limit(), index_size, freed)


def _size(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
