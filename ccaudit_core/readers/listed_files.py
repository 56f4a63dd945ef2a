"""A file of a corpus, as its listing describes it, wherever it is stored."""

import io
import os
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, cast

import xxhash
from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.readers import limits
from ccaudit_core.readers.remote_files import RemoteFile, StorageOrigin, WebOrigin
from ccaudit_core.readers.streams import blocks_of, inflated, joined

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
    origin: WebOrigin | StorageOrigin | None = field(default=None, repr=False, compare=False)
    """None for a file on this machine."""
    fetched: dict[int, bytes] = field(default_factory=dict, repr=False, compare=False)
    """What a look at a remote file has fetched. It travels with the shard, to be fetched only once."""
    keeps: bool = field(default=False, repr=False, compare=False)

    @classmethod
    def at(cls, path: UPath, name: str) -> "ListedFile":
        if not isinstance(path, Path):
            return cls.in_storage(path, name)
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
    def in_storage(cls, path: UPath, name: str, facts: Mapping[str, Any] | None = None) -> "ListedFile":
        """A remote file. `facts` are what fsspec's listing says of it, which spares a request."""
        if facts is None or facts["size"] is None:
            facts = path.fs.info(path.path)
        version = str([facts.get(mark) for mark in _VERSION_MARKS])
        return cls(path, name, facts["size"] or 0, version, origin=StorageOrigin(path, name))

    def open(self, to_the_end: bool = False) -> IO[bytes]:
        """With `to_the_end`, all will be read in order, so a remote file is fetched in large pieces."""
        if self.origin is None:
            return self.path.open("rb")
        file = RemoteFile(self.origin, self.size, self.fetched, self.keeps)
        if to_the_end and not self.keeps:
            return io.BufferedReader(file, READ_AHEAD_BYTES)
        return cast(IO[bytes], file)

    def head(self, size: int) -> bytes:
        """Its first bytes, as they are stored."""
        with self.open() as file:
            return file.read(size)

    def blocks(self, to_the_end: bool = True) -> Iterator[bytes]:
        """Its content, decompressed."""
        with self.open(to_the_end) as file:
            yield from inflated(blocks_of(file), self.name)

    def first_block(self) -> bytes:
        return next(self.blocks(to_the_end=False), b"")

    def content(self, limit: int = limits.MAX_USER_FILE_BYTES) -> bytes:
        return joined(self.blocks(), limit, self.name)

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
    # On Windows that is the time of creation, so the file's two ends must tell.
    with path.open("rb") as file:
        head = file.read(_END_BYTES)
        file.seek(max(0, status.st_size - _END_BYTES))
        return f"{status.st_mtime_ns} {status.st_ctime_ns} {xxhash.xxh3_64_hexdigest(head + file.read())}"
