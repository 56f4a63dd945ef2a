from types import SimpleNamespace

from ccaudit_audit.measures.included.language_names import NAMES
from ccaudit_core.text import english
from tests.support.corpora import english_page, measure, write_corpus
from tests.support.outputs import sections_text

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


def test_a_corpus_in_another_language_is_said_to_be_so(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", [GERMAN] * 40 + [english_page(0)] * 2)
    assert measure(corpus, "languages", out=tmp_path / "out").facts["languages"]["in_another_language"]
    page = (tmp_path / "out" / "datasheet.md").read_text(encoding="utf-8")
    assert "not in English: its commonest language is German (95.2% of documents)" in page


def test_a_raw_crawl_holds_no_creole_and_its_latin_is_explained(shared):
    results = measure(shared / "wet/CC-MAIN-2020-50.warc.wet.gz", "languages")
    assert not {"gcf", "gcr"} & set(results.tables["languages"]["language"])
    assert "mostly “lorem ipsum”" in sections_text(results)


def test_a_creole_is_named_only_in_latin_letters(monkeypatch):
    monkeypatch.setattr(english, "_identifier", lambda: SimpleNamespace(rank=lambda text: [("gcf", 0.96)]))
    assert english._likeliest("Sé timoun-la ka alé lékòl chak maten", False) == "gcf"
    assert english._likeliest("Accueil Главная 首页 Startseite الرئيسية", False) is None
