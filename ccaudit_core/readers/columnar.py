"""Parquet and Arrow files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import repeat
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from ccaudit_core.readers import limits
from ccaudit_core.readers.records import (
    IMPOSSIBLE_VALUE,
    WRONG_ENCODING,
    ChooseColumns,
    DamagedFile,
    Fault,
    Numbered,
    Original,
    Part,
    Record,
    RepeatedKeys,
    add_field,
)
from ccaudit_core.readers.remote_files import RemoteFile

FEATHER_MARK = b"ARROW1"
# Few, since a row may be a whole book.
ROWS_AT_A_TIME = 128
_DAMAGED = Fault("the file is cut off or damaged", "Download or copy it again.")
_DAMAGED_ROW = Fault("the row lies in a damaged part of the file", "Download or copy the file again.")
_BOMB = Fault(
    f"the row's group inflates to over {limits.MAX_DECOMPRESSION_RATIO} times its size, which is the limit",
    "If it is sound, save it uncompressed.",
)
_UNCONVERTIBLE = (OverflowError, ValueError, KeyError)


@contextmanager
def _checked(name: str, file: IO[bytes]) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        # Arrow may wrap the network's fault, or the disk's, in an error of its own. Neither is the file's.
        raw = getattr(file, "raw", file)
        if isinstance(raw, RemoteFile) and raw.failure:
            raise raw.failure from None
        if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno):
            raise
        raise DamagedFile(name, _DAMAGED) from None


def parquet_records(
    file: IO[bytes], part: Part, choose: ChooseColumns, name: str, as_stored: bool
) -> Iterator[Numbered]:
    """This part's span of the rows. Only the row groups that it touches are read.

    Where all parts are read, a remote row group goes whole to the one with its first row, to be fetched once.
    """
    takes_whole_groups = isinstance(file, RemoteFile) and not part.is_drawn
    # One request then fetches neighbouring columns. A look at the opening needs only each one's first page.
    at_once = isinstance(file, RemoteFile) and not file.keeps
    with _checked(name, file):
        table = pq.ParquetFile(
            file, buffer_size=0 if at_once else 1 << 18, pre_buffer=at_once, page_checksum_verification=True
        )
    own, columns, start = part.span(table.metadata.num_rows), _chosen(table.schema_arrow, choose), 0
    described = _described_index(table)
    for index in range(table.num_row_groups):
        stop = start + table.metadata.row_group(index).num_rows
        wanted = range(max(start, own.start) - start, min(stop, own.stop) - start)
        if takes_whole_groups:
            wanted = range(stop - start if start in own else 0)
        if wanted:
            rows = _group_rows(file, table, index, columns, wanted, as_stored)
            for row, record in enumerate(rows, start + wanted.start):
                if not isinstance(record, Fault):
                    for field, values in described.items():
                        add_field(record, field, values[row])
                yield row + 1, record
        start = stop


def _described_index(table: pq.ParquetFile) -> dict[str, range]:
    """pandas writes no column for a named index of evenly spaced numbers, such as ids from 1."""
    schema = table.schema_arrow
    ranges = {
        each["name"]: range(each["start"], each["stop"], each["step"])
        for each in (schema.pandas_metadata or {}).get("index_columns", ())
        if isinstance(each, dict) and isinstance(each["name"], str) and each["name"] not in schema.names
    }
    return {name: values for name, values in ranges.items() if len(values) == table.metadata.num_rows}


def row_groups_in(file: IO[bytes]) -> int:
    """How often its largest row group fits into a Parquet file. Damage is left for its reader to report."""
    with suppress(DamagedFile), _checked("", file):
        footer = pq.read_metadata(file)
        rows = (footer.row_group(index).num_rows for index in range(footer.num_row_groups))
        return max(1, int(footer.num_rows // max([1, *rows])))
    return 1


def _paths(columns: Iterable[pa.Field]) -> list[str]:
    """Each column, or each member of a nested one, named with dots."""
    return [
        path
        for column in columns
        for path in (_paths(column.flatten()) if pa.types.is_struct(column.type) else [column.name])
    ]


def _chosen(schema: pa.Schema, choose: ChooseColumns) -> list[str]:
    """A map's keys are not in the schema, so any field that was asked for may be in one."""
    paths = _paths(schema)
    wanted = {*choose(paths), *(column.name for column in schema if pa.types.is_map(column.type))}
    return [path for path in paths if path in wanted]


def _group_rows(
    file: IO[bytes], table: pq.ParquetFile, index: int, columns: list[str], wanted: range, as_stored: bool
) -> Iterator[Record | Fault]:
    """A fault for each row that damage puts out of reach."""
    group, done = table.metadata.row_group(index), 0
    stored = sum(group.column(column).total_compressed_size for column in range(group.num_columns))
    fault = _BOMB
    if group.total_byte_size <= max(limits.RATIO_FREE_BYTES, limits.MAX_DECOMPRESSION_RATIO * stored):
        fault = _DAMAGED_ROW
        with suppress(DamagedFile), _checked("", file):
            for batch in table.iter_batches(ROWS_AT_A_TIME, [index], columns, use_threads=False):
                yield from _as_records(batch[max(wanted.start - done, 0) : wanted.stop - done], as_stored)
                if (done := done + batch.num_rows) >= wanted.stop:
                    return
    yield from repeat(fault, wanted.stop - max(done, wanted.start))


def _as_records(batch: pa.RecordBatch, as_stored: bool) -> Iterator[Record | Fault]:
    names, columns = batch.schema.names, list(map(_values, batch.columns))
    for row, cells in enumerate(zip(*columns, strict=True)):
        record = dict(zip(names, cells, strict=True))
        if any(cell is WRONG_ENCODING for cell in cells):
            yield WRONG_ENCODING
        else:
            yield Original(record, batch.slice(row, 1)) if as_stored else record


def _values(column: pa.Array) -> list[Any]:
    if (widened := _with_floats(column.type, pa.float64())) != column.type:
        # By way of its digits, so that a 32-bit 0.91 does not become 0.9100000262.
        with suppress(pa.ArrowException):
            column = column.cast(_with_floats(column.type, pa.string())).cast(widened)
    if pa.types.is_map(column.type) and pa.types.is_binary(column.type.key_type):
        column = column.cast(pa.map_(pa.string(), column.type.item_type))
    try:
        return list(column.to_pylist(maps_as_pydicts="strict" if "map<" in str(column.type) else None))
    except _UNCONVERTIBLE:
        return list(map(_value, column))


def _with_floats(kind: pa.DataType, replacement: pa.DataType) -> pa.DataType:
    """The type, with another in place of each 32-bit float in it."""
    if pa.types.is_struct(kind):
        return pa.struct(member.with_type(_with_floats(member.type, replacement)) for member in kind)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        items = kind.value_field.with_type(_with_floats(kind.value_type, replacement))
        return pa.list_(items) if pa.types.is_list(kind) else pa.large_list(items)
    return replacement if pa.types.is_float32(kind) else kind


def _value(cell: pa.Scalar) -> Any:
    """One cell of a column that holds a value with no form in Python, such as a date in the year 50,000."""
    try:
        return cell.as_py(maps_as_pydicts="strict")
    except UnicodeDecodeError:
        return WRONG_ENCODING
    except _UNCONVERTIBLE:
        if pa.types.is_struct(cell.type):
            return {name: _value(cell[name]) for name in cell}
        if pa.types.is_map(cell.type):
            items = {_value(pair[0]): _value(pair[1]) for pair in cell.values}
            return items if len(items) == len(cell) else RepeatedKeys(items)
        return list(map(_value, cell.values)) if isinstance(cell, pa.ListScalar) else IMPOSSIBLE_VALUE


def arrow_records(file: IO[bytes], choose: ChooseColumns, name: str, as_stored: bool) -> Iterator[Numbered]:
    """Arrow's stream format, which `Dataset.save_to_disk` writes, or its file format, also called Feather."""
    is_feather = file.read(len(FEATHER_MARK)) == FEATHER_MARK
    file.seek(0)
    with _checked(name, file):
        reader = pa.ipc.open_file(file) if is_feather else pa.ipc.open_stream(file)
        batches = map(reader.get_batch, range(reader.num_record_batches)) if is_feather else reader
        chosen = set(_chosen(reader.schema, choose))
        columns = [column.name for column in reader.schema if chosen & set(_paths([column]))]
        pieces = (
            batch.select(columns).slice(start, ROWS_AT_A_TIME)
            for batch in batches
            for start in range(0, len(batch), ROWS_AT_A_TIME)
        )
        yield from enumerate((row for piece in pieces for row in _as_records(piece, as_stored)), 1)
