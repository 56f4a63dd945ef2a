"""Writes one variant of a ledger to a file in C4's layout."""

import gzip
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import IO

import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.files.scratch import remove_abandoned_drafts
from ccaudit_core.files.storage import atomic_write
from ccaudit_core.ledger.files import MANIFEST, SHARDS
from ccaudit_core.ledger.reading import Ledger
from ccaudit_core.ledger.schema import VARIANT_TEXT
from ccaudit_core.runtime.progress import progress

C4_LAYOUT = pa.schema([(name, pa.string()) for name in ("text", "timestamp", "url")])
# C4's own files are JSON Lines under the name `.json.gz`.
_JSON_LINES = (".jsonl", ".json", ".ndjson")
_GZIP_LEVEL = 4


def export_variant(ledger: Ledger, variant: str, out: UPath, overwrite: bool) -> int:
    """Returns the number of documents written."""
    name = out.name.lower()
    is_parquet = name.endswith(".parquet")
    if not is_parquet and not name.removesuffix(".gz").endswith(_JSON_LINES):
        raise InputError(f"{out}: cannot tell the format. End the name in .jsonl, .jsonl.gz or .parquet.")
    _require_free(ledger, out, overwrite)
    batches = _variant_batches(ledger, variant)
    remove_abandoned_drafts(out.parent)
    with atomic_write(out) as file:
        if is_parquet:
            return _write_parquet(batches, file)
        # No name or time in the header, so that equal corpora give equal files.
        with (
            gzip.GzipFile("", "wb", _GZIP_LEVEL, file, 0)
            if name.endswith(".gz")
            else nullcontext(file) as lines
        ):
            return _write_lines(batches, lines)


def _require_free(ledger: Ledger, out: UPath, overwrite: bool) -> None:
    folder, target = ledger.folder.resolve(), out.resolve()
    own = {folder / MANIFEST, *(folder / file.stored.path for file in ledger.files)}
    if target in own or folder / SHARDS in target.parents:
        raise InputError(f"{out} would be written among the corpus's own files. Give --out another place.")
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a file.")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists. Give --out another name, or add --overwrite to replace it.")


def _variant_batches(ledger: Ledger, variant: str) -> Iterator[pa.RecordBatch]:
    columns, member = [VARIANT_TEXT[variant], "captured", "url"], f"in_{variant}"
    with progress(f"Exporting {variant}", sum(shard.size for shard in ledger.shards)) as advance:
        for shard in ledger.shards:
            for batch in shard.batches([*columns, member]):
                if (kept := batch.filter(batch[member])).num_rows:
                    yield pa.record_batch([kept[name] for name in columns], C4_LAYOUT)
            advance(shard.size)


def _write_parquet(batches: Iterable[pa.RecordBatch], file: IO[bytes]) -> int:
    rows = 0
    with pq.ParquetWriter(file, C4_LAYOUT, compression="zstd") as writer:
        for batch in batches:
            writer.write(batch)
            rows += batch.num_rows
    return rows


def _write_lines(batches: Iterable[pa.RecordBatch], file: IO[bytes] | gzip.GzipFile) -> int:
    rows = 0
    for batch in batches:
        file.write(b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in batch.to_pylist()))
        rows += batch.num_rows
    return rows
