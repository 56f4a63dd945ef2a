"""Bad input is one clear line, or with skip_bad a count."""

import bz2
import gzip
import json
import lzma
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard

from ccaudit_core.errors import InputError
from ccaudit_core.readers import batching, limits, streams
from ccaudit_core.readers.corpus import open_corpus
from ccaudit_core.readers.shards import ReadOptions
from tests.support.readers import lines, read, saved

TEXTS = [random.Random(number).randbytes(200).hex() for number in range(2000)]
LINES = lines({"text": text} for text in TEXTS)
GOOD = b'{"text": "good"}\n'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", GOOD + b"\n{oops\n" + GOOD, "line 3: the record is not valid JSON"),
        ("a.json", b'{"text": "cut\n' + GOOD * 2, "line 1: the record is not valid JSON"),
        ("a.jsonl", GOOD * 2 + b"[1]\n", "line 3: the record is not a JSON object"),
        ("a.jsonl", GOOD * 2 + b'{"text": [1]}', "line 3: the text field does not hold text"),
        ("a.jsonl", GOOD * 2 + b'{"a":' * 100_000, "line 3: the JSON nests too deeply"),
        ("a.json", b"[" + GOOD + b"," + GOOD + b"," + b"[" * 100_000, "line 3: the JSON nests too deeply"),
        ("a.json", b"[" + GOOD + b"," + GOOD, "line 3: the JSON array is cut off"),
        ("a.csv", b"id,text\n1,good\n2,one, two\n3,good\n", "line 3: the row has more cells"),
        ("a.csv", b"id,text\n1,good\nstray\n3,good\n", "line 3: the row has fewer cells"),
        ("a.csv", b'id,text\n1,good\n2,good\n3,"open\n4,lost\n', "line 4: a quoted cell is not closed"),
    ],
    ids=range(10),
)
def test_a_bad_record(tmp_path, name, content, message):
    path = saved(tmp_path / name, content)
    with pytest.raises(InputError, match=f"^{name}, {message}.*--skip-bad"):
        read(path)
    reading = read(path, skip_bad=True)
    assert (reading.texts, reading.log.counts.total()) == (["good", "good"], 1)
    assert message in reading.log.examples[0]


@pytest.mark.parametrize(
    "compress",
    [gzip.compress, zstandard.compress, lambda b: lzma.compress(b, preset=0), lambda b: bz2.compress(b, 1)],
)
def test_a_cut_off_file(tmp_path, compress):
    whole = compress(LINES)
    for cut in (len(whole) // 2, len(whole) - 1):
        path = saved(tmp_path / "a.jsonl.gz", whole[:cut])
        with pytest.raises(InputError, match=rf"a.jsonl.gz, byte {cut:,}: the file is cut off"):
            read(path)
        reading = read(path, skip_bad=True)
        assert len(reading.texts) > 500
        assert TEXTS[: len(reading.texts)] == reading.texts
        assert reading.log.counts == {"the file is cut off, rest of the file skipped": 1}


def test_a_wrong_checksum(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        read(saved(tmp_path / "a.jsonl.gz", gzip.compress(LINES)[:-8] + b"\1" * 8))


def test_damaged_parquet(tmp_path):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": TEXTS}), path, row_group_size=500, write_page_checksum=True)
    whole = path.read_bytes()
    saved(path, whole[:-50_000] + b"x" * 99 + whole[-50_000 + 99 :])
    with pytest.raises(InputError, match="row 1501: the row lies in a damaged part"):
        read(path)
    saved(tmp_path / "b.parquet", whole[:-9])
    reading = read(tmp_path, skip_bad=True)
    assert (reading.texts, sorted(reading.log.counts.values())) == (TEXTS[:1500], [1, 500])
    with pytest.raises(InputError, match=r"b\.parquet: the file is cut off"):
        read(tmp_path / "b.parquet")


def test_irregular_records_are_counted(tmp_path):
    texts = [None, float("nan"), "", " \n", "a\ud83d b", "\ud83d\ude00"]
    records = [
        *({"text": text} for text in texts),
        {},
        {"text": "x", "url": "a\udc00", "date": "soon", "ip": "?"},
    ]
    reading = read(saved(tmp_path / "a.jsonl", lines(records)))
    assert reading.texts == ["", " \n", "a\ufffd b", "😀", "x"]
    assert reading.rows[-1] == ("x", "a\ufffd", None)
    assert reading.log.counts == {
        batching.NO_TEXT: 3,
        batching.EMPTY: 2,
        batching.MENDED: 2,
        batching.UNKNOWN_DATE: 1,
        batching.UNKNOWN_ADDRESS: 1,
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", b""),
        ("a.jsonl", b"\n\n"),
        ("a.json", b"[]"),
        ("a.csv", b"text,url\n"),
        ("a.txt", b""),
        ("a.png", b"\x89PNG"),
    ],
)
def test_an_empty_corpus(tmp_path, name, content):
    for source in (saved(tmp_path / name, content), tmp_path):
        with pytest.raises(InputError, match="no documents found"):
            read(source)


def test_a_missing_path(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.jsonl: no such file"):
        read(tmp_path / "nowhere.jsonl")
    with pytest.raises(InputError, match="no file matches"):
        read(tmp_path / "*.jsonl")


def test_size_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 100)
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 2000)
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 1000)
    records = [
        {"text": text} for text in ("a", "é" * 100 + "b" * 800, "é" * 100 + "c" * 801, "d" * 5000, None)
    ]
    reading = read(saved(tmp_path / "a.jsonl", lines(records)), skip_bad=True)
    assert [len(text) for text in reading.texts] == [1, 900]
    assert [example[:30] for example in reading.log.examples] == [
        "a.jsonl, line 3: the document ",
        "a.jsonl, line 4: the record is",
        "a.jsonl, line 5: null or missi",
    ]
    with pytest.raises(InputError, match="the record is over the limit"):
        read(saved(tmp_path / "a.json", json.dumps(records[3:])))


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress, bz2.compress])
def test_the_decompression_ratio(tmp_path, monkeypatch, compress):
    path = saved(tmp_path / "a.jsonl.gz", compress(lines([{"text": "a" * 500_000}])))
    assert len(read(path).texts[0]) == 500_000
    monkeypatch.setattr(limits, "RATIO_FREE_BYTES", 100_000)
    with pytest.raises(InputError, match="inflates to over 200 times"):
        open_corpus(path, ReadOptions(), workers=1)


def test_the_nesting_limit_is_the_stated_one(tmp_path):
    def nested(depth):
        return saved(
            tmp_path / "a.jsonl", '{"text": "x", "a": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"
        )

    assert read(nested(limits.MAX_JSON_DEPTH)).texts == ["x"]
    with pytest.raises(InputError, match="nests too deeply"):
        read(nested(limits.MAX_JSON_DEPTH + 1))
