"""Tables of millions of rows, as of a large corpus's sites: DataFrames whose columns lie in temporary files.

The system reads in the rows that are used, so no such table is limited by memory.
"""

import mmap
import tempfile
import weakref
from collections.abc import Iterable
from contextlib import ExitStack
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

LONG_ROWS = 1_000_000
_mapped: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()


def any_is_long(tables: Iterable[pd.DataFrame]) -> bool:
    return any(len(table) > LONG_ROWS for table in tables)


def on_disk(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> pd.DataFrame:
    """Of text, floats, and whole numbers with none missing. There must be at least one row."""
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile()) for _ in schema]
        for batch in batches:
            for column, file in zip(batch.columns, files, strict=True):
                file.write(_as_bytes(column))
        columns = {field.name: _read(file, field.type) for field, file in zip(schema, files, strict=True)}
    return pd.DataFrame(columns, copy=False)


def _as_bytes(column: pa.Array) -> Any:
    if column.type == pa.string():
        return pa.record_batch({"text": column.cast(pa.large_string())}).serialize()
    return column.to_numpy(zero_copy_only=pa.types.is_integer(column.type))


def _read(file: IO[bytes], kind: pa.DataType) -> Any:
    """The map outlasts the open file, and the system removes the file when the map goes."""
    file.flush()
    _mapped.add(content := mmap.mmap(file.fileno(), 0))
    if kind != pa.string():
        return np.frombuffer(content, kind.to_pandas_dtype())
    messages = pa.ipc.MessageReader.open_stream(pa.py_buffer(content))
    schema = pa.schema({"text": pa.large_string()})
    return pd.array(pa.chunked_array(pa.ipc.read_record_batch(each, schema)[0] for each in messages), "str")


def release_rows() -> None:
    """Gives back the memory of the rows that were read. Otherwise that happens only when it runs short."""
    if hasattr(mmap, "MADV_DONTNEED"):  # Not on Windows.
        for content in _mapped:
            content.madvise(mmap.MADV_DONTNEED)
