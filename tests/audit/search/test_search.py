import csv
import io
import json

import pytest
from typer.testing import CliRunner

import ccaudit
from ccaudit.cli import app
from ccaudit_audit.search import passages
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.text.documents import Documents
from tests.support.corpora import english_page, filtered_records, number_of, write_corpus


def search(corpus, pattern=None, **options):
    return ccaudit.search(corpus, pattern, **{"limit": None, "workers": 1} | options)


def numbers(matches):
    assert matches.total == len(matches.documents)
    return sorted(map(number_of, matches.documents["url"]))


def is_short(number):
    return number % 10 == 9


def is_blocked(number):
    return number % 3 == 0 and not is_short(number)


def is_kept(number):
    return not is_short(number) and not is_blocked(number)


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"pattern": r"WEEK 1\d\."}, lambda n: is_kept(n) and 10 <= n < 20),
        ({"pattern": "WEEK", "case_sensitive": True}, lambda n: False),
        ({"pattern": "e |", "literal": True, "variant": "noclean"}, lambda n: True),
        ({"pattern": "Menu"}, lambda n: False),
        ({"variant": "noblocklist"}, lambda n: not is_short(n)),
        ({"reasons": "blocklist"}, is_blocked),
        ({"reasons": "Too few sentences"}, is_short),
        ({"reasons": "any"}, lambda n: not is_kept(n)),
        ({"reasons": "blocklist", "variant": "en"}, lambda n: False),
        ({"judged_by": "blocklist", "identities": "Lesbian"}, lambda n: not is_short(n) and n % 4 == 0),
        ({"reasons": "blocklist", "terms": ["menu", "lesb"]}, lambda n: False),
        ({"entries": "Zorble", "terms": "the  LESBIAN"}, lambda n: is_blocked(n) and n % 4 == 0),
        ({"sites": "HTTPS://Site2.example.co.uk./", "variant": "any"}, lambda n: n % 80 == 2),
        ({"suffixes": ".CO.UK", "years": 2019}, lambda n: is_kept(n) and n % 80 < 20 and n % 2),
        ({"suffixes": "uk"}, lambda n: False),
        ({"urls": "ORG/23", "variant": "any"}, lambda n: n == 23 or n >= 230),
    ],
)
def test_filters_on_a_ledger(ledger, options, wanted):
    assert numbers(search(ledger, **options)) == list(filter(wanted, range(240)))


def test_a_what_if_gives_every_reason_but_only_when_asked(foreign, tmp_path, monkeypatch):
    (tmp_path / "list.txt").write_text("zorble", encoding="utf-8")
    alone = search(
        foreign, reasons="blocklist", only_reason=True, blocklist=tmp_path / "list.txt", rules="paper"
    )
    assert numbers(alone) == list(filter(is_blocked, range(240)))
    assert {(*row.reasons, row.match) for row in alone.documents.itertuples()} == {("blocklist", "zorble")}
    monkeypatch.setattr("ccaudit_core.filters.c4.as_filter.not_english", pytest.fail)
    assert search(foreign, "zorble").documents["reasons"].tolist() == [None] * 80


def test_supplied_exclusions(foreign, tmp_path):
    removed = write_corpus(tmp_path, [{"text": "zorble", "url": "https://a.org/999"}])
    assert numbers(search(foreign, reasons="excluded", excluded=removed)) == [999]
    assert 999 not in numbers(search(foreign, "zorble", excluded=removed))


def test_ids_of_raw_and_cleaned_text_and_clusters(ledger, tmp_path):
    pages = [filtered_records()[number] for number in (3, 6)]
    texts = [pages[0]["text"], pages[1]["text"].partition("\n")[2]]
    raw, cleaned = (f"{each:016x}" for each in Documents.of(texts, url=[page["url"] for page in pages]).ids)
    assert numbers(search(ledger, ids=[raw.upper(), cleaned])) == [3, 6]
    table = tmp_path / "tables" / "cluster_documents.csv"
    table.parent.mkdir()
    table.write_text(f"id,cluster\n{raw},1\n{cleaned},2\n", encoding="utf-8")
    assert numbers(search(ledger, clusters=2, datasheet=tmp_path)) == [6]
    assert numbers(search(ledger, id_file=table)) == [3, 6]
    with pytest.raises(InputError, match=r"--cluster 3.*1, 2"):
        search(ledger, clusters=3, datasheet=tmp_path)


def test_a_limit_says_so_and_ignores_the_files(foreign, tmp_path):
    cut = search(foreign, "zorble", limit=5)
    assert str(cut) == "80 documents found; a random 5 listed."
    assert cut.documents["id"].equals(
        search(write_corpus(tmp_path, filtered_records()), "zorble", limit=5).documents["id"]
    )


def test_escapes_and_formulas_stay_text(tmp_path):
    text = "=1+1\x1b[2J\x9b\u202e;@SUM(A1) needle \x1b]0;x\x07\r\n-2"
    corpus = write_corpus(tmp_path, [{"text": text, "url": "https://a.org/\x1b[0m"}, {"text": "+needle"}])
    arguments = ["search", "--corpus", str(corpus), "needle", "--full-text", "--workers", "1", "--format"]
    printed = {kind: CliRunner().invoke(app, [*arguments, kind]).stdout for kind in ("text", "csv", "json")}
    assert not any(set(output) & set("\x1b\x9b\x07\r") for output in printed.values())
    assert printed["text"].count("[[needle]]") == 2 and "\u202e" not in printed["text"]
    assert {row["text"] for row in json.loads(printed["json"])} == {text, "+needle"}
    assert {row["before"][:2] for row in csv.DictReader(io.StringIO(printed["csv"]))} == {"'=", "'+"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Nothing to search for"),
        ({"pattern": "(a"}, "--literal"),
        ({"pattern": "((a{999}){999}){999}"}, "over the limit"),
        ({"pattern": "(?:a|aa)+(?:b|$)x"}, "seconds"),
        ({"reasons": "nonsense"}, "Choose from c4, c4_language, language"),
        ({"identities": "martian"}, "Choose from"),
        ({"ids": "1.23E+15"}, "is no id"),
        ({"terms": " "}, "empty"),
        ({"clusters": 1, "datasheet": "nowhere"}, "no clusters"),
    ],
)
def test_refusals(tmp_path, monkeypatch, options, message):
    monkeypatch.setattr(passages, "PATTERN_SECONDS", 0.1)
    with pytest.raises(InputError, match=message):
        search(write_corpus(tmp_path, [english_page(0), "a" * 60 + "c x"]), **options)


def test_no_blocklist_is_an_error_and_not_an_empty_list(foreign):
    with pytest.raises(Unavailable, match="--blocklist"):
        search(foreign, reasons="blocklist")
