"""Partial results: small Arrow tables that merge, in any order, to the same answer.

A measure declares how each of its tables merges. They are stored as Parquet and merged by DuckDB, which
spills to disk, so no merge is limited by memory.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from upath import UPath

from ccaudit_core.errors import CcauditError
from ccaudit_core.files.scratch import temporary_folder
from ccaudit_core.files.storage import atomic_write

MAX_BYTES_HELD = 48_000_000
MERGE_MEMORY = "400MB"
MAX_MERGE_THREADS = 3  # Each needs about 125 MB of that.
ROWS_AT_ONCE = 100_000


def _quoted(columns: Sequence[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def _having(needed: Sequence[str], table: pa.Table) -> pa.Table:
    if missing := [name for name in needed if name not in table.column_names]:
        raise ValueError(f"a table lacks the column {missing[0]}")
    return table


class Rows:
    """Keep every row."""

    def sql(self, source: str, columns: Sequence[str]) -> str:
        return f"SELECT * FROM {source}"

    def checked(self, columns: Any) -> pa.Table:
        """What `observe` gave, as a table that this rule can merge."""
        if isinstance(columns, pd.DataFrame):
            return pa.Table.from_pandas(columns, preserve_index=False).replace_schema_metadata()
        return columns if isinstance(columns, pa.Table) else pa.table(columns)


class Sum(Rows):
    """Add up the other columns, which hold whole numbers, among rows with the same keys."""

    def __init__(self, *keys: str) -> None:
        self.keys = keys

    def sql(self, source: str, columns: Sequence[str]) -> str:
        sums = [
            f'coalesce(sum("{name}"::BIGINT), 0)::BIGINT AS "{name}"'
            for name in columns
            if name not in self.keys
        ]
        return f"SELECT {', '.join([_quoted([key]) for key in self.keys] + sums)} FROM {source} GROUP BY ALL"

    def checked(self, columns: Any) -> pa.Table:
        """With 64-bit counts, so that a column of flags adds up to a number."""
        table = _having(self.keys, super().checked(columns))
        return table.cast(
            pa.schema(f if f.name in self.keys else pa.field(f.name, pa.int64()) for f in table.schema)
        )


@dataclass(frozen=True)
class Lowest(Rows):
    """Keep the `count` rows of lowest `rank` (see `Documents.ranks`), overall or for each value of `per`.

    Rows of equal rank are copies of one document, and may be cut anywhere.
    """

    count: int
    per: tuple[str, ...] = ()

    def checked(self, columns: Any) -> pa.Table:
        return _having(("rank", *self.per), super().checked(columns))

    def sql(self, source: str, columns: Sequence[str]) -> str:
        if self.per:
            place = f"row_number() OVER (PARTITION BY {_quoted(self.per)} ORDER BY rank)"
            return f"SELECT * FROM {source} QUALIFY {place} <= {self.count}"
        # Sorting only the ranks keeps text out of the sort.
        lowest = f"(SELECT rank FROM {source} ORDER BY rank LIMIT {self.count})"
        cut = f"(SELECT max(rank) FROM {lowest})"
        room = f"(SELECT count(*) FROM {lowest} WHERE rank = {cut})"
        return (
            f"SELECT * FROM {source} WHERE rank < {cut} UNION ALL "
            f"SELECT * FROM (SELECT * FROM {source} WHERE rank = {cut} LIMIT {room})"
        )


@contextmanager
def database(threads: int = 1) -> Iterator[duckdb.DuckDBPyConnection]:
    with temporary_folder() as spill:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "threads": min(threads, MAX_MERGE_THREADS),
            "memory_limit": MERGE_MEMORY,
            "temp_directory": str(spill),
            "autoinstall_known_extensions": False,
            "preserve_insertion_order": False,
        }
        with _explained(spill), duckdb.connect(config=settings) as connection:
            # In a notebook without widgets the bar is off already, and DuckDB refuses to set it.
            if connection.execute("SELECT current_setting('enable_progress_bar')").fetchall() == [(True,)]:
                connection.execute("SET enable_progress_bar = false")
            yield connection
    pa.default_memory_pool().release_unused()


@contextmanager
def _explained(spill: Path) -> Iterator[None]:
    try:
        yield
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        raise CcauditError(
            f"A merge failed ({str(error).splitlines()[0]}). Large merges spill to {spill.parent}: make room "
            "there or set TMPDIR, and run the command again; finished work is kept."
        ) from None
    except (duckdb.Error, RuntimeError) as error:
        # DuckDB catches Ctrl-C for itself.
        if isinstance(error, duckdb.InterruptException) or str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


class PartialWriter:
    """Gathers one table of one shard, merging as it goes and writing out what will not shrink."""

    def __init__(self, rule: Rows, stem: UPath, connection: duckdb.DuckDBPyConnection) -> None:
        self._rule, self._stem, self._connection = rule, stem, connection
        self._held: list[pa.Table] = []
        self._held_bytes = 0
        self._highest_wanted: pa.Scalar | None = None
        self.files: list[UPath] = []

    def add(self, table: pa.Table) -> None:
        if self._highest_wanted is not None:
            table = table.filter(pc.less_equal(table["rank"], self._highest_wanted))
        self._held.append(table)
        self._held_bytes += table.nbytes
        if self._held_bytes > MAX_BYTES_HELD:
            self._merge()
            if self._held_bytes > MAX_BYTES_HELD / 2:
                self._write()

    def close(self) -> None:
        if self._held:
            self._merge()
            self._write()

    def _merge(self) -> None:
        # A column that holds only None, or nothing, has no type until it meets one that has.
        table = pa.concat_tables(self._held, promote_options="permissive")
        if len(self._held) > 1 and type(self._rule) is not Rows and pa.null() not in table.schema.types:
            self._connection.register("held", table)
            merged = self._connection.sql(self._rule.sql("held", table.column_names)).to_arrow_table()
            self._connection.unregister("held")
            table = merged.select(table.column_names).cast(table.schema)
        if isinstance(self._rule, Lowest) and not self._rule.per and len(table) >= self._rule.count:
            self._highest_wanted = pc.max(table["rank"])
        self._held, self._held_bytes = [table], table.nbytes

    def _write(self) -> None:
        self.files.append(self._stem.with_name(f"{self._stem.name}-{len(self.files)}.parquet"))
        with atomic_write(self.files[-1]) as file:
            pq.write_table(
                self._held[0],
                file,
                compression="lz4",
                use_dictionary=False,
                write_statistics=False,
                row_group_size=self._rows_per_group(),
            )
        self._held, self._held_bytes = [], 0

    def _rows_per_group(self) -> int:
        return max(1, len(self._held[0]) * 8_000_000 // max(1, self._held_bytes))


class Merged:
    """One measure's tables over the whole corpus. Each is a DuckDB view under its own name."""

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        rules: Mapping[str, Rows],
        files: Mapping[str, Sequence[UPath]],
    ) -> None:
        self.connection = connection
        for name, rule in rules.items():
            first = files[name][0]
            if not isinstance(first, Path) and not connection.filesystem_is_registered(first.protocol):
                connection.register_filesystem(first.fs)
            paths = [_literal(file) for file in files[name]]
            parts = connection.read_parquet(paths, hive_partitioning=False, union_by_name=True)
            parts.create_view(f"{name}_parts")
            connection.execute(
                f'CREATE OR REPLACE VIEW "{name}" AS {rule.sql(f"{name}_parts", parts.columns)}'
            )

    def keep(self, name: str) -> None:
        """Merges a table now, for a measure that would otherwise merge it anew in each of several queries."""
        self.connection.execute(f'CREATE TEMP TABLE "{name}_kept" AS SELECT * FROM "{name}"')
        self.connection.execute(f'CREATE OR REPLACE TEMP VIEW "{name}" AS SELECT * FROM "{name}_kept"')

    def frame(self, name: str) -> pd.DataFrame:
        """A whole table, in a fixed order."""
        return self.query(f'SELECT * FROM "{name}" ORDER BY ALL')

    def query(self, sql: str, *parameters: object) -> pd.DataFrame:
        """Give the query an ORDER BY that leaves no ties, or its rows will depend on the shards."""
        reader = self.connection.sql(sql, params=parameters).to_arrow_reader(ROWS_AT_ONCE)
        # DuckDB frees a batch only as a whole, so its text would keep a second copy of its numbers alive.
        own = (batch.copy_to(pa.default_cpu_memory_manager()) for batch in reader)
        return pa.Table.from_batches(own, reader.schema).to_pandas(self_destruct=True, use_threads=False)


def _literal(file: UPath) -> str:
    """DuckDB takes every path for a glob."""
    return "".join(f"[{character}]" if character in "*?[" else character for character in str(file))
