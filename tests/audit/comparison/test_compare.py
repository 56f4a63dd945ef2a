import re
from dataclasses import replace

import pandas as pd
import pytest

import ccaudit
from ccaudit_audit.comparison.content import ComparedDialects
from ccaudit_audit.engine.finding import Weight
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.render import gallery
from ccaudit_audit.render.output import write_page
from ccaudit_core.errors import InputError
from tests.support import planted_removals as planted
from tests.support.corpora import english_page, write_corpus
from tests.support.legibility import label_faults
from tests.support.outputs import finding_of, sentences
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


def test_the_page_of_a_subset_has_an_excluded_view_and_no_search(subset, kept, pages, tmp_path, monkeypatch):
    monkeypatch.setattr(gallery, "picture", lambda *_: None)
    write_page(subset, tmp_path, "comparison")
    page = (tmp_path / "comparison.md").read_text(encoding="utf-8")
    assert (
        f"A is part of B, and lacks {len(pages) - len(kept)} of its documents (matched by URL and text)."
        in page
    )
    assert "## What is excluded" in page and "ccaudit search" not in page


ROW = {"share_a": 0.11, "share_b": 0.26, "difference": 0.15, "low": 0.07, "high": 0.23}
NAMES = {"label": "gay", "lexicon": "vader", "dialect": "aae", "tld": "de", "min_tokens": 4, "max_tokens": 7}
DIFFERING = {"differing": [ROW | NAMES], "at_least": 0.07}
UNTESTED = {"differing": [], "tested": 0, "too_few": False}
SHARES = "is 11.0% in A and 26.0% in B. The change from A to B is 15.00 points (95% interval 7.00 to 23.00)."
ENGLISH = {"a": {"english": 30, "set_aside": 0}, "b": {"english": 41, "set_aside": 5}}


@pytest.mark.parametrize(
    ("section", "facts", "kind", "sentence"),
    [
        ("identities", DIFFERING, "differs", f"The share of English documents that hold “gay” {SHARES}"),
        ("lengths", DIFFERING, "differs", f"The share of documents with 4 to 7 tokens {SHARES}"),
        ("sources", DIFFERING, "differs", f"The share of documents from sites that end in “.de” {SHARES}"),
        (
            "sentiment",
            DIFFERING,
            "differs",
            "In English documents, the share of sentiment words near “gay” that are positive "
            f"(by the VADER word list) {SHARES}",
        ),
        (
            "identities",
            {"differing": [], "tested": 3, "at_most": 0.042, "english": ENGLISH},
            "no_difference",
            "We found no difference between A and B in identity mentions (71 English documents in all). "
            "A gap of up to 4.2 points could have been missed.",
        ),
        (
            "words",
            {"english": ENGLISH},
            "english_only",
            "In B: This covers only the 41 English documents. "
            "It leaves out 5 whose language is not English or could not be told.",
        ),
        (
            "sources",
            UNTESTED,
            "untested",
            "There are too few documents or sites to test for a difference in the endings of site names.",
        ),
        (
            "lengths",
            UNTESTED | {"independence_assumed": True},
            "no_sources",
            "No difference is called a finding, since nothing says which documents belong together, "
            "as chunks of one book do. The intervals may be too narrow. "
            "Name the field that says so with --source-field.",
        ),
        (
            "lengths",
            {"mean_a": 40, "mean_b": 31, "difference": -9, "low": -12, "high": -6},
            "means",
            "The mean document has 40.0 tokens in A and 31.0 in B. "
            "The change from A to B is −9.0 (95% interval −12.0 to −6.0).",
        ),
        (
            "words",
            {"shown": []},
            "no_words",
            "No word that occurs on several sites is commoner on one side than on the other.",
        ),
        (
            "overlap",
            {"larger": None, "matched_by": "url"},
            "same",
            "A and B hold the same documents (matched by URL).",
        ),
        (
            "overlap",
            {"uncertain": 2, "matched_by": "url"},
            "uncertain",
            "For 2 missing documents, another with the same URL was kept, "
            "so we cannot tell which one was removed.",
        ),
    ],
)
def test_planted_facts_are_worded(subset, section, facts, kind, sentence):
    assert (
        sentences(with_facts(subset, f"compared_{section}", facts), f"compared_{section}")[kind] == sentence
    )


def with_facts(results, name, facts):
    """Only this section is left to word."""
    own = results.sections[name]
    planted = replace(own, findings=replace(own.findings, facts={**own.findings.facts, **facts}))
    return replace(results, sections={"compared_sizes": results.sections["compared_sizes"], name: planted})


def test_a_difference_in_dialect_is_worded(subset):
    table = subset.tables["compared_identities"].assign(dialect="aae")
    section = ComparedDialects.section(Findings({"compared_dialects": table}, DIFFERING))
    assert sentences(replace(subset, sections={**subset.sections, section.name: section}), section.name) == {
        "differs": "Among English documents long enough for a dialect label, "
        f"the share of “African American” {SHARES}"
    }


def test_a_difference_is_weighed_by_the_cautious_end_of_its_interval(subset):
    assert finding_of(with_facts(subset, "compared_identities", DIFFERING), "differs").weight == Weight(
        "gap", 0.07
    )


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
        for name, texts in (("a", ["one", "two", "three"]), ("b", ["two", "four five six seven"]))
    ]
    ccaudit.compare(*folders, tmp_path / "out", workers=1)
    page = (tmp_path / "out" / "comparison.md").read_text(encoding="utf-8")
    assert "A and B share 1 document with the same URL and text. Neither is part of the other." in page
    assert re.search(r"\| A \| .* \| 3 \| 3 \|.*\n\| B \| .* \| 2 \| 5 \|", page)
    assert "What is excluded" not in page and "undefined" not in page
    table = pd.read_csv(tmp_path / "out" / "tables" / "compared_overlap.csv")
    assert table.iloc[0].tolist() == ["url_and_text", 1, 2, 1]


def test_a_wrong_variant_is_named(corpus, built):
    with pytest.raises(InputError, match="has no variant en"):
        ccaudit.compare(f"{corpus}:en", corpus, None, workers=1)
    with pytest.raises(InputError, match="noblocklist"):
        ccaudit.compare(f"{built}:english", built, None, workers=1)


def test_a_side_without_documents_is_refused(tmp_path):
    corpus = tmp_path / "pages.jsonl"
    corpus.write_text('{"text": "One page.", "score": 3}\n')
    with pytest.raises(ccaudit.InputError, match="pages:removed holds no document"):
        ccaudit.compare(
            corpus, f"{corpus}:removed", None, remove_if=["score < 1"], benchmarks=["none"], workers=1
        )


def test_a_part_is_tested_once_and_its_documents_count_once(subset, pages):
    concerns = [each.section for each in subset.findings if each.is_concern]
    assert "identity_pmi" in concerns and "compared_identities" not in concerns
    assert f"({len(pages)} documents in all)" in sentences(subset, "compared_sources")["no_difference"]


@pytest.mark.parametrize("has_urls", [True, False])
def test_a_few_documents_without_a_url_may_be_one_book_and_make_no_difference(tmp_path, has_urls):
    def page(number, sentence, has_url=True):
        url = f"https://site{number}.example/" if has_url else None
        return {"text": english_page(number, sentence), "url": url}

    usual = [page(n, ("The women were sad.", "Women were glad.", *[""] * 5)[n % 7]) for n in range(2800)]
    book = [page(n, "The women were glad. " * 40, has_urls) for n in range(2800, 2950)]
    first = write_corpus(tmp_path / "a.jsonl", usual[:1400])
    second = write_corpus(tmp_path / "b.jsonl", usual[1400:] + book)
    results = ccaudit.compare(first, second, None, workers=1, terms="women")
    assert results.tables["compared_identities"].set_index("identity")["differs"]["woman"] == has_urls
    assert results.tables["compared_sentiment"]["differs"].any() == has_urls
    assert (results.facts["compared_lengths"]["low"] > 0) == has_urls
