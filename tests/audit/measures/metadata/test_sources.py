from collections import Counter
from urllib.parse import urlsplit

import pytest
import spacy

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
