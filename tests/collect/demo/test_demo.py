import gzip
import json
import shutil

import pandas as pd
import pytest
from warcio import ArchiveIterator

import ccaudit
from ccaudit_collect.demo.crawl import write_crawls
from ccaudit_collect.demo.folders import refuse_others_work
from ccaudit_collect.demo.web import FOOTER
from ccaudit_core.errors import InputError
from ccaudit_core.text.urls import site_of

NEVER_TRIPPED = {"fetch_pending", "not_in_index", "extraction_failed", "no_main_text"}


def test_the_crawl_is_seeded_and_another_reader_can_read_it(tmp_path):
    def written(name):
        write_crawls(tmp_path / name, {2014: "MADE-UP-2014"}, 1)
        return {file.name: file.read_bytes() for file in (tmp_path / name).rglob("*.gz")}

    files = written("a")
    assert files == written("b")
    entry = json.loads(gzip.decompress(files["cdx-00000.gz"]).splitlines()[-1].split(b" ", 2)[2])
    with (tmp_path / "a" / entry["filename"]).open("rb") as file:
        file.seek(int(entry["offset"]))
        record = next(ArchiveIterator(file))
        assert record.rec_headers["WARC-Target-URI"] == entry["url"]
        assert FOOTER.encode() in record.content_stream().read()


def test_its_pages_are_made_up_and_trip_every_rule(demo_corpus):
    pages = pd.read_parquet(demo_corpus / "ledger")
    manifest = json.loads((demo_corpus / "manifest.json").read_bytes())
    assert set(pages["reasons"].explode().dropna()) == set(manifest["reasons"]) - NEVER_TRIPPED
    assert pages["raw_text"].str.contains(FOOTER).all()
    assert pages["url"].map(site_of).str.fullmatch(r".*\.example(\.com|\.org|\.net|\.edu)?").all()
    kept = pages[pages["in_study"]]
    assert len(kept) > 300
    assert kept["url"].map(site_of).nunique() >= 60
    assert set(kept["published_source"].dropna()) == {"stated", "guessed"}
    assert "made up" in (demo_corpus / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("corpus/notes.txt", "mine"),
        ("corpus/manifest.json", '{"format": "ccaudit-ledger", "collection": {"note": null}}'),
        ("datasheet/results.json", '{"run": {"manifest": null}}'),
        ("datasheet/thesis.docx", "mine"),
        ("datasheet", "a file"),
    ],
)
def test_it_refuses_folders_that_it_did_not_write(tmp_path, name, content):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content, encoding="utf-8")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(InputError, match="the demo did not write this"):
        ccaudit.demo(tmp_path)
    assert set(tmp_path.rglob("*")) == before


def test_it_may_replace_its_own_output(demo_corpus, demo_datasheet):
    _, out = demo_datasheet
    refuse_others_work(demo_corpus, out)
    with pytest.raises(InputError):
        refuse_others_work(out, demo_corpus)


def test_a_rerun_collects_nothing_again(demo_corpus, tmp_path):
    corpus = shutil.copytree(demo_corpus, tmp_path / "corpus")
    before = set(corpus.rglob("*.parquet"))
    ccaudit.demo(tmp_path, datasheet=False)
    assert set(corpus.rglob("*.parquet")) == before
