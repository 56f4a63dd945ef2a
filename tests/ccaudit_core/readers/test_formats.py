"""The same documents, however they were saved."""

import bz2
import codecs
import csv
import gzip
import io
import json
import lzma

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard

from ccaudit_core.errors import InputError
from ccaudit_core.readers import streams
from tests.support.readers import RECORDS, ROWS, lines, read, saved

LINES = lines(RECORDS)


def table(header=("text", "url", "timestamp"), rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header, *rows])
    return out.getvalue()


FORMS = {
    "plain.jsonl": LINES,
    "lines.json": LINES.rstrip(),
    "windows.jsonl": codecs.BOM_UTF8 + b"\r\n" + LINES.replace(b"\n", b"\r\n \r\n"),
    "old-mac.jsonl": LINES.replace(b"\n", b"\r"),
    "notepad.jsonl.txt": LINES,
    "part-00000": LINES,
    "members.JSONL.GZ": gzip.compress(LINES[:50]) + gzip.compress(LINES[50:]) + b"\0" * 9,
    "unpacked-by-a-browser.jsonl.gz": LINES,
    "frames.jsonl.zst": zstandard.compress(LINES[:50]) + zstandard.compress(LINES[50:]),
    "a.jsonl.xz": lzma.compress(LINES),
    "a.jsonl.bz2": bz2.compress(LINES),
    "array.jsonl": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2),
    "objects.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "pandas.json": pd.DataFrame(RECORDS).to_json(),
    "columns.json": json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
    "plain.csv": table(),
    "all-crlf.csv": table(lineterminator="\n").replace("\n", "\r\n"),
    "excel.csv": "\ufeffsep=;\r\n" + table((" Text", "URL ", "Timestamp"), delimiter=";") + ";;\r\n",
    "titled.csv": "My corpus,,\r\nExported,2024\r\n\r\n" + table(),
    "spaced.csv": "text, url, timestamp\n"
    + table(quoting=csv.QUOTE_ALL).partition("\n")[2].replace('","', '", "'),
    "indexed.csv": pd.DataFrame(RECORDS).to_csv(),
    "tabs.tsv.gz": gzip.compress(table(delimiter="\t").encode()),
    "excel-text.txt": table(delimiter="\t"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_documents(tmp_path, name):
    reading = read(saved(tmp_path / "données à moi" / name, FORMS[name]))
    assert (reading.rows, reading.log.counts) == (ROWS, {})


def test_typed_tables(tmp_path):
    frame = pd.DataFrame(RECORDS).assign(timestamp=lambda f: pd.to_datetime(f.timestamp).dt.tz_localize(None))
    frame.to_excel(tmp_path / "a.xlsx", startrow=2, index=False)
    frame.to_parquet(tmp_path / "b.parquet")
    unmarked = pa.Table.from_pylist(
        [{key: value.encode() for key, value in each.items()} for each in RECORDS]
    )
    pq.write_table(unmarked, tmp_path / "c.parquet")
    assert read(tmp_path).rows == ROWS * 3


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.csv"])
def test_records_that_span_blocks(tmp_path, monkeypatch, name):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 301)
    texts = [f'{number} é😀\\"\n' * (number * 7 % 90 + 1) for number in range(60)] + ["long " * 40_000]
    records = [{"text": text, "seen": True} for text in texts]
    forms = {"a.json": json.dumps(records), "a.jsonl": lines(records), "a.csv": table(["text"], zip(texts))}
    assert read(saved(tmp_path / name, forms[name])).texts == texts


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("bare.tsv", 'id\ttext\n1\t"Stop," she said.\n2\t5" of rain\n', ['"Stop," she said.', '5" of rain']),
        ("unclosed.tsv", 'id\ttext\n1\t"Stop\n2\tGo\n', ['"Stop', "Go"]),
        ("one.csv", 'text\n"a; b, c"\nd; e\n', ["a; b, c", "d; e"]),
        ("one-german.csv", "text\na, b\nc, d, e\n", ["a, b", "c, d, e"]),
        ("own-crlf.csv", 'text\n"a\r\nb"\n', ["a\r\nb"]),
        ("indexed.csv", ",text\n0,One page\n1,Another page\n", ["One page", "Another page"]),
        ("separators.jsonl", '{"text": "a\u2028b\x85c"}\n' * 2, ["a\u2028b\x85c"] * 2),
        ("strings.json", '["one", "two"]', ["one", "two"]),
        ("windows.txt", "\ufeffOne\r\nTwo", ["One\nTwo"]),
    ],
)
def test_text_is_kept_exactly(tmp_path, name, content, texts):
    assert read(saved(tmp_path / name, content)).texts == texts


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "text\nCafé\n"), ("a.jsonl", '{"text": "Café"}\n'), ("a.json", '["Café"]'), ("a.txt", "Café")],
)
def test_another_encoding_must_be_stated(tmp_path, name, content, encoding):
    path = saved(tmp_path / name, content.encode(encoding))
    with pytest.raises(InputError, match=rf"{name}.*not UTF-8.*--encoding"):
        read(path)
    assert read(path, encoding=encoding).texts == ["Café"]


def test_a_wrongly_stated_encoding_garbles_nothing(tmp_path):
    path = saved(tmp_path / "a.csv", "text\nCafé\n")
    with pytest.raises(InputError, match="is UTF-8, not cp1252"):
        read(path, encoding="cp1252")
    with pytest.raises(InputError, match="--encoding klingon is not known"):
        read(path, encoding="klingon")
