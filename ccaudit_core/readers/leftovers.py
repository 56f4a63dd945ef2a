"""Files that the tool which wrote or fetched a folder left in it: pages a second time, or its own records."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.readers.copies import SAME_OPENING, SAME_TEXTS, copies
from ccaudit_core.readers.formats import Format, format_by_name, stem_of
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import Record
from ccaudit_core.readers.shards import ReadOptions

_WARC_BESIDE_WET = "a WARC whose WET is read instead"
UNPROVEN = (SAME_TEXTS, SAME_OPENING, _WARC_BESIDE_WET)
"""The reasons that leave open whether a file holds records or fields that no other does."""
_SNAPSHOT = re.compile(r"((?:.*/)?)snapshots/([0-9a-f]{40})/")
_CRAWL_FOLDER = re.compile(r"(^|/)(warc|wet)/(?=[^/]*$)")
# Data-Juicer's work folder is that of its result or, in later versions, one within it for each job.
_JUICER_MARK = re.compile(
    r"((?:.*/)?)(logs?/export_.*_time_\d{14}\w*\.txt(\.gz)?"
    r"|trace/(sample_trace-\w+|(mapper|filter|duplicate)-\w+_(mapper|filter|deduplicator))\.jsonl)"
)
_JUICER_WORK = re.compile(
    r"(trace|logs?|monitor|ckpt|checkpoints|partitions|metadata|analysis|insight_mining)/.*"
    r"|events(_\d{8}_\d{6})?\.jsonl|(job_summary|dag_execution_plan|insight_mining)\.json"
)
_JUICER_STATS = re.compile(r'\s*\{\s*"__dj__(stats|meta)__"')

Found = Iterator[tuple[ListedFile, str]]
"""Each file to leave out, with the reason."""


def without_leftovers(
    files: Sequence[ListedFile], options: ReadOptions
) -> tuple[list[ListedFile], dict[str, list[str]]]:
    """The files to read, and by reason the names of the others."""
    kept, reasons = list(files), defaultdict(list)
    of_tools = (_in_hub_cache, _not_in_saved_state, _deleted_from_delta, _of_data_juicer)
    for find in (*of_tools, _links, _warcs_beside_wets, partial(copies, options=options)):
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
        main = "".join(_opening(file).strip() for file in files if file.name == f"{cache}refs/main")
        if main not in held and len(held) > 1:
            raise InputError(
                f"{cache}snapshots holds {len(held)} versions of one data set. Name the folder of one."
            )
        snapshot = f"{cache}snapshots/{main if main in held else min(held)}/"
        others = tuple(f"{cache}{folder}/" for folder in ("blobs", "refs", "snapshots", "trees"))
        for file in files:
            if file.name.startswith(others) and not file.name.startswith(snapshot):
                yield file, "in the Hub's cache, but not in its current snapshot"


def _opening(file: ListedFile) -> str:
    return file.head(100).decode(errors="replace")


def _not_in_saved_state(files: Sequence[ListedFile]) -> Found:
    """`datasets` names the files of a saved data set in its `state.json`, and writes others beside them."""
    arrows = defaultdict(list)
    for file in files:
        if file.name.endswith(".arrow") or re.fullmatch(r"tmp\w{8}", file.path.name):
            arrows[file.path.parent].append(file)
    for folder, held in arrows.items():
        with suppress(OSError, ValueError, KeyError, TypeError):
            if isinstance(folder, Path):
                state = json.loads((folder / "state.json").read_bytes())
                named = {each["filename"] for each in state["_data_files"]}
                yield from ((file, "not named in state.json") for file in held if file.path.name not in named)


def _deleted_from_delta(files: Sequence[ListedFile]) -> Found:
    """A Delta table leaves its old files in place, and notes in its log that they no longer count."""
    parquet = {
        file.path: file for file in files if isinstance(file.path, Path) and file.name.endswith(".parquet")
    }
    folders = {path.parent for path in parquet}
    for table in folders.union(*(folder.parents for folder in folders)):
        for name, added in sorted(_last_actions(table).items()):
            if (file := parquet.get(table / name)) is None:
                continue
            if added is None:
                yield file, "deleted from its Delta table"
            elif added.get("deletionVector"):
                raise InputError(
                    f"{file.name}: its Delta table has deleted some of its rows, but not from the file. "
                    "Run REORG TABLE ... APPLY (PURGE) on the table first."
                )


def _last_actions(table: UPath) -> dict[str, Record | None]:
    """For each file in a Delta table's log, the action that added it, or None if it was removed."""
    last: dict[str, Record | None] = {}
    for commit in sorted((table / "_delta_log").glob("*.json")):
        try:
            actions = list(map(json.loads, filter(bytes.strip, commit.read_bytes().splitlines())))
        except ValueError:
            raise InputError(f"{commit}: this log of a Delta table is damaged. Copy it again.") from None
        # One commit may do both to a file, which then stays.
        last |= {unquote(each["remove"]["path"]): None for each in actions if "remove" in each}
        last |= {unquote(each["add"]["path"]): each["add"] for each in actions if "add" in each}
    return last


def _of_data_juicer(files: Sequence[ListedFile]) -> Found:
    """Its traces hold samples that it removed or changed, and its checkpoints the corpus half done."""
    work_folders = {found[1] for file in files if (found := _JUICER_MARK.fullmatch(file.name))}
    for file in files:
        within = (file.name.removeprefix(each) for each in work_folders if file.name.startswith(each))
        if any(map(_JUICER_WORK.fullmatch, within)):
            yield file, "Data-Juicer's record of its work"
        elif file.name.endswith("_stats.jsonl") and _JUICER_STATS.match(_opening(file)):
            yield file, "Data-Juicer's statistics"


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
            yield file, _WARC_BESIDE_WET
