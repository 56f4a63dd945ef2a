"""`--where` gives what a file cut beforehand gives, on every kind of corpus, and says what it left out."""

import pandas as pd
import pytest

import ccaudit
from ccaudit_core.errors import InputError
from ccaudit_core.ledger import Ledger
from tests.support.corpora import english_page, measure
from tests.support.readers import lines, saved

WHERE = ["score >= 2", "dump = a,b"]
RECORDS = [
    {"text": english_page(number), "url": f"https://site{number % 7}.example.org/{number}"}
    | {"timestamp": f"{2015 + number % 4}-05-06", "metadata": {"dump": "abc"[number % 3]}}
    | ({"score": number % 5} if number % 10 else {})
    for number in range(60)
]
CHOSEN = [each for each in RECORDS if each.get("score", 0) >= 2 and each["metadata"]["dump"] != "c"]


@pytest.fixture
def corpus(tmp_path):
    return saved(tmp_path / "corpus.jsonl", lines(RECORDS))


def test_a_slice_equals_a_file_cut_beforehand(corpus, tmp_path):
    sections = ("sources", "lengths", "capture_dates")
    whole, sliced = measure(corpus, *sections), measure(corpus, *sections, where=WHERE)
    cut = measure(saved(tmp_path / "cut.jsonl", lines(CHOSEN)), *sections)
    for name, table in cut.tables.items():
        pd.testing.assert_frame_equal(sliced.tables[name], table)
    assert list(whole.tables["overview"].documents) == [len(RECORDS)]


def test_build_and_a_corpus_folder(corpus, tmp_path):
    ccaudit.build(
        corpus, tmp_path / "built", where=WHERE, blocklist=saved(tmp_path / "list.txt", "rat"), workers=1
    )
    ledger = Ledger.open(tmp_path / "built")
    assert (ledger.manifest["documents"], ledger.manifest["settings"]["where"]) == (len(CHOSEN), WHERE)
    results = measure(tmp_path / "built", "sources", variant="noclean", where="year < 2017")
    overview = results.tables["overview"].set_index("variant")
    assert overview.documents["noclean"] == sum(each["timestamp"] < "2017" for each in CHOSEN)
    with pytest.raises(InputError, match=r"no field is named score\. Give --where .*raw_text"):
        measure(tmp_path / "built", where="score > 1")


def test_removed_text_is_sliced_too(corpus, tmp_path):
    removed = saved(tmp_path / "removed.jsonl", lines(each | {"text": "Gone."} for each in RECORDS[:30]))
    results = measure(corpus, "exclusions", excluded=removed, where="dump = a")
    assert list(results.tables["exclusions"].iloc[0][["documents", "judged"]]) == [10, 30]


def test_an_unknown_field_lists_those_found(corpus):
    with pytest.raises(
        InputError, match=r"no field is named scor\. Give --where .*metadata\.dump, score, site"
    ):
        measure(corpus, where="scor > 1")
