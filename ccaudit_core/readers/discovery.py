"""Finds the files that a path or glob names, and sets aside those that are no part of a corpus."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from functools import cache
from itertools import accumulate, islice
from pathlib import Path, PurePath

from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.ledger import is_ledger
from ccaudit_core.ledger.reading import STARTED
from ccaudit_core.readers.formats import format_by_name, stem_of
from ccaudit_core.readers.hub import GLOB, HubRepository
from ccaudit_core.readers.listed_files import ListedFile, printable
from ccaudit_core.readers.side_files import is_side_file, is_side_folder

OUTPUT_MARK = ".ccaudit-output.json"
ANSWERS = "answers.yaml"


@dataclass
class FileListing:
    title: str
    """The name of the file or folder; for a glob, of the folder in which it starts."""
    location: str
    """The same for every way of typing the path."""
    files: list[ListedFile] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    is_one_file: bool = False


def list_files(source: PathLike, offline: bool) -> FileListing:
    location = locate(source)
    if not isinstance(location, Path):
        return _list_remote(location, str(source), offline)
    if location.is_dir():
        root, matches = location, list(location.iterdir())
    elif location.exists():
        file = ListedFile.at(location, location.name)
        return FileListing(_title(location), _canonical(location), [file], is_one_file=True)
    else:
        root, pattern = _start_of_glob(location, source)
        if not (matches := list(root.glob(pattern))):
            raise InputError(f"{source}: no file matches. Check the pattern.")
    listing, is_side = FileListing(_title(root), _canonical(location)), cache(_is_side)
    for path, is_file in _walk(matches, {root.resolve()}):
        name, wanted = _relative(path, root), is_file and _is_wanted(path.name, source)
        is_pipe = path.is_fifo() or path.is_socket()
        if wanted and not is_pipe and not any(map(is_side, islice(path.parents, name.count("/")))):
            listing.files.append(ListedFile.at(path, name))
        else:
            listing.ignored.append(printable(f"{name}/" if path.is_dir() else name))

    def mark_in(folder: str) -> ListedFile | None:
        return ListedFile.at(mark, OUTPUT_MARK) if (mark := root / folder / OUTPUT_MARK).is_file() else None

    return _without_our_output(listing, mark_in, source)


def _without_our_output(
    listing: FileListing, mark_in: Callable[[str], ListedFile | None], source: PathLike
) -> FileListing:
    """`--out` may lie inside the corpus. What we wrote is not even listed, so that a rerun is the same."""

    @cache
    def written(folder: str) -> set[str]:
        """What we wrote in this folder or one above it, by name within the corpus."""
        above = written(folder.rpartition("/")[0]) if folder else set()
        if (mark := mark_in(folder)) is None:
            return above
        try:
            with mark.open() as file:
                names = [*json.loads(file.read())["files"], ANSWERS]
        except (ValueError, LookupError, TypeError):
            place = f"{folder}/{OUTPUT_MARK}".lstrip("/")
            raise InputError(
                f"{place}: this list of ccaudit's output is damaged. Move that output away."
            ) from None
        return above | {f"{folder}/{name}".lstrip("/") for name in names}

    def is_ours(name: str) -> bool:
        folder, _, last = name.rstrip("/").rpartition("/")
        return last.startswith(".ccaudit") or name in written(folder)

    files = [file for file in listing.files if not is_ours(file.name)]
    if listing.files and not files:
        raise InputError(f"{source}: this folder holds only ccaudit's own output. Name the corpus itself.")
    return replace(listing, files=files, ignored=[name for name in listing.ignored if not is_ours(name)])


def _title(root: UPath) -> str:
    return printable(stem_of(root.resolve().name if root.name == ".." else root.name)) or "corpus"


def _canonical(location: UPath) -> str:
    return printable(str(location.resolve()))


def _start_of_glob(location: UPath, source: PathLike) -> tuple[UPath, str]:
    root = next((each for each in location.parents if not GLOB.search(str(each)) or each.is_dir()), location)
    if not GLOB.search(pattern := _relative(location, root)):
        raise InputError(f"{source}: no such file or folder. Check the path.")
    return root, pattern


def _list_remote(location: UPath, source: str, offline: bool) -> FileListing:
    """One listing gives every file's size and version, so no file costs a request of its own."""
    storage, name = location.fs, location.name.partition("?")[0]
    if location.protocol in ("http", "https") and format_by_name(name) and "*" not in source:
        file = ListedFile.on_the_web(location, offline)
        return FileListing(stem_of(name), str(location), [file], is_one_file=True)
    storage.invalidate_cache()
    if not GLOB.search(location.path) and location.is_file():
        return FileListing(_title(location), str(location), [ListedFile.at(location, name)], is_one_file=True)
    if not GLOB.search(location.path) and location.is_dir():
        root, found = location, storage.find(location.path, detail=True)
    else:
        root, found = _start_of_glob(location, source)[0], storage.glob(location.path, detail=True)
        for folder in [path for path, facts in found.items() if facts["type"] == "directory"]:
            found |= storage.find(folder, detail=True)
    named = {path[len(root.path) :].strip("/"): facts for path, facts in sorted(found.items())}
    files = [
        ListedFile.in_storage(root / name, name, facts)
        for name, facts in named.items()
        if facts["type"] == "file"
    ]
    return listing_of(_title(root), str(location), files, source)


def list_hub_path(repository: HubRepository) -> FileListing:
    address = repository.address
    steps = address.path.split("/")
    root = "/".join(steps[: next((at for at, step in enumerate(steps) if GLOB.search(step)), len(steps))])
    files = repository.files(address.path, root)
    title, location = stem_of(f"{address.repository}/{root}".strip("/").rpartition("/")[2]), address.typed
    if [file.name for file in files] == [address.path]:
        return FileListing(
            title, location, repository.files(address.path, "/".join(steps[:-1])), is_one_file=True
        )
    return listing_of(title, location, files, address.typed)


def listing_of(title: str, location: str, files: list[ListedFile], source: str) -> FileListing:
    """Sets files aside by their names alone."""
    if not files:
        raise InputError(f"{source}: no file matches. Check the address.")
    ledgers = {file.name.removesuffix(f"/{STARTED}") for file in files if file.name.endswith(f"/{STARTED}")}
    listing, ignored = FileListing(title, location), {}
    for file in files:
        *folders, name = file.name.split("/")
        paths = zip(accumulate(folders, "{}/{}".format), folders, strict=True)
        side = next((f"{path}/" for path, folder in paths if path in ledgers or is_side_folder(folder)), None)
        if side is None and _is_wanted(name, source):
            listing.files.append(file)
        else:
            ignored[side or file.name] = True
    listing.ignored = list(ignored)
    marks = {file.name.rpartition("/")[0]: file for file in files if file.path.name == OUTPUT_MARK}
    return _without_our_output(listing, marks.get, source)


def _relative(path: UPath, root: UPath) -> str:
    return "/".join(path.parts[len(root.parts) :])


def _is_wanted(name: str, source: PathLike) -> bool:
    """A glob such as `*.bak` asks for side files by their ending."""
    if not is_side_file(name):
        return True
    pattern = PurePath(str(source)).name
    return is_side_file(pattern) and fnmatch(name, pattern) and not name.startswith(".")


def _is_side(folder: UPath) -> bool:
    return is_side_folder(folder.name) or is_ledger(folder)


def _walk(paths: list[UPath], seen: set[UPath]) -> Iterator[tuple[UPath, bool]]:
    """Each file once, with True, and each folder that is passed over. Links are followed."""
    for path in sorted(paths, key=str):
        is_folder = path.is_dir()
        identity = path.resolve() if is_folder else path
        if identity in seen:
            continue
        seen.add(identity)
        if is_folder and not _is_side(path):
            yield from _walk(list(path.iterdir()), seen)
        else:
            yield path, not is_folder
