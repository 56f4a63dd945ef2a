from collections import Counter
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
import spacy

from tests.support.outputs import finding_of, listed, sentences
from tests.support.samples import json_lines, measure, write_corpus

PAGES = [
    {"text": "One two three.", "url": "https://WWW.Example.co.uk/a", "timestamp": "2019-04-01T10:00:00Z"},
    {"text": "One", "url": "http://user:secret@www.example.co.uk:8080/b", "timestamp": "2019-04-03 23:00:00"},
    {"text": "Naïve café", "url": "agency.example.gov/c", "timestamp": "2019-04-03T01:00:00Z"},
    {"text": "a b c d e f g h", "url": "http://192.0.2.1/"},
    {"text": "No address here, none."},
    {"text": "", "url": "https://example.edu/"},
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    corpus = write_corpus(tmp_path_factory.mktemp("sources") / "pages.jsonl", PAGES)
    return measure(corpus, "sources", "lengths", "capture_dates")


def test_totals_count_empty_documents_and_bytes_not_characters(results):
    assert results.tables["overview"].values.tolist() == [["all", 6, 21, 66, 1, 0]]


def test_sites_and_suffixes_keep_documents_without_a_url_in_the_denominator(results):
    assert results.tables["sites"][["site", "documents", "tokens", "share"]].values.tolist() == [
        ["192.0.2.1", 1, 8, 8 / 21],
        ["www.example.co.uk", 2, 5, 5 / 21],
        ["agency.example.gov", 1, 2, 2 / 21],
        ["example.edu", 1, 0, 0],
    ]
    assert results.tables["tlds"]["tld"].tolist() == ["(none)", "co.uk", "gov", "edu"]
    assert results.tables["institutional_tlds"]["documents"].tolist() == [1, 1, 0]
    assert results.facts["sources"]["documents_without_url"] == 1
    assert not results.facts["sources"]["enough_to_rank"]


def test_lengths(results):
    bands = results.tables["lengths"][["min_tokens", "max_tokens", "documents"]].values.tolist()
    assert bands == [[0, 0, 1], [1, 1, 1], [2, 3, 1], [4, 7, 2], [8, 15, 1]]
    assert [results.facts["lengths"][name] for name in ("shortest", "median", "longest")] == [0, 2, 8]


def test_capture_dates_show_days_without_captures(results):
    days = results.tables["capture_dates"][["period", "documents"]].values.tolist()
    assert days == [["2019-04-01", 1], ["2019-04-02", 0], ["2019-04-03", 2]]
    assert results.facts["capture_dates"]["documents_undated"] == 3
    shown = results.sections["capture_dates"].shown(results)["capture_dates"]
    assert not results.searches("capture_dates", shown.iloc[0].to_dict())


def test_a_corpus_without_urls_is_not_measured_here_but_elsewhere(tmp_path):
    results = measure(write_corpus(tmp_path / "bare.jsonl", ["Some text."]), "sources", "lengths")
    assert "--url-field" in results.sections["sources"].not_measured.command
    assert results.facts["lengths"]["median"] == 3


def test_real_sites_equal_a_plain_count(shared):
    path, tokenizer, expected = shared / "c4/en-tfds.json.gz", spacy.blank("en").tokenizer, Counter()
    for record in json_lines(path):
        expected[urlsplit(record["url"]).hostname] += len(tokenizer(record["text"]))
    results = measure(path, "sources")
    assert dict(results.tables["sites"][["site", "tokens"]].values) == expected
    leading = sum(count for _, count in expected.most_common(10))
    assert results.facts["sources"]["top_10_sites_share"] == leading / expected.total()


def test_a_few_pages_give_their_size_and_notes(results):
    assert sentences(results, "overview") == {
        "size": "The corpus holds 6 documents, 21 tokens and 66 bytes of text.",
        "empty": "Of the 6 documents that we read, 1 is empty or only whitespace.",
    }
    assert sentences(results, "sources") == {
        "without_url": "The tables leave out 1 document with no usable URL, "
        "but shares are still of all tokens.",
        "too_few": "With only 5 URLs, there is too little for a finding.",
    }
    assert list(sentences(results, "lengths")) == ["too_few"]


def test_sources_lengths_and_dates_are_worded_and_listed(tmp_path):
    hosts = ["en.wiki.org"] * 5 + ["de.wiki.org"] * 2 + ["b.org"] * 3 + ["c.co.uk"]
    pages = [
        {"text": " ".join("w" * (20 - n)), "url": f"https://{host}/{n}", "timestamp": f"{2010 + n}-03-04"}
        for n, host in enumerate(hosts)
    ]
    corpus = write_corpus(tmp_path / "pages.jsonl", [*pages, "a\n\nb", ""])
    results = measure(corpus, "sources", "lengths", "capture_dates")
    assert list(sentences(results, "sources").values())[:1] == [
        (
            "The domain with the most tokens is wiki.org. It holds 70.8% of all tokens, in 7 documents. "
            "The 11 documents with a URL come from 4 sites in 3 domains. Each subdomain counts as a site."
        ),
    ]
    assert sentences(results, "lengths") == {
        "median": ("The median document has 14 tokens. Half of the documents have between 11 and 17 tokens.")
    }
    assert sentences(results, "capture_dates") == {
        "dates": "The pages were fetched from the web between 2010-03-04 and 2020-03-04. "
        "The date is known for 11 of the 13 documents."
    }
    counts = {"size": 13, "empty": 1, "top_domain": 7, "dates": 11}
    assert {kind: listed(corpus, finding_of(results, kind)) for kind in counts} == counts
    for section, table in (("sources", "tlds"), ("capture_dates", "capture_dates")):
        row = {**results.tables, **results.sections[section].shown(results)}[table].iloc[0].to_dict()
        search = results.sections[section].searches(table, row)["documents"]
        assert listed(corpus, replace(results.findings[0], search=search)) == row["documents"]


def test_text_without_spaces_is_ranked_by_bytes(tmp_path):
    pages = [{"text": "字" * 30, "url": "https://a.cn/", "day": "2001-02-03"}] * 9
    pages += [{"text": "a b c d e f g h i j k l m n o", "url": "https://b.org/", "day": "2001-02-03"}]
    corpus = write_corpus(tmp_path / "pages.jsonl", pages)
    results = measure(corpus, "sources", "lengths", "capture_dates", date_field="day")
    assert sentences(results, "sources") == {
        "top_domain": (
            "The domain with the most bytes is a.cn. It holds 96.5% of all bytes, in 9 documents. The 10 "
            "documents come from 2 domains."
        )
    }
    caveat = "Much of this text has no spaces between its words, so a token is often a whole phrase."
    assert sentences(results, "overview")["tokens_are_phrases"] == caveat
    assert sentences(results, "lengths")["median"].endswith(caveat)
    assert sentences(results, "capture_dates") == {
        "dates": "The field day dates the documents on 2001-02-03."
    }


def test_one_domain_and_a_long_run_of_punctuation(tmp_path):
    pages = [{"text": "!?" * 5000 * (n < 2) + " Text", "url": "https://a.org/"} for n in range(12)]
    results = measure(write_corpus(tmp_path / "pages.jsonl", pages), "sources")
    assert sentences(results, "sources") == {"one_domain": "All 12 documents come from one domain, a.org."}
    assert sentences(results, "overview")["approximate_tokens"] == (
        "In 2 documents, a run of punctuation was counted in pieces, so the token count is approximate."
    )


def test_variants_are_explained(demo_corpus):
    results = measure(demo_corpus, "overview", variant="en")
    assert sentences(results, "overview")["variants"] == (
        "A variant is the corpus after some of the cleaning. "
        "noclean holds the English pages as they were read. "
        "noblocklist holds those that pass the line and page rules of the C4 corpus. "
        "en also leaves out pages "
        "with a blocklisted word. study is the main text of the pages that passed the study's own filter. "
        "The other sections describe en unless they say otherwise."
    )
