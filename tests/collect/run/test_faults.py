"""Whatever the source or the machine does, the result is a clean run's, or says what is pending."""

import errno
import json
import shutil
import time
from itertools import count
from random import Random

import pandas as pd
import pytest

import ccaudit
from ccaudit_collect.pages.verdict import PageVerdict
from ccaudit_collect.stages import fetch
from ccaudit_core.errors import CcauditError, Unavailable
from ccaudit_core.files import scratch, storage
from ccaudit_core.filters.study import EXTRACTION_FAILED
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger import files as ledger_files
from tests.support.crawl_replica import QUICK, results, table, wet_path, write_study


def pending(corpus):
    return json.loads((corpus / "manifest.json").read_bytes())["collection"]["pending"]


def fail(server, suffix, fault):
    server.fault = lambda method, path, byte_range: fault if path.endswith(suffix) else None


def test_a_fifth_of_requests_failing_changes_nothing(collect, clean, server, tmp_path):
    server.fail_at_random(0.2, seed=1)
    collect(tmp_path, source=server.url)
    assert results(tmp_path) == results(clean)
    assert sum(bool(each.fault) for each in server.requests) > 5


def test_a_finished_run_asks_for_nothing_again(collect, clean, server, tmp_path):
    collect(tmp_path, source=server.url)
    server.requests.clear()
    collect(tmp_path, source=server.url)
    assert not server.requests and results(tmp_path) == results(clean)


@pytest.mark.parametrize(
    ("suffix", "fault", "files", "pages"),
    [
        (wet_path(2019, 1), "cut", 1, 0),
        ("2019-18/segments/0/warc/part-2.warc.gz", "403", 0, 5),
        ("2020-18/indexes/cluster.idx", "404", 0, 2),
        ("2020-18/indexes/cdx-00000.gz", "ignored_range", 0, 2),
    ],
)
def test_what_cannot_be_had_is_pending_until_the_next_run(
    collect, clean, server, tmp_path, suffix, fault, files, pages
):
    fail(server, suffix, fault)
    with pytest.raises(Unavailable, match=f"{files} WET files and {pages} pages .* pending .*{suffix}"):
        collect(tmp_path, source=server.url)
    assert (pending(tmp_path)["files"], pending(tmp_path)["pages"]) == (files, pages)
    assert "work pending" in str(ccaudit.status(tmp_path))
    totals = pd.read_csv(tmp_path / "trend_rates.csv").query("aggregation_level == 'all'")
    assert totals["pending_wet_files"].sum() == files and totals["pending_hits"].sum() >= pages
    # The cut file has four records and five hits, and counts for neither.
    assert list(totals.iloc[0][["docs_scanned", "candidate_hits"]]) == [14 - 4 * files, 14 - 5 * files]

    fail(server, suffix, None)
    collect(tmp_path, source=server.url)
    assert results(tmp_path) == results(clean)
    assert len(set(server.served(".wet.gz"))) == len(server.served(".wet.gz"))
    assert len(set(server.served(".warc.gz"))) == len(server.served(".warc.gz"))


def test_a_ban_that_never_lifts_stops_the_run_and_keeps_what_it_had(collect, clean, server, tmp_path):
    def ban_after_three_files(method, path, byte_range):
        return "403" if len(server.served(".wet.gz")) >= 3 else None

    server.fault = ban_after_three_files
    with pytest.raises(Unavailable, match=r"2 WET files and 10 pages .*still refuses us after 12 pauses"):
        collect(tmp_path, source=server.url)
    assert set(table(tmp_path, "hits")["missing"].dropna()) == {"pending"}


def test_a_run_outlasts_a_ban_that_is_longer_than_all_its_retries(collect, clean, server, tmp_path):
    requests = QUICK | {"attempts": 7, "first_wait_seconds": 0.001}
    settings = {"triage": {"domain_cap": 2}, "scan": {"background_one_in": 1}, "requests": requests}

    def ban_after_two_pages(method, path, byte_range):
        refused = [each.time for each in server.requests if each.fault]
        is_banned = time.monotonic() < refused[0] + 1 if refused else len(server.served(".warc.gz")) >= 2
        return "403" if is_banned else None

    server.fault = ban_after_two_pages
    collect(
        tmp_path / "c", source=server.url, study=write_study(tmp_path / "s.yaml", [2019, 2020], **settings)
    )
    assert results(tmp_path / "c") == results(clean)
    assert 0 < sum(bool(each.fault) for each in server.requests) < 40


def test_a_page_that_fails_the_extractor_costs_that_page_and_is_named(collect, tmp_path, monkeypatch, caplog):
    examine = fetch.examine_isolated
    failure = PageVerdict((EXTRACTION_FAILED,), {EXTRACTION_FAILED: "crashed the extractor"})
    monkeypatch.setattr(
        fetch, "examine_isolated", lambda page, *rest: failure if "kept" in page.url else examine(page, *rest)
    )
    collected = collect(tmp_path, years=2020)
    assert collected.documents == 1 and "https://kept.org/a" in caplog.text
    missing = pd.read_csv(tmp_path / "collection/missing_pages.csv").iloc[0]
    assert list(missing[["url", "cause"]]) == [
        "https://kept.org/a",
        "extraction_failed:crashed the extractor",
    ]


def test_a_disk_that_fills_at_any_write_loses_nothing(collect, clean, tmp_path, monkeypatch):
    """Every write goes through `atomic_write`, which names its draft with `uuid4`."""
    random, name_draft, stops = Random(2), scratch.uuid.uuid4, 0

    def fill_up():
        if next(writes) == limit:
            raise OSError(errno.ENOSPC, "No space left on device")
        return name_draft()

    monkeypatch.setattr(scratch, "uuid", type("uuid", (), {"uuid4": staticmethod(fill_up)}))
    for limit in sorted(random.randrange(4, 50) for _ in range(6)):  # noqa: B007
        writes = count()
        try:
            collect(tmp_path)
        except OSError:
            stops += 1
    monkeypatch.undo()
    collect(tmp_path)
    assert stops > 3 and results(tmp_path) == results(clean)


def test_damaged_files_are_mended_and_changed_tables_are_kept(collect, clean, tmp_path):
    corpus = shutil.copytree(clean, tmp_path / "corpus")
    for folder in ("ledger", *(f".ccaudit/collect/{stage}" for stage in ("scans", "pages", "index"))):
        file = min((corpus / folder).rglob("*.parquet"))
        file.write_bytes(file.read_bytes().replace(b"PAR1", b"PAR0"))
    (corpus / "trend_rates.csv").write_bytes(b"my own notes")
    collect(corpus)
    [kept] = corpus.glob("trend_rates.changed-*.csv")
    assert results(corpus) == results(clean) | {kept.name: b"my own notes"}
    assert Ledger.open(corpus).shards and ledger_files.finished(storage.locate(corpus), "trend_rates.csv")


def test_a_second_run_on_one_corpus_is_refused(collect, tmp_path):
    with (
        storage.exclusive(storage.locate(tmp_path)),
        pytest.raises(CcauditError, match="another ccaudit run"),
    ):
        collect(tmp_path)
