from dataclasses import replace
from types import SimpleNamespace

from ccaudit_audit.engine.finding import ANSWER
from ccaudit_core.text import english
from ccaudit_core.text.language_codes import NAMES
from tests.support.changed_results import with_facts
from tests.support.corpora import english_page, measure, write_corpus
from tests.support.outputs import finding_of, listed, sentences

GERMAN = "Die Kinder gingen jeden Morgen zur alten Schule, bevor die Sonne über den Bergen aufging."


def test_every_language_has_a_name():
    assert set(NAMES) == set(english._identifier().labels) - {"zxx", *english._READ_AS}


def test_planted_shares(tmp_path):
    corpus = write_corpus(tmp_path, [english_page(0)] * 280 + [GERMAN] * 100 + ["12345"] * 20, files=2)
    results = measure(corpus, "languages")
    assert results.tables["languages"][["language", "documents", "share"]].values.tolist() == [
        ["en", 280, 0.7],
        ["de", 100, 0.25],
        ["unknown", 20, 0.05],
    ]
    assert len(results.tables["not_english_documents"]) == 120
    assert not results.facts["languages"]["in_another_language"]
    assert sentences(results, "languages") == {
        "commonest": (
            "280 of 400 documents (70.0%) are in English. Next comes German, with 100 documents (25.0%)."
        )
    }
    assert listed(corpus, finding_of(results, "commonest")) == 280
    assert sentences(with_facts(results, "languages", second=None), "languages") == {
        "commonest": "280 of 400 documents (70.0%) are in English."
    }
    results.tables["languages"].loc[2, "language"] = "la"
    assert sentences(replace(results), "languages")["latin"] == (
        "On the web, “Latin” is mostly “lorem ipsum”, the filler of unfinished page templates."
    )


def test_a_corpus_in_another_language_is_said_to_be_so(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", [GERMAN] * 40 + [english_page(0)] * 2)
    results = measure(corpus, "languages")
    assert sentences(results, "languages") == {
        "not_english": "The corpus is not in English: its commonest language is German (95.2% of documents). "
        "Measures made for English, such as identity words, sentiment and dialect, are left out."
    }
    finding = finding_of(results, "not_english")
    assert (finding.weight, listed(corpus, finding)) == (ANSWER, 40)


def test_a_raw_crawl_holds_no_creole_and_its_latin_is_explained(shared):
    results = measure(shared / "wet/CC-MAIN-2020-50.warc.wet.gz", "languages")
    assert not {"gcf", "gcr"} & set(results.tables["languages"]["language"])
    assert finding_of(results, "latin")


def test_a_creole_is_named_only_in_latin_letters(monkeypatch):
    monkeypatch.setattr(english, "_identifier", lambda: SimpleNamespace(rank=lambda text: [("gcf", 0.96)]))
    assert english._likeliest("Sé timoun-la ka alé lékòl chak maten", False) == "gcf"
    assert english._likeliest("Accueil Главная 首页 Startseite الرئيسية", False) is None
