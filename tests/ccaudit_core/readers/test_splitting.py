"""However a corpus is cut into shards, each record is read or counted once, under the right number."""

import gzip
import json
import os
import random

import pandas as pd
import pytest

from ccaudit_core.readers import splitting, streams
from tests.support.readers import lines, read, saved

NULL_LINES = (1, 57, 300, 599, 600)
RECORDS = [
    {"n": line, "text": None if line in NULL_LINES else random.Random(line).randbytes(1 + line % 150).hex()}
    for line in range(1, 601)
]
TEXTS = sorted(record["text"] for record in RECORDS if record["text"])


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(splitting, "MIN_SHARD_BYTES", 1000)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 1000)


@pytest.mark.parametrize("workers", [1, 2, 7])
@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.json", "a.parquet"])
def test_one_file_serves_every_worker(tmp_path, name, workers):
    path = tmp_path / name
    if name == "a.parquet":
        pd.DataFrame(RECORDS).to_parquet(path, row_group_size=250)
    else:
        content = json.dumps(RECORDS) if name == "a.json" else lines(RECORDS)
        saved(path, gzip.compress(content) if name.endswith(".gz") else content)
    reading = read(path, workers, ["n"])
    assert reading.column("number") == reading.field("n")
    assert set(reading.column("file")) == {name}
    assert len({shard.key for shard in reading.corpus.shards}) == workers
    assert len(reading.batches) >= min(workers, 3)
    assert sorted(reading.texts) == TEXTS
    assert sorted(int(each.split(":")[0].split()[-1]) for each in reading.log.examples) == list(NULL_LINES)


def test_spans_may_start_anywhere_in_a_line(tmp_path, monkeypatch):
    monkeypatch.setattr(splitting, "MIN_SHARD_BYTES", 1)
    texts = ["a", "b" * 40, "c", "d"]
    path = saved(tmp_path / "a.jsonl", b"\xef\xbb\xbf\n" + lines({"text": text} for text in texts).rstrip())
    assert all(read(path, workers).texts == texts for workers in range(1, path.stat().st_size + 1, 3))


def test_damage_is_counted_once_among_stripes(tmp_path):
    path = saved(
        tmp_path / "a.jsonl.gz", gzip.compress(lines(RECORDS[:99]) + b"{\n" + lines(RECORDS))[:-2000]
    )
    one, many = (read(path, workers, skip_bad=True) for workers in (1, 3))
    assert (sorted(one.texts), sorted(one.log.examples)) == (sorted(many.texts), sorted(many.log.examples))
    assert many.log.counts["the file is cut off, rest of the file skipped"] == 1


def test_text_files_are_grouped(tmp_path):
    for number, text in enumerate(TEXTS):
        saved(tmp_path / f"{number:03}.txt", text)
    reading = read(tmp_path, 3)
    assert (len(reading.corpus.shards), reading.texts) == (3, TEXTS)


@pytest.mark.parametrize("name", ["a.jsonl", "a.txt"])
def test_keys_follow_the_file_and_the_options(tmp_path, name):
    def key(**options):
        return read(tmp_path, **options).corpus.shards[0].key

    path = saved(tmp_path / name, '{"text": "one"}')
    keys = [key(), key(date_field="text"), key(encoding="cp1252")]
    assert key() == key(skip_bad=True) == keys[0]
    os.utime(path, (1, 1))
    keys.append(key())
    os.utime(saved(path, '{"text": "three"}'), (1, 1))
    assert len({*keys, key()}) == 5


def test_a_file_replaced_with_the_same_size_and_time_has_a_new_key(tmp_path):
    path = saved(tmp_path / "a.jsonl", '{"text": "one"}')
    os.utime(path, (1, 1))
    before, changed = read(path).corpus.shards[0].key, path.stat().st_ctime_ns
    while os.name != "nt" and path.stat().st_ctime_ns == changed:  # The system's clock is coarse.
        os.utime(path, (1, 1))
    os.utime(saved(path, '{"text": "two"}'), (1, 1))
    assert read(path).corpus.shards[0].key != before
