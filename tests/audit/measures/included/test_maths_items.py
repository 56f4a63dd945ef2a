"""Items whose signs and numbers matter."""

from random import Random

import pytest

from ccaudit_audit.measures.included.contamination.choice import choose_benchmarks
from ccaudit_audit.measures.included.contamination.leaks import found_in
from ccaudit_core.text.documents import Documents
from tests.support.samples import measure, write_corpus

FRAME = "{} Explain carefully which number the surveyor should write into the harbour's ledger."


def leaks_of(folder, question, pages):
    """For each page: whether it holds the item word for word, or None where it does not hold it."""
    file = write_corpus(folder / "quiz.jsonl", [{"q": FRAME.format(question)}])
    fields, _ = choose_benchmarks(["none", f"{file}:q"], offline=True)
    found = found_in(Documents.of([FRAME.format(page) for page in pages]), fields)
    assert all(len(each.verbatim) == sum(leak.verbatim for leak in each.leaks) for each in found)
    return [each.leaks[0].verbatim if each.leaks else None for each in found]


@pytest.mark.parametrize(
    ("question", "same", "other"),
    [
        (
            "Take $3x - 7 = y$.",
            ["Take 3x−7=y.", "Q2 - Take $3x$ -- 7 ＝ y"],
            ["Take $3x + 7 = y$.", "Take 3x - 7 > y"],
        ),
        (
            "Take 12 * 4 <= n.",
            ["Take 12 × 4 ≤ n", "Take **12**·4<=n"],
            ["Take 12 / 4 <= n", "Take 12 * 4 < n"],
        ),
        ("It is -3 and 4.", ["It is (−3), and 4."], ["It is 3 and -4.", "It is 3 and 4."]),
        ("-2 is a root.", ["+ 5 = (-2) is a root."], ["2 is a root.", "Q1-2 is a root.", "- 2 is a root."]),
        ("Take 5 - (-4).", ["Take 5 - -4."], ["Take 5 - 4.", "Take 5 + (-4)."]),
        (r"Take \pi - \theta.", [r"Take $\pi-\theta$."], [r"Take \pi / \theta."]),
        ("求α+β的值。", ["求 α ＋ β 的值"], ["求α-β的值。"]),
        ("A well-known COVID-19 ward had 5 x.", ["A well known COVID 19 ward - had 5\n> x."], []),
    ],
)
def test_other_signs_make_a_near_match(tmp_path, question, same, other):
    assert leaks_of(tmp_path, question, [*same, *other]) == [True] * len(same) + [False] * len(other)


def test_a_formula_is_verbatim_exactly_where_its_signs_are_the_same(tmp_path):
    chance = Random(0)
    signs = [tuple(chance.choices("+-*=", k=3)) for _ in range(300)]
    pages = [chance.choice(["x {} 12 {} y {} 3", "$x{}12{}y{}3$"]).format(*each) for each in signs]
    assert leaks_of(tmp_path, pages[0], pages) == [each == signs[0] for each in signs]


@pytest.mark.parametrize("written", ["1250000", "1,250,000", "1{,}250{,}000", r"1,\!250,\!000", "1 250 000"])
def test_thousands_separators_make_no_difference(tmp_path, written):
    numbers = ["1250000", "1,250,000", "1.250.000", "1\u202f250\u202f000", "125,0000"]
    pages = [f"In 2019 it took {number} tons." for number in numbers]
    assert leaks_of(tmp_path, f"In 2019 it took {written} tons.", pages) == [True] * 4 + [False]


def test_a_decimal_point_is_no_thousands_separator(tmp_path):
    assert leaks_of(tmp_path, "It took 3.141 tons.", ["It took 3141 tons."]) == [False]


def test_items_that_differ_in_a_sign_are_two_and_an_answer_may_lose_its_separator(tmp_path):
    questions = [FRAME.format(f"Take 9,000 {sign} 3,500.") for sign in "-+"]
    records = [
        {"q": question, "a": answer} for question, answer in zip(questions, ["5,500", "12,500"], strict=True)
    ]
    quiz = write_corpus(tmp_path / "quiz.jsonl", records)
    pages = write_corpus(tmp_path / "pages.jsonl", [f"{questions[1].replace(',', '')} Answer: 12500"])
    row = measure(pages, "contamination", benchmarks=["none", f"{quiz}:q+a"]).tables["contamination"].iloc[0]
    assert row[["distinct", "matched", "leaked_verbatim", "leaked_with_answer"]].tolist() == [2, 1, 1, 1]
