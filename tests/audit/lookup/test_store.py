"""The look-up store outlives kills, damage and releases."""

import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from ccaudit_audit.lookup import store
from ccaudit_core.errors import CcauditError, InputError
from tests.support.wayback_replica import SILENCE, archived, measure, pages, write_corpus

VERSION_1 = Path(__file__).parents[2] / "formats/version_1/lookup"


def test_a_killed_run_keeps_its_answers_and_its_lock_blocks_nobody(wayback, tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", pages(20))
    stalled = threading.Event()
    wayback.faults = [archived("20150601")] * 7
    wayback.reply = lambda url: stalled.set() or SILENCE
    options = ["--corpus", str(corpus), "--wayback-url", wayback.endpoint, "--rate", "1e6", "--workers", "1"]
    with subprocess.Popen([sys.executable, "-m", "ccaudit", "lookup", *options]) as first_run:
        try:
            assert stalled.wait(120)
            with pytest.raises(CcauditError, match="another ccaudit run"):
                wayback.look_up(corpus)
        finally:
            first_run.kill()
    facts = measure(corpus, "first_archived").facts["first_archived"]
    assert (facts["sampled"], facts["answered"]) == (20, 7)

    wayback.reply = lambda url: archived("20150601")
    assert wayback.look_up(corpus).archived == 20
    assert len(wayback.asked) == 20 + 1


@pytest.mark.parametrize("end", [b"", b"\x00\xff\x00"])
def test_a_damaged_last_line_costs_one_request(wayback, tmp_path, end):
    corpus = write_corpus(tmp_path / "c.jsonl", pages(5))
    wayback.look_up(corpus)
    path = store.wayback_journal(wayback.endpoint).path
    path.write_bytes(path.read_bytes()[:-20] + end)
    assert measure(corpus, "first_archived").facts["first_archived"]["answered"] == 4
    assert wayback.look_up(corpus).archived == wayback.look_up(corpus).archived == 5
    assert len(wayback.asked) == 6


def test_a_newer_format_is_refused_by_name_and_left_alone(wayback, tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", pages(2))
    wayback.look_up(corpus)
    path = store.wayback_journal(wayback.endpoint).path
    path.write_bytes(newer := path.read_bytes().replace(b'"version": 1', b'"version": 2'))
    with pytest.raises(InputError, match=f"{path.name}: it has format version 2"):
        wayback.look_up(corpus)
    reason = measure(corpus, "first_archived").sections["first_archived"].not_measured.reason
    assert f"{path.name}: it has format version 2" in reason and str(tmp_path) not in reason
    assert path.read_bytes() == newer


def test_a_store_of_version_1_is_found_and_read(tmp_path):
    """Never remake these files: they stand for the stores on users' machines."""
    shutil.copytree(VERSION_1 / "lookups", tmp_path / "cache/lookups")
    table = measure(VERSION_1 / "corpus.jsonl", "first_archived").tables["first_archived"]
    assert table[["year", "documents"]].to_numpy().tolist() == [
        ["2012", 2],
        ["2016", 1],
        ["never", 1],
        ["blocked", 1],
        ["pending", 1],
    ]
    outcomes = sorted(resolution.outcome for resolution in store.resolutions("custom").values())
    assert outcomes == ["failed", "no_such_host", "resolved", "resolved", "resolved", "resolved"]


def test_the_answers_about_a_collection_of_version_1_are_found_although_it_has_guessed_dates(tmp_path):
    formats = VERSION_1.parent
    shutil.copytree(formats / "lookups", tmp_path / "cache/lookups")
    assert (
        measure(formats / "corpus", "first_archived", variant="noclean")
        .tables["first_archived"]["documents"]
        .sum()
        == 71
    )
