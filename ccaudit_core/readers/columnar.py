"""Parquet and Arrow files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import repeat
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from ccaudit_core.readers import limits
from ccaudit_core.readers.records import ChooseColumns, DamagedFile, Fault, Numbered, Part, Record

# Few, since a row may be a whole book.
ROWS_AT_A_TIME = 128
_DAMAGED = Fault("the file is cut off or damaged", "Download or copy it again.")
_DAMAGED_ROW = Fault("the row lies in a damaged part of the file", "Download or copy the file again.")
_BOMB = Fault(
    f"the row's group inflates to over {limits.MAX_DECOMPRESSION_RATIO} times its size, which is the limit",
    "If it is sound, save it uncompressed.",
)


@contextmanager
def _checked(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
        if isinstance(error, OSError) and error.errno:  # The disk's or the network's fault, not the file's.
            raise
        raise DamagedFile(name, _DAMAGED) from None


def parquet_records(file: IO[bytes], part: Part, choose: ChooseColumns, name: str) -> Iterator[Numbered]:
    """This part's span of the rows. Only the row groups that it touches are read."""
    with _checked(name):
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)
    own, columns, start = part.span(table.metadata.num_rows), choose(_paths(table.schema_arrow)), 0
    for index in range(table.num_row_groups):
        stop = start + table.metadata.row_group(index).num_rows
        wanted = range(max(start, own.start) - start, min(stop, own.stop) - start)
        if wanted:
            yield from enumerate(_group_rows(table, index, columns, wanted), start + wanted.start + 1)
        start = stop


def _paths(columns: Iterable[pa.Field]) -> list[str]:
    """Each column, or each member of a nested one, named with dots."""
    return [
        path
        for column in columns
        for path in (_paths(column.flatten()) if pa.types.is_struct(column.type) else [column.name])
    ]


def _group_rows(
    table: pq.ParquetFile, index: int, columns: list[str], wanted: range
) -> Iterator[Record | Fault]:
    """A fault for each row that damage puts out of reach."""
    group, done = table.metadata.row_group(index), 0
    stored = sum(group.column(column).total_compressed_size for column in range(group.num_columns))
    fault = _BOMB
    if group.total_byte_size <= max(limits.RATIO_FREE_BYTES, limits.MAX_DECOMPRESSION_RATIO * stored):
        fault = _DAMAGED_ROW
        with suppress(DamagedFile), _checked(""):
            for batch in table.iter_batches(ROWS_AT_A_TIME, [index], columns, use_threads=False):
                yield from _as_records(batch[max(wanted.start - done, 0) : wanted.stop - done])
                if (done := done + batch.num_rows) >= wanted.stop:
                    return
    yield from repeat(fault, wanted.stop - max(done, wanted.start))


def _as_records(batch: pa.RecordBatch) -> list[Record]:
    for position, column in enumerate(batch.schema):
        if pa.types.is_binary(column.type):  # Older programs do not mark strings as such.
            with suppress(pa.ArrowInvalid):
                batch = batch.set_column(position, column.name, batch[position].cast(pa.string()))
    return list(batch.to_pylist())


def arrow_records(file: IO[bytes], choose: ChooseColumns, name: str) -> Iterator[Numbered]:
    """What `Dataset.save_to_disk` writes."""
    with _checked(name):
        stream = pa.ipc.open_stream(file)
        columns = [column.name for column in stream.schema if choose(_paths([column]))]
        batches = (batch.select(columns) for batch in stream)
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
