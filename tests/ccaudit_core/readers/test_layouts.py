"""Finding the text, URL and dates among a corpus's fields."""

import gzip
import json
from datetime import date

import pandas as pd
import pytest

from ccaudit_core.errors import InputError
from ccaudit_core.readers import batching
from ccaudit_core.readers.dates import WRITING_YEARS, timestamp
from tests.support.readers import lines, read, saved

REAL = [
    ("c4/en-redpajama-1.jsonl.gz", "text", "meta.url", "2019-04-24T02:17:53Z"),
    ("c4/en-train-head.jsonl.gz", "text", "url", "2019-04-25T12:57:54Z"),
    ("c4/en-validation-head.json.gz", "text", "url", "2019-04-21T18:54:04Z"),
    ("other-corpora/dolma-cccc.jsonl.gz", "text", "metadata.warc_url", "2019-07-17T12:15:59Z"),
    ("other-corpora/fineweb-edu.jsonl.gz", "text", "metadata.url", "2024-02-27T17:51:56Z"),
    ("other-corpora/oscar.jsonl.gz", "content", "warc_headers.warc-target-uri", "2021-09-16T12:04:08Z"),
    ("other-corpora/pile-chunks.jsonl.gz", "contents", None, None),
    ("other-corpora/redpajama-v1-cc.jsonl.gz", "text", None, None),
    ("other-corpora/redpajama-v2.jsonl.gz", "raw_content", "url", "2023-01-26T21:47:59Z"),
]


@pytest.mark.parametrize(("name", "text_field", "url_field", "first_capture"), REAL)
def test_real_layouts_need_no_option(shared, name, text_field, url_field, first_capture):
    reading = read(shared / name)
    with gzip.open(shared / name) as file:
        assert reading.texts == [json.loads(line)[text_field] for line in file]
    assert (reading.corpus.files[0].url_field, reading.rows[0][2]) == (url_field, first_capture)
    assert all(bool(url) == bool(url_field) == bool(captured) for _, url, captured in reading.rows)


def test_real_folders_of_mixed_layouts(shared):
    assert len(read(shared / "c4").texts) == 4_443
    assert len(read(shared / "other-corpora").texts) == 3_821


@pytest.mark.parametrize(
    ("record", "url"),
    [
        ({"id": "http://a.example/"}, "http://a.example/"),
        ({"id": "a.example", "source": "s3://bucket/key"}, None),
        ({"url": "a.example/", "metadata": {"warc_url": "<http://a.example/>"}}, "http://a.example/"),
        ({"Page URL": "a.example/x"}, "a.example/x"),
        ({"metadata.url": "http://a.example/"}, "http://a.example/"),
        ({"author": {"url": "http://author.example/"}}, None),
    ],
)
def test_the_url_is_the_page_s_own(tmp_path, record, url):
    assert read(saved(tmp_path / "a.jsonl", lines([{"text": "x"} | record]))).column("url") == [url]


def test_fields_that_start_late(tmp_path):
    late = {"text": "x", "meta": {"url": "http://a.example/", "ip": "192.0.2.1", "published": "3 May 2018"}}
    reading = read(saved(tmp_path / "a.jsonl", lines([{"text": "x", "meta": None}] * 1500 + [late])))
    found = [reading.column(name)[-1] for name in ("url", "address", "published")]
    assert found == ["http://a.example/", "192.0.2.1", "2018-05-03"]


@pytest.mark.parametrize("fields", [("question", "answer"), ("body", "content")])
def test_an_ambiguous_layout_lists_its_fields(tmp_path, fields):
    path = saved(
        tmp_path / "a.jsonl", lines([{fields[0]: "one two", fields[1]: "three four", "m": {"n": 1}}])
    )
    with pytest.raises(InputError, match=rf"a.jsonl.*--text-field.*{fields[0]}, {fields[1]}, m.n"):
        read(path)
    assert read(path, text_field=fields[1].upper()).texts == ["three four"]


def test_named_fields(tmp_path):
    path = saved(tmp_path / "a.jsonl", lines([{"page": {"story": "Once upon", "from": "a.example"}}]))
    assert read(path, url_field="page.from").rows == [("Once upon", "a.example", None)]
    with pytest.raises(InputError, match=r"named link.*--url-field.*page\.story, page\.from"):
        read(path, url_field="link")
    with pytest.raises(InputError, match=r"named tale.*--text-field"):
        read(path, text_field="tale")


def test_a_table_with_no_header_does_not_lose_its_first_row(tmp_path):
    with pytest.raises(InputError, match="--text-field"):
        read(saved(tmp_path / "a.csv", "The first document is here\nAnd so is the second\n"))


@pytest.mark.parametrize(
    "value",
    [
        *(
            "2019-04-25 12:57:54",
            "2019-04-25T14:57:54.123+02:00",
            " 2019-04-25 12:57:54 UTC",
            "20190425125754",
        ),
        *(
            "Thu, 25 Apr 2019 12:57:54 GMT",
            "25.04.2019 12:57:54",
            "4/25/2019 12:57:54 PM",
            "2019/04/25 12:57:54",
        ),
        *(1556197074, 1556197074000, "1556197074.5", 1556197074000000000, 20190425125754, 43580.540208),
    ],
)
def test_spellings_of_one_moment(value):
    assert timestamp(value) == "2019-04-25T12:57:54Z"


@pytest.mark.parametrize("form", [int, str])
def test_a_calendar_time_in_digits_is_not_taken_for_unix_time(form):
    assert timestamp(form(2019042512)) == "2019-04-25T12:00:00Z"
    assert timestamp(form(201904251257)) == "2019-04-25T12:57:00Z"
    assert timestamp(form(20190425125754123), years=WRITING_YEARS) == "2019-04-25T12:57:54Z"


@pytest.mark.parametrize("form", [int, str])
@pytest.mark.parametrize("year", [1913, 1960, 1968, 1976])
def test_every_day_of_an_early_year_in_unix_milliseconds(form, year):
    for day in pd.date_range(f"{year}-01-01", f"{year}-12-31"):
        assert timestamp(form(day.value // 10**6), years=WRITING_YEARS) == f"{day:%Y-%m-%d}T00:00:00Z"


@pytest.mark.parametrize(
    ("day", "time", "is_possible"),
    [
        ("2019-04-25", "12:57:54", True),
        ("2020-02-29", "23:59:59", True),
        ("2019-02-29", "12:00:00", False),
        ("2019-13-45", "12:00:00", False),
        ("2019-04-25", "25:00:00", False),
        ("1970-01-01", "00:00:00", False),
        ("9999-12-31", "00:00:00", False),
    ],
)
def test_a_date_in_our_own_spelling_is_judged_as_in_any_other(day, time, is_possible):
    ours = f"{day}T{time}Z"
    assert timestamp(ours) == timestamp(f"{day} {time}+00:00") == (ours if is_possible else None)


@pytest.mark.parametrize(
    "value", ["2019", "2019-04", "April 2019", "soon", "2019-13-45", 0, -1, True, [1], "9" * 99]
)
def test_what_is_no_whole_date_is_not_made_one(value):
    assert timestamp(value) is None
    assert timestamp(date(2019, 4, 25)) == "2019-04-25T00:00:00Z"


@pytest.mark.parametrize(
    ("other", "expected"),
    [("25/04/2019", "2019-04-03T00:00:00Z"), ("04/25/2019", "2019-03-04T00:00:00Z"), ("04/04/2019", None)],
)
def test_day_and_month_follow_the_rest_of_the_file(tmp_path, other, expected):
    reading = read(saved(tmp_path / "a.csv", f"text,date\na,03/04/2019\nb,{other}\n"))
    assert reading.column("captured")[0] == expected
    assert reading.log.counts[batching.AMBIGUOUS_DATE] == (expected is None)
