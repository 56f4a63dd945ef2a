"""Folders, globs and addresses."""

import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from upath import UPath

from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.ledger.reading import STARTED
from ccaudit_core.readers import contents
from tests.support.cluster import bucket
from tests.support.readers import RECORDS, ROWS, lines, read, saved, serving

BYSTANDERS = {
    ".cache/a.jsonl": lines(RECORDS),
    "._a.jsonl": b"\0\5",
    "LICENSE": "Free",
    "README.txt": "About",
    "about.md": "About",
    "built/" + STARTED: "{}",
    "built/a.jsonl": lines(RECORDS),
    "dataset_info.json": '{"description": "Some words"}',
    "figure.png": b"\x89PNG\0",
    "settings.json": '{"size": 3}',
}


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "corpus [2019] é"
    saved(folder / "a.jsonl", lines(RECORDS[:2]))
    saved(folder / "more" / "b.csv", "Content,URL,date\n" + ",".join(ROWS[2]))
    for name, content in BYSTANDERS.items():
        saved(folder / name, content)
    return folder


def test_what_is_no_part_of_the_corpus_is_listed_and_not_read(folder):
    reading = read(folder)
    assert reading.rows == ROWS
    assert [(file.name, file.text_field) for file in reading.corpus.files] == [
        ("a.jsonl", "text"),
        ("more/b.csv", "Content"),
    ]
    assert set(reading.corpus.ignored) == {"".join(name.partition("/")[:2]) for name in BYSTANDERS}


def test_globs(folder):
    assert read(folder / "*.jsonl").rows == ROWS[:2]
    assert read(folder / "**" / "*.csv").rows == ROWS[2:]
    assert read(folder / "**" / "*").rows == ROWS


def test_every_way_of_typing_a_path_is_one_corpus(folder, monkeypatch):
    monkeypatch.chdir(folder)
    corpora = [read(path).corpus for path in (".", "more/..", f"{folder}/")]
    assert {(corpus.name, corpus.location) for corpus in corpora} == {(folder.name, str(folder.resolve()))}
    assert read("a.jsonl").corpus.name == "a"


def write_output(out):
    names = ["tables/examples.csv", "datasheet.md", "card/README.md"]
    for name in [*names, "answers.yaml", ".ccaudit.lock"]:
        saved(out / name, "text\nAn excerpt\n")
    saved(out / ".ccaudit-output.json", json.dumps({"files": {name: [] for name in names}}))


@pytest.mark.parametrize("out", [".", "more", "datasheet"])
def test_output_inside_the_corpus_changes_nothing(folder, out):
    before = read(folder).corpus
    write_output(folder / out)
    reading = read(folder)
    assert (reading.rows, reading.corpus.files, reading.corpus.ignored) == (
        ROWS,
        before.files,
        before.ignored,
    )
    assert read(folder / "**" / "*.csv").rows == ROWS[2:]


def test_our_own_datasheet_is_no_corpus(tmp_path):
    write_output(tmp_path)
    with pytest.raises(InputError, match="own output"):
        read(tmp_path)


def test_an_empty_file_among_others_is_counted(folder):
    saved(folder / "c.jsonl", "")
    assert read(folder).log.examples == ["c.jsonl: file with no records"]


def test_other_storage(tmp_path):
    root = UPath(f"memory://{tmp_path.name}")
    (root / "part" / "a.jsonl").write_bytes(lines(RECORDS))
    assert read(str(root)).rows == read(f"{root}/*/*.jsonl").rows == ROWS


@pytest.mark.parametrize("address", ["s3://bucket/a", "hf://owner/name", "hf://datasets/owner/name/*.json"])
def test_offline_refuses_remote_addresses(address, monkeypatch):
    monkeypatch.setattr("ccaudit_core.net.network.is_loopback", lambda _: False)
    with serving(lambda _: (404, {}, b"")) as (endpoint, asked):
        for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "HF_ENDPOINT"):
            monkeypatch.setenv(name, endpoint)
        with pytest.raises(Unavailable, match=r"127\.0\.0\.1 cannot be reached offline"):
            read(address)
    assert not asked


def test_a_failing_address_is_one_line():
    with (
        serving(lambda _: (404, {}, b"")) as (address, _),
        pytest.raises(Unavailable, match=r"a\.jsonl: not found"),
    ):
        read(f"{address}/a.jsonl")


def test_s3(monkeypatch):
    with bucket("readers", monkeypatch):
        root = UPath("s3://readers/corpus")
        for name, records in [
            ("a/0.jsonl", RECORDS[:1]),
            ("a/1.jsonl", RECORDS[1:2]),
            ("b/0.jsonl", RECORDS[2:]),
        ]:
            (root / name).write_bytes(lines(records))
        (root / "_temporary/0.jsonl").write_bytes(lines(RECORDS))
        assert read(str(root)).rows == read(f"{root}/").rows == read(f"{root}/*").rows == ROWS
        assert read(f"{root}/*/0.jsonl").rows == ROWS[::2]
        assert read(f"{root}/b/0.jsonl").rows == ROWS[2:]
        with pytest.raises(InputError, match="no such file"):
            read(f"{root}/c")


def test_files_past_those_inspected_are_read_alike(tmp_path, monkeypatch):
    saved(tmp_path / "0.jsonl", lines(RECORDS[:1]))
    saved(
        tmp_path / "1.jsonl",
        lines({"body" if key == "text" else key: each[key] for key in each} for each in RECORDS[1:]),
    )
    saved(tmp_path / "2.jsonl", "")
    assert read(tmp_path).rows == ROWS
    monkeypatch.setattr(contents, "FILES_INSPECTED", 1)
    reading = read(tmp_path)
    assert (reading.rows, [each.split(":")[0] for each in reading.log.examples]) == (
        ROWS,
        ["1.jsonl", "2.jsonl"],
    )
    saved(tmp_path / "3.jsonl", lines([{"question": "Why so?", "answer": "Just so."}]))
    with pytest.raises(InputError, match=r"3\.jsonl: cannot tell which field"):
        read(tmp_path)


@pytest.mark.parametrize("inspected", [1, 200])
def test_an_odd_file_counts_the_same_whoever_looks_at_it(tmp_path, monkeypatch, inspected):
    monkeypatch.setattr(contents, "FILES_INSPECTED", inspected)
    pq.write_table(pa.Table.from_pylist(RECORDS[1:]), parquet := io.BytesIO())
    saved(tmp_path / "a.jsonl", lines(RECORDS[:1]))
    saved(tmp_path / "b.jsonl.gz", gzip.compress(lines(RECORDS))[:12])
    saved(tmp_path / "c.parquet.gz", gzip.compress(parquet.getvalue()))
    saved(tmp_path / "d.txt", page := '{"Braces": open this page')
    reading = read(tmp_path, skip_bad=True)
    assert reading.rows == [(page, None, None), *ROWS]
    assert reading.log.examples == ["b.jsonl.gz: the file is cut off, file skipped"]
    with pytest.raises(InputError, match=r"b\.jsonl\.gz, byte 12: the file is cut off"):
        read(tmp_path)
