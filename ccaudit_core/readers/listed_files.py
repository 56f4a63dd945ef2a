"""A file of a corpus, as its listing describes it, wherever it is stored."""

import io
import os
import stat
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, cast

import xxhash
from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.readers.remote_files import Origin, RemoteFile, StorageOrigin, WebOrigin

READ_AHEAD_BYTES = 16 << 20
_END_BYTES = 1 << 16
_VERSION_MARKS = ("ETag", "etag", "blob_id", "LastModified", "Last-Modified", "mtime", "updated", "created")


@dataclass(frozen=True)
class ListedFile:
    path: UPath
    name: str
    """Relative to the corpus."""
    size: int
    version: str
    """Changes when the file does."""
    attached: tuple["ListedFile", ...] = ()
    """Files that hold more fields of the same records, row by row."""
    folder_fields: Mapping[str, str | int | None] = field(default_factory=dict, hash=False)
    """What the names of its folders say of all its records, as `lang=en/` does."""
    origin: Origin | None = field(default=None, repr=False, compare=False)
    """None for a file on this machine."""
    fetched: dict[int, bytes] = field(default_factory=dict, repr=False, compare=False)
    """What a look at a remote file has fetched. It travels with the shard, to be fetched only once."""
    keeps: bool = field(default=False, repr=False, compare=False)

    @classmethod
    def at(cls, path: UPath, name: str) -> "ListedFile":
        if not isinstance(path, Path):
            return cls.described(path, name, path.fs.info(path.path))
        name = printable(name)
        if path.is_symlink() and not path.exists():
            raise InputError(f"{name}: this link leads nowhere. Restore the file, or remove the link.")
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(
                f"{name}: this is a pipe or a device, which can be read only once. Save its content "
                "to a file first. Compressed files are read as they are."
            )
        return cls(path, name, status.st_size, _version(path, status))

    @classmethod
    def on_the_web(cls, path: UPath, offline: bool) -> "ListedFile":
        name = path.name.partition("?")[0]
        origin, version = WebOrigin.at(str(path), name, offline)
        return cls(path, name, origin.size, version, origin=origin)

    @classmethod
    def described(cls, path: UPath, name: str, facts: Mapping[str, Any]) -> "ListedFile":
        """A remote file, from what fsspec says of it."""
        version = str([facts.get(mark) for mark in _VERSION_MARKS])
        return cls(path, name, facts["size"] or 0, version, origin=StorageOrigin(path, name))

    def open(self, to_the_end: bool = False) -> IO[bytes]:
        """With `to_the_end`, all will be read in order, so a remote file is fetched in large pieces."""
        if self.origin is None:
            return self.path.open("rb")
        file = RemoteFile(self.origin, self.size, self.fetched, self.keeps)
        return cast(
            IO[bytes], io.BufferedReader(file, READ_AHEAD_BYTES) if to_the_end and not self.keeps else file
        )

    def for_a_look(self) -> "ListedFile":
        """The same file. What is read through it is not fetched again when this one is read."""
        return replace(self, keeps=True, attached=tuple(each.for_a_look() for each in self.attached))

    def afresh(self) -> "ListedFile":
        """The same file with nothing fetched, so that what a look fetches is freed with it."""
        return replace(self, fetched={}, attached=tuple(each.afresh() for each in self.attached))


def printable(name: str) -> str:
    """A file's name need not be UTF-8. Each stray byte is then spelt out, as `\\xe9`."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _version(path: Path, status: os.stat_result) -> str:
    """`cp -p`, `rsync` and `tar` restore a modification time, but cannot set the time of the last change."""
    if os.name != "nt":
        return f"{status.st_mtime_ns} {status.st_ctime_ns}"
    with path.open(
        "rb"
    ) as file:  # On Windows that is the time of creation, so the file's two ends must tell.
        head = file.read(_END_BYTES)
        file.seek(max(0, status.st_size - _END_BYTES))
        return f"{status.st_mtime_ns} {status.st_ctime_ns} {xxhash.xxh3_64_hexdigest(head + file.read())}"
