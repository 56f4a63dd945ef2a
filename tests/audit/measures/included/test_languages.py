from pathlib import Path

from langdetect.detector_factory import PROFILES_DIRECTORY

from ccaudit_audit.measures.included.languages import NAMES
from tests.support.corpora import english_page, measure, write_corpus

GERMAN = "Die Kinder gingen jeden Morgen zur alten Schule, bevor die Sonne über den Bergen aufging."


def test_every_language_has_a_name():
    assert set(NAMES) - {"unknown"} == {file.name for file in Path(PROFILES_DIRECTORY).glob("[a-z]*")}


def test_planted_shares_whole_and_sampled(tmp_path):
    corpus = write_corpus(tmp_path, [english_page(0)] * 280 + [GERMAN] * 100 + ["12345"] * 20, files=2)
    whole = measure(corpus, "languages")
    assert whole.tables["languages"][["language", "documents", "share"]].values.tolist() == [
        ["en", 280, 0.7],
        ["de", 100, 0.25],
        ["unknown", 20, 0.05],
    ]
    assert whole.facts["languages"]["english_low"] is None
    assert len(whole.tables["not_english_documents"]) == 120
    sampled = measure(corpus, "languages", sample=100).facts["languages"]
    assert sampled["sampled"] == 100 and sampled["english_low"] < 0.7 < sampled["english_high"]
