"""Finds the files that a path or glob names, and sets aside those that are no part of a corpus."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.ledger import is_ledger

OUTPUT_MARK = ".ccaudit-output.json"
_GLOB = re.compile(r"[*?[]")
_SIDE_FILE = re.compile(
    r"[.~].*|__.*__|__MACOSX|_SUCCESS|_(common_)?metadata|thumbs\.db|desktop\.ini"
    r"|(read[ _-]?me|licen[cs]e|copying|notice|notes|citation|changelog|(check|md5|sha\d*)sums?)"
    r"(\.\w+)?\.(md|txt|rst|cff)"
    r"|readme.*|licen[cs]e|copying|notice"
    r"|(dataset_infos?|dataset_dict|state|croissant)\.json"
    r"|.*\.(wat|cdx|cdxj|paths)(\.gz)?|.*\.(part|crdownload|tmp|bak)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ListedFile:
    path: UPath
    name: str
    """Relative to the corpus."""
    size: int
    version: str
    """Changes when the file does."""

    @classmethod
    def at(cls, path: UPath, name: str) -> "ListedFile":
        if isinstance(path, Path):
            status = path.stat()
            return cls(path, name, status.st_size, str(status.st_mtime_ns))
        facts = path.fs.info(path.path)
        marks = ("ETag", "etag", "blob_id", "LastModified", "Last-Modified", "mtime", "updated", "created")
        return cls(path, name, facts["size"] or 0, str([facts.get(mark) for mark in marks]))


@dataclass
class FileListing:
    root: UPath
    """The file or folder; for a glob, the folder in which it starts."""
    files: list[ListedFile] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    is_one_file: bool = False


def list_files(source: PathLike) -> FileListing:
    location = locate(source)
    if not isinstance(location, Path):
        location.fs.invalidate_cache()
    if location.is_file():
        return FileListing(location, [ListedFile.at(location, location.name)], is_one_file=True)
    if location.is_dir():
        if (location / OUTPUT_MARK).exists():
            raise InputError(f"{source}: this folder holds ccaudit's own output. Name the corpus itself.")
        root, matches = location, list(location.iterdir())
    else:
        root = next(
            (each for each in location.parents if not _GLOB.search(str(each)) or each.is_dir()), location
        )
        pattern = _relative(location, root)
        if not _GLOB.search(pattern):
            raise InputError(f"{source}: no such file or folder. Check the path.")
        if not (matches := list(root.glob(pattern))):
            raise InputError(f"{source}: no file matches. Check the pattern.")
    listing, is_side = FileListing(root), cache(_is_side)
    for path, wanted in _walk(matches, {root.resolve() if isinstance(root, Path) else root}):
        name = _relative(path, root)
        if wanted and not any(map(is_side, islice(path.parents, name.count("/")))):
            listing.files.append(ListedFile.at(path, name))
        else:
            listing.ignored.append(f"{name}/" if path.is_dir() else name)
    return listing


def _relative(path: UPath, root: UPath) -> str:
    return "/".join(path.parts[len(root.parts) :])


def _is_side(folder: UPath) -> bool:
    return bool(_SIDE_FILE.fullmatch(folder.name)) or (folder / OUTPUT_MARK).exists() or is_ledger(folder)


def _walk(paths: list[UPath], seen: set[UPath]) -> Iterator[tuple[UPath, bool]]:
    """Each file once, and each folder that is passed over. Links are followed."""
    for path in sorted(paths, key=str):
        is_folder = path.is_dir()
        identity = path.resolve() if is_folder and isinstance(path, Path) else path
        if identity in seen:
            continue
        seen.add(identity)
        if is_folder and not _is_side(path):
            yield from _walk(list(path.iterdir()), seen)
        else:
            yield path, not is_folder and not _SIDE_FILE.fullmatch(path.name)
