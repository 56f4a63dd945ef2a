"""Seeded random corpora go through `export`, and other libraries read the copies back."""

import base64
import csv
import gzip
import json
import math
import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import datasets
import openpyxl
import orjson
import pyarrow as pa
import pyarrow.dataset
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from datatrove.pipeline.readers import JsonlReader, ParquetReader

import ccaudit
from ccaudit_core.readers import batching

SEEDS = range(4)
WORDS = [
    "ferry",
    "é",
    "渡し船",
    "🚢",
    '"',
    "\\",
    ",",
    ";",
    "\t",
    "\n",
    "\u2028",
    "NaN",
    "null",
    "007",
    "=1+1",
]
LANGUAGES = ["de", "en us/x", "ja"]


def words(rng):
    return " ".join(["A", *rng.choices(WORDS, k=rng.randrange(6)), "page"])


def number(rng):
    return rng.choice([rng.random(), -0.0, 1e300, 5e-324, 3.0, math.nan, math.inf, -math.inf])


def moment(rng):
    return datetime(2001, 1, 1) + timedelta(seconds=rng.randrange(10**9))


IN_JSON = [
    (pa.string(), words),
    (pa.bool_(), lambda rng: rng.random() < 0.5),
    (pa.int64(), lambda rng: rng.choice([0, -(2**63), 2**53 + 1, rng.randrange(100)])),
    (pa.uint64(), lambda rng: rng.choice([1, 2**64 - 1])),
    (pa.float64(), number),
]
IN_ARROW = [
    *IN_JSON,
    (pa.large_string(), words),
    (pa.dictionary(pa.int32(), pa.string()), lambda rng: rng.choice("abc")),
    (pa.int8(), lambda rng: rng.randrange(-128, 128)),
    (pa.float32(), lambda rng: rng.randrange(64) / 8),
    (pa.binary(), lambda rng: rng.randbytes(3)),
    (pa.decimal128(24, 2), lambda rng: Decimal(rng.randrange(10**23)).scaleb(-2)),
    (pa.date32(), lambda rng: moment(rng).date()),
    (pa.timestamp("ms"), moment),
    (pa.timestamp("us", "UTC"), lambda rng: moment(rng).replace(tzinfo=UTC)),
]
IN_EXCEL = [*IN_JSON[:2], (pa.int64(), lambda rng: rng.randrange(100)), (pa.timestamp("us"), moment)]


def column(rng, plain, depth):
    """A type, and a function that draws a value of it or None."""
    shape = rng.choice(["list", "object"]) if depth else "plain"
    members = [column(rng, plain, rng.randrange(depth)) for _ in range(2)] if depth else []
    if shape == "list":
        kind, draw = pa.list_(members[0][0]), lambda r: [members[0][1](r) for _ in range(r.randrange(3))]
    elif shape == "object":
        kind = pa.struct(zip("ab", (each[0] for each in members), strict=True))
        draw = lambda r: dict(zip("ab", (each[1](r) for each in members), strict=True))  # noqa: E731
    else:
        kind, draw = rng.choice(plain)
    return kind, lambda r: None if r.random() < 0.2 else draw(r)


def made_up(rng, plain, nested, nulls=True):
    """A table with a column of each plain type, and so many nested ones."""
    columns = [column(rng, [each], 0) if nulls else each for each in plain]
    columns += [column(rng, plain, rng.randint(1, 3)) for _ in range(nested)]
    rows = range(40)
    return pa.table(
        {"id": [f"r{row}" for row in rows], "text": [words(rng) for _ in rows]}
        | {f"c{at}": pa.array([draw(rng) for _ in rows], kind) for at, (kind, draw) in enumerate(columns)}
    )


def save_lines(table, path):
    path.write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in table.to_pylist()).encode()))


def save_csv(table, path):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([table.column_names, *(row.values() for row in table.to_pylist())])


def save_workbook(table, path):
    book = openpyxl.Workbook()
    for row in [table.column_names, *(list(row.values()) for row in table.to_pylist())]:
        book.active.append(row)
    book.save(path)


FORMATS = {
    "jsonl.gz": (save_lines, IN_JSON, 5),
    "json": (lambda table, path: path.write_text(json.dumps(table.to_pylist(), indent=1)), IN_JSON, 5),
    "parquet": (lambda table, path: pq.write_table(table, path, row_group_size=9), IN_ARROW, 5),
    "feather": (pa.feather.write_feather, IN_ARROW, 5),
    "csv": (save_csv, IN_JSON[:1] * 3, 0),
    "xlsx": (save_workbook, IN_EXCEL, 0),
}


def exactly(value, in_json=False):
    """A form in which 1, 1.0 and True differ, and NaN equals itself. `in_json` is as the manual says."""
    if isinstance(value, dict):
        return {name: exactly(each, in_json) for name, each in value.items()}
    if isinstance(value, list):
        return [exactly(each, in_json) for each in value]
    if in_json and isinstance(value, float) and not math.isfinite(value):
        value = None
    elif in_json and isinstance(value, bytes):
        value = base64.b64encode(value).decode()
    elif isinstance(value, date | Decimal):
        text = value.isoformat() if isinstance(value, date) else str(value)
        return repr(text) if in_json else f"{type(value).__name__} {text}"
    return repr(value)


def by_datatrove(reader, path):
    documents = reader(str(path.parent), glob_pattern=path.name)()
    records = [{"id": each.id, "text": each.text, **each.metadata} for each in documents]
    return [{name: value for name, value in each.items() if name != "file_path"} for each in records]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("ending", FORMATS)
def test_every_value_comes_back(tmp_path, monkeypatch, ending, seed):
    # With small batches, a column is often all null, or all small numbers, in the first.
    monkeypatch.setattr(batching, "BATCH_DOCUMENTS", [2, 7, 1000][seed % 3])
    rng, (save, plain, nested) = random.Random(f"{ending} {seed}"), FORMATS[ending]
    table, expected = made_up(rng, plain, nested, nulls=ending != "csv"), []
    for at, language in enumerate(LANGUAGES):
        folder = tmp_path / "in" / f"lang={language.replace('/', '%2F')}" / f"part={at}"
        folder.mkdir(parents=True)
        save(some := table.slice(at * 14, 14), folder / f"0.{ending}")
        expected += [row | {"lang": language, "part": at} for row in some.to_pylist()]
    gone = {row["id"] for row in rng.sample(expected, 5)}
    (tmp_path / "gone.txt").write_text("\n".join(gone))
    expected = [row for row in expected if row["id"] not in gone]
    columns, lines = tmp_path / "out.parquet", tmp_path / "out.jsonl"
    for out in (columns, lines):
        assert ccaudit.export(tmp_path / "in", out, without=tmp_path / "gone.txt", workers=1) == 35

    loading = {"cache_dir": str(tmp_path / "datasets"), "keep_in_memory": True}
    assert exactly(pq.read_table(columns).to_pylist()) == exactly(expected)
    assert exactly(by_datatrove(ParquetReader, columns)) == exactly(expected)
    assert exactly(datasets.Dataset.from_parquet(str(columns), **loading).to_list()) == exactly(expected)
    if plain is IN_ARROW:
        stored = pq.read_schema(columns)
        assert [stored.field(each.name).type for each in table.schema] == table.schema.types

    assert exactly(list(map(orjson.loads, lines.read_bytes().splitlines()))) == exactly(
        expected, in_json=True
    )
    assert exactly(by_datatrove(JsonlReader, lines)) == exactly(expected, in_json=True)
    # `datasets` chooses types of its own for JSON, so only its text can be held against ours.
    loaded = datasets.Dataset.from_json(str(lines), **loading).select_columns(["id", "text", "lang"])
    assert loaded.to_list() == [{name: row[name] for name in ("id", "text", "lang")} for row in expected]


def test_a_partitioned_data_set_equals_what_arrow_reads_from_it(tmp_path):
    rng = random.Random(0)
    table = made_up(rng, IN_ARROW, 3)
    table = table.append_column("lang", pa.array(rng.choices([*LANGUAGES, "a=b%", None], k=40)))
    table = table.append_column("year", pa.array(rng.choices([-1, 0, 2019], k=40)))
    pq.write_to_dataset(table, tmp_path / "in", partition_cols=["lang", "year"])
    ccaudit.export(tmp_path / "in", tmp_path / "out.parquet", workers=1)
    theirs = pa.dataset.dataset(tmp_path / "in", partitioning="hive").to_table()
    ours = pq.read_table(tmp_path / "out.parquet")
    assert exactly(ours.sort_by("id").to_pylist()) == exactly(theirs.sort_by("id").to_pylist())
