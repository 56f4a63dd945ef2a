import pandas as pd
import pyarrow as pa
import pytest

from ccaudit_audit.engine.results import Findings, Results, Section
from ccaudit_audit.render.privacy import FEW_ROWS, file_pattern, public_text, publishable, short_path
from tests.support.planted_results import planted_results


def published(tables=None, facts=None, **run):
    section = Section("own", "included", Findings(tables or {}, facts or {}))
    return publishable(Results(planted_results().run | run, {"own": section}))


@pytest.mark.parametrize(
    "text",
    [
        "c4-train.00017-of-01024.json.gz",
        "CC-MAIN-2013-20/000_00012.parquet",
        "CC-MAIN-20190418101243-20190418122243-00000.warc.wet.gz",
        "ledger/2014-4a019f30ec5f9b25189c.parquet",
        "1234567890123456",
        "2019-04-25T12:57:54Z",
        "1048576 to 2097151",
        "score < 0.12345678",
        "created_at_utc.year",
        "seen >= 1556000000",
        "Measured at 12:57:54 with spaCy 3.8.21",
        "hf://allenai/c4?config=en&split=validation",
    ],
)
def test_what_is_nobodys_detail_stays(text):
    assert public_text(text) == text


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("see https://blog.example.org/ada/diary?token=1 now", "see blog.example.org now"),
        ("www.example.org/~ada", "www.example.org"),
        ("ada20190418@example.org", "[e-mail]"),
        ("call +44 20 7946 0958", "call [number]"),
        ("0044 20 7946 0958", "[number]"),
        ("202-555-0143", "[number]"),
        ("2025550143", "[number]"),
        ("WWW.Example.org/~ada", "www.example.org"),
        ("ada [at] example.org", "[e-mail]"),
        ("ada at example dot org", "[e-mail]"),
        ("ada&#64;example.org", "[e-mail]"),
        ("ada_at_example.org", "[e-mail]"),
        ("ada_at_example_dot_fr", "[e-mail]"),
        ("1-800-FLOWERS", "[number]"),
        ("from 10.1.2.3", "from [address]"),
        ("2a00:abcd::fe", "[address]"),
    ],
)
def test_details_go(text, public):
    assert public_text(text) == public
    long_table = pd.DataFrame({"value": [text] * (FEW_ROWS + 1)})
    assert set(published({"own": long_table}).tables["own"]["value"]) == {public}


def test_any_table_or_fact_names_sites_and_not_pages():
    page = "https://192.0.2.7/ada"
    table = pd.DataFrame({"url": [page, None], "note": [f"from {page}", None], "n": [1, 2]})
    found = published(
        {"own": table}, {"rows": [{"url": page}], "ada@example.org": 1, "top_site": "192.0.2.7"}
    )
    assert found.tables["own"].iloc[0].tolist() == ["192.0.2.7", "from [address]", 1]
    assert list(found.tables["own"]) == ["site", "note", "n"] and table["url"][0] == page
    assert found.facts["own"] == {"rows": [{"site": "192.0.2.7"}], "[e-mail]": 1, "top_site": "192.0.2.7"}


def test_files_of_one_document_are_counted_and_not_named():
    layout = {"size": 5, "text_field": None, "url_field": None}
    names = {"ada/diary.txt": "text", "bo.txt": "text", "in/ada@example.org.jsonl.gz": "JSON Lines"}
    names["stage/cy.txt (excluded)"] = "text"
    run = published(
        files=[{"name": name, "format": kind, **layout} for name, kind in names.items()],
        ignored_files=["README.md", "Ada Lovelace.pdf", "Bo.pdf"],
        irregular_examples=["ada/diary.txt: empty document, kept"],
    ).run
    assert [(file["name"], file["size"], file.get("count"), file_pattern(file)) for file in run["files"]] == [
        ("*.txt", 10, 2, "**/*.txt"),
        ("in/[e-mail].jsonl.gz", 5, 1, "in/*.jsonl.gz"),
        ("*.txt (excluded)", 5, 1, "**/*.txt (excluded)"),
    ]
    assert run["ignored_files"] == ["README.md", "*.pdf"]
    assert run["irregular_examples"] == ["*.txt: empty document, kept"]
    assert published(**run).run == run


@pytest.mark.parametrize(
    ("name", "public"),
    [
        ("data/train-00000-of-00001-a09b74b3ef9c3b56.parquet", None),
        ("swh_Latn/CC-MAIN-2024-18/000_00012.jsonl.gz", None),
        ("ada-lovelace_1815/test-3.jsonl", "*/test-3.jsonl"),
        ("train/2020-01_Ada.Lovelace.csv", "train/*.csv"),
        ("李明.jsonl", "*.jsonl"),
    ],
)
def test_a_star_stands_for_the_words_of_a_name_that_few_sources_hold(name, public):
    [file] = published(files=[{"name": name, "size": 5, "format": "JSON Lines"}]).run["files"]
    assert file["name"] == file_pattern(file) == (public or name)


@pytest.mark.parametrize(
    ("typed", "short"),
    [
        ("/home/ada/quiz.jsonl:question", "quiz.jsonl:question"),
        (r"C:\Users\ada\list.txt", "list.txt"),
        ("opt-outs=/home/ada/list.txt", "opt-outs=list.txt"),
        ("https://ada:secret@example.org/a/b.jsonl?token=1", "b.jsonl"),
        ("data/pages", "data/pages"),
    ],
)
def test_a_typed_path_loses_the_folders_of_the_machine(typed, short):
    assert short_path(typed) == short


@pytest.mark.parametrize("rows", [2, 2000])
@pytest.mark.parametrize("kind", [object, "str", "string", "category", pd.ArrowDtype(pa.string())])
def test_a_column_of_any_length_and_kind_of_text_is_masked(rows, kind):
    table = pd.DataFrame({"note": pd.Series(["plain"] * rows + [None, "ada@example.org"], dtype=kind)})
    notes = published({"own": table}).tables["own"]["note"]
    assert notes.dropna().tolist() == ["plain"] * rows + ["[e-mail]"]
