"""Documents carry the fields that a run asks for, and say where each record came from."""

import numpy as np
import pandas as pd
import pytest
from datasets import Dataset

from ccaudit_core.errors import InputError
from tests.support.readers import lines, read, saved

RECORDS = [
    {
        "id": f"doc-{number}",
        "text": "This page is plainly written in the English language.",
        "url": f"https://www.site{number}.co.uk/page",
        "metadata": {"dump": f"crawl-{number}", "date": f"201{number}-05-06", "size": number},
        "quality": {"score": number / 2, "size": 0},
    }
    for number in range(3)
]


@pytest.fixture(params=["jsonl", "parquet", "csv", "arrow", "frame"])
def source(request, tmp_path):
    path = tmp_path / f"a.{request.param}"
    match request.param:
        case "jsonl":
            saved(path, lines(RECORDS))
        case "parquet":
            pd.DataFrame(RECORDS).to_parquet(path)
        case "csv":
            pd.json_normalize(RECORDS).to_csv(path, index=False)
        case "arrow":
            Dataset.from_list(RECORDS).save_to_disk(path)
        case "frame":
            return pd.DataFrame(RECORDS)
    return path


def test_fields_by_path_by_bare_name_and_derived(source):
    expected = {
        "metadata.dump": ["crawl-0", "crawl-1", "crawl-2"],
        "Dump": ["crawl-0", "crawl-1", "crawl-2"],
        "site": [f"www.site{number}.co.uk" for number in range(3)],
        "domain": [f"site{number}.co.uk" for number in range(3)],
        "year": [2010, 2011, 2012],
        "published_year": [None] * 3,
        "detected_language": ["en"] * 3,
    }
    reading = read(source, fields=[*expected, "score"])
    assert {name: reading.field(name) for name in expected} == expected
    assert list(map(float, reading.field("score"))) == [0, 0.5, 1]
    assert reading.column("record_id") == ["doc-0", "doc-1", "doc-2"]


def test_a_bare_name_must_be_unique(source):
    with pytest.raises(InputError, match=r"one of metadata\.size, quality\.size"):
        read(source, fields=["size"])


def test_an_unknown_field_lists_those_found(source):
    with pytest.raises(InputError, match=r"no field is named licence\. Give --by .*metadata\.dump.*domain"):
        read(source).corpus.require_field("licence", "--by")


def test_a_field_of_late_records_is_known(tmp_path):
    path = saved(tmp_path / "a.jsonl", lines([{"text": "a"}] * 1500 + [{"text": "b", "reason": "short"}]))
    assert read(path).corpus.has_field("reason")


def test_a_files_own_field_comes_before_the_derived_one(tmp_path):
    records = [{"text": "a", "url": "http://a.org/", "domain": "law"}, {"text": "b", "url": "http://b.org/"}]
    assert read(saved(tmp_path / "a.jsonl", lines(records)), fields=["domain"]).field("domain") == [
        "law",
        None,
    ]


def test_fields_and_places_follow_a_subset_and_a_new_text(tmp_path):
    [documents] = read(saved(tmp_path / "a.jsonl", lines(RECORDS)), fields=["dump", "*"]).batches
    some = documents.where(np.array([False, True, True])).with_text(["x", "y"])
    assert (some.field("dump"), some.field("*")) == (["crawl-1", "crawl-2"], RECORDS[1:])
    assert (some.record_id, some.file, some.number) == (["doc-1", "doc-2"], ["a.jsonl"] * 2, [2, 3])


def test_each_text_file_is_its_own_first_record(tmp_path):
    for name in ("a.txt", "b.txt"):
        saved(tmp_path / name, "words")
    reading = read(tmp_path)
    assert (reading.column("file"), reading.column("number")) == (["a.txt", "b.txt"], [1, 1])
