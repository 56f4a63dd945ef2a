"""The files of a corpus folder: each is whole or absent, has a checksum, and lies inside the folder."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import atomic_write, key_of, move_file, require_shared, sha256_of, write_bytes
from ccaudit_core.ledger.schema import SCHEMA

MANIFEST = "manifest.json"
CARD = "README.md"
SHARDS = "ledger"
TABLES = "tables"
SUMMARIES = "collection"
"""The summaries that `collect` writes for people."""
WORK = ".ccaudit"
"""What a rerun needs in order to go on. A finished corpus can be read without it."""
RECEIPTS = f"{WORK}/receipts"
SCRATCH = f"{WORK}/scratch"
"""Emptied when a run finishes."""
NEXT = f"{WORK}/next/"
"""Where the files of a new corpus wait until all are whole, so that an earlier corpus stays as it is."""


def inside(folder: UPath, path: str) -> UPath:
    """The file that a manifest names. A manifest may come from anyone, so its paths are not trusted."""
    on_any_system = PureWindowsPath(path)
    plain = on_any_system.parts and not on_any_system.anchor and not {":", "\0"} & set(path)
    if plain and ".." not in on_any_system.parts:
        file = folder / path
        if not isinstance(file, Path) or file.resolve().is_relative_to(folder.resolve()):
            return file
    raise InputError(f"{folder}: the path {path!r} leads outside the corpus folder. Get a sound copy of it.")


@dataclass(frozen=True)
class StoredFile:
    path: str
    """Within the corpus folder, with forward slashes."""
    size: int
    sha256: str
    rows: int
    notes: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """What the writer learnt on the way, such as counts. Kept for reruns, and not in the manifest."""

    def entry(self) -> dict[str, Any]:
        return {"path": self.path, "size": self.size, "sha256": self.sha256, "rows": self.rows}

    def fault(self, folder: UPath, read: bool = True) -> str | None:
        """What is wrong with the file, if anything. Without `read`, only its size is checked."""
        file = inside(folder, self.path)
        try:  # Not `is_file`, which takes a server's failure for a no.
            size = file.stat().st_size
        except (FileNotFoundError, NotADirectoryError):
            return "is missing"
        if size != self.size:
            return f"is damaged: it has {size:,} bytes, not {self.size:,}"
        if read and sha256_of(file) != self.sha256:
            return "is damaged: its checksum differs"
        return None


def store(
    folder: UPath,
    path: str,
    batches: Iterable[pa.RecordBatch | pa.Table],
    schema: pa.Schema = SCHEMA,
    notes: Mapping[str, Any] | None = None,
) -> StoredFile:
    """Writes Parquet, a row group for each batch. `notes` may be filled while the batches are being made."""
    require_shared(folder)
    _claim(folder, path)
    rows = 0
    with (
        atomic_write(inside(folder, path)) as file,
        pq.ParquetWriter(file, schema, compression="zstd") as writer,
    ):
        for batch in batches:
            if batch.num_rows:
                writer.write(batch)
                rows += batch.num_rows
    return sign(folder, path, rows, notes)


def _claim(folder: UPath, path: str) -> None:
    """Should the run die before it signs the file, a later one still knows that it may remove it."""
    if not receipt_of(folder, path).exists():
        _write_receipt(folder, StoredFile(path, size=0, sha256="", rows=0))


def sign(folder: UPath, path: str, rows: int, notes: Mapping[str, Any] | None = None) -> StoredFile:
    """Records that a file which was just written is ours and is whole."""
    file = inside(folder, path)
    return _write_receipt(
        folder, StoredFile(path, file.stat().st_size, sha256_of(file), rows, dict(notes or {}))
    )


def _write_receipt(folder: UPath, stored: StoredFile) -> StoredFile:
    """Returns it as a later run will read it."""
    receipt = json.dumps(vars(stored))
    write_bytes(receipt_of(folder, stored.path), receipt.encode())
    return StoredFile(**json.loads(receipt))


def finished(folder: UPath, path: str) -> StoredFile | None:
    """An earlier run's file, if it is still whole. So a path should hold a key of the input and settings."""
    stored = _read_receipt(receipt_of(folder, path))
    return stored if stored and stored.path == path and not stored.fault(folder) else None


def place_for(folder: UPath, path: str) -> str:
    """Where to write a shard or table of the corpus. A first run disturbs nothing, and writes in place."""
    return NEXT + path if (folder / MANIFEST).exists() else path


def finished_anywhere(folder: UPath, path: str) -> StoredFile | None:
    """In its place, or waiting to be moved there."""
    return finished(folder, NEXT + path) or finished(folder, path)


def move(folder: UPath, stored: StoredFile, path: str) -> StoredFile:
    source, target = inside(folder, stored.path), inside(folder, path)
    _claim(folder, path)
    move_file(source, target)
    moved = _write_receipt(folder, replace(stored, path=path))
    receipt_of(folder, stored.path).unlink(missing_ok=True)
    return moved


def count_members(folder: UPath, shard: StoredFile, variants: Sequence[str]) -> Counter[str]:
    """The rows in each variant, and all rows as `documents`."""
    with inside(folder, shard.path).open("rb") as file:
        table = pq.ParquetFile(file).read([f"in_{variant}" for variant in variants], use_threads=False)
    members = {variant: int(table[f"in_{variant}"].to_numpy().sum()) for variant in variants}
    return Counter(members | {"documents": int(table.num_rows)})


def receipt_of(folder: UPath, path: str) -> UPath:
    return inside(folder, f"{RECEIPTS}/{key_of(path)}.json")


def receipts(folder: UPath) -> Iterator[StoredFile]:
    """Every file that a run began to write. Only one that was finished has a checksum."""
    return filter(None, map(_read_receipt, list(inside(folder, RECEIPTS).glob("*.json"))))


def _read_receipt(receipt: UPath) -> StoredFile | None:
    try:
        return StoredFile(**json.loads(receipt.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
