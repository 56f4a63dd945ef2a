import random
import time
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from ccaudit_audit.engine import packs, partials
from ccaudit_audit.engine.packs import PackWriter
from ccaudit_audit.engine.partials import Lowest, Merged, PartialWriter, Rows, Sum, database
from ccaudit_core.files.storage import locate


def merge(rule, rows, folder, shards):
    rng, files = random.Random(shards), []
    rows = rng.sample(rows, len(rows))
    with database() as connection:
        for shard in range(shards):
            with PackWriter(locate(folder) / "odd [name]*").writing() as pack:
                writer = PartialWriter(rule, pack, connection)
                part = rows[shard::shards]
                for start in range(0, len(part), 40):
                    writer.add(rule.checked(pa.Table.from_pylist(part[start : start + 40])))
                writer.close()
            files += writer.spans
        return Merged(connection, {"table": rule}, {"table": files}).frame("table").values.tolist()


@pytest.fixture(params=[(1, 10**6), (7, 10**6), (7, 0)])
def merged(request, tmp_path, monkeypatch):
    shards, small_table_bytes = request.param
    monkeypatch.setattr(partials, "SMALL_TABLE_BYTES", small_table_bytes)
    monkeypatch.setattr(partials, "MAX_BYTES_HELD", 1500)
    return lambda rule, rows: merge(rule, rows, tmp_path, shards)


RNG = random.Random(1)
ROWS = [{"key": RNG.randrange(200), "rank": RNG.randrange(300)} for _ in range(900)]


def test_sums(merged):
    expected = Counter()
    for row in ROWS:
        expected[row["key"]] += row["rank"]
    assert merged(Sum("key"), ROWS) == sorted(map(list, expected.items()))


def test_flags_add_up_to_counts(merged):
    assert merged(Sum(), [{"flag": row["key"] < 50} for row in ROWS]) == [[sum(r["key"] < 50 for r in ROWS)]]


def test_a_sample_has_exactly_the_lowest_ranks_even_among_copies(merged):
    ranks = [{"rank": row["rank"]} for row in ROWS]
    assert merged(Lowest(26), ranks) == sorted([row["rank"]] for row in ROWS)[:26]


def test_a_sample_for_each_key(merged):
    lowest = {}
    for row in ROWS:
        lowest[row["key"]] = min(row["rank"], lowest.get(row["key"], 300))
    assert merged(Lowest(1, per=("key",)), ROWS) == sorted(map(list, lowest.items()))


def test_rows_are_all_kept(merged):
    assert merged(Rows(), ROWS) == sorted([row["key"], row["rank"]] for row in ROWS)


def test_a_table_that_several_threads_read_at_once_is_read_rightly(tmp_path, monkeypatch):
    """The pause lets another thread in between a seek and its read."""
    monkeypatch.setattr(partials, "SMALL_TABLE_BYTES", 0)
    read = packs._SpanReader.read
    monkeypatch.setattr(packs._SpanReader, "read", lambda *given: time.sleep(0.001) or read(*given))
    monkeypatch.setattr(packs, "ROW_GROUP_BYTES", 100_000)
    numbers = np.random.default_rng(1).integers(0, 2**40, 200_000)
    with PackWriter(locate(tmp_path)).writing() as pack:
        spans = [pack.add(pa.table({"n": half})) for half in np.split(numbers, 2)]
    with database(threads=3) as connection:
        total = Merged(connection, {"table": Sum()}, {"table": spans}).frame("table")
    assert total.values.tolist() == [[numbers.sum()]]


@pytest.mark.parametrize("sites", [[], [None], ["a.org", None]])
def test_a_table_repeats_single_values_and_keeps_its_types_without_rows(sites):
    table = partials.table_of(stage="gate", site=sites, documents=1)
    assert table.schema.types == [pa.string(), pa.string(), pa.int64()]
    assert table.to_pylist() == [{"stage": "gate", "site": site, "documents": 1} for site in sites]
