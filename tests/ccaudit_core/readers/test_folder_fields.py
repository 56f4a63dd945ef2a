"""A folder named `key=value` gives that field to the records in it."""

import gzip

import pandas as pd
import pytest
from upath import UPath

from ccaudit_core.readers import contents, splitting
from tests.support.corpora import measure
from tests.support.readers import lines, read, saved

PAGE = lines([{"text": "A page."}])
FILES = {
    "0.jsonl": PAGE,
    "0.jsonl.gz": gzip.compress(PAGE),
    "0.part": PAGE,
    "0.csv": "text\nA page.\n",
    "0.txt": "A page.",
    "0.parquet": pd.DataFrame({"text": ["A page."]}).to_parquet(),
    "0.wet": "WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: 4\r\n\r\nPage\r\n\r\n",
}


@pytest.mark.parametrize("inspected", [1, 200])
@pytest.mark.parametrize("name", FILES)
def test_in_every_format(tmp_path, monkeypatch, name, inspected):
    monkeypatch.setattr(contents, "FILES_INSPECTED", inspected)
    for folder in ("lang=de/year=2019", "lang=en/year=2019", "lang=en/year=2020"):
        saved(tmp_path / folder / name, FILES[name])
    reading = read(tmp_path, fields=["Lang", "year"], where=("year < 2020",))
    assert (reading.field("Lang"), reading.field("year")) == (["de", "en"], [2019, 2019])


@pytest.mark.parametrize(
    ("folders", "values"),
    [
        (["x=-1", "x=10", "x=__HIVE_DEFAULT_PARTITION__"], [-1, 10, None]),
        (["x=01", "x=10"], ["01", "10"]),
        (["x=a%2Fb%20%C3%A9", "x=films.download", "y=1"], ["a/b é", "films.download", None]),
    ],
)
@pytest.mark.parametrize("protocol", ["file", "memory"])
def test_values(tmp_path, folders, values, protocol):
    root = tmp_path if protocol == "file" else UPath(f"memory://{tmp_path.name}")
    for folder in folders:
        saved(root / folder / "0.jsonl", PAGE)
    assert read(str(root), fields=["x"]).field("x") == values


def test_a_records_own_field_wins_and_folders_above_the_corpus_do_not_count(tmp_path):
    saved(tmp_path / "run=1/lang=en/0.jsonl", lines([{"text": "A page.", "lang": "cy"}]) + PAGE)
    reading = read(tmp_path / "run=1", fields=["lang"])
    assert (reading.field("lang"), reading.corpus.fields) == (["cy", "en"], ["text", "lang"])


def test_a_file_that_is_cut_into_spans(tmp_path, monkeypatch):
    monkeypatch.setattr(splitting, "MIN_SHARD_BYTES", 100)
    saved(tmp_path / "date=2019-04-25/0.jsonl", PAGE * 30)
    reading = read(tmp_path, workers=3)
    assert (len(reading.corpus.shards), reading.column("captured")) == (3, ["2019-04-25T00:00:00Z"] * 30)


def test_a_datasheet_is_broken_down_by_one(tmp_path):
    for language, count in (("de", 40), ("en", 60)):
        pages = ({"text": f"Page {n}.", "url": f"https://{language}{n}.org/"} for n in range(count))
        saved(tmp_path / f"lang={language}" / "0.jsonl", lines(pages))
    table = measure(tmp_path, "breakdown", by=["lang"]).tables["breakdown"]
    assert dict(zip(table["value"], table["documents"], strict=True)) == {"de": 40, "en": 60}
