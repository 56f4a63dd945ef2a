from collections import Counter

import pytest
from datatrove.data import Document
from datatrove.pipeline.filters import (
    FineWebQualityFilter,
    GopherQualityFilter,
    GopherRepetitionFilter,
    LambdaFilter,
)

import ccaudit
from tests.support.outputs import whole_text
from tests.support.samples import json_lines, measure, write_corpus

PROSE = "The miller and the baker walk to town with their bread, and talk of the weather that they have had."
TEXTS = [
    " ".join(f"The {n}th miller walks to town number {n * n} with loaf {n + 7} of his." for n in range(3))
    + " "
    + PROSE,
    "Too short.",
    "\n".join([PROSE] * 5),
    "\n".join(f"item number {number} of the list with no end mark" for number in range(30)),
    "",
]
OWN_FILTERS = """
from datatrove.pipeline.filters import RegexFilter

def keep(text):
    if text.metadata["score"] < 3:
        return False, "low score"
    return "spam" not in text

def broken(document):
    return 1 / (document.metadata["score"] - 7) > 0

no_spam = RegexFilter("spam")
"""


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    pages = [
        {"id": f"page-{n}", "text": f"{'spam' if n % 4 == 0 else 'ham'} {n}", "metadata": {"score": n % 10}}
        | {"url": f"https://site-{n}.org/", **({"year_of_writing": 2000 + n % 2} if n < 50 else {})}
        for n in range(200)
    ]
    return write_corpus(tmp_path_factory.mktemp("what-ifs") / "pages.jsonl", pages)


@pytest.fixture(scope="module")
def own(corpus):
    (path := corpus.with_name("my.py")).write_text(OWN_FILTERS)
    return path


def reasons(results):
    return Counter(
        {
            (row.stage, row.reason): row.documents
            for row in results.tables["exclusions"].itertuples()
            if row.documents
        }
    )


def by_datatrove(texts):
    found = Counter()
    pipelines = [
        {"gopher_repetition": GopherRepetitionFilter(), "gopher_quality": GopherQualityFilter()},
        {"fineweb_quality": FineWebQualityFilter()},
    ]
    for text in texts:
        for pipeline in pipelines:
            answers = ((stage, rule.filter(Document(text, "id"))) for stage, rule in pipeline.items())
            found.update([(stage, answer[1]) for stage, answer in answers if answer is not True][:1])
    return found


def test_gopher_and_fineweb_give_the_reasons_of_datatrove(tmp_path):
    results = measure(
        write_corpus(tmp_path / "pages.jsonl", TEXTS), "exclusions", filters=["gopher", "FineWeb"]
    )
    assert len(reasons(results)) >= 5
    assert reasons(results) == by_datatrove(TEXTS)


def test_they_do_so_on_real_pages_too(shared, tmp_path):
    texts = [record["text"] for record in json_lines(shared / "other-corpora/dolma-cccc.jsonl.gz")[::6]]
    results = measure(
        write_corpus(tmp_path / "pages.jsonl", texts), "exclusions", filters=["gopher", "fineweb"]
    )
    assert reasons(results) == by_datatrove(texts)


def test_a_function_in_a_file_gives_its_own_reasons(corpus, own):
    found = reasons(measure(corpus, "exclusions", filters=[f"{own}:keep"]))
    assert found == {("keep", "low score"): 60, ("keep", "keep"): 30}


def test_several_filters_show_where_they_agree(corpus, own):
    low = LambdaFilter(lambda document: document.metadata["score"] > 0)
    results = measure(
        corpus, "agreement", remove_if=["score < 3"], filters=[f"{own}:no_spam", low, lambda text: True]
    )
    assert results.tables["what_ifs"][["filter", "judged", "removed", "only_this"]].values.tolist() == [
        ["score < 3", 200, 60, 30],
        ["no_spam", 200, 50, 30],
        ["LambdaFilter", 200, 20, 0],
        ["lambda", 200, 0, 0],
    ]
    pair = results.tables["agreement"].iloc[0]
    assert pair[["both", "only_filter", "only_other", "neither"]].tolist() == [20, 40, 30, 110]


def test_documents_without_the_field_are_counted_and_not_judged(corpus):
    row = measure(corpus, "agreement", remove_if=["year_of_writing = 2001"]).tables["what_ifs"].iloc[0]
    assert row[["judged", "not_judged", "removed"]].tolist() == [50, 150, 25]


def test_code_judges_a_seeded_sample_of_a_larger_corpus_and_says_so(corpus, tmp_path):
    def sample(source, **options):
        seen = []
        results = ccaudit.datasheet(
            source,
            options.pop("out", None),
            filters=[lambda text: seen.append(text.id) or "spam" not in text],
            **{"sections": ["agreement"], "sample": 80, "workers": 1, **options},
        )
        return sorted(seen), results.tables["what_ifs"].iloc[0]

    seen, row = sample(corpus, out=tmp_path / "out")
    assert (len(seen), row["judged"]) == (80, 80)
    assert row["low"] < 0.25 < row["high"]
    assert "on a random 80 of the 200 documents. It would remove" in whole_text(tmp_path / "out")
    lines = corpus.read_text().splitlines(keepends=True)
    (tmp_path / "parts").mkdir()
    for part in range(3):
        (tmp_path / f"parts/{part}.jsonl").write_text("".join(lines[part::3][::-1]))
    assert sample(tmp_path / "parts")[0] == seen
    assert sample(corpus, seed=5)[0] != seen


def test_verdicts_of_code_are_never_taken_from_an_earlier_run(corpus, tmp_path):
    script = tmp_path / "listed.py"
    script.write_text(f"def keep(text):\n    return open({str(tmp_path / 'word')!r}).read() not in text\n")
    for word, removed in {"spam": 50, "ham": 150}.items():
        (tmp_path / "word").write_text(word)
        results = measure(corpus, "exclusions", filters=[f"{script}:keep"], work=tmp_path / "work")
        assert reasons(results).total() == removed


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            "{own}:broken",
            r"filter broken failed on the document 'page-7', in my.py, line 10: ZeroDivisionError",
        ),
        ("{own}:absent", "defines no absent"),
        ("{own}", "as my.py:keep"),
        ("gofer", "give c4, gopher, fineweb"),
        (lambda text: None, "returned a NoneType for the document 'page-0'"),
        (GopherQualityFilter, "is a class"),
    ],
)
def test_a_filter_that_cannot_judge_stops_the_run(corpus, own, given, message):
    with pytest.raises(ccaudit.InputError, match=message):
        measure(corpus, "exclusions", filters=[given.format(own=own) if isinstance(given, str) else given])
