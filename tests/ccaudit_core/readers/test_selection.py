"""`--where` gives what a file cut beforehand gives, on every kind of corpus, and says what it left out."""

import pandas as pd
import pytest
from typer.testing import CliRunner

import ccaudit
from ccaudit.cli import app
from ccaudit_core.errors import InputError
from ccaudit_core.ledger import Ledger
from tests.support.corpora import english_page, measure
from tests.support.outputs import whole_text
from tests.support.readers import lines, saved
from tests.support.wayback_replica import Replica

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
    with pytest.raises(InputError) as refusal:
        measure(corpus, where="scor > 1")
    assert str(refusal.value) == (
        "corpus: no field is named scor. Give --where one of those found: text, url, timestamp, "
        "metadata.dump, score, opted_out, opt_out, site, domain, suffix, year, published_year, adult, "
        "benchmark, dialect, identity, detected_language, personal, topic. The nearest is score."
    )


def test_the_datasheet_states_the_slice_and_its_commands_keep_it(corpus, tmp_path):
    measure(corpus, "first_archived", where=WHERE, out=tmp_path / "out")
    text = " ".join(whole_text(tmp_path / "out").replace("> ", "").split())
    assert f"meet `score >= 2` and `dump = a,b`: {len(CHOSEN)} of the 60 documents read." in text
    assert "no `score` to compare: 6 documents." in text
    assert "A slice of a corpus" in text
    assert "ccaudit lookup --corpus corpus.jsonl --where 'score >= 2' --where 'dump = a,b'" in text


@pytest.mark.parametrize("command", ["datasheet", "search", "review", "lookup", "export", "compare", "build"])
def test_every_command_says_when_nothing_meets(corpus, tmp_path, monkeypatch, request, command):
    wayback = Replica()
    request.addfinalizer(wayback.close)
    monkeypatch.chdir(tmp_path)
    blocklist = ["--blocklist", str(saved(tmp_path / "list.txt", "rat"))]
    own = {
        "datasheet": ["--section", "overview"],
        "review": blocklist,
        "export": ["--out", "out.jsonl"],
        "lookup": ["--wayback-url", wayback.endpoint],
        "build": [str(corpus), "--corpus", "built", *blocklist],
        "compare": [str(corpus), str(saved(tmp_path / "other.jsonl", lines(RECORDS[:9])))],
    }.get(command, [])
    words = [] if command in ("build", "compare") else ["--corpus", str(corpus)]
    done = CliRunner().invoke(app, [command, *words, *own, "--where", "score > 9", "--workers", "1"])
    assert "no document meets --where" in str(done.exception), done.output
