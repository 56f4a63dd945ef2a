"""Reads a corpus folder that `build`, `collect` or `rebuild` wrote."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from upath import UPath

from ccaudit_core.errors import CcauditError, InputError, Unavailable
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.ledger.files import MANIFEST, WORK, StoredFile, inside
from ccaudit_core.ledger.schema import FORMAT_NAME, FORMAT_VERSION, VARIANT_TEXT

STARTED = f"{WORK}/started.json"
"""Marks a folder as ours from the first moment of the first run."""
MEND = "Run the command that made the corpus again to mend it."


class DamagedManifest(InputError):
    """A rerun can write the manifest anew."""


def is_ledger(path: PathLike) -> bool:
    """Also true of an unfinished or damaged one, so that its shards are never read as a plain corpus."""
    folder = locate(path)
    if not folder.is_dir():
        return False
    if (folder / STARTED).is_file():
        return True
    return (folder / MANIFEST).is_file() and f'"{FORMAT_NAME}"'.encode() in (folder / MANIFEST).read_bytes()


@dataclass(frozen=True)
class LedgerFile:
    """A shard or a side table's file. It is picklable, for workers to read."""

    folder: UPath
    stored: StoredFile

    @property
    def size(self) -> int:
        return self.stored.size

    @property
    def key(self) -> str:
        return self.stored.sha256

    def check(self, read: bool = True) -> None:
        with self._fetching():
            fault = self.stored.fault(self.folder, read)
        if fault:
            raise InputError(f"{self.folder}: {self.stored.path} {fault}. {MEND}")

    @contextmanager
    def _fetching(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each kind of remote storage has errors of its own.
            if isinstance(self.folder, Path) or isinstance(error, CcauditError):
                raise
            raise Unavailable(
                f"{self.folder}: {self.stored.path} could not be fetched ({type(error).__name__})",
                "Run the command again; finished work is kept.",
            ) from None

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """The rows as they were written, once the checksum has been checked."""
        self.check()
        with self._fetching(), inside(self.folder, self.stored.path).open("rb") as file:
            parquet = pq.ParquetFile(file)
            for group in range(parquet.num_row_groups):
                yield from parquet.read_row_group(group, columns, use_threads=False).to_batches()


@dataclass(frozen=True)
class Ledger:
    folder: UPath
    manifest: Mapping[str, Any]
    variants: tuple[str, ...]
    reasons: tuple[str, ...]
    """The code of every rule that was in force, in order."""
    shards: tuple[LedgerFile, ...]
    tables: Mapping[str, tuple[LedgerFile, ...]]
    """Side tables, by name."""
    exports: tuple[LedgerFile, ...]
    """Files for the user's own analyses. Nothing reads them back, so they may be edited or removed."""

    @classmethod
    def open(cls, path: PathLike) -> "Ledger":
        """Refuses a corpus of which any file is missing or has the wrong size."""
        ledger = cls.from_manifest(path)
        for file in ledger.files:
            file.check(read=False)
        return ledger

    @classmethod
    def from_manifest(cls, path: PathLike) -> "Ledger":
        """What the manifest says, whatever the state of the files."""
        folder = locate(path)
        if not is_ledger(folder):
            raise InputError(f"{path}: not a corpus folder. Give one that ccaudit build or collect wrote.")
        if not (folder / MANIFEST).is_file():
            raise InputError(
                f"{path}: {MANIFEST} is missing, so the corpus is unfinished. "
                "Run the command that began it again; finished work is kept."
            )
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            require_known_format(folder, manifest["format_version"])
            counts = dict(manifest["variants"])
            if not counts or not counts.keys() <= VARIANT_TEXT.keys():
                raise KeyError("variants")
            return cls(
                folder,
                manifest,
                tuple(variant for variant in VARIANT_TEXT if variant in counts),
                tuple(manifest["reasons"]),
                _listed(folder, manifest["shards"]),
                {name: _listed(folder, entries) for name, entries in manifest["tables"].items()},
                _listed(folder, manifest.get("exports", ())),
            )
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise DamagedManifest(f"{path}: {MANIFEST} is damaged. {MEND}") from None

    @property
    def files(self) -> list[LedgerFile]:
        return [*self.shards, *(file for files in self.tables.values() for file in files)]

    def choose_variant(self, name: str | None) -> str:
        """The variant that the user named, or else the last: `study` if there is one, else `en`."""
        if name is None:
            return self.variants[-1]
        if (variant := name.strip().lower()) not in self.variants:
            raise InputError(
                f"{self.folder} has no variant {name!r}. Choose from {', '.join(self.variants)}."
            )
        return variant


def recorded_study(manifest: Mapping[str, Any] | None) -> Mapping[str, Any]:
    """Of a corpus that was collected or rebuilt. Any other has none, and gives an empty mapping."""
    account = (manifest or {}).get("collection") or (manifest or {}).get("rebuild") or {}
    return dict(account.get("study", {}))


def require_known_format(folder: UPath, version: int) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder}: the corpus has format version {version}, and this ccaudit reads versions up to "
            f"{FORMAT_VERSION}. Install a newer ccaudit."
        )


def _listed(folder: UPath, entries: Sequence[Mapping[str, Any]]) -> tuple[LedgerFile, ...]:
    for entry in entries:
        inside(folder, entry["path"])
    return tuple(
        LedgerFile(folder, StoredFile(entry["path"], int(entry["size"]), entry["sha256"], int(entry["rows"])))
        for entry in entries
    )
