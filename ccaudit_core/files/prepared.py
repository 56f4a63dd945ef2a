"""Keeps on disk what every process would otherwise work out anew from the same models and libraries.

None of it comes from a corpus, and any of it is made again if it is missing or damaged.
"""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache, wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, cast

import pyarrow as pa
import xxhash
from filelock import FileLock

from ccaudit_core.errors import CcauditError
from ccaudit_core.files.scratch import remove_abandoned_drafts
from ccaudit_core.files.storage import cache_folder, is_private, key_of, locate, make_private, write_bytes

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])

PREPARED = "prepared"
"""A folder in the cache."""
SUFFIX = ".pickle"
LONGEST_WAIT_SECONDS = 60  # Then the other process is taken to be suspended.
_COMPRESSION = "lz4"


def prepared(*libraries: str) -> Callable[[Function], Function]:
    """As `functools.cache`, but also on disk, for a function of its arguments and these libraries alone.

    It may call the code of its own file and of `ccaudit_core.text`.
    """

    def decorate(make: Function) -> Function:
        @cache
        @wraps(make)
        def load(*arguments: Hashable) -> Any:
            versions = [sys.version, *map(version, ("numpy", *libraries))]
            key = key_of(_text_code(), Path(inspect.getfile(make)).read_bytes(), versions, arguments)
            return kept(f"{PREPARED}/{make.__name__.strip('_')}", key, lambda: make(*arguments))

        return cast(Function, load)

    return decorate


@cache
def _text_code() -> str:
    files = sorted((Path(__file__).parents[1] / "text").glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def kept(place: str, key: str, make: Callable[[], Value]) -> Value:
    """What `make` gives. `place` is a folder within the cache, which holds only the latest key's value."""
    make, folder = cache(make), cache_folder() / place
    with suppress(OSError, CcauditError):  # Without a cache, each process makes its own.
        if isinstance(folder, Path):
            make_private(folder)
            if is_private(folder):
                return _stored(folder, key, make)
    return make()


def _stored(folder: Path, key: str, make: Callable[[], Value]) -> Value:
    if not (file := _whole_file(folder, key)):
        # One worker makes it while the others wait, since that can take much memory.
        with FileLock(folder / "lock", timeout=LONGEST_WAIT_SECONDS):
            if not (file := _whole_file(folder, key)):
                _replace(folder, key, value := make())
                return value
    with pa.input_stream(str(file), _COMPRESSION) as content:
        return cast(Value, pickle.load(content))


def _whole_file(folder: Path, key: str) -> Path | None:
    """A file's name ends in its checksum."""
    for file in folder.glob(f"{key}-*{SUFFIX}"):
        with file.open("rb") as content:
            if file.stem.endswith(hashlib.file_digest(content, xxhash.xxh3_64).hexdigest()):
                return file
    return None


def _replace(folder: Path, key: str, value: object) -> None:
    for earlier in folder.glob(f"*{SUFFIX}"):
        earlier.unlink()
    remove_abandoned_drafts(locate(folder))
    packed = pa.BufferOutputStream()
    with pa.CompressedOutputStream(packed, _COMPRESSION) as content:
        pickle.dump(value, content, protocol=5)
    whole = packed.getvalue()
    write_bytes(locate(folder / f"{key}-{xxhash.xxh3_64_hexdigest(whole)}{SUFFIX}"), whole)
