"""A copy that keeps the corpus's files and folders. Each file is one task, and a stopped run goes on."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from pydantic import TypeAdapter
from upath import UPath

from ccaudit_audit.engine import Subject
from ccaudit_audit.engine.store import code_key
from ccaudit_audit.engine.subject import BatchSource
from ccaudit_audit.export.choosing import ExportCounts, total
from ccaudit_audit.export.parts import ParquetCopy
from ccaudit_audit.export.run import Copying
from ccaudit_audit.sources.foreign import ForeignSource
from ccaudit_core.errors import InputError
from ccaudit_core.files.scratch import folder_within, remove_all_drafts, remove_folder
from ccaudit_core.files.storage import exclusive, key_of, move_file, require_shared, write_bytes
from ccaudit_core.readers.contents import some_names
from ccaudit_core.readers.file_shards import FileShard
from ccaudit_core.readers.formats import Format, is_named_as_data, stem_of
from ccaudit_core.readers.selection import whole_of
from ccaudit_core.readers.side_files import is_side_file, is_side_folder
from ccaudit_core.runtime.progress import log
from ccaudit_core.runtime.workers import Execution

UNFINISHED = "ccaudit-export.incomplete"
"""Holds the files until all are whole. By this name, `check` and `export` distrust the folder around it."""
EMPTIED = "file left with no document, not written"
_COUNTS = TypeAdapter(ExportCounts)


@dataclass(frozen=True)
class _File:
    name: str
    """In the copy."""
    origin: UPath
    sources: Sequence[BatchSource]
    copying: Copying
    out: UPath

    @property
    def staged(self) -> UPath:
        return self.out / UNFINISHED / key_of(self.name)

    @property
    def receipt(self) -> UPath:
        return self.staged.with_suffix(".receipt")

    @property
    def key(self) -> str:
        return key_of(code_key(), [each.key for each in self.sources], self.copying)

    def earlier_counts(self) -> ExportCounts | None:
        """If a stopped run wrote this file from the same input and options. It may have moved it too."""
        if not self.receipt.exists() or (stored := json.loads(self.receipt.read_bytes()))["key"] != self.key:
            return None
        counts = _COUNTS.validate_python(stored["counts"])
        path = self.staged if self.staged.exists() else self.out / self.name
        is_whole = path.exists() and path.stat().st_size == stored["size"]
        return counts if is_whole or not counts.written else None


def write_folder(
    subject: Subject, out: UPath, copying: Copying, execution: Execution, work: UPath | None, overwrite: bool
) -> ExportCounts:
    files, stage = _files(subject, out, copying), out / UNFINISHED
    _require_room(out, files, overwrite)
    with _staging(stage), folder_within(work or stage) as scratch:
        done = {file.name: counts for file in files if (counts := file.earlier_counts())}
        if done:
            log.info("%d of %d files were written by an earlier run.", len(done), len(files))
        left = [file for file in files if file.name not in done]
        sizes = [sum(source.size for source in file.sources) or 1 for file in left]
        written = execution.run(partial(_write, scratch=scratch), left, "Exporting", sizes)
        done |= zip((file.name for file in left), written, strict=True)
        counts = total(subject, copying.leave_out, done.values())
        for file in files:
            if not done[file.name].written:
                counts.irregular[EMPTIED] += 1
                (out / file.name).unlink(missing_ok=True)  # It would still hold what is now left out.
            elif file.staged.exists():
                move_file(file.staged, out / file.name)
    if (out / "README.md").exists():
        log.warning("%s may describe the earlier files. Audit the copy for a new card.", out / "README.md")
    return counts


@contextmanager
def _staging(stage: UPath) -> Iterator[None]:
    """The folder stays only after a stop, and only if it holds finished work."""
    stage.mkdir(parents=True, exist_ok=True)
    is_needed = True
    try:
        with exclusive(stage):
            remove_all_drafts(stage)
            try:
                yield
            finally:
                is_needed = any(stage.glob("*.receipt"))
            is_needed = False
    finally:
        if not is_needed:
            remove_folder(stage)


def _write(file: _File, scratch: UPath) -> ExportCounts:
    require_shared(file.staged.parent)
    require_shared(scratch)
    file.receipt.unlink(missing_ok=True)
    if isinstance(file.copying.format, ParquetCopy):  # Its columns are known only at the end.
        with folder_within(scratch) as own:
            counts = file.copying.write_part((file.sources, own / "part"))
            counts += file.copying.join([own / "part"], (), file.staged)
    else:
        counts = file.copying.write_part((file.sources, file.staged))
    stored = _COUNTS.dump_python(counts, mode="json")
    receipt = {"key": file.key, "size": file.staged.stat().st_size, "counts": stored}
    write_bytes(file.receipt, json.dumps(receipt).encode())
    return counts


def _files(subject: Subject, out: UPath, copying: Copying) -> list[_File]:
    sources: dict[str, list[BatchSource]] = {}
    stored = {}
    for source in subject.sources:
        shard = whole_of(source.shard) if isinstance(source, ForeignSource) else None
        if not isinstance(shard, FileShard):
            raise InputError(
                f"{subject.corpus.name}: only files of records can keep their folders. "
                "End --out in .jsonl.gz or .parquet for a copy in one file."
            )
        sources.setdefault(shard.stored.name, []).append(source)
        stored[shard.stored.name] = shard.stored
    formats = {file.name: file.format for file in subject.corpus.files}
    names = {name: _name_in_copy(name, formats[name]) for name in sources}
    _require_distinct(names)
    if other := [name for name in names if formats[name] not in (Format.JSON_LINES, Format.PARQUET)]:
        log.info("%s: the copy holds JSON Lines or Parquet in place of other formats.", some_names(other))
    files = []
    for name, new in names.items():
        own = replace(copying, name=new, in_folders=tuple(stored[name].folder_fields))
        files.append(_File(new, stored[name].path, sources[name], own, out))
    return files


def _name_in_copy(name: str, kind: str) -> str:
    if kind in (Format.ARROW, Format.PARQUET):
        return name if name.lower().endswith(".parquet") else f"{stem_of(name)}.parquet"
    is_written_otherwise = kind in (Format.TABLE, Format.EXCEL, Format.WET, Format.WARC)
    return f"{stem_of(name)}.jsonl.gz" if is_written_otherwise else name


def _require_distinct(names: Mapping[str, str]) -> None:
    uses = Counter(new.casefold() for new in names.values())  # As on macOS and Windows.
    for name, new in names.items():
        if uses[new.casefold()] > 1 or new.startswith("/") or ".." in PurePosixPath(new).parts:
            raise InputError(
                f"{name}: its copy, {new}, would have no place of its own in the folder. "
                "Rename the file, or end --out in .jsonl.gz for a copy in one file."
            )


def _require_room(out: UPath, files: Sequence[_File], overwrite: bool) -> None:
    """Whatever data is in the folder will be published with the copy."""
    if out.is_file():
        raise InputError(f"{out} is a file. Give --out another name.")
    held, ours = set(_data_files(out)) if out.exists() else set(), {file.name for file in files}
    taken = [file for file in files if (out / file.name).exists()] if out.exists() else []
    own = {file.origin.resolve() for file in files if taken and isinstance(file.origin, Path)}
    if any((out / file.name).resolve() in own for file in taken):
        raise InputError(f"{out} holds the corpus's own files. Give --out another place.")
    if strays := sorted(held - ours):
        raise InputError(
            f"{out} holds {some_names(strays)}, which would pass for part of the copy. "
            "Remove that, or give --out another place."
        )
    if not overwrite and (kept := [file.name for file in taken if not file.receipt.exists()]):
        raise InputError(f"{out} holds {some_names(kept)}. Give --out another name, or add --overwrite.")


def _data_files(folder: UPath, way: str = "") -> Iterator[str]:
    for each in folder.iterdir():
        if each.is_dir() and not is_side_folder(each.name):
            yield from _data_files(each, f"{way}{each.name}/")
        elif is_named_as_data(each.name) and not is_side_file(each.name) and each.suffix != ".md":
            yield way + each.name
