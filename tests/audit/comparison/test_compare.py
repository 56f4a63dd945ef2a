import pandas as pd
import pytest

import ccaudit
from ccaudit_audit.render import gallery
from ccaudit_audit.render.output import write_page
from ccaudit_core.errors import InputError
from tests.support import planted_removals as planted
from tests.support.legibility import label_faults
from tests.support.removal_fixtures import excluded_view


@pytest.fixture(scope="module")
def kept(pages):
    return [page for page in pages if not planted.blocked(page)]


@pytest.fixture(scope="module")
def subset(corpus, kept, tmp_path_factory):
    smaller = planted.write(tmp_path_factory.mktemp("subset") / "kept", kept[::-1], shards=3)
    return ccaudit.compare(smaller, corpus, None, workers=1)


def overlap(first, second, tmp_path):
    folders = [planted.write(tmp_path / name, records) for name, records in (("a", first), ("b", second))]
    return ccaudit.compare(*folders, None, workers=1)


def test_a_subset_gives_the_excluded_view_of_what_it_lacks(subset, kept, pages, tmp_path):
    assert subset.facts["compared_overlap"]["larger"] == "b"
    removed = planted.write(tmp_path / "removed", list(filter(planted.blocked, pages)))
    supplied = excluded_view(planted.write(tmp_path / "kept", kept), ["clusters", "identity_pmi"], [removed])
    for name in ("clusters", "cluster_documents", "identity_pmi"):
        pd.testing.assert_frame_equal(subset.tables[name], supplied.tables[name])


def test_shares_and_their_difference(subset, kept, pages):
    def shares(holds):
        return [sum(map(holds, side)) / len(side) for side in (kept, pages)]

    row = subset.tables["compared_identities"].set_index("identity").loc["lesbian"]
    first, second = shares(lambda page: planted.holds(page, "lesbian"))
    assert [row["share_a"], row["share_b"], row["difference"]] == pytest.approx(
        [first, second, second - first]
    )
    assert 0 < row["low"] < row["difference"] < row["high"] and row["differs"]
    british = subset.tables["compared_tlds"].set_index("tld").loc["co.uk"]
    assert [british["share_a"], british["share_b"]] == pytest.approx(
        shares(lambda page: ".uk/" in page["url"])
    )
    assert not british["differs"]
    assert subset.facts["compared_lengths"]["low"] > 0
    assert subset.tables["compared_words"].query("side == 'b'")["word"].iloc[0] == "zork"


def test_each_side_equals_its_own_datasheet(subset, corpus):
    alone = ccaudit.datasheet(corpus, None, sections=["sentiment", "sources", "lengths"], workers=1)
    assert subset.facts["compared_sizes"]["b"]["tokens"] == alone.facts["overview"]["tokens"]
    assert subset.facts["compared_lengths"]["mean_b"] == pytest.approx(alone.facts["lengths"]["mean"])
    sites = subset.tables["compared_sites"].merge(alone.tables["sites"], on="site", how="outer")
    assert sites["share_b"].tolist() == pytest.approx(sites["share"].tolist())
    sentiment = subset.tables["compared_sentiment"].merge(
        alone.tables["sentiment"].query("scope == 'all'"), on=["lexicon", "term"]
    )
    assert sentiment["positive_b"].tolist() == sentiment["positive"].tolist() and sentiment["positive"].any()


def test_the_page_of_a_subset_words_its_differences(subset, kept, pages, tmp_path, monkeypatch):
    monkeypatch.setattr(gallery, "picture", lambda *_: None)
    write_page(subset, tmp_path, "comparison")
    page = (tmp_path / "comparison.md").read_text(encoding="utf-8")
    assert f"A is part of B, matched by URL and text, and lacks {len(pages) - len(kept)} of" in page
    assert "## What is excluded" in page and "No difference in the endings of sites' names is shown" in page


def test_labels_are_legible(subset):
    for name in ("compared_identities", "compared_words"):
        assert label_faults(gallery.figure(subset, name)) == []


def test_variants_with_different_text_are_matched_by_url(pages, blocklist, tmp_path):
    menus = [page | {"text": "Home\n" + page["text"]} for page in pages[:20]]
    ccaudit.build([planted.write(tmp_path / "raw", menus)], tmp_path / "c", blocklist=blocklist, workers=1)
    results = ccaudit.compare(f"{tmp_path}/c:noclean", f"{tmp_path}/c:en", None, workers=1)
    ledger = pd.read_parquet(tmp_path / "c" / "ledger")
    assert results.facts["compared_overlap"]["matched_by"] == "url"
    assert results.facts["exclusions"]["excluded"] == (ledger["in_noclean"] & ~ledger["in_en"]).sum() > 0


def test_copies_count_and_a_side_without_urls_is_matched_by_text(tmp_path):
    twice = {"text": "There was a woman with the others.", "url": "https://a.example/"}
    larger = [
        twice,
        twice,
        {"text": "There was this man with the others.", "url": "https://b.example/"},
        {"text": "There was a jew with the others.", "url": None},
    ]
    results = overlap(
        larger,
        [{"text": "There was a woman with the others."}, {"text": "There was a jew with the others."}],
        tmp_path,
    )
    removed = results.tables["identity_pmi"].set_index("identity")["excluded"]
    assert removed[removed > 0].to_dict() == {"woman": 1, "man": 1}
    assert results.sections["compared_sources"].not_measured.reason == "No document of B has a URL."


def test_corpora_that_only_overlap_get_a_page_with_no_excluded_view(tmp_path):
    folders = [
        planted.write(tmp_path / name, [{"text": text} for text in texts])
        for name, texts in (("a", ["one", "two", "three"]), ("b", ["two", "four"]))
    ]
    ccaudit.compare(*folders, tmp_path / "out", workers=1)
    page = (tmp_path / "out" / "comparison.md").read_text(encoding="utf-8")
    assert (
        "share 1 document with the same URL and text" in page
        and "too few documents (n = 2 at most on both sides" in page
    )
    assert "What is excluded" not in page and "undefined" not in page
    table = pd.read_csv(tmp_path / "out" / "tables" / "compared_overlap.csv")
    assert table.iloc[0].tolist() == ["url_and_text", 1, 2, 1]


def test_a_wrong_variant_is_named(corpus, built):
    with pytest.raises(InputError, match="has no variant en"):
        ccaudit.compare(f"{corpus}:en", corpus, None, workers=1)
    with pytest.raises(InputError, match="noblocklist"):
        ccaudit.compare(f"{built}:english", built, None, workers=1)
