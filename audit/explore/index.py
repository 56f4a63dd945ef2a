"""Reads the index. Tags are held in memory as arrays; texts and words stay in DuckDB."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from ccaudit_audit.explore.indexing import tag_of
from ccaudit_core.errors import InputError
from ccaudit_core.fields import Field
from ccaudit_core.readers.conditions import as_number
from ccaudit_core.text.arrays import Floats, Ints, Mask

DATABASE_MEMORY = "500MB"
TEXTS_AT_ONCE = 2000
NO_ITEM, NO_VALUE = "[]", "null"


@dataclass(frozen=True)
class Tag:
    """One kind of tag, as pairs of a row and the number of a value."""

    values: pa.Array
    rows: Ints
    numbers: Ints
    size: int

    @cached_property
    def as_numbers(self) -> Floats:
        """Of a field's values. NaN for what is no number."""
        return np.array([as_number(orjson.loads(each)) for each in self.values.to_pylist()], np.float64)

    def holding(self, wanted: Iterable[str]) -> Mask:
        return self.where(pc.is_in(self.values, pa.array(list(wanted), pa.string())))

    def where(self, is_wanted: pa.Array | Mask) -> Mask:
        """The rows that have any of the flagged values."""
        mask = np.zeros(self.size, np.bool_)
        mask[self.rows[np.asarray(is_wanted).take(self.numbers)]] = True
        return mask

    def commonest(
        self, among: Mask, most: int, apart_from: Collection[str] = ()
    ) -> tuple[list[tuple[str, int]], int]:
        """Values with their counts, and the number of other values."""
        counts = np.bincount(self.numbers[among.take(self.rows)], minlength=len(self.values))
        counts[np.asarray(pc.is_in(self.values, pa.array(apart_from, pa.string())))] = 0
        held = np.flatnonzero(counts)
        least = np.partition(counts[held], -most)[-most] if len(held) > most else 0
        contenders = held[counts[held] >= least]
        leading = contenders[np.argsort(-counts[contenders], kind="stable")[:most]]
        return [(self.values[each].as_py(), int(counts[each])) for each in leading], len(held) - len(leading)


class Index:
    """Its rows are the forms, in the order of their pages' seeded ranks, so the first are a random few."""

    def __init__(self, path: Path, fields: Sequence[Field]) -> None:
        settings: dict[str, Any] = {"memory_limit": DATABASE_MEMORY, "autoinstall_known_extensions": False}
        self._database = duckdb.connect(path, read_only=True, config=settings)
        own = self._table("SELECT form, rowid, page, is_kept FROM forms ORDER BY rank, page, form")
        self._forms, self._places, self.pages, self.is_kept = (column.to_numpy() for column in own.columns)
        self._by_form = np.argsort(self._forms)
        self._sorted_forms = self._forms[self._by_form]
        self._page_numbers = np.cumsum(np.diff(self.pages, prepend=self.pages[:1]) != 0)
        self._columns = {tag_of(each): f'"values"[{number}]' for number, each in enumerate(fields, 1)}
        self.tag = cache(self._tag)

    def __len__(self) -> int:
        return len(self._forms)

    def close(self) -> None:
        self._database.close()

    def field_tag(self, field: Field) -> Tag:
        if tag_of(field) not in self._columns:
            raise InputError(
                f"The field {field.name} is not indexed. Start the explorer with --by {field.name}."
            )
        return self.tag(tag_of(field))

    def field_values(self, form: dict[str, Any], field: Field) -> list[Any]:
        """Of a row that was read."""
        tags = form["values"][list(self._columns).index(tag_of(field))]
        return [orjson.loads(each) for each in tags if each not in (NO_ITEM, NO_VALUE)]

    def of_the_same_pages(self, forms: Mask) -> Mask:
        """With every other form of these pages."""
        return np.asarray(np.bincount(self._page_numbers, forms)[self._page_numbers] > 0)

    def scores(self, number: int) -> Floats:
        """NaN where a page has none."""
        table = self._table("SELECT form, coalesce(scores[?], 'nan') AS score FROM forms", number + 1)
        scores = np.empty(len(self))
        scores[self._rows_of(table["form"].to_numpy())] = table["score"].to_numpy()
        return scores

    def holding_word(self, word_hash: int) -> Mask:
        listed = self._table("SELECT batch, places FROM words WHERE word = ?::UBIGINT", word_hash).to_pydict()
        mask = np.zeros(len(self), np.bool_)
        firsts = np.searchsorted(self._sorted_forms, listed["batch"]).tolist()
        for first, places in zip(firsts, listed["places"], strict=True):
            mask[self._by_form[first + np.frombuffer(places, "<u4").astype(np.int64)]] = True
        return mask

    def read(self, rows: Sequence[int] | Ints) -> list[dict[str, Any]]:
        """All that is stored of a few rows, in their order."""
        # Asked for a row by its place in the file, DuckDB reads no other part of it.
        sql = "SELECT * EXCLUDE (form) FROM forms WHERE rowid = {}"
        return [self._table(sql.format(self._places[row])).to_pylist()[0] for row in rows]

    def stream(self, rows: Ints, columns: str) -> Iterator[tuple[Ints, pa.RecordBatch]]:
        """Some columns of any number of rows, in parts and in no order. Each part comes with its rows."""
        if not len(rows):
            return
        with self._database.cursor() as cursor:
            cursor.register("wanted", pa.table({"form": self._forms[rows]}))
            found = cursor.sql(f"SELECT form, {columns} FROM forms SEMI JOIN wanted USING (form)")
            for part in found.to_arrow_reader(TEXTS_AT_ONCE):
                yield self._rows_of(part["form"].to_numpy()), part

    def _table(self, sql: str, *parameters: object) -> pa.Table:
        with self._database.cursor() as cursor:
            return cursor.sql(sql, params=parameters).to_arrow_table()

    def _rows_of(self, forms: Ints) -> Ints:
        return self._by_form[np.searchsorted(self._sorted_forms, forms)]

    def _tag(self, name: str) -> Tag:
        pairs = self._table(f"SELECT form, unnest({self._columns.get(name, name)}) AS value FROM forms")
        values = pc.unique(pairs["value"]).sort()
        numbers = pc.index_in(pairs["value"], values).to_numpy()
        return Tag(values, self._rows_of(pairs["form"].to_numpy()).astype(np.int32), numbers, len(self))
