"""A field works in every place, whether it is ours, the record's own or a plug-in's."""

import json
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import ccaudit
from ccaudit.cli import app
from ccaudit_audit.engine import plugins
from ccaudit_core.errors import InputError
from ccaudit_core.fields import REGISTERED, Field, Kind
from tests.audit.engine.test_plugins import FIELD_EXAMPLE, MANUAL
from tests.audit.explore.test_counts import fetch, total
from tests.docs.pages import commands
from tests.support.corpora import english_page, measure, random_texts, write_corpus
from tests.support.outputs import listed, sentences

KINDS = {
    "email": "Write to anna@gmail.com today.",
    "phone": "Call +44 20 7946 0958 today.",
    "ip": "See 81.2.69.142 now.",
}


def kind_of(number):
    return "email" if number % 4 == 0 else "phone" if number % 5 < 3 else "ip"


def is_low(number):
    return number % 7 < 6 if kind_of(number) == "email" else number % 11 == 1


OWN_WORDS = random_texts(300, words=14)  # Pages with the same longest sentence would be copies.
RECORDS = [
    {
        "text": english_page(n, f"{OWN_WORDS[n]}. {KINDS[kind_of(n)]}"),
        "url": f"https://www.site{n % 97}.org/{n}",
    }
    | {"meta": {"contact": kind_of(n)}, "score": n % 3 + (0 if is_low(n) else 3)}
    for n in range(300)
]
HELD = Counter(map(kind_of, range(300)))
LOW = Counter(kind_of(n) for n in range(300) if is_low(n))
NAMES = ["personal", "contact", "guessed"]


@ccaudit.field
def guessed(texts):
    return [next(kind for kind, words in KINDS.items() if words in text) for text in texts]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("fields") / "pages", RECORDS, files=2)


@pytest.fixture(scope="module")
def options(corpus):
    sections = ["breakdown", "uneven_removal", "threshold_sweep"]
    chosen = {"by": NAMES, "remove_if": "score < 3", "sections": sections, "benchmarks": "none"}
    return chosen | {"corpus": corpus, "plugins": [guessed], "workers": 1}


@pytest.fixture(scope="module")
def results(options):
    return ccaudit.datasheet(**options, out=None)


@pytest.mark.parametrize("name", NAMES)
def test_slices_uneven_removal_and_sweeps(results, name):
    tables = results.tables
    slices = tables["breakdown"].query("field == @name").set_index("value")
    uneven = tables["uneven_removal"].query("field == @name").set_index("value")
    swept = (
        tables["threshold_sweep_groups"].query("kind == 'by ' + @name and threshold == 3").set_index("group")
    )
    for table in (slices.rename(columns={"removed": "excluded"}), uneven, swept):
        assert (table["documents"].to_dict(), table["excluded"].to_dict()) == (HELD, LOW)
    assert uneven.index[uneven["finding"] == "more"].tolist() == ["email"]
    assert swept["adjusted_ratio"].to_dict() == pytest.approx(uneven["adjusted_ratio"].to_dict())


def test_the_sentences_of_uneven_removal(corpus):
    results = measure(corpus, "uneven_removal", by="contact", remove_if="score < 3")
    assert sentences(results, "uneven_removal") == {
        "removed_more": (
            "If applied, the rule “score < 3” would remove 65 of the 75 documents whose contact is "
            "“email”. That is 86.7%, against 9.3% of the others. Compared with other documents of similar "
            "length, those whose contact is “email” would be removed 9.29 times as often. The 95% "
            "interval runs from 6.12 to 14.13."
        ),
        "removed_less": (
            "If applied, the rule “score < 3” would remove documents whose contact is “ip” or “phone” "
            "less often than the others. That compares documents of similar length."
        ),
    }
    assert (
        listed(
            corpus,
            next(each for each in results.findings if each.kind == "removed_more"),
            "--remove-if=score < 3",
        )
        == LOW["email"]
    )


def test_a_sweep_names_a_band_of_a_field_and_lists_it(tmp_path):
    corpus = write_corpus(tmp_path, [each | {"rank": n / 1000 + is_low(n)} for n, each in enumerate(RECORDS)])
    results = measure(corpus, "threshold_sweep", by="rank", remove_if="score < 3")
    finding = next(each for each in results.findings if each.kind == "removed_more")
    group = finding.numbers["group"]
    assert group["whose"] == f"whose rank is “{group['group']}”" and group["group"].startswith("1")
    assert listed(corpus, finding, "--remove-if=score < 3") == group["excluded"] == group["documents"] > 0


def test_a_null_result_and_a_value_that_only_removed_text_has(tmp_path):
    pages = [each | {"half": "ab"[n // 2 % 2]} for n, each in enumerate(RECORDS)]
    kept, gone = write_corpus(tmp_path / "kept", pages[::2]), write_corpus(tmp_path / "gone", pages[1::2])
    said = sentences(measure(kept, "uneven_removal", by="half", excluded=gone), "uneven_removal")
    assert said == {
        "none_removed_more": (
            "We found no clear sign that the corpus's own filtering singled out any value of half. Our "
            "tests cover 300 documents, both kept and removed. For the 150 whose half is “a”, a rate "
            "under about 1.4 times the usual one could have been missed."
        )
    }
    only_removed = sum(kind_of(n) == "email" for n in range(0, 300, 2))
    assert (
        ccaudit.search(gone, excluded=kept, reasons="any", where="contact = email", workers=1).total
        == only_removed
    )


def test_what_is_not_tested_or_published(tmp_path):
    records = [
        each | {"author": f"Writer {n}", "late": None if is_low(n) else "ab"[n % 2]}
        for n, each in enumerate(RECORDS)
    ]
    results = measure(
        write_corpus(tmp_path, records),
        "uneven_removal",
        by=["score", "author", "late"],
        remove_if="score < 3",
    )
    table = results.tables["uneven_removal"]
    assert (
        set(table["field"]) == {"score", "late"}
        and table.query("field == 'score'")["adjusted_p"].isna().all()
    )
    assert (
        sentences(results, "uneven_removal")["too_few_removed"]
        == "If applied, the rule “score < 3” would remove no document with a value of late."
    )


def test_too_few_removals_are_said_to_be_those_with_a_value(tmp_path):
    corpus = write_corpus(tmp_path, [each | {"early": "a"} for each in RECORDS[:20]] + RECORDS[20:])
    results = measure(corpus, "uneven_removal", by="early", remove_if="score < 3")
    assert sentences(results, "uneven_removal") == {
        "too_few_removed": "If applied, the rule “score < 3” would remove only 6 "
        "documents with a value of early, too few for a finding."
    }


def test_an_empty_list_is_a_value_with_which_the_others_are_compared(corpus):
    @ccaudit.field
    def flags(texts):
        return [["email"] * (KINDS["email"] in text) for text in texts]

    @ccaudit.field
    def places(texts):
        return [[len(text)] * (KINDS["email"] in text) for text in texts]

    chosen = {"by": ["flags", "places"], "remove_if": "score < 3", "plugins": [flags, places]}
    results = measure(corpus, "breakdown", "uneven_removal", **chosen, benchmarks="none")
    slices = results.tables["breakdown"].set_index(["field", "value"])["documents"]
    assert slices["flags"].to_dict() == {"email": 75, "(none)": 225}
    assert slices["places", "(none)"] == 225 and slices["places"].sum() == 300
    assert results.facts["breakdown"]["fields"]["places"]["kind"] != "values"
    assert sentences(results, "uneven_removal")["removed_more"].startswith(
        "If applied, the rule “score < 3” would remove 65 of the 75 documents whose flags is “email”. "
        "That is 86.7%, against 9.3% of the others."
    )


@pytest.mark.parametrize("name", NAMES)
def test_conditions(corpus, name):
    common = {"plugins": [guessed], "workers": 1, "limit": 0}
    assert ccaudit.search(corpus, where=f"{name} != email,ip", **common).total == HELD["phone"]
    assert (
        ccaudit.search(corpus, reasons="any", remove_if=f"{name} = email and score < 3", **common).total
        == LOW["email"]
    )


@pytest.mark.parametrize("form", [np.array, pd.Series, list])
def test_a_models_32_bit_score_meets_its_own_digits(corpus, form):
    @ccaudit.field
    def quality(texts):
        return form(np.full(len(texts), 0.7, np.float32))

    assert ccaudit.search(corpus, where="quality = 0.7", plugins=[quality], workers=1).total == len(RECORDS)


def test_a_sweep_moves_one_number_of_several_conditions(corpus):
    curve = measure(corpus, "threshold_sweep", remove_if="contact = ip and score < 3").tables[
        "threshold_sweep"
    ]
    kept = {
        cut: sum(each["meta"]["contact"] != "ip" or each["score"] >= cut for each in RECORDS)
        for cut in range(1, 6)
    }
    assert curve.set_index("threshold")["documents_kept"].to_dict() == kept


def test_a_condition_marks_the_passages_of_its_field(corpus):
    found = ccaudit.search(corpus, where="personal = email", concordance=True, workers=1, limit=None)
    assert found.documents["match"].tolist() == ["anna@gmail.com"] * HELD["email"]


def test_facets_and_links(options, tmp_path):
    (tmp_path / "capitals.py").write_text(FIELD_EXAMPLE)
    given = options | {"plugins": [guessed, tmp_path / "capitals.py"], "by": "contact"}
    with ccaudit.explore(**given, no_browser=True) as explorer:
        facets = {
            each.findtext("summary"): each.xpath(".//a")
            for each in fetch(explorer, "search").xpath("//details/details")
        }
        counts = {name: {link[0].text: int(link[1].text) for link in links} for name, links in facets.items()}
        assert counts["contact"] == counts["guessed"] == HELD
        assert counts["Personal detail"]["phone number"] == HELD["phone"]
        assert sum(counts["capitals"].values()) == len(RECORDS) and len(counts["capitals"]) > 2
        for link in (*facets["capitals"], *facets["guessed"], *facets["score"]):
            assert total(fetch(explorer, link.get("href"))) == int(link[1].text)
        assert (
            total(fetch(explorer, "search?where=personal+!%3D+ip+and+score+<+3")) == LOW.total() - LOW["ip"]
        )
        (link,) = {
            each
            for each in fetch(explorer, "").xpath("//a[.='Documents']/@href")
            if "reason" in each and "email" in each
        }
        assert total(fetch(explorer, link)) == LOW["email"]


def test_compare(corpus, tmp_path):
    high = write_corpus(tmp_path, [each for each in RECORDS if each["score"] >= 3])
    results = ccaudit.compare(corpus, high, None, by=NAMES, plugins=[guessed], benchmarks="none", workers=1)
    for _, rows in results.tables["compared_fields"].set_index("value").groupby("field"):
        assert (rows["documents_a"].to_dict(), rows["documents_b"].to_dict()) == (HELD, HELD - LOW)
    assert set(results.tables["compared_fields"]["field"]) == set(NAMES)
    assert sentences(results, "compared_fields") == {
        "differs": "The share of documents whose personal is “email” is 25.0% in A and 4.7% in B. The change "
        "from A to B is −20.33 points (95% interval −25.03 to −15.72)."
    }


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_export_adds_fields(corpus, ledger, tmp_path, ending):
    read = pd.read_parquet if ending == "parquet" else lambda path: pd.read_json(path, lines=True)
    ccaudit.export(
        corpus, out := tmp_path / f"a.{ending}", add=["personal", "guessed"], plugins=[guessed], workers=1
    )
    copy = read(out)
    assert (
        list(map(list, copy["personal"]))
        == [[each] for each in copy["guessed"]]
        == [[each["contact"]] for each in copy["meta"]]
    )
    with pytest.raises(InputError, match=r"has its own personal\. Give --add ccaudit\.personal"):
        ccaudit.export(out, tmp_path / f"b.{ending}", add="personal", workers=1)
    ccaudit.export(ledger, out := tmp_path / f"c.{ending}", add="identity", workers=1)
    copy = read(out)
    assert ["lesbian" in each for each in copy["identity"]] == ["lesbian" in each for each in copy["text"]]


def test_the_records_own_field_wins(tmp_path):
    corpus = write_corpus(tmp_path, [each | {"personal": "no"} for each in RECORDS[:20]])
    found = [
        ccaudit.search(corpus, where=each, workers=1).total
        for each in ("personal = no", "ccaudit.personal = email")
    ]
    assert [*found, ccaudit.search(corpus, personal="email", workers=1).total] == [20, 5, 5]


def test_in_a_corpus_folder_a_row_its_slice_and_the_search_agree(tmp_path, blocklist):
    """Cleaning drops the address of every third page, since its line has no full stop."""
    lines = ["Write to anna@gmail.com", KINDS["email"], ""]
    texts = [
        english_page(n, lines[n % 3] + "\nThey saw a zorble in the field." * (n % 4 == 0)) for n in range(60)
    ]
    ccaudit.build(
        [write_corpus(tmp_path / "pages", texts)],
        folder := tmp_path / "built",
        blocklist=blocklist,
        workers=1,
    )
    expected = {"documents": 15, "judged": 40, "removed": 10}
    for where in ([], "personal = email"):
        table = measure(folder, "breakdown", by="personal", where=where, benchmarks="none").tables[
            "breakdown"
        ]
        assert table.set_index("value").loc["email", list(expected)].to_dict() == expected
    for narrowed in ({"personal": "email"}, {"where": "personal = email"}):
        searches = ({}, {"judged_by": "c4"}, {"reasons": "c4"})
        assert [ccaudit.search(folder, **narrowed, **each, workers=1).total for each in searches] == [
            *expected.values()
        ]


@dataclass(frozen=True)
class Odd(Field):
    name, kind, languages = "odd", Kind.YES_OR_NO, ("en",)

    def derive(self, documents):
        return [("no", "yes")[int(url.rpartition("/")[2]) % 2] for url in documents.url]


def test_export_stops_at_an_unknown_value_until_it_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr(plugins, "REGISTERED", [*REGISTERED, Odd])
    german = {"text": "Die Kinder spielten währenddessen draußen im Garten, und man sprach über die Tulpen."}
    corpus = write_corpus(tmp_path / "pages", [*RECORDS[:5], german])

    def written(where):
        return ccaudit.export(corpus, tmp_path / "copy.jsonl", where=where, overwrite=True, workers=1)

    with pytest.raises(InputError, match="a document's odd is unknown"):
        written("odd != yes")
    assert (written("odd = no,unknown"), written("odd = no and odd != unknown")) == (4, 3)


def test_the_manuals_example_runs_as_printed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "capitals.py").write_text(FIELD_EXAMPLE)
    (tmp_path / "pages.jsonl").write_text('{"text": "LOUD one"}\n{"text": "quiet"}\n')
    datasheet, search, export = commands(MANUAL)[:3]
    for words in ([*datasheet, "--section=threshold_sweep"], [*search, "--count"], export):
        run = CliRunner().invoke(app, [*words, "--workers=1"], catch_exceptions=False)
        assert words[0] != "search" or run.stdout == "1\n"
    assert ccaudit.load("datasheet").tables["threshold_sweep"]["documents_kept"].tolist() == [1]
    assert [
        json.loads(line)["capitals"] for line in (tmp_path / "scored.jsonl").read_text().splitlines()
    ] == [0.5, 0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("for text in texts", "for text in texts[1:]", "one value for each text"),
        ("max(1, len(text))", "0", r"capitals\.py, line 6: ZeroDivisionError"),
        ("[sum(", "[{} if text else sum(", "returned a dict"),
        ("capitals", "dialect", "Two fields are named dialect"),
    ],
)
def test_a_faulty_field_is_named(corpus, tmp_path, old, new, message):
    (file := tmp_path / "capitals.py").write_text(FIELD_EXAMPLE.replace(old, new))
    with pytest.raises(InputError, match=message):
        ccaudit.search(corpus, where="capitals > 0", plugins=[file], workers=1)


def test_an_edited_field_is_never_served_stored_results(corpus, tmp_path):
    for factor, kept in (("0", 300), ("1000", 0)):
        (file := tmp_path / "capitals.py").write_text(FIELD_EXAMPLE.replace("[sum", f"[{factor} * sum"))
        results = measure(
            corpus, "threshold_sweep", remove_if="capitals > 1", plugins=[file], work=tmp_path / "work"
        )
        assert results.facts["threshold_sweep"]["sweeps"][0]["chosen"]["documents_kept"] == kept
