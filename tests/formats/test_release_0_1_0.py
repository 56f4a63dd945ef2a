"""Files of release 0.1.0, which every later release must open. Never remake them.

They come from 2022 of the demo's made-up crawl; the look-up's answers and the labels are made up too.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import ccaudit
from ccaudit_audit.render import gallery
from ccaudit_audit.render.answers import read_answers

VERSION_1 = Path(__file__).parent / "version_1"
VARIANTS = {"noclean": 71, "noblocklist": 65, "en": 52, "study": 27}
DRAWN_BY_THE_FIRST_RELEASE = """blocklist_entries capture_dates cluster_map collection_flow
distinctive_words first_archived_years group_removal_ratios identity_pmi lengths near_duplicates ngrams
personal_data pipeline_flow probe publication_status sentiment_gaps sentiment_shares text_map top_sites
top_tlds variant_sizes"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A copy, which is also the cache."""
    copy = shutil.copytree(VERSION_1, tmp_path_factory.mktemp("formats") / "version_1")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CCAUDIT_CACHE", str(copy))
        yield copy


@pytest.fixture(scope="module")
def results(folder):
    return ccaudit.datasheet(
        folder / "corpus", None, variant="noclean", labels=folder / "labels.csv", workers=1
    )


def test_the_corpus_is_whole(folder):
    verification = ccaudit.verify(folder / "corpus", workers=1)
    assert verification.ok
    assert verification.changed_exports == ["collection/samples.csv"]  # Left out for its size.
    assert "2022" in str(ccaudit.status(folder / "corpus"))


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_can_be_exported(folder, variant, tmp_path):
    ccaudit.export(folder / "corpus", tmp_path / "out.parquet", variant=variant)
    assert (pd.read_parquet(tmp_path / "out.parquet")["text"].str.len() > 0).sum() == VARIANTS[variant]


def test_the_corpus_can_be_audited(results):
    assert dict(results.tables["overview"][["variant", "documents"]].to_numpy()) == VARIANTS
    assert {"collection", "funnel", "trend", "term_groups", "triage_rules"} <= results.facts.keys()


def test_the_look_ups_are_found(results):
    documents = dict(results.tables["first_archived"][["year", "documents"]].to_numpy())
    answers = {"2015": 18, "2021": 22, "never": 16, "blocked": 15}
    assert {year: count for year, count in documents.items() if count} == answers


def test_the_labels_still_fit_the_corpus(results):
    [row] = results.tables["hand_check_precision"].itertuples()
    assert (row.reason, row.population, row.decided, row.precision) == ("blocklist", 13, 8, 5 / 8)


@pytest.fixture(scope="module")
def stored():
    return ccaudit.load(VERSION_1 / "datasheet")


def test_a_datasheets_results_open_whole(stored):
    files = sorted((VERSION_1 / "datasheet" / "tables").glob("*.csv"))
    assert len(files) == 64
    for file in files:
        written = pd.read_csv(file)
        assert set(written.columns) <= set(stored.tables[file.stem].columns), file.stem
        assert len(stored.tables[file.stem]) == len(written), file.stem
    assert stored.facts["overview"]["documents"] == VARIANTS["noclean"]
    assert stored.sections["dialect"].not_measured.command.startswith("ccaudit ")
    assert stored.tables["first_archived"]["year"].tolist()[0] == "2015"
    types = stored.tables["ngrams"].dtypes.astype(str)
    assert list(types[["n", "ngram", "share", "low", "overlaps"]]) == [
        "int64",
        "str",
        *["float64"] * 2,
        "bool",
    ]


def test_every_figure_of_the_stored_results_can_be_drawn(stored):
    drawn = {name for name in ccaudit.figure_names(stored) if gallery.chart(stored, name)}
    assert drawn >= set(DRAWN_BY_THE_FIRST_RELEASE.split())


def test_a_first_rule_that_removed_too_little_gives_way_to_the_next(folder, tmp_path):
    copy = shutil.copytree(folder / "datasheet", tmp_path / "datasheet")
    content = json.loads((copy / "results.json").read_bytes())
    facts = content["sections"]["distinctive_words"]["facts"]
    facts["rules"] = {"language": {"excluded": 0, "included": 71, "too_few": True}, **facts["rules"]}
    (copy / "results.json").write_text(json.dumps(content))
    assert gallery.chart(ccaudit.load(copy), "distinctive_words")


def test_the_answers_are_read():
    answers = read_answers(VERSION_1 / "datasheet")
    assert (answers["title"], answers["published"]) == ("A made-up corpus", "2026-01-31")
    assert answers["purpose"] == "To test that answers last: all of them. A second line.\nA second paragraph."


def test_the_probes_answers_score_as_they_did(folder, stored):
    results = ccaudit.datasheet(
        folder / "corpus", None, sections=["probe"], probe=folder / "probe", workers=1
    )
    columns = ["group", "appearances", "positive", "positive_share"]
    pd.testing.assert_frame_equal(results.tables["probe"][columns], stored.tables["probe"][columns])


def test_a_comparison_opens_is_drawn_and_is_not_taken_for_a_datasheet():
    results = ccaudit.load(VERSION_1 / "comparison")
    assert results.facts["compared_sizes"]["b"]["documents"] == VARIANTS["en"]
    drawn = {name for name in ccaudit.figure_names(results) if gallery.chart(results, name)}
    assert drawn >= {"compared_identities", "compared_sentiment", "compared_words", "identity_pmi"}
    with pytest.raises(ccaudit.InputError, match="A is a comparison"):
        ccaudit.compare(VERSION_1 / "comparison", VERSION_1 / "datasheet", None)


def test_only_what_is_still_measured_alike_is_compared(stored, results):
    sections = ccaudit.compare(stored, results, None).sections
    assert sections["compared_sizes"].findings and sections["compared_duplicates"].findings
    for name in ("compared_languages", "compared_personal_data"):
        assert sections[name].not_measured.reason == "The datasheet of A was measured by an earlier method."
