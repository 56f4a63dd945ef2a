"""Files that hold a corpus's pages a second time, because of the tool that wrote or fetched the folder."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from ccaudit_core.errors import InputError
from ccaudit_core.readers.formats import Format, format_by_name, stem_of
from ccaudit_core.readers.inspection import Opening
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.streams import COMPRESSED_SUFFIXES

# Of copies in two formats, the one that keeps its types best is read.
_BEST_FIRST = (Format.PARQUET, Format.ARROW, Format.JSON_LINES, Format.JSON, Format.TABLE, Format.EXCEL)
_SNAPSHOT = re.compile(r"((?:.*/)?)snapshots/([0-9a-f]{40})/")
# What browsers, Windows and macOS add to the name of a second copy.
_COPY_MARK = re.compile(r"( ?\(\d+\)| - copy| copy( \d+)?)+(?=\.|$)", re.IGNORECASE)
_CRAWL_FOLDER = re.compile(r"(^|/)(warc|wet)/(?=[^/]*$)")

Found = Iterator[tuple[ListedFile, str]]
"""Each file to leave out, with the reason."""


def without_leftovers(
    files: Sequence[ListedFile], opening_of: Callable[[ListedFile], Opening | None]
) -> tuple[list[ListedFile], dict[str, list[str]]]:
    """The files to read, and by reason the names of the others."""
    kept, reasons = list(files), defaultdict(list)
    copies = partial(_copies, opening_of=opening_of)
    for find in (_in_hub_cache, _not_in_saved_state, _deleted_from_delta, _links, _warcs_beside_wets, copies):
        found = {file.name: why for file, why in find(kept)}
        for name, why in found.items():
            reasons[why].append(name)
        kept = [file for file in kept if file.name not in found]
    return kept, reasons


def _in_hub_cache(files: Sequence[ListedFile]) -> Found:
    """The Hub's cache keeps each file under `blobs`, and links to it from a folder for each commit."""
    commits = defaultdict(set)
    for file in files:
        if found := _SNAPSHOT.match(file.name):
            commits[found[1]].add(found[2])
    for cache, held in commits.items():
        main = "".join(_text(file).strip() for file in files if file.name == f"{cache}refs/main")
        if main not in held and len(held) > 1:
            raise InputError(
                f"{cache}snapshots holds {len(held)} versions of one data set. Name the folder of one."
            )
        snapshot = f"{cache}snapshots/{main if main in held else min(held)}/"
        others = tuple(f"{cache}{folder}/" for folder in ("blobs", "refs", "snapshots", "trees"))
        for file in files:
            if file.name.startswith(others) and not file.name.startswith(snapshot):
                yield file, "in the Hub's cache, but not in its current snapshot"


def _text(file: ListedFile) -> str:
    with file.open() as opened:
        return opened.read(100).decode(errors="replace")


def _not_in_saved_state(files: Sequence[ListedFile]) -> Found:
    """`datasets` names the files of a saved data set in its `state.json`, and writes others beside them."""
    arrows = defaultdict(list)
    for file in files:
        if file.name.endswith(".arrow") or re.fullmatch(r"tmp\w{8}", file.path.name):
            arrows[file.path.parent].append(file)
    for folder, held in arrows.items():
        with suppress(OSError, ValueError, KeyError, TypeError):
            if isinstance(folder, Path):
                named = {
                    each["filename"]
                    for each in json.loads((folder / "state.json").read_bytes())["_data_files"]
                }
                yield from ((file, "not named in state.json") for file in held if file.path.name not in named)


def _deleted_from_delta(files: Sequence[ListedFile]) -> Found:
    """A Delta table leaves its old files in place, and notes in its log that they no longer count."""
    parquet = {
        Path(str(file.path)): file
        for file in files
        if isinstance(file.path, Path) and file.name.endswith(".parquet")
    }
    for table in {
        folder for parent in {path.parent for path in parquet} for folder in (parent, *parent.parents)
    }:
        deleted: dict[Path, bool] = {}
        for commit in sorted((table / "_delta_log").glob("*.json")):
            for action in map(json.loads, commit.read_bytes().splitlines()):
                for kind in action.keys() & {"add", "remove"}:
                    deleted[table / unquote(action[kind]["path"])] = kind == "remove"
        yield from (
            (file, "deleted from its Delta table") for path, file in parquet.items() if deleted.get(path)
        )


def _links(files: Sequence[ListedFile]) -> Found:
    links = [file for file in files if isinstance(file.path, Path) and file.path.is_symlink()]
    seen = {file.path.resolve() for file in set(files) - set(links)} if links else set()
    for file in links:
        if file.path.resolve() in seen:
            yield file, "a link to a file that is read"
        seen.add(file.path.resolve())


def _warcs_beside_wets(files: Sequence[ListedFile]) -> Found:
    def segment(file: ListedFile) -> str:
        return _CRAWL_FOLDER.sub(r"\1", stem_of(file.name))

    wets = {segment(file) for file in files if format_by_name(file.name) is Format.WET}
    for file in files:
        if format_by_name(file.name) is Format.WARC and segment(file) in wets:
            yield file, "a WARC whose WET is read instead"


def _copies(files: Sequence[ListedFile], opening_of: Callable[[ListedFile], Opening | None]) -> Found:
    """Files that open with the same documents, and share a name but for its ending or a mark of copying."""
    alike = defaultdict(list)
    for file in files:
        if format_by_name(file.name):
            alike[stem_of(_COPY_MARK.sub("", file.name))].append(file)
    for group in (sorted(group, key=_preference) for group in alike.values() if len(group) > 1):
        originals: dict[int, list[tuple[ListedFile, Opening]]] = defaultdict(list)
        for file in group:
            if opening := opening_of(file):
                rivals = originals[opening.texts[0]]
                if any(_is_copy(file, opening, *rival) for rival in rivals):
                    yield file, "a copy of a file that is read"
                else:
                    rivals.append((file, opening))


def _preference(file: ListedFile) -> tuple[int, bool, bool]:
    kind = format_by_name(file.name)
    rank = _BEST_FIRST.index(kind) if kind in _BEST_FIRST else len(_BEST_FIRST)
    return rank, file.name.lower().endswith(COMPRESSED_SUFFIXES), bool(_COPY_MARK.search(file.name))


def _is_copy(file: ListedFile, opening: Opening, other: ListedFile, others: Opening) -> bool:
    shorter, longer = sorted((opening, others), key=lambda each: len(each.texts))
    if longer.texts[: len(shorter.texts)] != shorter.texts:
        return False
    if shorter.is_whole and len(shorter.texts) < len(longer.texts):
        raise InputError(
            f"{other.name} and {file.name} start with the same documents, but one holds more. "
            "Move one away, or name the files to read with a glob."
        )
    return True
