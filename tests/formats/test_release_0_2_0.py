"""What release 0.2.0 stored, which every later release must open. Never remake the archive.

All of it comes from 2022 of the demo's made-up crawl, but for `resumable`, which was collected from the crawl
in `version_1`. The labels are made up too. Look-up and probe answers had the shape of those in `version_1`.
"""

import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest

import ccaudit
from ccaudit_audit.engine.run_record import Run
from ccaudit_audit.render import gallery
from ccaudit_audit.render.answers import read_answers
from tests.support.crawl_replica import table
from tests.support.file_server import serving

HERE = Path(__file__).parent
VARIANTS = {"noclean": 171, "noblocklist": 164, "en": 134, "study": 101}
RESULTS = ("datasheet", "pipeline", "comparison", "comparison_of_datasheets")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    unpacked = tmp_path_factory.mktemp("release")
    with tarfile.open(HERE / "release_0_2_0.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Debian 12's Python has none.
        archive.extractall(unpacked)
    return unpacked


def test_the_corpus_its_labels_and_its_answers_open(folder):
    assert ccaudit.verify(folder / "corpus", workers=1).ok
    answers = read_answers(folder / "datasheet")
    assert (answers["title"], answers["examples"]) == ("A made-up corpus", "b7bde3d7f0114cb4")
    sections = ["hand_check", "study_thresholds", "trend"]
    results = ccaudit.datasheet(
        folder / "corpus", None, variant="noclean", labels=folder / "labels.csv", sections=sections, workers=1
    )
    assert dict(results.tables["overview"][["variant", "documents"]].to_numpy()) == VARIANTS
    assert set(sections) <= results.facts.keys()
    [row] = results.tables["hand_check_precision"].itertuples()
    assert (row.reason, row.population, row.decided, row.precision) == ("blocklist", 30, 8, 5 / 8)


def test_a_collection_goes_on_from_its_study_file_with_nothing_read_again(folder):
    corpus = folder / "resumable"
    with serving(HERE / "version_1/with_working_files/crawl") as server:
        ccaudit.collect(corpus, study=corpus / "study.yaml", source=server.url, workers=1)
        assert not server.served(".wet.gz") and not server.served(".warc.gz")
    kept = set(table(corpus).query("in_study")["url"])
    assert kept == {"https://kept.example/a", "https://shop.example/a"}


@pytest.mark.parametrize("name", RESULTS)
def test_results_open_whole_and_their_figures_can_be_drawn(folder, name):
    stored, results = json.loads((folder / name / "results.json").read_bytes()), ccaudit.load(folder / name)
    assert results.run.keys() == Run.__annotations__.keys() and results.run.items() >= stored["run"].items()
    facts = {key: each["facts"] for key, each in stored["sections"].items() if "facts" in each}
    if "usage" in facts:  # What today's figures need is derived on opening.
        shown = {"sentiment": {"lexicon": "vader", "dimension": "valence"}}
        facts["usage"] |= {"shown": shown, "period_years": {"published": 1}}
    assert results.facts == facts
    assert results.findings == []
    files = list((folder / name / "tables").glob("*.csv"))
    assert {file.stem for file in files} == results.tables.keys() - {"usage_periods"}
    for file in files:
        written, loaded = pd.read_csv(file), results.tables[file.stem]
        assert (list(loaded), len(loaded)) == (list(written), len(written)), file.stem
    drawn = {each for each in ccaudit.figure_names(results) if gallery.chart(results, each)}
    assert drawn >= set((folder / name / "figures.txt").read_text().split())


def test_two_of_its_datasheets_compare_as_they_did(folder):
    now = ccaudit.compare(folder / "datasheet", folder / "pipeline", None)
    for name, then in ccaudit.load(folder / "comparison_of_datasheets").tables.items():
        pd.testing.assert_frame_equal(now.tables[name], then, check_dtype=False)
    assert "compared_personal_data" in now.tables


def test_what_is_measured_otherwise_now_is_not_set_against_it(folder):
    then, sections = folder / "datasheet", ["personal_data", "duplicates"]
    now = ccaudit.datasheet(folder / "corpus", None, variant="noclean", sections=sections, workers=1)
    compared = ccaudit.compare(then, now, None).sections
    assert compared["compared_duplicates"].findings
    reason = "The datasheet of A was measured by an earlier method."
    assert compared["compared_personal_data"].not_measured.reason == reason
    assert ccaudit.check(now, against=then, require="ratio.overview.documents = 1")
    unchanged = "change.personal_data.any_share <= 0"
    assert ccaudit.check(then, against=then, require=unchanged)
    [outcome] = ccaudit.check(now, against=then, require=unchanged).outcomes
    assert not outcome.passed and outcome.found.endswith("measured by an earlier method. Write it again.")


def test_its_skipped_records_still_fail_a_gate(folder):
    conditions = ["overview.documents > 100", "unseen.records <= 1"]
    assert not ccaudit.check(folder / "pipeline", require=conditions[0])
    assert ccaudit.check(folder / "pipeline", require=conditions)
    assert not ccaudit.check(folder / "comparison_of_datasheets", require="compared_sizes.a.documents > 100")
