"""Where partial results are kept: a folder for each corpus, which only its owner can read."""

import hashlib
import math
import os
import pickle
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from upath import UPath

import ccaudit_core
from ccaudit_audit.engine.packs import SUFFIX
from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.files.scratch import (
    folder_within,
    has_drafts,
    remove_abandoned_folders,
    remove_all_drafts,
    temporary_folder,
)
from ccaudit_core.files.storage import (
    atomic_write,
    cache_folder,
    exclusive,
    is_private,
    is_writable,
    key_of,
    locate,
    make_private,
)
from ccaudit_core.ledger.files import WORK, StoredFile, finished, inside, receipt_of, receipts, sign
from ccaudit_core.runtime.libraries import library_versions
from ccaudit_core.runtime.progress import log, say_once

PARTIALS = "partials"
LIMIT_VARIABLE, DEFAULT_LIMIT_GB = "CCAUDIT_CACHE_GB", 5
_COMPILED = "__pycache__"
BENCHMARK_INDEX = "benchmark-index"
"""In the cache. All corpora share it, and it does not grow."""
_KEY = re.compile(r"[0-9a-f]{20}")


@cache
def code_key() -> str:
    """Partial results made by other code are never reused."""
    audit, core = Path(__file__).parents[1], Path(ccaudit_core.__file__).parent
    files = [file for folder in (audit, core) for file in folder.rglob("*") if _COMPILED not in file.parts]
    deciding = sorted(file for file in files if file.is_file() and not file.is_relative_to(audit / "render"))
    return key_of([hashlib.sha256(file.read_bytes()).digest() for file in deciding], library_versions())


def partials_folder(work: UPath | None) -> UPath:
    return (work or cache_folder()) / PARTIALS


@dataclass(frozen=True)
class Store:
    """One corpus's stored work, for the length of a run."""

    earlier: UPath | None
    """Where earlier runs left theirs."""
    folder: UPath
    """Where this run writes: the same place, or one that goes when the run ends."""
    used: set[UPath]

    def use(self, file: UPath) -> None:
        """What was used last is pruned last."""
        self.used.add(file)
        if isinstance(file, Path):
            with suppress(OSError):
                os.utime(file)

    def recall(self, key: str) -> Any:
        """What `remember` was given under this key, or None."""
        path = _memo(key)
        if not (self.earlier and _is_ours(self.earlier) and finished(self.earlier, path)):
            return None
        self.use(self.earlier / path)
        with (self.earlier / path).open("rb") as file:
            return pickle.load(file)

    def remember(self, key: str, value: Any) -> None:
        if self.folder == self.earlier and _is_ours(self.folder):
            with atomic_write(self.folder / _memo(key)) as file:
                pickle.dump(value, file, protocol=5)
            self.use(self.folder / sign(self.folder, _memo(key), rows=0).path)


def _memo(key: str) -> str:
    return f"{WORK}/{key_of(code_key(), key)}.memo"


def _is_ours(folder: UPath) -> bool:
    return isinstance(folder, Path) and is_private(folder.parent)


def packs_in(folder: UPath) -> list[StoredFile]:
    """Those that today's code made. Nobody has checked yet that they are whole."""
    return [stored for stored in receipts(folder) if stored.notes.get("code") == code_key()]


@contextmanager
def open_store(work: UPath | None, key: str | None, keep: bool) -> Iterator[Store]:
    """Without `keep`, the run uses earlier work and leaves none. Without a `key`, it uses none either."""
    root, limit = partials_folder(work), size_limit()
    if work is None and not is_writable(root):
        if keep:
            say_once(f"{root} cannot be written, so no work is kept. CCAUDIT_CACHE names another cache.")
        with temporary_folder() as temporary:
            yield Store(None, locate(temporary), set())
        return
    make_private(root)
    earlier = root / key if key and (keep or (root / key).exists()) else None
    with ExitStack() as stack:
        if earlier:
            stack.enter_context(exclusive(earlier))
            _remove_unfinished(earlier)
        folder = earlier if earlier and keep else stack.enter_context(folder_within(root))
        yield (store := Store(earlier, folder, set()))
        remove_all_drafts(folder)  # Of workers that died.
    if keep:
        prune(work, limit, store.used)


@contextmanager
def reopened_store(work: UPath | None, key: str) -> Iterator[Store | None]:
    """For a later step of a run that has kept its partial results, if it could."""
    if not is_writable(partials_folder(work)):
        yield None
        return
    with exclusive(folder := partials_folder(work) / key):
        yield Store(folder, folder, set())


def _remove_unfinished(folder: UPath) -> None:
    """What a killed run was writing, or had written and not yet signed."""
    remove_all_drafts(folder)
    for file in list((folder / WORK).glob(f"*{SUFFIX}")):
        if not receipt_of(folder, f"{WORK}/{file.name}").exists():
            file.unlink()


def size_limit() -> int:
    """In bytes."""
    typed = os.environ.get(LIMIT_VARIABLE) or DEFAULT_LIMIT_GB
    with suppress(ValueError):
        if 0 <= (gigabytes := float(typed)) < math.inf:
            return round(gigabytes * 1e9)
    raise InputError(f"{LIMIT_VARIABLE} is {typed!r}. Give a number of gigabytes, as 20.")


@dataclass(frozen=True)
class Entry:
    """A pack, or anything else that is pruned as a whole."""

    folder: UPath
    file: UPath
    size: int
    last_used: float


def entries(work: UPath | None) -> list[Entry]:
    """Those used longest ago first."""
    found = []
    for folder in _keyed_folders(partials_folder(work)):
        for file in (folder / WORK).glob("*"):
            if file.suffix in (SUFFIX, ".memo"):
                with suppress(FileNotFoundError):  # Another run is pruning.
                    status = file.stat()
                    found.append(Entry(folder, file, status.st_size, status.st_mtime))
    return sorted(found, key=lambda entry: entry.last_used)


def prune(work: UPath | None, limit: int, spared: set[UPath] | None = None) -> int:
    """Removes what was used longest ago, until the rest fits. Returns the bytes freed.

    It leaves `spared`, and the folder of any run that is going on.
    """
    root = partials_folder(work)
    remove_abandoned_folders(root)
    for folder in _keyed_folders(root):
        if has_drafts(folder / WORK):  # They hold text too, and their corpus may never be audited again.
            with suppress(CcauditError), exclusive(folder):
                _remove_unfinished(folder)
    stored = entries(work)
    excess, freed = sum(entry.size for entry in stored) - limit, 0
    for entry in stored:
        if freed < excess and entry.file not in (spared or ()):
            with suppress(CcauditError), exclusive(entry.folder):
                remove(entry.folder, f"{WORK}/{entry.file.name}")
                freed += entry.size
    if freed and spared:
        log.info("Removed %.0f MB of old partial results, to stay within %s.", freed / 1e6, LIMIT_VARIABLE)
    return freed


def remove(folder: UPath, path: str) -> None:
    receipt_of(folder, path).unlink(missing_ok=True)
    inside(folder, path).unlink(missing_ok=True)


def _keyed_folders(parent: UPath) -> list[UPath]:
    return [each for each in parent.glob("*") if _KEY.fullmatch(each.name) and each.is_dir()]
