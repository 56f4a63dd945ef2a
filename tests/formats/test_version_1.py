"""Files of format version 1, which every later release must open. Never remake them.

They come from 2022 of the demo's made-up crawl; the look-up's answers and the labels are made up too.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import ccaudit

VERSION_1 = Path(__file__).parent / "version_1"
VARIANTS = {"noclean": 71, "noblocklist": 65, "en": 52, "study": 27}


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
