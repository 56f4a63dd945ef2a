"""Parquet and Arrow files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from ccaudit_core.readers import limits
from ccaudit_core.readers.records import ChooseColumns, DamagedFile, Fault, Numbered, Part

# Few, since a row may be a whole book.
ROWS_AT_A_TIME = 128
_DAMAGED = Fault("the file is cut off or damaged", "Download or copy it again.")
_BOMB = Fault(
    f"a row group inflates to over {limits.MAX_DECOMPRESSION_RATIO} times its size, which is the limit",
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


def count_row_groups(file: IO[bytes], name: str) -> int:
    with _checked(name):
        return int(pq.ParquetFile(file).num_row_groups)


def parquet_records(file: IO[bytes], part: Part, choose: ChooseColumns, name: str) -> Iterator[Numbered]:
    """The rows of this part's row groups."""
    with _checked(name):
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)
        groups = [table.metadata.row_group(index) for index in range(table.num_row_groups)]
        own, columns = part.span(len(groups)), choose(table.schema_arrow.names)
        number = 1 + sum(group.num_rows for group in groups[: own.start])
        for index in own:
            group = groups[index]
            stored = sum(group.column(column).total_compressed_size for column in range(group.num_columns))
            if group.total_byte_size > max(limits.RATIO_FREE_BYTES, limits.MAX_DECOMPRESSION_RATIO * stored):
                raise DamagedFile(f"{name}, row {number}", _BOMB)
            for batch in table.iter_batches(ROWS_AT_A_TIME, [index], columns, use_threads=False):
                yield from enumerate(batch.to_pylist(), number)
                number += batch.num_rows


def arrow_records(file: IO[bytes], choose: ChooseColumns, name: str) -> Iterator[Numbered]:
    """What `Dataset.save_to_disk` writes."""
    with _checked(name):
        batches = (batch.select(choose(batch.schema.names)) for batch in pa.ipc.open_stream(file))
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
