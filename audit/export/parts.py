"""The file formats of a copy. Workers each write a part, and the parts are then joined in order."""

import bz2
import gzip
import lzma
import shutil
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
import zstandard
from upath import UPath

from ccaudit_audit.export.columns import conformed, table_of
from ccaudit_audit.export.json_values import JsonWriter
from ccaudit_audit.export.schemas import classes_in, common_schema
from ccaudit_audit.export.values import Changes, Unfit, stored_row
from ccaudit_core.readers.records import Record

# C4's own files are JSON Lines under the name `.json.gz`.
_JSON_LINES = (".jsonl", ".json", ".ndjson")
_COMPRESSORS: dict[tuple[str, ...], Callable[[IO[bytes]], Any]] = {
    # No name or time in the header, so that equal corpora give equal files.
    (".gz", ".gzip"): lambda file: gzip.GzipFile("", "wb", 4, file, 0),
    (".zst", ".zstd"): lambda file: zstandard.ZstdCompressor().stream_writer(file, closefd=False),
    (".bz2",): partial(bz2.BZ2File, mode="wb"),
    (".xz",): partial(lzma.LZMAFile, mode="wb", preset=2),
}
_COMPRESSED = pa.ipc.IpcWriteOptions(compression="lz4")

Placed = tuple[pa.Table, list[str]]
"""With the place of each row's record."""


class Rows(NamedTuple):
    """Some records of one file. There is at least one."""

    records: list[Record]
    places: list[Any]
    """The file and line of each, once made a string."""


@dataclass(frozen=True)
class JsonLinesCopy:
    name: str
    """Its ending gives the compression."""
    text_fields: Collection[str]
    """Those that hold the text and the URL."""

    def write_part(self, batches: Iterable[Rows], file: IO[bytes], changes: Changes) -> None:
        named = (each for endings, each in _COMPRESSORS.items() if self.name.lower().endswith(endings))
        with next(named, nullcontext)(file) as lines:
            for rows in batches:
                lines.write(b"".join(self._lines(rows, changes)))

    def _lines(self, rows: Rows, changes: Changes) -> Iterator[bytes]:
        if (stored := stored_row(rows.records[0])) is not None:
            for name in classes_in(stored.schema):
                changes.note((name,), "class", "its number, without its name", len(rows.records))
            for name in (each.name for each in stored.schema if "time64[ns]" in str(each.type)):
                changes.note((name,), "time of day", "text without its nanoseconds", len(rows.records))
        writer = JsonWriter(changes, self.text_fields)
        for row, record in enumerate(rows.records):
            try:
                yield writer.line(record) + b"\n"
            except Unfit as unfit:
                raise unfit.at(str(rows.places[row])) from None

    def join(
        self, parts: Sequence[UPath], left_out: Iterable[Rows], file: IO[bytes], changes: Changes
    ) -> None:
        for part in parts:
            with part.open("rb") as content:
                shutil.copyfileobj(content, file, 1 << 20)
            part.unlink()


@dataclass(frozen=True)
class ParquetCopy:
    declared: pa.Schema | None
    if_empty: Mapping[str, pa.DataType]
    """The types of added columns that get no value. Files of one copy must agree on them."""

    def write_part(self, batches: Iterable[Rows], file: IO[bytes], changes: Changes) -> None:
        """A run of Arrow streams, since records can bring new fields in any batch.

        Each table is followed by its records' places, for a refusal when the parts are joined.
        """
        for table, places in self._converted(batches, changes):
            for each in (table, pa.table({"place": places})):
                with pa.ipc.new_stream(file, each.schema, options=_COMPRESSED) as stream:
                    stream.write_table(each)

    def _converted(self, batches: Iterable[Rows], changes: Changes) -> Iterator[Placed]:
        convert = partial(table_of, declared=self.declared)
        for rows in batches:
            places = list(map(str, rows.places))
            yield _naming_the_unfit(convert, rows.records, places, changes), places

    def join(
        self, parts: Sequence[UPath], left_out: Iterable[Rows], file: IO[bytes], changes: Changes
    ) -> None:
        """A copy with no rows takes its columns from the first records that are `left_out`."""
        schemas = _schemas(each for part in parts for each in _tables(part))
        schemas = schemas or _schemas(islice(self._converted(left_out, Changes()), 1))
        whole = common_schema(schemas or {"": self.declared or pa.schema({"text": "string"})}, changes)
        for place, column in enumerate(whole):
            if column.name in self.if_empty and column.type in (pa.null(), pa.list_(pa.null())):
                whole = whole.set(place, column.with_type(self.if_empty[column.name]))
        with pq.ParquetWriter(file, whole, compression="zstd") as writer:
            for part in parts:
                for table, places in _tables(part):
                    writer.write(_naming_the_unfit(partial(conformed, schema=whole), table, places, changes))
                part.unlink()


def has_format(out: UPath) -> bool:
    name = out.name.lower()
    return name.endswith(".parquet") or name.removesuffix(".gz").endswith(_JSON_LINES)


def _schemas(tables: Iterable[Placed]) -> dict[str, pa.Schema]:
    """Each different one, by the place of its first record."""
    distinct: dict[bytes, tuple[str, pa.Schema]] = {}
    for table, places in tables:
        distinct.setdefault(table.schema.serialize().to_pybytes(), (places[0], table.schema))
    return dict(distinct.values())


def _naming_the_unfit(
    convert: Callable[..., pa.Table], rows: pa.Table | list[Record], places: Sequence[str], changes: Changes
) -> pa.Table:
    """Whole columns are converted at once. The record at fault ends the shortest opening that fails."""

    def fault_up_to(last: int) -> Unfit | None:
        try:
            convert(rows[: last + 1], Changes())
        except Unfit as unfit:
            return unfit
        return None

    try:
        return convert(rows, changes)
    except Unfit as unfit:
        row = bisect_left(range(len(rows) - 1), True, key=lambda last: fault_up_to(last) is not None)
        raise (fault_up_to(row) or unfit).at(places[row]) from None


def _tables(part: UPath) -> Iterator[Placed]:
    size = part.stat().st_size
    with part.open("rb") as file:
        while file.tell() < size:
            table, places = (pa.ipc.open_stream(file).read_all() for _ in range(2))
            yield table, places["place"].to_pylist()
