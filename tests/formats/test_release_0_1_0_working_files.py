"""A folder that the first release collected is brought up to date without a new scan."""

import shutil
from pathlib import Path

import pytest

import ccaudit
from ccaudit_core.errors import InputError
from tests.support.crawl_replica import results, table
from tests.support.file_server import serving

FIXTURE = Path(__file__).parent / "version_1" / "with_working_files"


def test_it_opens_whole_and_is_brought_up_to_date_without_a_new_scan(tmp_path):
    def kept():
        return set(table(corpus).query("in_study")["url"])

    corpus = shutil.copytree(FIXTURE / "corpus", tmp_path / "corpus")
    assert ccaudit.verify(corpus, workers=1).ok
    assert kept() == {"https://kept.example/a", "https://talk.example/viewtopic.php?t=1"}
    with serving(FIXTURE / "crawl") as server:
        options = {"source": server.url, "requests_per_second": 5000, "workers": 1}
        with pytest.raises(InputError, match=r"an earlier ccaudit.*--overwrite"):
            ccaudit.collect(corpus, **options)
        assert ccaudit.collect(corpus, dry_run=True, **options).estimate.most.pages == 2
        ccaudit.collect(corpus, overwrite=True, **options)
        assert not server.served(".wet.gz") and not server.served("cluster.idx")
        ccaudit.collect(tmp_path / "fresh", study=corpus / "study.yaml", **options)
    assert kept() == {"https://kept.example/a", "https://shop.example/a"}
    assert results(corpus) == results(tmp_path / "fresh")


def test_a_pointers_file_of_version_1_is_rebuilt(tmp_path):
    """Never remake the file: it stands for those that users have published."""
    pointers = FIXTURE.parents[1] / "pointers_version_1" / "pointers.jsonl"
    assert ccaudit.rebuild(pointers, tmp_path, source=FIXTURE / "crawl", workers=1).ok
    assert list(table(tmp_path)["url"]) == ["https://kept.example/a", "https://shop.example/a"]
