import json
import shutil

import pandas as pd
import pytest
from typer.testing import CliRunner

import ccaudit
from ccaudit.cli import app
from ccaudit_core.errors import InputError, Unavailable
from tests.support.crawl_replica import results, table

LABELS = ["id", "url", "crawl", "year", "captured", "address", "published", "published_source"]


@pytest.fixture(scope="module")
def pointers(clean, tmp_path_factory):
    file = tmp_path_factory.mktemp("release") / "pointers.jsonl"
    ccaudit.export(clean, file, pointers=True, workers=1)
    return file


@pytest.fixture
def rebuild(pointers, crawl, tmp_path):
    def run(file=pointers, corpus=tmp_path / "rebuilt", source=crawl, **options):
        return ccaudit.rebuild(file, corpus, source=source, requests_per_second=5000, workers=1, **options)

    return run


def assert_same_study(first, second):
    columns = [*LABELS, "extracted_text", "study_terms", "study_groups"]
    pd.testing.assert_frame_equal(
        *(table(each).query("in_study")[columns].reset_index(drop=True) for each in (first, second))
    )
    for name in ("corpus_documents.parquet", "mentions.parquet"):
        tables = (pd.read_parquet(each / name) for each in (first, second))
        pd.testing.assert_frame_equal(
            *(each.drop(columns="source_corpus_path", errors="ignore") for each in tables)
        )


@pytest.mark.parametrize("name", ["p.jsonl.gz", "p.parquet"])
def test_a_rebuilt_corpus_equals_the_first(clean, rebuild, server, tmp_path, name):
    assert ccaudit.export(clean, tmp_path / name, pointers=True, workers=1) == 5
    result = rebuild(tmp_path / name, source=server.url)
    assert (result.ok, result.documents, len(server.requests)) == (True, 5, 5)
    assert_same_study(clean, tmp_path / "rebuilt")
    assert ccaudit.verify(tmp_path / "rebuilt", workers=1).ok


def test_the_real_mirror_is_rebuilt_through_the_command_line(shared, tmp_path):
    first, file, second, mirror = *(tmp_path / name for name in ("a", "p.jsonl.gz", "b")), shared / "mirror"
    for words in (
        ["collect", "--corpus", first, "--source", mirror, "--years", "2014", "--track", "corpus"],
        ["export", "--corpus", first, "--pointers", "--out", file],
        ["rebuild", file, "--corpus", second, "--source", mirror],
    ):
        assert CliRunner().invoke(app, [*map(str, words), "--workers", "1"]).exit_code == 0
    assert len(table(second)) > 20
    assert_same_study(first, second)


def test_a_rebuilt_corpus_exports_as_the_first_does_and_has_a_datasheet_by_group(clean, rebuild, tmp_path):
    rebuild()
    for name, corpus in (("a.jsonl", clean), ("b.jsonl", tmp_path / "rebuilt")):
        ccaudit.export(corpus, tmp_path / name, workers=1)
    assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "b.jsonl").read_bytes()
    [found] = ccaudit.search(tmp_path / "rebuilt", ".", limit=1, workers=1).documents["id"]
    assert ccaudit.search(tmp_path / "rebuilt", ids=found, workers=1).total == 1
    sheet = ccaudit.datasheet(
        tmp_path / "rebuilt", out=None, group="adhd", sections=["funnel", "triage_rules", "trend"], workers=1
    )
    assert list(sheet.tables["overview"]["documents"]) == [2]


def test_pointers_hold_no_text_and_follow_the_choice_of_documents(clean, pointers, tmp_path):
    assert "garden" in table(clean)["extracted_text"].str.cat() and "garden" not in pointers.read_text(
        "utf-8"
    )
    (tmp_path / "list.txt").write_text("big.org\n", encoding="utf-8")
    options = {"pointers": True, "without": [tmp_path / "list.txt"], "workers": 1}
    assert ccaudit.export(clean, tmp_path / "p.parquet", group="adhd", **options) == 2
    assert set(pd.read_parquet(tmp_path / "p.parquet")["url"]) == {"https://kept.org/a"}
    with pytest.raises(InputError, match="variant study"):
        ccaudit.export(clean, tmp_path / "q.parquet", variant="en", **options)


def test_a_withheld_page_is_never_fetched_and_a_later_removal_leaves_no_trace(rebuild, server, tmp_path):
    (tmp_path / "first.txt").write_text("big.org\nnobody.org\n", encoding="utf-8")
    result = rebuild(source=server.url, without=[tmp_path / "first.txt"])
    assert (result.documents, result.withheld, result.unmatched) == (3, 2, ["nobody.org"])
    (tmp_path / "second.txt").write_text("https://kept.org/a\n", encoding="utf-8")
    assert rebuild(source=server.url, without=[tmp_path / "second.txt"]).withheld == 4
    assert rebuild(source=server.url).documents == 1 and len(server.requests) == 3
    stored = [pd.read_parquet(file).to_csv() for file in (tmp_path / "rebuilt").rglob("*.parquet")]
    assert not any("kept.org" in each or "ADHD" in each for each in stored)


def test_pages_that_differ_or_are_gone_are_named_and_left_out(clean, rebuild, crawl, pointers, tmp_path):
    source = shutil.copytree(crawl, tmp_path / "source")
    next(source.glob("crawl-data/*2020*/segments/0/warc/part-1.warc.gz")).unlink()
    header, first, second, *rest = map(json.loads, pointers.read_text("utf-8").splitlines())
    place = {name: first[name] for name in ("warc_file", "warc_offset", "warc_length")}
    lines = [header, first | {"sha256": "0" * 64}, second | place, *rest]
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    result = rebuild(tmp_path / "p.jsonl", source=source)
    assert (result.ok, result.documents, result.differs, result.gone) == (False, 2, 2, 1)
    named = pd.read_csv(tmp_path / "rebuilt/missing_pages.csv")
    assert list(named["url"]) == [first["url"], second["url"], "https://=cmd.org/a"]


def test_a_rebuild_goes_on_where_it_was(rebuild, server, tmp_path):
    server.fault = lambda method, path, byte_range: "401" if "2020" in path else None
    assert rebuild(source=server.url).pending == 2
    server.fault = lambda *request: None
    assert rebuild(source=server.url).ok and len(server.served()) == 5
    rebuild(corpus=tmp_path / "at once")
    assert results(tmp_path / "rebuilt") == results(tmp_path / "at once")


def test_a_wrong_source_replaces_nothing(rebuild, tmp_path):
    rebuild()
    before = results(tmp_path / "rebuilt")
    shutil.rmtree(tmp_path / "rebuilt/.ccaudit")
    with pytest.raises(Unavailable, match="Check --source"):
        rebuild(source=tmp_path)
    assert results(tmp_path / "rebuilt") == before


@pytest.mark.parametrize(
    "change",
    [
        {"warc_file": "../outside.warc.gz"},
        {"warc_file": "crawl-data/CC-MAIN-2019-18/../../../outside.warc.gz"},
        {"warc_file": "http://127.0.0.1/crawl-data/CC-MAIN-2019-18/a.warc.gz"},
        {"warc_file": "/crawl-data/CC-MAIN-2019-18/a.warc.gz"},
        {"warc_file": "study.yaml"},
        {"crawl": "../.."},
        {"warc_offset": -1},
        {"warc_length": 10**12},
        {"terms": ["unknown"]},
        {"published": "soon"},
    ],
)
def test_a_pointer_can_name_nothing_outside_the_source(rebuild, pointers, server, tmp_path, change):
    header, first, *_ = map(json.loads, pointers.read_text("utf-8").splitlines())
    (tmp_path / "p.jsonl").write_text(f"{json.dumps(header)}\n{json.dumps(first | change)}", encoding="utf-8")
    with pytest.raises(InputError, match=r"p\.jsonl, line 2: "):
        rebuild(tmp_path / "p.jsonl", source=server.url)
    assert not server.requests and not (tmp_path / "rebuilt").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content[:-30], "line 6: this is damaged"),
        (lambda content: content.rstrip().rpartition(b"\n")[0], "written with 5 pointers, and now has 4"),
        (lambda content: content.partition(b"\n")[2], "lacks the header"),
        (lambda content: content.replace(b'"version":1', b'"version":2'), "newer ccaudit"),
        (lambda content: b"PAR1" + content, "damaged"),
    ],
)
def test_a_damaged_file_is_named(rebuild, pointers, tmp_path, damage, message):
    (tmp_path / "p.jsonl").write_bytes(damage(pointers.read_bytes()))
    with pytest.raises(InputError, match=message):
        rebuild(tmp_path / "p.jsonl")


def test_pointers_into_another_source_are_not_put_to_common_crawl(rebuild):
    with pytest.raises(InputError, match="Name it with --source"):
        rebuild(source=None)
