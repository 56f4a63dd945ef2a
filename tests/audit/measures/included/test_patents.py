from ccaudit_audit.engine.finding import Weight
from ccaudit_audit.render.gallery import figure
from tests.support.changed_results import with_facts
from tests.support.legibility import label_faults
from tests.support.outputs import finding_of, listed, listed_by_table, sentences
from tests.support.wayback_replica import measure, write_corpus

ENGLISH = "The invention relates to a device for holding a lid in place while the container is being filled."
GERMAN = (
    "Die Erfindung betrifft eine Vorrichtung zum Halten eines Deckels, während der Behälter gefüllt wird."
)
PAGES = {
    "https://patents.google.com/patent/US9338051B2/en": ENGLISH,
    "https://patents.google.com/patent/USRE40000E1/en": ENGLISH,
    "http://www.google.com.au/patents/USD500000": ENGLISH,
    "https://patents.google.com/patent/JPH0812345A/en": ENGLISH,
    "https://patents.google.com/patent/JP2001234567A/ja": ENGLISH,
    "patents.google.com/patent/cn101234567a/en?oq=lid": ENGLISH,
    "https://www.google.de/patents/DE102004012345A1?hl=de&cl=en": ENGLISH,
    "https://patents.google.com/patent/DE102004012346A1": ENGLISH,
    "https://patents.google.com/patent/DE102004012347A1": GERMAN,
    "https://patents.google.com/patent/EP1234567A1/en": ENGLISH,
    "https://patents.google.com/patent/WO2010123456A1/en": ENGLISH,
    "https://patents.google.com/?q=lid": ENGLISH,
    "https://patents.google.com.example.org/patent/JP123/en": ENGLISH,
    "https://example.org/?next=https://patents.google.com/patent/JP123/en": ENGLISH,
}


def test_offices_and_translations(tmp_path):
    corpus = write_corpus(
        tmp_path / "c.jsonl", [{"url": url, "text": text} for url, text in PAGES.items()] * 3
    )
    results = measure(corpus, "patents")
    assert results.tables["patent_offices"][["office", "documents", "translated"]].to_numpy().tolist() == [
        ["DE", 9, 6],
        ["US", 9, 0],
        ["JP", 6, 3],
        ["CN", 3, 3],
        ["EP", 3, 0],
        ["WO", 3, 0],
    ]
    assert sentences(results, "patents") == {
        "translations": (
            "12 of the corpus's 33 patents (36.4%) must be machine translations. They are in English, but "
            "come from an office that publishes in another language."
        ),
        "patent_pages": (
            "33 of the 42 documents with a URL (78.6%) are patents. In our reference sample of C4, a "
            "standard English web corpus, the share is lower: under 0.3%."
        ),
    }
    assert finding_of(results, "translations").weight == Weight("fault", 12 / 42)
    assert listed(corpus, finding_of(results, "patent_pages")) == 33
    assert listed_by_table(corpus, results, "translations") == 12
    assert sentences(with_facts(results, "patents", patents=29), "patents") == {
        "few_patents": "Only 29 of the 42 documents with a URL are patents."
    }
    assert label_faults(figure(results, "patent_offices")) == []


def test_no_patents_is_zero_but_no_urls_is_not_measured(tmp_path):
    with_url = write_corpus(tmp_path / "a.jsonl", [{"url": "https://example.org/", "text": ENGLISH}])
    results = measure(with_url, "patents")
    assert sentences(results, "patents") == {
        "no_patents": "None of the 1 document with a URL is a patent from Google Patents, the largest site "
        "in C4."
    }
    facts = results.facts["patents"]
    assert (facts["patents"], facts["translated_share"]) == (0, None)
    without = write_corpus(tmp_path / "b.jsonl", [{"text": ENGLISH}])
    assert measure(without, "patents").sections["patents"].not_measured.reason == "No document has a URL."
