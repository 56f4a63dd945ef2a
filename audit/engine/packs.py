"""A pack is one file with all the partial results of one task: Parquet tables, one after another.

A file for each table would come to millions for a large corpus. The receipt says where each table lies.
"""

import io
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
from upath import UPath

from ccaudit_core.files.storage import atomic_write
from ccaudit_core.ledger.files import WORK

SUFFIX = ".pack"
ROW_GROUP_BYTES = 8_000_000


@dataclass(frozen=True)
class Span:
    """One Parquet table within a pack."""

    file: UPath
    start: int
    size: int

    def column(self, name: str) -> Any:
        with _SpanReader(self) as file:
            return pq.ParquetFile(file).read([name], use_threads=False)[name].to_numpy()


class PackWriter:
    def __init__(self, folder: UPath) -> None:
        self.path = f"{WORK}/{uuid.uuid4().hex}{SUFFIX}"
        """Within the folder. It is hidden, so that it is never read as part of a corpus around it."""
        self._file, self._size = folder / self.path, 0

    @contextmanager
    def writing(self) -> Iterator["PackWriter"]:
        with atomic_write(self._file) as self._content:
            yield self

    def add(self, table: pa.Table) -> Span:
        written = pa.BufferOutputStream()
        # Lists hold word hashes, which recur. Other columns seldom gain what a dictionary costs.
        lists = [f"{field.name}.list.element" for field in table.schema if pa.types.is_list(field.type)]
        pq.write_table(
            table,
            written,
            compression="zstd",
            compression_level=1,
            use_dictionary=lists,
            write_statistics=False,
            store_schema=False,
            row_group_size=max(1, len(table) * ROW_GROUP_BYTES // max(1, table.nbytes)),
        )
        span = Span(self._file, self._size, written.tell())
        self._content.write(written.getvalue())
        self._size += span.size
        return span


class _SpanReader(io.RawIOBase):
    """DuckDB seeks and reads in one open file from several threads at once, so each has its own position."""

    def __init__(self, span: Span) -> None:
        self._span = span
        self._positions: dict[int, int] = {}

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        thread = threading.get_ident()
        self._positions[thread] = offset + (0, self._positions.get(thread, 0), self._span.size)[whence]
        return self._positions[thread]

    def read(self, size: int = -1) -> bytes:
        """Asks for the bytes wanted and no more: an open file in object storage would read far ahead."""
        file, start, left = self._span.file, self._span.start + self.tell(), self._span.size - self.tell()
        if (wanted := left if size < 0 else min(size, left)) <= 0:
            return b""
        content = bytes(file.fs.cat_file(file.path, start=start, end=start + wanted))
        self.seek(len(content), io.SEEK_CUR)
        return content


class SpanFiles(fsspec.AbstractFileSystem):  # type: ignore[misc]
    """Shows each table of a pack to DuckDB as a file of its own, wherever the pack is stored."""

    protocol, cachable = "pack", False

    def __init__(self, tables: Mapping[str, Sequence[Span]]) -> None:
        super().__init__()
        self._spans = {uuid.uuid4().hex: (name, span) for name, spans in tables.items() for span in spans}

    def paths(self, table: str) -> list[str]:
        return [f"{self.protocol}://{path}" for path, (name, _) in self._spans.items() if name == table]

    def info(self, path: str, **options: Any) -> dict[str, Any]:
        return {"name": path, "size": self._spans[self._strip_protocol(path)][1].size, "type": "file"}

    def modified(self, path: str) -> Any:
        return datetime.fromtimestamp(0, UTC)

    def _open(self, path: str, *arguments: Any, **options: Any) -> _SpanReader:
        return _SpanReader(self._spans[self._strip_protocol(path)][1])
