"""Each page counts once, whatever else the tool that wrote a folder left in it."""

import gzip
import json
import shutil

import datasets
import pandas as pd
import pytest

from ccaudit_core.errors import InputError
from ccaudit_core.readers import copies
from tests.support.readers import RECORDS, ROWS, lines, read, saved

LINES = lines(RECORDS)


@pytest.mark.parametrize(
    "name",
    [
        *("a.jsonl.gz", "a (1).jsonl", "a - Copy.jsonl", "a copy.jsonl", "a.json", "a.jsonl~", "a.jsonl.bak"),
        *(
            "_temporary/0/task_1/part-0.json",
            "beam-temp-out-1f/shard",
            "b.jsonl.incomplete",
            "b.jsonl._COPYING_",
        ),
        *(".ipynb_checkpoints/a-checkpoint.jsonl", "_spark_metadata/0"),
    ],
)
def test_a_second_copy_is_listed_and_not_read(tmp_path, name):
    saved(tmp_path / "a.jsonl", LINES)
    saved(tmp_path / name, gzip.compress(LINES) if name.endswith(".gz") else LINES)
    reading = read(tmp_path)
    assert (reading.rows, len(reading.corpus.ignored)) == (ROWS, 1)


def test_copies_in_other_formats_and_links(tmp_path):
    pd.DataFrame(RECORDS).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame(RECORDS).to_csv(tmp_path / "a.csv")
    saved(tmp_path / "b.txt", "A text")
    saved(tmp_path / "b.txt.gz", gzip.compress(b"A text"))
    (tmp_path / "0-latest.parquet").symlink_to(tmp_path / "a.parquet")
    assert read(tmp_path).corpus.ignored == ["0-latest.parquet", "a.csv", "b.txt.gz"]


def test_files_of_one_name_with_other_pages_are_both_read(tmp_path):
    saved(tmp_path / "a.jsonl", lines(RECORDS[:1]))
    saved(tmp_path / "a.jsonl.gz", gzip.compress(lines(RECORDS[1:])))
    assert read(tmp_path).rows == ROWS


def test_a_copy_that_lacks_some_pages_is_a_real_choice(tmp_path):
    saved(tmp_path / "a.jsonl", lines(RECORDS[:2]))
    saved(tmp_path / "a.jsonl.gz", gzip.compress(LINES))
    with pytest.raises(InputError, match="same documents, but one holds more"):
        read(tmp_path)


@pytest.mark.parametrize("name", ["a (1).jsonl", "a.jsonl.gz", "a.csv", "a.parquet"])
@pytest.mark.parametrize("numbers", [range(1500), range(1100), [*range(1199), 0]])
def test_files_that_differ_only_far_from_their_start(tmp_path, name, numbers):
    saved(tmp_path / "a.jsonl", lines({"text": f"Page {n}"} for n in range(1200)))
    frame = pd.DataFrame({"text": [f"Page {n}" for n in numbers]})
    if "jsonl" in name:
        frame.to_json(tmp_path / name, orient="records", lines=True)
    else:
        getattr(frame, f"to_{name[2:]}")(tmp_path / name, index=False)
    with pytest.raises(InputError, match="same documents, but one holds more or other ones"):
        read(tmp_path)


def test_large_files_are_not_read_whole_for_a_draw_and_stay_in_doubt(tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "MAX_BYTES_COMPARED", 10)
    for name in ("a.jsonl", "a (1).jsonl"):
        saved(tmp_path / name, LINES)
    assert (read(tmp_path).corpus.doubtful, read(tmp_path, read="50%").corpus.doubtful) == (
        [],
        ["a (1).jsonl"],
    )


def test_a_saved_data_set_that_was_mapped_and_shuffled(tmp_path):
    datasets.Dataset.from_list(RECORDS).save_to_disk(tmp_path)
    datasets.load_from_disk(tmp_path).map(lambda row: {"text": "changed"}).shuffle(seed=1)
    shutil.copy(tmp_path / "data-00000-of-00001.arrow", tmp_path / "data-00000-of-00002.arrow")
    assert len(list(tmp_path.glob("cache-*.arrow"))) >= 1
    assert read(tmp_path).rows == ROWS


def test_the_hub_cache(tmp_path):
    cache = tmp_path / "datasets--owner--name"
    for commit, records in (("a" * 40, RECORDS[:1]), ("b" * 40, RECORDS)):
        blob = saved(cache / "blobs" / (commit[:8] * 8), lines(records))
        (cache / "snapshots" / commit).mkdir(parents=True)
        (cache / "snapshots" / commit / "train.jsonl").symlink_to(blob)
    with pytest.raises(InputError, match="2 versions"):
        read(cache)
    saved(cache / "refs" / "main", "b" * 40)
    assert read(cache).rows == read(tmp_path).rows == read(cache / "snapshots" / ("b" * 40)).rows == ROWS


def test_a_delta_table_that_was_overwritten(tmp_path):
    for number in range(2):
        pd.DataFrame(RECORDS).to_parquet(tmp_path / f"part-{number}.parquet")
    actions = [{"remove": {"path": "part-0.parquet"}}, {"add": {"path": "part-1.parquet"}}]
    saved(tmp_path / "_delta_log" / "0.json", json.dumps({"add": {"path": "part-0.parquet"}}))
    saved(tmp_path / "_delta_log" / "1.json", lines(actions))
    assert [file.name for file in read(tmp_path).corpus.files] == ["part-1.parquet"]

    saved(tmp_path / "_delta_log" / "2.json", '\n{"commitInfo": {}}\n\n')
    assert [file.name for file in read(tmp_path).corpus.files] == ["part-1.parquet"]
    saved(tmp_path / "_delta_log" / "2.json", '{"remove": {"pa')
    with pytest.raises(InputError, match=r"2\.json: this log of a Delta table is damaged"):
        read(tmp_path)


@pytest.mark.parametrize("names", [("a.warc.gz", "a.warc.wet.gz"), ("1/warc/a.warc", "1/wet/a.warc.wet")])
def test_a_warc_beside_its_wet(tmp_path, names):
    for name in names:
        saved(tmp_path / name, "WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: 4\r\n\r\nPage\r\n\r\n")
    reading = read(tmp_path)
    assert (reading.texts, reading.corpus.ignored) == (["Page"], [names[0]])


def test_our_review_sheet_and_search_results(tmp_path):
    saved(tmp_path / "a.jsonl", LINES)
    sheet = pd.DataFrame({"item": ["v1-0123abcd-001"], "label": [""], "text": [RECORDS[0]["text"]]})
    sheet.to_excel(tmp_path / "review.xlsx", index=False)
    saved(tmp_path / "hits.csv", "id,url,before,match,after,text\n1,a.example,a b,c,d e,a b c d e\n")
    reading = read(tmp_path)
    assert (reading.rows, reading.corpus.ignored) == (ROWS, ["hits.csv", "review.xlsx"])
    assert read(tmp_path / "hits.csv").texts == ["a b c d e"]
