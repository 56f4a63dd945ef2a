"""Files on a disk or in object storage: writes that are whole or absent, checksums, and locks."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import platformdirs
from filelock import FileLock, Timeout
from upath import UPath

from ccaudit_core.errors import CcauditError

PathLike = str | os.PathLike[str] | UPath
UNFINISHED_SUFFIX = ".unfinished"
LOCK_NAME = ".ccaudit.lock"


def locate(path: PathLike) -> UPath:
    """An absolute path or an address such as `s3://bucket/key`, which means the same to every worker."""
    location = UPath(path if isinstance(path, UPath) else os.fspath(path))
    return location.expanduser().absolute() if isinstance(location, Path) else location


def cache_folder() -> UPath:
    """Where downloads, look-up answers and partial results are kept. `CCAUDIT_CACHE` moves it."""
    return locate(os.environ.get("CCAUDIT_CACHE") or platformdirs.user_cache_dir("ccaudit"))


@contextmanager
def atomic_write(path: UPath) -> Iterator[IO[bytes]]:
    """A file that appears under its name only once it is complete."""
    unfinished = path.with_name(f".{uuid.uuid4().hex}{UNFINISHED_SUFFIX}")
    try:
        if isinstance(path, Path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with unfinished.open("wb") as file:
            yield file
        if isinstance(path, Path):
            Path(str(unfinished)).replace(path)
        else:
            path.fs.mv(unfinished.path, path.path)
    finally:
        if unfinished.exists():
            unfinished.unlink()


def write_bytes(path: UPath, content: bytes) -> None:
    with atomic_write(path) as file:
        file.write(content)


def sha256_of(path: UPath) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def key_of(*parts: object) -> str:
    """A short name for inputs and settings. Each part's `repr` must hold all that matters about it."""
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:20]


@contextmanager
def exclusive(folder: UPath) -> Iterator[None]:
    """Refuses a second run on a folder. The system frees the lock when its holder dies.

    Object storage has no locks, so there the lock holds among runs on this machine.
    """
    if isinstance(folder, Path):
        lock_file = Path(folder) / LOCK_NAME
    else:
        lock_file = platformdirs.user_cache_path("ccaudit") / "locks" / key_of(str(folder))
    lock_file.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(lock_file, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise CcauditError(f"{folder}: another ccaudit run is using it. Wait for that run to end.") from None
    try:
        yield
    finally:
        lock.release()
