"""The file formats of a copy. Workers each write a part, and the parts are then joined in order."""

import base64
import gzip
import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import date, time
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq
from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.readers.records import Record

# C4's own files are JSON Lines under the name `.json.gz`.
_JSON_LINES = (".jsonl", ".json", ".ndjson")
_GZIP_LEVEL = 4


@dataclass(frozen=True)
class JsonLinesCopy:
    compressed: bool

    def write_part(self, batches: Iterable[list[Record]], schema: pa.Schema | None, file: IO[bytes]) -> None:
        # No name or time in the header, so that equal corpora give equal files.
        with gzip.GzipFile("", "wb", _GZIP_LEVEL, file, 0) if self.compressed else nullcontext(file) as lines:
            for records in batches:
                lines.write(b"".join(_json_line(record) + b"\n" for record in records))

    def join(self, parts: Sequence[UPath], file: IO[bytes]) -> None:
        for part in parts:
            with part.open("rb") as content:
                shutil.copyfileobj(content, file, 1 << 20)
            part.unlink()


@dataclass(frozen=True)
class ParquetCopy:
    def write_part(self, batches: Iterable[list[Record]], schema: pa.Schema | None, file: IO[bytes]) -> None:
        """A run of Arrow streams, since records with no `schema` can bring new fields in any batch."""
        with _as_columns():
            for records in batches if schema is None else _at_least_one(batches):
                if schema is not None or records:
                    table = _as_table(records, schema)
                    with pa.ipc.new_stream(file, table.schema, options=_COMPRESSED) as stream:
                        stream.write_table(table)

    def join(self, parts: Sequence[UPath], file: IO[bytes]) -> None:
        with _as_columns():
            schemas = list(dict.fromkeys(table.schema for part in parts for table in _tables(part)))
            schema = pa.unify_schemas(
                schemas or [pa.schema({"text": "string"})], promote_options="permissive"
            )
            with pq.ParquetWriter(file, schema, compression="zstd") as writer:
                for part in parts:
                    for table in filter(len, _tables(part)):
                        writer.write(
                            pa.concat_tables([schema.empty_table(), table], promote_options="permissive")
                        )
                    part.unlink()


def copy_format(out: UPath) -> JsonLinesCopy | ParquetCopy:
    name = out.name.lower()
    if name.endswith(".parquet"):
        return ParquetCopy()
    if not name.removesuffix(".gz").endswith(_JSON_LINES):
        raise InputError(f"{out}: cannot tell the format. End the name in .jsonl, .jsonl.gz or .parquet.")
    return JsonLinesCopy(name.endswith(".gz"))


def _json_line(record: Record) -> bytes:
    if isinstance(line := getattr(record, "stored", None), bytes):
        return line
    # Python's own encoder keeps what faster ones alter: NaN, very long numbers and lone surrogates.
    return _ENCODER.encode(record).encode(errors="backslashreplace")


def _as_table(records: list[Record], schema: pa.Schema | None) -> pa.Table:
    """Rows of a Parquet or Arrow file keep their types. A batch's records all come from one file."""
    if records and isinstance(getattr(records[0], "stored", None), pa.RecordBatch):
        rows = pa.Table.from_batches(getattr(record, "stored", None) for record in records)
        return rows.combine_chunks().replace_schema_metadata()
    return pa.Table.from_struct_array(pa.array(records, None if schema is None else pa.struct(schema)))


def _as_json_text(value: Any) -> str:
    """Values of Parquet or Excel for which JSON has no type."""
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date | time) else str(value)


_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_json_text)
_COMPRESSED = pa.ipc.IpcWriteOptions(compression="lz4")


def _at_least_one(batches: Iterable[list[Record]]) -> Iterator[list[Record]]:
    """So that a copy with no rows still has its columns."""
    yield []
    yield from batches


def _tables(part: UPath) -> Iterator[pa.Table]:
    size = part.stat().st_size
    with part.open("rb") as file:
        while file.tell() < size:
            yield pa.ipc.open_stream(file).read_all()


@contextmanager
def _as_columns() -> Iterator[None]:
    try:
        yield
    except (
        pa.ArrowInvalid,
        pa.ArrowTypeError,
        pa.ArrowNotImplementedError,
        OverflowError,
        UnicodeError,
    ) as error:
        raise InputError(
            f"The records do not fit Parquet's columns ({str(error)[:200]}). End --out in .jsonl.gz."
        ) from None
