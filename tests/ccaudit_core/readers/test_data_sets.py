"""Hugging Face data sets and DataFrames."""

import datasets
import pandas as pd
import pytest

from ccaudit_core.errors import InputError
from ccaudit_core.readers import batching, data_sets
from tests.support.readers import RECORDS, ROWS, lines, read, saved


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(data_sets, "MIN_SHARD_ROWS", 1)


@pytest.mark.parametrize("make", [pd.DataFrame, datasets.Dataset.from_list])
def test_rows_in_memory(make):
    def keys(records):
        return [shard.key for shard in read(make(records), 2).corpus.shards]

    reading = read(make([*RECORDS, {"text": None}]), 2)
    assert (reading.rows, len(set(keys(RECORDS)))) == (ROWS, 2)
    assert reading.log.examples[0].endswith(f"row 4: {batching.NO_TEXT}")
    assert keys(RECORDS) == keys(RECORDS) != keys([*RECORDS[:2], RECORDS[0]])


def test_a_frame_with_typed_and_missing_dates():
    frame = pd.DataFrame({"Text": ["a", "b"], 7: [1, 2], "date": pd.to_datetime(["2019-04-25", None])})
    reading = read(frame)
    assert (reading.column("captured"), reading.log.counts) == (["2019-04-25T00:00:00Z", None], {})


def test_a_stream_is_split_only_where_that_is_safe(tmp_path):
    files = [str(saved(tmp_path / f"{name}.jsonl", lines(RECORDS))) for name in "ab"]
    stream = datasets.load_dataset("json", data_files=files, streaming=True, cache_dir=str(tmp_path))["train"]
    reading = read(stream)
    assert (reading.rows, len(reading.corpus.shards)) == (ROWS * 2, 2)
    assert read(stream.take(4)).rows == (ROWS * 2)[:4]


def test_a_data_set_saved_to_disk(tmp_path):
    datasets.Dataset.from_list(RECORDS).save_to_disk(tmp_path)
    assert read(tmp_path).rows == ROWS


def test_what_is_not_one_data_set():
    rows = datasets.Dataset.from_list(RECORDS)
    with pytest.raises(InputError, match="splits train, test"):
        read(datasets.DatasetDict(train=rows, test=rows))
    with pytest.raises(InputError, match="A list is no corpus"):
        read(["a"])
    with pytest.raises(InputError, match="no documents"):
        read(pd.DataFrame())
