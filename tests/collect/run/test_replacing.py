"""Changed settings: what they cost, and that no run loses what the folder held."""

import shutil

import pandas as pd
import pytest

import ccaudit
from ccaudit_collect.outputs import manifest
from ccaudit_core.errors import InputError, Unavailable
from tests.support.crawl_replica import results, table, write_study

SETTINGS = {"triage": {"domain_cap": 2}, "scan": {"background_one_in": 1}}


@pytest.fixture
def corpus(clean, tmp_path):
    return shutil.copytree(clean, tmp_path / "corpus")


@pytest.fixture
def edited(tmp_path):
    return lambda years=(2019, 2020), **keys: write_study(tmp_path / "edited.yaml", years, **SETTINGS | keys)


def test_overwrite_with_one_year_keeps_the_others(collect, clean, corpus, edited, tmp_path):
    collect(corpus, years=2020, track="trend", overwrite=True)
    assert results(corpus) == results(clean)
    looser = edited(triage={"url_denylist": ["nothing"]})
    collect(corpus, study=looser, years=2020, overwrite=True)
    collect(tmp_path / "fresh", study=looser)
    assert results(corpus) == results(tmp_path / "fresh") != results(clean)


def test_the_old_corpus_stays_while_the_source_is_unreachable(collect, server, edited, tmp_path):
    collect(corpus := tmp_path / "corpus", source=server.url)
    before, study = results(corpus), edited(pages={"extraction": {"include_tables": True}})
    server.fault = lambda *request: "503"
    with pytest.raises(Unavailable, match="stays as it was"):
        collect(corpus, study=study, source=server.url, overwrite=True)
    assert results(corpus) == before and ccaudit.status(corpus).finished
    server.fault = lambda *request: None
    assert collect(corpus, study=study, source=server.url, overwrite=True).documents == 5


def test_the_old_corpus_stays_if_the_run_stops_just_before_its_end(
    collect, clean, corpus, edited, monkeypatch
):
    def stop(*_):
        raise KeyboardInterrupt

    study = edited(pages={"quality": {"min_doc_words": 9999}})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(manifest, "warnings_of", stop)
        collect(corpus, study=study, overwrite=True)
    assert results(corpus) == results(clean) and ccaudit.verify(corpus, workers=1).ok
    assert collect(corpus, study=study, overwrite=True).documents == 0
    assert ccaudit.verify(corpus, workers=1).ok and not list((corpus / ".ccaudit/next").rglob("*.*"))


def test_a_copy_without_working_files_is_not_emptied_by_a_source_that_fails(collect, clean, corpus, server):
    shutil.rmtree(corpus / ".ccaudit")
    server.fault = lambda method, path, byte_range: "404" if path.endswith(".warc.gz") else None
    with pytest.raises(Unavailable, match="stays as it was"):
        collect(corpus, source=server.url)
    assert results(corpus) == results(clean)


def test_only_overwrite_drops_a_year_or_lowers_a_limit(collect, clean, corpus, edited):
    with pytest.raises(InputError, match="holds CC-MAIN-2019-18, which would be dropped"):
        collect(corpus, study=edited([2020]))
    collect(corpus, wet_files=1)
    assert results(corpus) == results(clean)
    collect(corpus, study=edited([2020]), wet_files=1, overwrite=True)
    assert list(table(corpus, "files")["year"]) == [2020, 2020]


def test_the_en_variant_is_not_lost_for_want_of_a_blocklist(collect, clean, corpus):
    with pytest.raises(Unavailable, match="would lose its en variant"):
        collect(corpus, blocklist=None, overwrite=True)
    assert results(corpus) == results(clean)


def test_a_dry_run_counts_the_pages_that_a_change_will_fetch(collect, server, edited, tmp_path):
    collect(corpus := tmp_path / "corpus", source=server.url)
    changes = [
        ({"pages": {"quality": {"min_doc_words": 90}, "substance": {"min_sentence_tokens": 30}}}, 0),
        ({"pages": {"seconds_per_page": 99, "snippets": {"max_chars": 300}}}, 0),
        ({"triage": {"domain_cap": 2, "url_denylist": ["nothing"]}}, 1),
        ({"pages": {"dates": {"hours_after_capture": 1}}}, 11),
    ]
    for change, pages in changes:
        options = {"study": edited(**change), "source": server.url}
        stored = sorted(corpus.rglob("*"))
        server.requests.clear()
        cost = collect(corpus, dry_run=True, **options).estimate.most
        assert sorted(corpus.rglob("*")) == stored and not server.requests
        collect(corpus, overwrite=True, **options)
        assert len(server.served(".warc.gz")) == cost.pages == pages
        assert bool(server.requests) == bool(cost.download_bytes) == bool(pages)


def test_a_pages_measured_values_explain_its_verdict(clean):
    pages = table(clean).dropna(subset="measured")
    thresholds = [each for each in ccaudit.status(clean).collection["thresholds"] if each["measure"]]
    gate = {each["reason"] for each in thresholds}
    for measured, reasons in zip(pages["measured"], pages["reasons"], strict=True):
        signs = [(each, measured[each["measure"]] - each["value"]) for each in thresholds]
        failed = {each["reason"] for each, gap in signs if (gap < 0 if each["bound"] == "min" else gap > 0)}
        assert failed == gate.intersection(reasons)
    assert len(pages) > 5 and pages["reasons"].map(gate.intersection).any()


def test_the_folders_study_file_makes_the_same_corpus(collect, tmp_path):
    collect(first := tmp_path / "first", years=2019, track="corpus", wet_files=2)
    collect(first, years=2020, track="trend")
    collect(tmp_path / "second", study=first / "study.yaml")
    assert results(tmp_path / "second") == results(first)
    assert set(pd.read_csv(first / "trend_rates.csv")["year"]) == {2020}
