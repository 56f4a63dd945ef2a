import numpy as np
import pandas as pd
import pytest

from ccaudit_audit.render.gallery import figure
from ccaudit_audit.stats.shares import median_of
from tests.support.legibility import label_faults
from tests.support.outputs import sentences
from tests.support.wayback_replica import BLOCKED, NEVER, archived, measure, number_of, pages, write_corpus

REPLIES = [archived("20120111")] * 3 + [archived("20200101")] * 2 + [NEVER] * 3 + [BLOCKED, (503, "")]


def test_planted_years_coverage_and_lag(wayback, tmp_path):
    dates = {"published": "2012-01-01", "timestamp": "2019-04-25T00:00:00Z"}
    corpus = write_corpus(tmp_path / "c.jsonl", [page | dates for page in pages(100)] + [{"text": "No URL."}])
    wayback.reply = lambda url: REPLIES[number_of(url) % 10]
    assert wayback.look_up(corpus).could_not_ask == 10
    results = measure(corpus, "first_archived")

    table = results.tables["first_archived"].set_index("year")
    assert list(table.columns[:4]) == ["documents", "share", "low", "high"]
    assert table["share"].to_dict() == {
        "2012": 0.3,
        "2020": 0.2,
        "never": 0.3,
        "blocked": 0.1,
        "pending": 0.1,
    }
    assert table.loc["2012", "share_of_archived"] == 0.6
    assert table.loc["2012", ["low", "high"]].tolist() == pytest.approx([0.219, 0.396], abs=0.01)  # Wilson's.
    facts = results.facts["first_archived"]
    assert (facts["archived"]["share"], facts["without_url"]) == (50 / 90, 1)
    assert (facts["median_year"]["value"], facts["median_lag_days"]["value"]) == (2012, 10)
    assert facts["after_crawl"]["share"] == 0.4
    assert results.tables["first_archived_lag"]["documents"].tolist() == [0, 30, 0, 0, 20]

    kept, late = (
        "The 95% interval runs from {low:.1%} to {high:.1%}.".format(**facts[name])
        for name in ("archived", "after_crawl")
    )
    assert sentences(results, "first_archived") == {
        "first_saved": (
            "Half of the 50 sampled pages that the archive at [address] holds were first saved there by "
            "2012. The 95% interval runs from 2012 to 2020."
        ),
        "coverage": "The archive at [address] has a saved copy of 55.6% of 90 sampled documents. "
        f"{kept} The archive withholds another 11.1% of the documents.",
        "saved_after_crawl": "Of 50 archived pages, 40.0% were crawled before their first saved copy. "
        f"{late} Those pages are older than the archive shows.",
        "other_server": (
            "These answers come from the server at [address], not from the Internet Archive itself."
        ),
        "pending": "The archive has not answered yet for 10 sampled documents, listed as pending. "
        "To ask again:",
    }
    assert label_faults(figure(results, "first_archived_years")) == []


def test_few_documents_give_counts_but_no_finding(wayback, tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", pages(3))
    wayback.reply = lambda url: NEVER
    wayback.look_up(corpus)
    results = measure(corpus, "first_archived")
    table, said = results.tables["first_archived"], sentences(results, "first_archived")
    assert table["documents"].tolist() == [3, 0, 0] and table["low"].isna().all()
    assert said["too_few"] == "With only 3 sampled documents, there is too little for a finding."
    assert said["no_stated_dates"] == (
        "The time from publication to the first saved copy was not measured: "
        "no archived page states a publication date."
    )


def test_the_interval_of_a_median_covers_the_truth():
    random = np.random.default_rng(1)
    covered = []
    for _ in range(600):
        sites = np.repeat(np.arange(40), random.geometric(0.25, 40))
        lags = np.exp(random.normal(size=40)[sites] + random.normal(size=len(sites)))
        found = median_of(pd.DataFrame({"site_group": sites, "documents": 1, "lag": lags}), "lag")
        covered.append(found.low <= 1 <= found.high)
    assert 0.92 <= np.mean(covered) <= 0.98
