import gzip
import json
from datetime import UTC, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import ccaudit
from ccaudit.cli import app
from ccaudit_core.readers import splitting
from tests.support.made_up_pages import read_lines, snapshot

HOSTS = ["a.example.org", "b.example.org", "example.org", "notexample.org", "c.example.net"]
RECORDS = [
    {
        "id": f"-r{n}",
        "body": f"Page {n} é.",
        "url": f"https://{host}/p/{n}",
        "meta": {"score": n / 3, "tags": ["x"]},
    }
    for n, host in enumerate(HOSTS)
]


def write(path, records=RECORDS):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


def export(corpus, out, **options):
    return ccaudit.export(corpus, out, text_field="body", workers=1, **options)


def test_records_come_out_unchanged(tmp_path):
    odd = [
        {
            "body": "Odd.",
            "big": 2**70 + 1,
            "none": None,
            "nested": [{"a": [1, 2.0]}],
        }
    ]
    (
        write(tmp_path / "in" / "a.jsonl"),
        write(tmp_path / "in" / "b.jsonl", [*odd, {"body": "Big.", "big": 2**70 + 1}]),
    )
    before = snapshot(tmp_path / "in")
    out = tmp_path / "out.jsonl.gz"
    assert export(tmp_path / "in", out) == 7
    found = [json.loads(line) for line in gzip.decompress(out.read_bytes()).splitlines()]
    assert found == [*RECORDS, *odd, {"body": "Big.", "big": 2**70 + 1}]
    assert snapshot(tmp_path / "in") == before and {each.name for each in tmp_path.iterdir()} == {
        "in",
        out.name,
    }


def test_parquet_keeps_its_types(tmp_path):
    table = pa.table(
        {
            "body": ["One.", "Two."],
            "score": pa.array([0.1, None], pa.float32()),
            "seen": pa.array([datetime(2020, 1, 2, tzinfo=UTC), None], pa.timestamp("ms", "UTC")),
            "raw": [b"\xff", b""],
            "tags": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int8())),
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    export(tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").equals(pq.read_table(tmp_path / "in.parquet"))
    export(tmp_path / "in.parquet", tmp_path / "out.jsonl")
    assert read_lines(tmp_path / "out.jsonl")[0]["seen"] == "2020-01-02T00:00:00+00:00"


def test_parquet_gets_the_fields_of_every_file_or_a_refusal(tmp_path):
    (
        write(tmp_path / "in" / "a.jsonl"),
        write(tmp_path / "in" / "b.jsonl", [{"body": "x", "meta": {"late": 1}}]),
    )
    export(tmp_path / "in", tmp_path / "out.parquet")
    rows = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert rows[1]["meta"] == RECORDS[1]["meta"] | {"late": None} and rows[-1]["meta"]["late"] == 1
    write(tmp_path / "in" / "c.jsonl", [{"body": "x", "meta": "words"}])
    with pytest.raises(ccaudit.InputError, match=r"End --out in \.jsonl\.gz"):
        export(tmp_path / "in", tmp_path / "mixed.parquet")
    assert not (tmp_path / "mixed.parquet").exists()


def test_a_data_frame_is_a_corpus_too(tmp_path):
    export(pd.DataFrame(RECORDS), tmp_path / "out.jsonl")
    assert read_lines(tmp_path / "out.jsonl") == RECORDS


def test_the_order_does_not_depend_on_the_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(splitting, "MIN_SHARD_BYTES", 1000)
    records = [{"text": f"Page {n} " * 300} for n in range(1500)]
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress(write(tmp_path / "plain", records).read_bytes()))
    ccaudit.export(tmp_path / "in.jsonl.gz", tmp_path / "out.jsonl", workers=3)
    assert read_lines(tmp_path / "out.jsonl") == records


def test_what_search_lists_is_left_out_and_counted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "in.jsonl", [*RECORDS, {"body": None}])
    (tmp_path / "more.txt").write_text("gone.example\n")
    reading = ["--corpus", "in.jsonl", "--text-field", "body", "--workers", "1"]
    found = CliRunner().invoke(app, ["search", *reading, "Page [12]", "--format", "csv"])
    (tmp_path / "found.csv").write_text(found.stdout, "utf-8")
    lists = ["--without", "found.csv", "--without", "more.txt"]
    assert CliRunner().invoke(
        app, ["export", *reading, *lists, "--skip-bad", "--out", "out.jsonl"]
    ).stdout.splitlines() == [
        "Wrote 3 documents to out.jsonl.",
        "  1 x null or missing text, skipped",
        "Left out 2 listed documents.",
        "1 list entry matched nothing: gone.example",
    ]


@pytest.mark.parametrize(
    ("corpus", "out"), [("in/a.jsonl", "in/a.jsonl"), ("in", "in/new/b.jsonl"), ("in/*.jsonl", "in/b.jsonl")]
)
def test_the_copy_is_never_put_into_the_corpus(tmp_path, corpus, out):
    write(tmp_path / "in" / "a.jsonl")
    with pytest.raises(ccaudit.InputError, match="among the corpus's own files"):
        export(tmp_path / corpus, tmp_path / out, overwrite=True)


def test_an_entry_outside_the_slice_is_not_said_to_be_missing_from_the_corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "in.jsonl")
    (tmp_path / "list.txt").write_text("a.example.org\n")
    reading = ["--corpus", "in.jsonl", "--text-field", "body", "--where", "score > 0", "--workers", "1"]
    said = CliRunner().invoke(app, ["export", *reading, "--without", "list.txt", "--out", "out.jsonl"]).stdout
    assert "matched nothing among the documents that meet --where: a.example.org" in said
