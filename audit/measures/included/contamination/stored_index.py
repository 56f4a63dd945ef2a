"""Keeps the latest index of large benchmarks on disk, since every worker of every run needs the same one."""

import pickle
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import xxhash
from filelock import FileLock

from ccaudit_audit.engine.store import BENCHMARK_INDEX, code_key, is_private
from ccaudit_audit.measures.included.contamination.choice import BenchmarkField
from ccaudit_audit.measures.included.contamination.index import ExampleIndex
from ccaudit_core.errors import CcauditError
from ccaudit_core.files.scratch import remove_abandoned_drafts
from ccaudit_core.files.storage import atomic_write, cache_folder, key_of, locate, make_private

_DIGEST_BYTES = 8
MIN_BYTES = 1_000_000
"""Smaller files are indexed in a moment, and should not displace the index of large ones."""


@lru_cache(maxsize=1)
def example_index(fields: tuple[BenchmarkField, ...]) -> ExampleIndex:
    folder = cache_folder() / BENCHMARK_INDEX
    size = sum(path.stat().st_size for path in {field.file.path for field in fields})
    if size >= MIN_BYTES and isinstance(folder, Path):
        with suppress(OSError, CcauditError):  # Without a cache, each process builds its own.
            make_private(folder)
            if is_private(folder):
                return _stored(fields, folder / f"{key_of(code_key(), fields)}.pickle")
    return ExampleIndex(fields)


def _stored(fields: tuple[BenchmarkField, ...], file: Path) -> ExampleIndex:
    """The lock lets one worker build it while the others wait, since building takes much memory."""
    with FileLock(file.with_name("lock")):
        content = memoryview(file.read_bytes() if file.exists() else b"")
        if content[:_DIGEST_BYTES] == xxhash.xxh3_64_digest(content[_DIGEST_BYTES:]):
            index: ExampleIndex = pickle.loads(content[_DIGEST_BYTES:])
            return index
        index = ExampleIndex(fields)
        for earlier in file.parent.glob("*.pickle"):
            earlier.unlink()
        remove_abandoned_drafts(locate(file.parent))
        with atomic_write(locate(file)) as draft:
            pickled = pickle.dumps(index, protocol=5)
            draft.writelines((xxhash.xxh3_64_digest(pickled), pickled))
        return index
