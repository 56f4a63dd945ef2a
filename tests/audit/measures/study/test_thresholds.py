"""The section's figures against real runs in which one threshold is moved."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

import ccaudit
from tests.support.crawl_replica import Page, prose, table, write_crawl, write_study

YEARS = (2018, 2019, 2020)
MENU = "\n".join(["Acne", "Allergy", "Asthma", "Back Pain", "Colds", "Diabetes", "Eczema", "Flu"] * 14)
SETTINGS = {
    "triage": {"domain_cap": 5, "directory": {"min_score": 3}},
    "pages": {"quality": {"min_doc_words": 200}},
}


def pages_of(year):
    """Their lengths straddle the threshold, and more of them have a long menu each year."""
    for number in range(18):
        term, text = ("ADHD and autism", "ADHD")[number % 2], 100 * year + number
        menu = MENU[: 150 * (number % 7) * (number % 3 < year - 2017)]
        yield Page(f"https://site{number}.org/", prose(text, term, sentences=10 + 2 * (number % 5)), menu)
    yield from (Page(f"https://big.org/{n}", prose(year + 9000 * n, "sadness", 20)) for n in range(7))


@pytest.fixture(scope="module")
def collect(tmp_path_factory):
    root = tmp_path_factory.mktemp("thresholds")
    for year in YEARS:
        write_crawl(root, year, [list(pages_of(year))])
    ccaudit.collect(
        root / "first", study=write_study(root / "s.yaml", YEARS, **SETTINGS), source=root, workers=1
    )

    def moved(key=None, value=None):
        if key is None:
            return root / "first"
        corpus = shutil.copytree(root / "first", root / f"{key}-{value}")
        part = study = yaml.safe_load((corpus / "study.yaml").read_bytes())
        *parents, name = key.split(".")
        for parent in parents:
            part = part[parent]
        part[name] = type(part[name])(value)
        (root / "moved.yaml").write_text(yaml.safe_dump(study), encoding="utf-8")
        ccaudit.collect(corpus, study=root / "moved.yaml", source=root, overwrite=True, workers=1)
        return corpus

    return moved


@pytest.fixture(scope="module")
def steps(collect):
    results = ccaudit.datasheet(collect(), out=None, sections=["study_thresholds"], workers=1)
    return results.tables["study_thresholds"]


def counted(corpus, track, group):
    """The count, and the slope of the yearly rates as a share of their mean."""
    hits = table(corpus, "hits").query("track == @track and group == @group")
    hits = (
        hits.query("stage == 'kept'").drop_duplicates("record")
        if track == "corpus"
        else hits.query("stage == 'validated'")
    )
    tokens = table(corpus, "files").query("track == @track").groupby("year")["tokens_minlen"].sum()
    rates = (hits.groupby("year").size() / tokens).fillna(0)
    return len(hits), np.polyfit(rates.index, rates, 1)[0] / rates.mean() if len(hits) else None


@pytest.mark.parametrize(
    ("key", "direction"),
    [
        ("pages.quality.min_doc_words", "stricter"),
        ("pages.quality.min_doc_words", "looser"),
        ("triage.directory.min_score", "stricter"),
        ("triage.domain_cap", "stricter"),
    ],
)
def test_a_step_gives_what_a_run_with_that_threshold_does(collect, steps, key, direction):
    rows = steps.query("threshold == @key and direction == @direction")
    corpus = collect(key, rows["moved_to"].iloc[0])
    assert rows["change"].any() and not rows["unfetched"].any()
    for row in rows.itertuples():
        count, slope = counted(corpus, row.track, row.group)
        assert row.now + row.change == count
        assert np.isnan(row.slope) == (count < 30) and (count < 30 or row.slope == pytest.approx(slope))


@pytest.mark.parametrize("key", ["triage.directory.min_score", "triage.domain_cap"])
def test_a_looser_step_before_the_fetch_gains_no_more_than_it_says_is_known_or_unfetched(collect, steps, key):
    rows = steps.query("threshold == @key and direction == 'looser'")
    corpus = collect(key, rows["moved_to"].iloc[0])
    gains = [counted(corpus, row.track, row.group)[0] - row.now for row in rows.itertuples()]
    assert any(gains) and (gains <= rows["change"] + rows["unfetched"]).all()
    assert rows.query("unfetched > 0")["slope"].isna().all()


def test_a_folder_of_the_first_release_is_not_measured():
    corpus = Path(__file__).parents[3] / "formats/version_1/corpus"
    results = ccaudit.datasheet(corpus, out=None, sections=["study_thresholds"], workers=1)
    assert "--overwrite" in results.sections["study_thresholds"].not_measured.command
