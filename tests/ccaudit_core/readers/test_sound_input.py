"""Sound files of less common kinds are read, and what is no corpus is called by its name."""

import gzip
import os
import sys
import zlib

import brotli
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
import zstandard

from ccaudit_core.errors import InputError
from ccaudit_core.readers import batching, responses
from ccaudit_core.readers.fields import WHOLE_RECORD
from ccaudit_core.readers.user_files import read_entries, read_records
from tests.support.readers import RECORDS, ROWS, lines, read, saved

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'4d' * 32}\nsize 123456\n"
TABLE = pa.Table.from_pylist(RECORDS)


def parquet(tmp_path, table):
    pq.write_table(table, tmp_path / "a.parquet")
    return tmp_path / "a.parquet"


@pytest.mark.parametrize(
    "kind",
    [
        pa.large_string(),
        pa.string_view(),
        pa.binary(),
        pa.large_binary(),
        pa.dictionary(pa.int8(), pa.string()),
    ],
    ids=str,
)
def test_every_kind_of_string_column(tmp_path, kind):
    table = TABLE.cast(pa.schema([(name, kind) for name in TABLE.schema.names]))
    assert read(parquet(tmp_path, table)).rows == ROWS


@pytest.mark.parametrize(
    "kind",
    [
        pa.map_(pa.string(), pa.string()),
        pa.map_(pa.binary(), pa.binary()),
        pa.struct([(name, pa.large_binary()) for name in ("url", "timestamp")]),
        pa.json_(),
    ],
    ids=str,
)
def test_every_kind_of_nested_column(tmp_path, kind):
    nested = [{name: record[name] for name in ("url", "timestamp")} for record in RECORDS]
    values = lines(nested).decode().splitlines() if kind == pa.json_() else nested
    table = pa.table({"text": TABLE["text"], "metadata": pa.array(values, kind)})
    reading = read(parquet(tmp_path, table), fields=["url"])
    assert (reading.rows, reading.field("url")) == (ROWS, [row[1] for row in ROWS])


def test_a_32_bit_score_is_the_number_that_was_saved(tmp_path):
    spans = pa.array([[[0, 5, 0.91]]], pa.large_list(pa.list_(pa.float32())))
    table = pa.table({"text": ["a"], "score": pa.array([0.91], pa.float32()), "quality_signals.x": spans})
    reading = read(parquet(tmp_path, table), fields=["score", "x"])
    assert reading.field("score") == reading.field("x") == [0.91]


@pytest.mark.parametrize("kind", [pa.timestamp("ms"), pa.timestamp("ms", "UTC"), pa.date64()], ids=str)
@pytest.mark.parametrize("is_nested", [False, True])
def test_an_impossible_date_costs_only_that_date(tmp_path, kind, is_nested):
    dates = pa.array([18_000 * 86_400_000, 9_000_000 * 86_400_000], kind)
    columns = {"meta": pa.StructArray.from_arrays([dates], ["date"])} if is_nested else {"date": dates}
    reading = read(parquet(tmp_path, pa.table({"text": ["a", "b"], **columns})))
    assert (reading.texts, reading.column("years")) == (["a", "b"], [2019, None])
    assert reading.log.examples == [f"a.parquet, row 2: {batching.UNKNOWN_DATE}"]


@pytest.mark.parametrize("name", ["a.feather", "a.arrow"])
def test_feather(tmp_path, name):
    pa.feather.write_feather(TABLE, tmp_path / name, chunksize=2)
    assert read(tmp_path).rows == ROWS


def test_whole_records_come_as_they_are_stored(tmp_path):
    line = b'{"text":"caf\\u00e9", "big": 123456789012345678901234567890, "x": 1.10}'
    [record] = read(saved(tmp_path / "a.jsonl", line + b"\r\n"), fields=[WHOLE_RECORD]).field(WHOLE_RECORD)
    assert (record.stored, record["big"]) == (line, 123456789012345678901234567890)
    table = TABLE.append_column("score", pa.array([0.1, None, 3], pa.float32()))
    records = read(parquet(tmp_path, table), fields=[WHOLE_RECORD]).field(WHOLE_RECORD)
    assert pa.Table.from_batches(record.stored for record in records) == table


CODINGS = {
    "br": brotli.compress,
    "gzip": gzip.compress,
    "X-GZIP": gzip.compress,
    "zstd": zstandard.compress,
    "deflate": zlib.compress,
    "Deflate": lambda body: zlib.compress(body, wbits=-15),
    "gzip, br": lambda body: brotli.compress(gzip.compress(body)),
    "identity": bytes,
}


def response(coding, body):
    block = (
        f"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Encoding: {coding}\r\n\r\n".encode() + body
    )
    return b"WARC/1.0\r\nWARC-Type: response\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n" % (len(block), block)


@pytest.mark.parametrize("coding", CODINGS)
def test_content_encodings(tmp_path, coding):
    text = "A page of plain text. " * 20
    content = response(coding, CODINGS[coding](text.encode())) + response(coding, text.encode())
    assert read(saved(tmp_path / "a.warc", content)).texts == [text, text]


def test_a_body_that_is_cut_off_is_counted(tmp_path):
    body = brotli.compress(bytes(range(256)) * 9)[:-9]
    reading = read(saved(tmp_path / "a.warc", response("br", body)))
    assert (reading.texts, reading.log.counts) == ([], {f"{responses.UNREADABLE.what}, skipped": 1})


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "a.jsonl.gz", "a.csv", "a.txt"])
def test_a_git_lfs_pointer_is_named(tmp_path, name):
    path = saved(tmp_path / name, POINTER)
    for reader, source in [(read, path), (read, tmp_path), (read_entries, path), (read_records, path)]:
        with pytest.raises(InputError, match=r"Git LFS pointer.*git lfs pull"):
            reader(source)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such names")
def test_a_file_name_that_is_not_utf8(tmp_path):
    path = saved(tmp_path / os.fsdecode(b"caf\xe9.jsonl"), lines(RECORDS))
    for source in (path, tmp_path):
        assert set(read(source).column("file")) == {"caf\\xe9.jsonl"}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_named_pipe_is_never_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe.jsonl")
    saved(tmp_path / "a.jsonl", lines(RECORDS))
    assert read(tmp_path).corpus.ignored == ["pipe.jsonl"]
    for reader in (read, read_entries):
        with pytest.raises(InputError, match="this is a pipe"):
            reader(tmp_path / "pipe.jsonl")
