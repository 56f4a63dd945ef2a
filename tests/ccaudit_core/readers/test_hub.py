"""The Hub's addresses and other remote files, against a loopback Hub: what is read, and what is fetched."""

import csv
import gzip
import os
import random
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ccaudit
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.readers import inspection, remote_files, splitting
from ccaudit_core.readers.corpus import open_corpus
from ccaudit_core.readers.fields import UNIT
from ccaudit_core.readers.shards import ReadOptions
from ccaudit_core.readers.user_files import read_records
from tests.support.hub import serving_hub
from tests.support.readers import RECORDS, ROWS, lines, read, saved
from tests.support.samples import measure

REPOSITORY = Path(__file__).parents[3]
C4_CARD = """---
configs:
- config_name: en
  data_files:
  - {split: train, path: en/c4-train.*.json.gz}
  - {split: validation, path: en/c4-validation.*.json.gz}
- config_name: realnewslike
  data_files: realnewslike/*.json.gz
---
"""
FILTERED_CARD = "---\nconfigs:\n- {config_name: default, data_files: a.parquet, columns: [text]}\n---\n"
TYPED_CARD = """---
configs:
- config_name: default
  data_files: data/*
  features: [{name: text, dtype: string}, {name: n, dtype: int64}]
---
"""
# The command line, ended at the first attempt to look up any other host.
ONLY_LOOPBACK = """
import os, sys
def guard(event, details):
    if event == "socket.getaddrinfo" and details[0] not in ("127.0.0.1", b"127.0.0.1"):
        print("Asked for", details[0], file=sys.stderr, flush=True)
        os._exit(9)
sys.addaudithook(guard)
from ccaudit.cli import main
main()
"""
TEXTS = [random.Random(number).randbytes(1000).hex() for number in range(3000)]
LONG = [{"text": text, "n": number} for number, text in enumerate(TEXTS)]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("hub")
    saved(root / "allenai/c4/README.md", C4_CARD)
    for name, records in [
        ("train.0", RECORDS[:1]),
        ("validation.0", RECORDS[:2]),
        ("validation.1", RECORDS[2:]),
    ]:
        saved(root / f"allenai/c4/en/c4-{name}.json.gz", gzip.compress(lines(records)))
    saved(root / "allenai/c4/realnewslike/c4-train.0.json.gz", gzip.compress(lines(RECORDS[1:])))
    saved(root / "owner/bare/data/train-00000-of-00001.jsonl", lines(RECORDS[:2]))
    saved(root / "owner/bare/data/test-00000-of-00001.jsonl", lines(RECORDS[2:]))
    saved(root / "owner/single/pages.jsonl", lines(RECORDS))
    saved(root / "owner/named/train.jsonl", lines(RECORDS[:1]))
    saved(root / "owner/named/dev.jsonl", lines(RECORDS[1:]))
    saved(root / "owner/typed/README.md", TYPED_CARD)
    saved(root / "owner/typed/data/old/0.jsonl", lines(RECORDS))
    for number in range(10):
        saved(root / f"owner/typed/data/{number}.jsonl", lines(LONG[number : number + 1]))
    saved(root / "owner/filtered/README.md", FILTERED_CARD)
    pq.write_table(pa.Table.from_pylist(RECORDS), root / "owner/filtered/a.parquet")
    for number in range(120):
        saved(root / f"owner/many/{number:03}.jsonl", lines(LONG[number : number + 1]))
    saved(root / "owner/long/a.jsonl", lines(LONG))
    saved(root / "owner/long/b.jsonl.gz", gzip.compress(lines(LONG), 1))
    table = pa.Table.from_pylist(LONG)
    pq.write_table(table, root / "owner/long/c.parquet", row_group_size=100)
    pq.write_table(
        table.append_column("html", table["text"]), root / "owner/long/wide.parquet", row_group_size=100
    )
    return root


@pytest.fixture
def hub(root, monkeypatch):
    monkeypatch.setattr(remote_files, "FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.setattr(splitting, "MIN_SHARD_BYTES", 100_000)
    with serving_hub(root) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        yield hub


@pytest.mark.parametrize(
    ("address", "rows"),
    [
        ("hf://allenai/c4?config=en", ROWS[:1]),
        ("hf://datasets/allenai/c4@v1?split=validation&config=en", ROWS),
        ("hf://allenai/c4?config=realnewslike&revision=v1", ROWS[1:]),
        ("hf://datasets/allenai/c4/realnewslike", ROWS[1:]),
        ("hf://datasets/allenai/c4@main/en/c4-validation.?.json.gz", ROWS),
        ("hf://datasets/allenai/c4/**/*train*", ROWS),
        ("hf://datasets/allenai/c4/en/c4-train.0.json.gz", ROWS[:1]),
        ("hf://owner/bare", ROWS[:2]),
        ("hf://owner/bare?split=test", ROWS[2:]),
        ("hf://owner/single", ROWS),
        ("hf://owner/named", ROWS[:1]),
        ("hf://owner/named?split=validation", ROWS[1:]),
    ],
)
def test_addresses(hub, address, rows):
    assert read(address).rows == rows


def test_splits_that_are_not_read_are_named(hub, caplog):
    caplog.set_level("INFO", "ccaudit")
    read("hf://owner/named")
    assert "Reading only the split train. Add split= to choose among train, validation." in caplog.messages


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("hf://allenai/c4", "several configs. Add config= with one of en, realnewslike"),
        ("hf://allenai/c4?config=de", "no config is named de"),
        ("hf://allenai/c4?config=en&split=dev", "train, validation"),
        ("hf://owner/named?split=dev", "no split is named dev. Add split= with one of train, validation"),
        ("hf://owner/single?split=test", "one of train"),
        ("hf://allenai/c4?part=1", "Write it as"),
        ("hf://datasets/allenai/c4/en/*.csv", "no file matches"),
        ("hf://datasets/allenai/c4/de/*.csv", "not found"),
        ("hf://allenai/c4@v2", "not found"),
        ("hf://owner/private", "HF_TOKEN"),
    ],
)
def test_wrong_addresses(hub, address, message):
    with pytest.raises((InputError, Unavailable), match=message):
        read(address)


def command(hub, tmp_path, *words):
    settings = {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0", "HF_HOME": str(tmp_path / "home")}
    return subprocess.run(
        [sys.executable, "-c", ONLY_LOOPBACK, *words, "--workers", "1", "--offline"],
        env=os.environ | settings,
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )


def documented_commands():
    pages = [REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    return sorted(set(re.findall(r"^ccaudit \w+ --corpus '?(hf://[^' \n]+)", text, re.MULTILINE)))


@pytest.mark.parametrize("address", documented_commands())
def test_every_documented_address_through_the_command_line(hub, tmp_path, address):
    done = command(hub, tmp_path, "search", "--corpus", address, ".", "--count")
    assert done.returncode == 0, done.stderr
    assert re.match(r"[1-9]", done.stdout)


def test_a_config_with_settings_is_left_to_datasets(hub, tmp_path):
    done = command(hub, tmp_path, *shlex.split("search --corpus hf://owner/filtered . --format csv"))
    assert [row["url"] for row in csv.DictReader(done.stdout.splitlines())] == [""] * 3, done.stderr


def test_only_one_file_is_looked_at_before_the_work(hub):
    corpus = open_corpus("hf://datasets/owner/many/*.jsonl", ReadOptions(), workers=2)
    assert (len(corpus.files), {name for name, _ in hub.sent}) == (120, {"000.jsonl"})
    assert read("hf://datasets/owner/many/*.jsonl").texts == TEXTS[:120]


@pytest.mark.parametrize("name", ["a.jsonl", "b.jsonl.gz", "c.parquet", "wide.parquet"])
def test_each_needed_byte_is_fetched_about_once(hub, root, name):
    reading = read(f"hf://datasets/owner/long/{name}", workers=8, fields=["n"])
    assert (reading.texts, reading.field("n")) == (TEXTS, list(range(len(TEXTS))))
    assert len(reading.corpus.shards) == (1 if name.endswith(".gz") else 8)
    assert hub.bytes_sent < 1.1 * (root / "owner/long" / name.replace("wide", "c")).stat().st_size


def test_a_slow_filter_is_tried_on_a_sample_without_fetching_the_corpus_twice(hub, root):
    for number in range(30):
        pages = [{"text": f"{number} {text}"} for text in TEXTS[:100]]
        saved(root / f"owner/thirty/{number}.jsonl", lines(pages))
    results = measure("hf://datasets/owner/thirty/*", "funnel", filters=[lambda text: True], sample=310)
    assert "one document in 10" in results.run["filters"][0]["method"]
    assert 240 < results.tables["stages"]["judged"][0] < 360
    assert hub.bytes_sent < 1.1 * sum(file.stat().st_size for file in (root / "owner/thirty").iterdir())


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_file_on_the_web(hub, honours_ranges):
    hub.honours_ranges = honours_ranges
    assert read(f"{hub.url}/store/owner/long/b.jsonl.gz", workers=8).texts == TEXTS
    assert hub.tokens == {None}


def test_the_token_goes_to_the_hub(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    read("hf://allenai/c4?config=en")
    assert "Bearer made-up" in hub.tokens


@pytest.mark.parametrize("fault", [403, 429, 500, "cut"])
@pytest.mark.parametrize("name", ["b.jsonl.gz", "c.parquet"])
def test_a_transport_error_is_retried_and_never_skipped(hub, name, fault):
    address, seen = f"hf://datasets/owner/long/{name}", set()

    def once_each(path, first):
        is_new = (path, first) not in seen
        seen.add((path, first))
        return fault if is_new else None

    hub.fault = once_each
    reading = read(address, skip_bad=True)
    assert (reading.texts, reading.log.counts) == (TEXTS, {})
    hub.fault = lambda path, first: fault if path.endswith(name) and 1_000_000 < first < 3_000_000 else None
    with pytest.raises(Unavailable, match=f"{name} could not be fetched"):
        read(address, skip_bad=True)


def test_a_part_is_drawn_before_any_file_is_opened(hub):
    small, large = (read("hf://datasets/owner/many/*", fields=[UNIT], read=share) for share in ("5%", "20%"))
    assert set(small.field(UNIT)) == set(small.corpus.drawn.drawn) < set(large.corpus.drawn.drawn)
    assert {name for name, _ in hub.sent} == set(large.corpus.drawn.drawn)
    assert {shard.key for shard in small.corpus.shards} < {shard.key for shard in large.corpus.shards}


@pytest.mark.parametrize("name", ["a.jsonl", "c.parquet"])
def test_a_large_file_is_drawn_in_pieces(root, name):
    small, large = (
        read(root / "owner/long" / name, fields=[UNIT, "n"], read=share) for share in ("10%", "50%")
    )
    assert set(small.field(UNIT)) == set(small.corpus.drawn.drawn)
    assert set(small.texts) < set(large.texts)
    assert len(large.texts) == len(set(large.texts)) == pytest.approx(len(TEXTS) / 2, rel=0.05)
    assert large.column("number") == [number + 1 for number in large.field("n")]


def test_a_config_that_only_declares_types_is_read_from_the_files_that_it_names(hub):
    assert read("hf://owner/typed").texts == TEXTS[:10]
    assert len(read("hf://owner/typed", read="30%").texts) == 3


@pytest.mark.parametrize(
    ("groups", "unit"),
    [([3000] * 4, "file"), ([1000, 50, 700, 50], "file"), ([25] * 4, "part of a file")],
    ids=["one group a file", "uneven groups", "small groups"],
)
def test_a_draw_of_remote_parquet_holds_and_fetches_what_it_says(hub, root, monkeypatch, groups, unit):
    monkeypatch.setattr(splitting, "MIN_REMOTE_PIECE_BYTES", 100_000)
    monkeypatch.setattr(inspection, "SAMPLE_RECORDS", 10)
    folder = root / f"owner/groups-{groups[0]}"
    folder.mkdir()
    for number, rows in enumerate(groups):
        pq.write_table(pa.table({"text": TEXTS}), folder / f"{number}.parquet", rows, write_statistics=False)
    for seed in range(5):
        hub.sent.clear()
        reading = read(f"hf://owner/{folder.name}", read="10%", seed=seed)
        drawn = reading.corpus.drawn.described()
        assert drawn["unit"] == unit
        assert len(reading.texts) == pytest.approx(drawn["share"] * 4 * len(TEXTS), rel=0.01)
        assert hub.bytes_sent == pytest.approx(drawn["share"] * drawn["stored_bytes"], rel=0.4)


def test_a_piece_holds_its_rows_also_where_a_large_row_group_was_not_foreseen(hub, root, monkeypatch):
    monkeypatch.setattr(splitting, "MIN_REMOTE_PIECE_BYTES", 100_000)
    monkeypatch.setattr(splitting, "FOOTERS_READ", 1)
    (root / "owner/unforeseen").mkdir()
    for number, rows in enumerate([25, 3000]):
        pq.write_table(pa.table({"text": TEXTS}), root / f"owner/unforeseen/{number}.parquet", rows)
    reading = read("hf://owner/unforeseen", fields=[UNIT], read="25%")
    rows = {name: len(unit.part.span(len(TEXTS))) for name, unit in reading.corpus.drawn.drawn.items()}
    assert Counter(reading.field(UNIT)) == rows
    assert any(name.startswith("1.parquet#") for name in rows)


def test_a_file_of_the_users_own_may_be_on_the_web(hub):
    assert read_records(f"{hub.url}/store/owner/bare/data/test-00000-of-00001.jsonl") == RECORDS[2:]


def test_build_fetches_once_and_its_corpus_can_be_read_from_the_hub(hub, root, tmp_path):
    blocklist = saved(tmp_path / "list.txt", "rat")
    ccaudit.build(
        "hf://allenai/c4?config=en&split=validation", root / "owner/built", blocklist=blocklist, workers=1
    )
    fetched = Counter(name for name, _ in hub.sent if name.endswith(".gz"))
    assert sorted(fetched.values()) == [1, 1]
    words = ("search", "--corpus", "hf://owner/built", "--variant", "any", ".", "--count")
    assert command(hub, tmp_path, *words).stdout == "3\n"
    hub.fault = lambda path, _: 403 if path.endswith(".parquet") else None
    assert re.fullmatch(r"(?s)(?!.*Traceback).*could not be fetched.*", command(hub, tmp_path, *words).stderr)


def test_offline_also_forbids_a_file_of_the_users_own(hub, root, monkeypatch):
    monkeypatch.delenv("CCAUDIT_OFFLINE")
    monkeypatch.setattr("ccaudit_core.net.network.is_loopback", lambda _: False)
    with pytest.raises(Unavailable, match="cannot be reached offline"):
        ccaudit.search(root / "owner/bare", blocklist=f"{hub.url}/store/allenai/c4/README.md", offline=True)
    assert not hub.asked


def test_the_hub_is_asked_once_for_a_file_unless_its_store_serves_an_address_only_once(hub):
    address = "hf://datasets/owner/long/c.parquet"
    assert read(address).texts == TEXTS
    assert sum("/resolve/" in path for path in hub.asked) == 1
    refused = []

    def only_after_a_redirect(path, _):
        if path.startswith("/store/") and "/resolve/" not in hub.asked[-2]:
            refused.append(path)
            return 403
        return None

    hub.fault = only_after_a_redirect
    assert (read(address).texts, len(refused)) == (TEXTS, 1)
