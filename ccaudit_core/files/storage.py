"""Files on a disk or in object storage: writes that are whole or absent, checksums, and locks."""

import errno
import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import platformdirs
from filelock import FileLock, Timeout
from upath import UPath

from ccaudit_core.errors import CcauditError
from ccaudit_core.files.scratch import draft_of, remove_abandoned_drafts

PathLike = str | os.PathLike[str] | UPath
LOCK_NAME = ".ccaudit.lock"
SECONDS_BETWEEN_RENAMES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 2.0)
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES)
_OBJECT_STORES = ("s3", "s3a", "gs", "gcs", "az", "abfs")


def locate(path: PathLike) -> UPath:
    """An absolute path or an address such as `s3://bucket/key`, which means the same to every worker."""
    location = UPath(path if isinstance(path, UPath) else os.fspath(path))
    if location.protocol in _OBJECT_STORES:
        # Other processes write what this one then looks for.
        return UPath(location, use_listings_cache=False)
    return location.expanduser().absolute() if isinstance(location, Path) else location


def cache_folder() -> UPath:
    """Where downloads, look-up answers and partial results are kept. `CCAUDIT_CACHE` moves it."""
    folder = locate((named := os.environ.get("CCAUDIT_CACHE")) or platformdirs.user_cache_dir("ccaudit"))
    if isinstance(folder, Path) and not (named and folder.exists()):  # The user's own folder stays as it is.
        with suppress(OSError):  # A run that writes nothing needs no cache.
            make_private(folder)
    return folder


def make_private(folder: UPath) -> None:
    """Makes a folder of ours that only its owner can open. Object storage has access rules of its own."""
    if isinstance(folder, Path):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(PermissionError):  # It is another user's, or on a disk without permissions.
            folder.chmod(0o700)


def is_writable(folder: UPath) -> bool:
    """Whether it can be written, or made. Object storage is taken on trust."""
    if not isinstance(folder, Path):
        return True
    nearest = next(each for each in (folder, *folder.parents) if os.access(each, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def is_private(folder: Path) -> bool:
    """A pickle can run code, so one is read only from a folder in which nobody else can write."""
    status = folder.stat()
    return not hasattr(os, "getuid") or (status.st_uid == os.getuid() and not status.st_mode & 0o077)


@contextmanager
def atomic_write(path: UPath) -> Iterator[IO[bytes]]:
    """A file that appears under its name only once it is complete."""
    unfinished = draft_of(path)
    try:
        if isinstance(path, Path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with unfinished.open("wb") as file:
            yield file
        move_file(unfinished, path)
    except OSError as error:
        # A full disk names no file, and the draft's name would tell the user nothing.
        if error.errno in _CANNOT_WRITE and error.filename in (None, str(unfinished)):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from None
        raise
    finally:
        if unfinished.exists():
            unfinished.unlink()


def move_file(source: UPath, target: UPath) -> None:
    """Replaces the target, and makes its folder."""
    if not isinstance(target, Path):
        target.fs.mv(source.path, target.path)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    # Windows refuses while a virus scanner, an indexer or a syncing program has either file open.
    for seconds in SECONDS_BETWEEN_RENAMES:
        with suppress(PermissionError):
            Path(str(source)).replace(target)
            return
        time.sleep(seconds)
    Path(str(source)).replace(target)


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
    try:
        held = FileLock(lock_file).acquire(timeout=0)
    except Timeout:
        raise CcauditError(f"{folder}: another ccaudit run is using it. Wait for that run to end.") from None
    with held:
        remove_abandoned_drafts(folder)
        yield


def require_shared(folder: UPath) -> None:
    """For a worker to call on a folder that the driver has made, before it writes there in vain."""
    if isinstance(folder, Path) and not folder.is_dir():
        raise CcauditError(
            f"{folder}: a worker cannot see this folder. "
            "Give --work and --corpus places that all workers share."
        )
