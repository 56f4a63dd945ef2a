import json
import random

import pytest

import ccaudit
from ccaudit_audit.engine.finding import ANSWER, Search
from ccaudit_audit.measures.metadata.slices import search_for
from tests.support.outputs import finding_of, listed, sentences
from tests.support.samples import measure, write_corpus

QUESTION = "Which violet heron carried eleven copper lanterns across the frozen quarry at dawn"
SECTIONS = ("lengths", "duplicates", "personal_data", "contamination")


def made_up_page(number, chance):
    words = " ".join(
        chance.choices(["the", "river", "and", "stone", "with", "bread"], k=chance.randint(3, 40))
    )
    extra = chance.choice(["", "", "", " Write to ann@mail.org now.", f" {QUESTION}?"])
    return {
        "text": "The same notice as ever." if number % 9 == 0 else words + extra,
        "url": f"https://site-{number % 40}.org/page-{number}",
        "title": f"Private title {number}",
        "meta": {
            "dump": f"rare-{number}" if number % 30 == 0 else chance.choice("abc"),
            "score": chance.random(),
        },
        "tags": [["x"], ["x", "y"], [], [f"only-{number}", f"just-{number}"], ["y"], ["x"]][number % 6],
    }


@pytest.fixture(scope="module")
def pages():
    chance = random.Random(0)
    return [made_up_page(number, chance) for number in range(240)]


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    quiz = tmp_path_factory.mktemp("quiz") / "quiz.jsonl"
    quiz.write_text(json.dumps({"question": QUESTION}) + "\n")
    return {"benchmarks": ["none", f"{quiz}:question"], "remove_if": ["score < 0.3"], "workers": 1}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("breakdown")


@pytest.fixture(scope="module")
def results(pages, options, out):
    corpus = write_corpus(out / "pages.jsonl", pages)
    by = ["dump", "score", "tags", "title", "url"]
    return ccaudit.datasheet(corpus, out / "datasheet", by=by, sections=["breakdown"], **options)


def slices_by(results, field):
    return results.tables["breakdown"].query("field == @field").set_index("value")


@pytest.mark.parametrize(
    ("field", "value", "belongs"),
    [
        ("dump", "a", lambda page: page["meta"]["dump"] == "a"),
        ("dump", "other", lambda page: page["meta"]["dump"].startswith("rare")),
        ("score", "0.2 to under 0.3", lambda page: 0.2 <= page["meta"]["score"] < 0.3),
        ("tags", "y", lambda page: "y" in page["tags"]),
        ("tags", "other", lambda page: any("only" in tag for tag in page["tags"])),
        ("tags", "(none)", lambda page: not page["tags"]),
    ],
)
def test_a_slice_equals_a_plain_run_on_a_file_cut_beforehand(
    results, pages, options, tmp_path, field, value, belongs
):
    cut = list(filter(belongs, pages))
    plain = measure(write_corpus(tmp_path / "cut.jsonl", cut), *SECTIONS, **options).facts
    expected = {
        **{name: plain["overview"][name] for name in ("documents", "tokens", "bytes")},
        "share": len(cut) / len(pages),
        "median_tokens": plain["lengths"]["median"],
        "duplicates": plain["duplicates"]["text_surplus"],
        "personal_data": plain["personal_data"]["any_documents"],
        "contaminated": plain["contamination"]["contaminated_documents"],
        "removal_rate": sum(page["meta"]["score"] < 0.3 for page in cut) / len(cut),
    }
    assert slices_by(results, field).loc[value, list(expected)].to_dict() == expected


def test_the_slices_of_a_field_hold_every_document_once(results):
    for field in ("dump", "score"):
        assert slices_by(results, field)["documents"].sum() == 240
        assert slices_by(results, field)[["duplicates", "personal_data", "contaminated"]].sum().all()
    assert set(slices_by(results, "dump").index) == {"a", "b", "c", "other"}


def test_only_a_slice_that_a_condition_names_has_a_search(results):
    rows = results.tables["breakdown"].to_dict("records")
    searches = [search for row in rows for search in results.searches("breakdown", row).values()]
    conditions = {"dump = a", "dump = b", "dump = c", "tags = x", "tags = y"}
    assert {search.arguments[1] for search in searches} == conditions


def test_values_that_identify_pages_are_in_no_published_file(results, out):
    for field in ("title", "url"):
        assert slices_by(results, field)["documents"].to_dict() == {"other": 240}
    published = b"".join(file.read_bytes() for file in (out / "datasheet").rglob("*") if file.is_file())
    assert b"No value of `title` has enough independent sources to be published." in published
    assert not any(marker in published for marker in (b"Private title", b"/page-", b"rare-", b"only-"))


def test_a_value_of_one_site_is_named_only_if_it_is_a_public_name(tmp_path):
    values = ["wikipedia", "https://blog.org/ann/diary", "ann@mail.org"]
    pages = [{"text": f"page {n}", "url": "https://blog.org/", "source": values[n % 3]} for n in range(30)]
    pages += [
        {"text": "a", "url": f"https://{n}.org", "source": "https://creativecommons.org/by/4.0"}
        for n in range(3)
    ]
    pages += [
        {"text": f"b {n}", "url": f"https://{n}.org", "source": "https://creativecommons.org/by-sa/4.0"}
        for n in range(4)
    ]
    pages += [{"text": f"c {n}", "url": f"https://{n}.org", "source": "https://blog.org/a"} for n in range(6)]
    table = measure(write_corpus(tmp_path / "pages.jsonl", pages), "breakdown", by=["source"]).tables[
        "breakdown"
    ]
    assert dict(table[["value", "documents"]].values) == {
        "wikipedia": 10,
        "creativecommons.org/by-sa/4.0": 4,
        "creativecommons.org/by/4.0": 3,
        "other": 26,
    }


def test_removed_text_gives_each_slice_its_removal_rate(tmp_path):
    def pages(language, count):
        return [
            {"text": f"{language} {count} {n}", **({"language": language} if language else {})}
            for n in range(count)
        ]

    results = measure(
        write_corpus(tmp_path / "kept.jsonl", pages("en", 9) + pages("de", 3)),
        "breakdown",
        excluded=[
            write_corpus(
                tmp_path / "removed.jsonl", pages("en", 1) + pages("de", 6) + pages("fr", 4) + pages(None, 2)
            )
        ],
        by=["language"],
    )
    assert results.tables["breakdown"][["value", "documents", "judged", "removed"]].values.tolist() == [
        ["en", 9, 10, 1],
        ["de", 3, 9, 6],
        ["fr", 0, 4, 4],
        ["(missing)", 0, 2, 2],
    ]
    assert sentences(results, "breakdown")["removed_without_value"] == (
        "Of the removed text that we read, 2 documents had no language. Only the row “(missing)” counts them."
    )


def test_an_unknown_field_lists_those_found(pages, tmp_path):
    with pytest.raises(ccaudit.InputError, match=r"--by.*meta\.dump"):
        measure(write_corpus(tmp_path / "pages.jsonl", pages), "breakdown", by=["dmp"])


def test_thirds_fall_into_bands_and_a_constant_field_does_not_lead(tmp_path):
    pages = [{"text": f"Page {n}.", "dump": "one", "score": n % 4 / 3, "void": None} for n in range(40)]
    corpus = write_corpus(tmp_path / "pages.jsonl", [*pages, *pages[1:20:4]])
    results = measure(corpus, "breakdown", by=["dump", "score", "void"], benchmarks=["none"])
    assert slices_by(results, "score")["documents"].tolist() == [10, 15, 10, 10]
    assert sentences(results, "breakdown") == {
        "largest_slice": (
            "The commonest value of dump that we can name is one, with 100% of the documents. The "
            "commonest value of score that we can name is 0.3 to under 0.4, with 33.3% of the documents."
        ),
        "no_values": "No document that we read has a value of void.",
        "no_benchmark": "Benchmark items were not measured, since no benchmark was at hand.",
    }
    assert [listed(corpus, each) for each in results.findings if each.weight == ANSWER] == [15]


@pytest.mark.parametrize(
    ("label", "conditions"),
    [
        ("under -2", ["n < -2"]),
        ("1e-05 to under 0.5", ["n >= 1e-05", "n < 0.5"]),
        ("3 to 9", ["n >= 3", "n <= 9"]),
        ("7", ["n = 7"]),
        ("10 or more", ["n >= 10"]),
    ],
)
def test_a_band_is_searched_by_its_limits(label, conditions):
    assert search_for("n", label, is_band=True) == Search.of(where=conditions)


def test_slices_that_differ_are_worded(tmp_path):
    pages = [
        {"text": f"Page {n} of {tags}.", "tags": tags, "score": int(n >= low)}
        for tags, count, low in ((["a"], 50, 2), (["b", "c"], 30, 9))
        for n in range(count)
    ]
    corpus = write_corpus(tmp_path / "pages.jsonl", pages)
    results = measure(corpus, "breakdown", by=["tags"], remove_if=["score < 1"], benchmarks=["none"])
    assert list(sentences(results, "breakdown").values())[:2] == [
        (
            "The commonest value of tags that we can name is a, with 62.5% of the documents. The rule "
            "“score < 1” would remove the largest share from b: 30.0% of its documents. The smallest "
            "share is 4.0%, from a. That leaves out values with fewer than 30 documents."
        ),
        "A document counts under each of its values of tags, so those shares add up to more than 100%.",
    ]
    assert listed(corpus, finding_of(results, "largest_slice")) == 50


def test_a_value_that_only_sounds_like_a_band_has_a_search(results):
    assert results.searches("breakdown", {"field": "genre", "value": "how to cook"})["documents"]
    assert not results.searches("breakdown", {"field": "genre", "value": "3 to 9"})
