"""The study file as people type it, and the command that starts one."""

import csv

import pytest

import ccaudit
from ccaudit_collect.plan.settings import parse_years
from ccaudit_collect.plan.starter import choose_crawl, parse_collinfo, settled_years
from ccaudit_collect.study.reading import load_study, parse_study
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.filters.quality.rules import DEFAULT_LIMITS
from tests.support.file_server import Reply

PLAIN = """\
name: Sleep
terms:
  - {name: insomnia, role: target, pattern: '\\binsomnia\\b'}
  - {name: 'no', role: baseline}
crawls:
  2019: CC-MAIN-2019-18
corpus:
  target_documents: 2000
"""


def test_keys_left_out_take_the_packaged_studys_values():
    study, packaged = parse_study(PLAIN, "file"), load_study(None)
    assert (study.corpus.target_documents, study.corpus.batch_files, study.triage) == (
        2000,
        50,
        packaged.triage,
    )
    assert (len(packaged.terms), len(packaged.triage.signatures), len(packaged.crawls)) == (9, 20, 13)
    assert study.pages == packaged.pages
    assert vars(packaged.pages.quality) == DEFAULT_LIMITS | {"line_punct_thr": 0, "short_line_length": 30}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("name: Sleep", "\ufeff---\nName: Sleep  \nnote:\n\n"),
        ("role: baseline", "Role: Baseline"),
        ("'no'", "no"),
        ("2000", "2,000"),
        ("target_documents", "Target documents"),
        ("target_documents", "target-documents"),
        ("  target", "\xa0\xa0target"),
        ("2019: CC-MAIN-2019-18", "- cc-main-2019–18"),
        ("2019: CC-MAIN-2019-18", "'2019': {ID: CC-MAIN-2019-18}"),
        ("{name: insomnia, role: target, pattern: '\\binsomnia\\b'}", "insomnia"),
        (
            "- {name: insomnia, role: target, pattern: '\\binsomnia\\b'}\n  - {name: 'no', ",
            "insomnia:\n  no: {",
        ),
    ],
)
def test_other_ways_of_typing_give_the_same_study(tmp_path, old, new):
    assert old in PLAIN
    (tmp_path / "study.yaml").write_bytes(PLAIN.replace(old, new).encode())
    assert load_study(tmp_path / "study.yaml") == parse_study(PLAIN, "file")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "target_documents",
            "target_docs",
            r"line 8: corpus\.target_docs: no such key\. Write target_documents",
        ),
        (
            "2000",
            "many",
            r"line 8: corpus\.target_documents: many does not fit\. It should be a valid integer",
        ),
        ("2000", "0", "greater than 0"),
        ("2000", "2.000", r"line 8: corpus\.target_documents: .*2000"),
        ("'\\binsomnia\\b'", '"\\binsomnia\\b"', r"line 3: terms\.pattern: double quotes"),
        ("'\\binsomnia\\b'", '"in\\somnia"', "line 3: .*'single quotes'"),
        ("'\\binsomnia\\b'", "‘insomnia’", "curly quotes"),
        ("'\\binsomnia\\b'", "'\\\\binsomnia'", "doubled backslash"),
        ("'\\binsomnia\\b'", "'(insomnia'", "is no regular expression"),
        ("'\\binsomnia\\b'", "'insomnia|'", "where there is no text"),
        ("name: 'no'", "name: 'sleep*'", "line 4: terms: sleep\\* would be sought letter for letter"),
        ("name: 'no'", "name: Insomnia", "listed twice"),
        ("name: 'no'", "group: a", r"line 4: terms\.name: this key is missing"),
        ("role: baseline", "role: control", "'target' or 'baseline'"),
        ("role: baseline", "role: baseline, group: insomnia", "targets and baselines"),
        ("role: target", "role: baseline", "no term is a target"),
        ("2019: CC", "2018: CC", "not a crawl of 2018"),
        ("CC-MAIN-2019-18", "../2019", r"line 6: crawls\.2019\.id: .*Write it as CC-MAIN-2019-18"),
        ("  target", "\ttarget", "line 8: .*spaces, not tabs"),
        ("target_documents: 2000", "target_documents:2000", "line 7: corpus: .*space after each colon"),
        ("corpus:", "name: Twice\ncorpus:", "line 7: name: this key is given twice"),
        ("name: Sleep\n", "", "file: name: this key is missing"),
        ("name: Sleep", "name: Sleep: a study", "line 1: .*'single quotes'"),
        ("corpus:", "triage: {signatures: &a [*a]}\ncorpus:", "cannot be read as YAML"),
        (PLAIN, "", "holds no `key: value` lines"),
    ],
)
def test_a_mistake_is_named_with_its_line_key_and_remedy(old, new, message):
    with pytest.raises(InputError, match=message) as refusal:
        parse_study(PLAIN.replace(old, new), "file")
    assert "\n" not in str(refusal.value)


def test_a_term_without_a_pattern_is_a_whole_word_or_phrase():
    study = parse_study("name: A\ncrawls: [CC-MAIN-2019-18]\nterms: [rat, C++, Crohn's disease]", "file")
    text = "Frustration, a RAT, C++ and Crohn’s-disease"
    assert [text[a:b] for term in study.terms for a, b in term.spans(text)] == [
        "RAT",
        "C++",
        "Crohn’s-disease",
    ]


def test_an_accent_typed_as_two_characters_still_matches_web_text():
    study = parse_study("name: A\ncrawls: [CC-MAIN-2019-18]\nterms: [cafe\u0301]", "file")
    assert list(study.terms[0].spans("a caf\xe9")) == [(2, 6)]


def test_years():
    assert parse_years("2021 – 2022, 2014,") == parse_years([2022, 2014, 2021]) == [2014, 2021, 2022]


def test_crawl_selection_reproduces_the_published_map(shared):
    crawls = parse_collinfo((shared / "index/collinfo.json").read_bytes(), "collinfo.json")
    assert settled_years(crawls)[-1] == 2025
    with (shared / "published-run/crawl_map.csv").open(encoding="utf-8") as file:
        published = {int(row["year"]): row for row in csv.DictReader(file)}
    for year in range(2014, 2026):
        crawl, row = choose_crawl(crawls, year, lambda crawl: None).crawl, published[year]
        assert (crawl.id, crawl.start, crawl.end) == (row["crawl_id"], row["crawl_from"], row["crawl_to"])
        assert crawl.days_from_anchor == pytest.approx(float(row["days_from_april_15"]), abs=1e-5)
    assert [crawl.id for crawl in load_study(None).crawls.values()] == [
        row["crawl_id"] for row in published.values()
    ]


def test_a_new_study_passes_over_a_crawl_that_lacks_a_file_and_can_be_collected(collect, server, tmp_path):
    listed = b"""[{"id": "CC-MAIN-2020-16", "from": "2020-04-14", "to": "2020-04-16"},
        {"id": "CC-MAIN-2020-18", "from": "2020-04-20", "to": "2020-04-30"}, {"id": "old"}]"""
    server.fault = lambda method, path, byte_range: (
        Reply(200, {}, listed) if path == "collinfo.json" else None
    )
    file = tmp_path / "study.yaml"
    study = ccaudit.new_study(file, ["family, long talk", "sadness"], source=server.url, name="It's: #1")
    assert study == load_study(file) and study.name == "It's: #1"
    assert [term.group for term in study.terms] == ["family", "family", "sadness", *["baseline_negative"] * 2]
    assert (study.crawls[2020].id, study.crawls[2020].days_from_anchor) == ("CC-MAIN-2020-18", 10)
    assert "CC-MAIN-2020-16 has no wet.paths.gz" in file.read_text(encoding="utf-8")
    assert collect(tmp_path / "corpus", study=file).documents == 2
    with pytest.raises(InputError, match="exists already"):
        ccaudit.new_study(file, "sleep", source=server.url)


def test_a_crawl_that_cannot_be_checked_is_not_taken_for_missing(server, tmp_path):
    server.fault = lambda method, path, byte_range: None if path == "collinfo.json" else "401"
    with pytest.raises(Unavailable, match="HTTP 401"):
        ccaudit.new_study(tmp_path / "study.yaml", "sleep", source=server.url)
