"""Keeps the latest index of large benchmarks on disk, since every worker of every run needs the same one."""

from functools import lru_cache

from ccaudit_audit.engine.store import BENCHMARK_INDEX, code_key
from ccaudit_audit.measures.included.contamination.choice import BenchmarkField
from ccaudit_audit.measures.included.contamination.index import ExampleIndex
from ccaudit_core.files.prepared import kept
from ccaudit_core.files.storage import key_of

MIN_BYTES = 1_000_000
"""Smaller files are indexed in a moment, and should not displace the index of large ones."""


@lru_cache(maxsize=1)
def example_index(fields: tuple[BenchmarkField, ...]) -> ExampleIndex:
    if sum(path.stat().st_size for path in {field.file.path for field in fields}) < MIN_BYTES:
        return ExampleIndex(fields)
    return kept(BENCHMARK_INDEX, key_of(code_key(), fields), lambda: ExampleIndex(fields))
