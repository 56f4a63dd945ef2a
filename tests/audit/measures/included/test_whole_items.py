"""Questions with their passages, choices and answers, and near matches."""

import random

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from benchmarks.leaks import trials
from ccaudit.cli import app
from ccaudit_audit.measures.included.contamination import index
from ccaudit_audit.measures.included.contamination.alignment import ADDED_WORD_COST, align
from ccaudit_audit.measures.included.contamination.choice import choose_benchmarks
from ccaudit_audit.measures.included.contamination.items import Item, read_items
from ccaudit_audit.measures.included.contamination.leaks import found_in
from ccaudit_core.errors import InputError
from ccaudit_core.text.documents import Documents
from tests.support.outputs import whole_text
from tests.support.samples import real_texts, write_corpus

QUESTION = "Which mineral gives the northern cliffs of Varnhold their striking violet colour?"
CHOICES = ["Powdered granite", "Banded fluorite", "Common salt", "Green copper ore"]
LISTED = "A. Powdered granite B. Banded fluorite C. Common salt D. Green copper ore"
REORDERED = "(a) Common salt (b) Green copper ore (c) Powdered granite (d) Banded fluorite"
SUM = "A baker shapes 14 loaves each morning and sells half before noon. How many loaves remain afterwards?"
PASSAGE = "The ferry between Varnhold and Essel runs twice daily from April until the autumn storms begin."
RECORDS = [
    {"question": QUESTION, "choices": CHOICES, "answer": 1},
    {
        "question": "Erosion is",
        "choices": ["wearing away by water", "a volcanic gas", "a tidal pattern"],
        "answer": 0,
    },
    {"question": SUM, "answer": "Half of the loaves are sold, so 14/2 = <<14/2=7>>7 remain.\n#### 7"},
    {"question": "does the ferry run in winter", "passage": PASSAGE, "answer": False},
    {"question": "Who founded the first lending library on the island of Essel?", "answer": "Ingrid Maalov"},
    {
        "question": "Marlstone is",
        "choices": [f"{kind} sedimentary material" for kind in ("soft", "hard", "rare")],
    },
]
# Each page, and the example that it holds with whether word for word and whether answered.
PAGES = {
    f"{QUESTION} {LISTED} Answer: B": (1, True, True),
    f"{QUESTION} {LISTED} View answer. The correct option is (b).": (1, True, True),
    f"{QUESTION} {LISTED} Answer: Banded fluorite": (1, True, True),
    f"{QUESTION} {REORDERED} Answer: d": (1, True, True),
    f"{QUESTION} It is banded fluorite.": (1, True, True),
    f"{QUESTION} {LISTED}": (1, True, False),
    f"{QUESTION} {LISTED} Answer: C": (1, True, False),
    f"{QUESTION} {REORDERED} Answer: B": (1, True, False),
    f"{QUESTION} {LISTED} {SUM[:20]} {'and so on ' * 9} Answer: B": (1, True, False),
    f"{QUESTION.replace('striking', 'famous')} {LISTED} Ans. B": (1, False, True),
    QUESTION.replace("the northern", "the steep northern").replace("their ", ""): (1, False, False),
    "Erosion is 1) a tidal pattern 2) wearing away by water 3) a volcanic gas. Answer: 2": (2, True, True),
    "Erosion is a) wearing away by water b) a volcanic gas c) a tidal pattern. Answer a few more!": (
        2,
        True,
        False,
    ),
    "Erosion is wearing away by water, as every geologist knows.": None,
    f"{SUM} Half of the loaves are sold, so 14/2 = 7 remain.": (3, True, True),
    f"{SUM} Divide by two. The answer is 7.": (3, True, True),
    f"{SUM} Posted 7 days ago": (3, True, False),
    f"{PASSAGE} Q: Does the ferry run in winter? A: No": (4, True, True),
    f"{PASSAGE} Does the ferry run in winter? We have no idea.": (4, True, False),
    "Does the ferry run in winter? No.": None,
    PASSAGE: None,
    "Marlstone is soft sedimentary material from old lakes.": None,
    "Who founded the first lending library on the island of Essel? That was Ingrid Maalov.": (5, True, True),
    "Which mineral gives the southern beaches their white colour?": None,
}


@pytest.fixture(scope="module")
def quiz(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("quiz") / "quiz.jsonl", RECORDS)


@pytest.mark.parametrize(("page", "expected"), PAGES.items())
def test_what_a_page_holds(quiz, page, expected):
    fields, _ = choose_benchmarks(["none", f"{quiz}:question+answer"], offline=True)
    (found,) = found_in(Documents.of([f"Café notes. {page}"]), fields)
    assert [(leak.example, leak.verbatim, leak.answered) for leak in found.leaks] == [expected] * bool(
        expected
    )


def test_a_record_without_its_question_is_never_found(tmp_path):
    file = write_corpus(tmp_path / "quiz.jsonl", [RECORDS[0], {"passage": PASSAGE, "answer": "Twice daily"}])
    fields, _ = choose_benchmarks(["none", f"{file}:question+answer"], offline=True)
    assert found_in(Documents.of([f"Notes. {PASSAGE} Twice daily."]), fields)[0].leaks == []


def test_a_leak_says_where_the_question_stands(quiz):
    fields, _ = choose_benchmarks(["none", f"{quiz}:question+answer"], offline=True)
    text = f"Café 中文: {QUESTION} {LISTED}"
    (leak,) = found_in(Documents.of(["naïve", text]), fields)[1].leaks
    assert text[leak.start : leak.end] == QUESTION.rstrip("?")


def test_the_command_line_counts_questions_and_answers_apart(quiz, tmp_path):
    pages = [f"{QUESTION} {LISTED} Answer: B", SUM.replace("baker", "cook"), "Erosion is slow.", "Nothing."]
    arguments = [
        "--corpus",
        str(write_corpus(tmp_path / "pages.jsonl", pages)),
        "--out",
        str(tmp_path / "out"),
    ]
    arguments += [
        "--section",
        "contamination",
        "--benchmark",
        "none",
        "--benchmark",
        f"{quiz}:question+answer",
    ]
    assert CliRunner().invoke(app, ["datasheet", *arguments, "--workers", "1"]).exit_code == 0
    row = pd.read_csv(tmp_path / "out/tables/contamination.csv").iloc[0]
    assert row[["examples", "matched", "near_matched", "leaked", "answered"]].tolist() == [6, 2, 3, 2, 1]
    page = whole_text(tmp_path / "out")
    assert (
        "The benchmark "
        f"{row['benchmark']} has leaked into the corpus. We found 2 of its 6 test items (33.3%), "
        "word for word or nearly. Of those, 1 appears with its answer. Text from the benchmark "
        "turns up in 2 documents. The items are counted by their field `question+answer`."
    ) in page
    assert "Varnhold" not in page


@pytest.mark.parametrize(
    "record",
    [
        {"choices": CHOICES, "a": 1},
        {"options": CHOICES, "a": "B"},
        {"Options": CHOICES, "a": "(b)"},
        {"endings": CHOICES, "a": "1"},
        {"choices": CHOICES, "a": "banded fluorite"},
        {"choices": str(CHOICES), "a": 1.0},
        {"choices": [f"{letter}) {text}" for letter, text in zip("ABCD", CHOICES, strict=False)], "a": "B"},
        {"choices": {"text": CHOICES, "label": ["1", "2", "3", "4"]}, "a": "2"},
        {"choices": [{"label": "WXYZ"[at], "text": text} for at, text in enumerate(CHOICES)], "a": "X"},
        {"choices": dict(zip("ABCD", CHOICES, strict=False)), "a": "B"},
        {f"option_{letter}": text for letter, text in zip("abcd", CHOICES, strict=False)} | {"a": "b"},
    ],
)
def test_choices_and_answers_in_their_usual_forms(record):
    items = read_items([{"q": QUESTION, "Context": PASSAGE} | record], "quiz", "q", "a")
    assert items == [Item(QUESTION, PASSAGE, tuple(CHOICES), 1)]


@pytest.mark.parametrize(("answers", "correct"), [([0, 1], [0, 1]), ([1, 2], [0, 1]), (["7", "1"], [0, 1])])
def test_the_whole_file_decides_what_a_number_means(answers, correct):
    records = [{"q": "?", "choices": ["7", "1"], "a": answer} for answer in answers]
    assert [item.correct for item in read_items(records, "quiz", "q", "a")] == correct


def test_an_answer_field_that_is_missing_or_empty_is_refused(tmp_path):
    file = write_corpus(tmp_path / "quiz.jsonl", [{"q": QUESTION, "a": None}])
    for name, message in (("answer", "no field is named answer"), ("a", "the field a holds no answer")):
        with pytest.raises(InputError, match=message):
            choose_benchmarks(["none", f"{file}:q+{name}"], offline=True)


def test_alignment_equals_a_plain_edit_distance():
    chance = random.Random(1)
    for _ in range(300):
        sought, text = (chance.choices(range(4), k=chance.randint(1, most)) for most in (7, 14))
        costs, added = [chance.random() for _ in sought], ADDED_WORD_COST / len(sought)
        row = [0.0] * (len(text) + 1)
        for word, cost in zip(sought, costs, strict=True):
            above, row = row, [row[0] + cost]
            for at, other in enumerate(text):
                row.append(min(above[at] + cost * (word != other), above[at + 1] + cost, row[-1] + added))
        found = align(np.uint64(sought), np.float32(costs), np.uint64(text), -8, 32, 99.0)
        assert found[0] == pytest.approx(min(row))


def test_real_items_are_found_with_one_word_in_twenty_changed(resources):
    fields, _ = choose_benchmarks(["gsm8k", "truthfulqa", "hellaswag"], offline=True)
    table = pd.DataFrame(trials(fields, real_texts(resources / "c4/en-validation-head.json.gz"), count=60))
    whole = table[table["kind"] == "whole items"].groupby("level")[["found", "answered"]].mean()
    assert whole.loc["none"].min() >= 0.98 and whole.loc["1 in 20 changed"].min() >= 0.9
    assert table.query("field == 'HellaSwag: text' and level == 'none'")["found"].all()


def test_a_stored_index_is_reused_and_a_damaged_one_is_made_again(quiz, tmp_path, monkeypatch):
    monkeypatch.setenv("CCAUDIT_CACHE", str(tmp_path))
    monkeypatch.setattr(index, "MIN_BYTES_TO_STORE", 1)
    fields, _ = choose_benchmarks(["none", f"{quiz}:question+answer"], offline=True)
    load = index.example_index.__wrapped__
    lengths = load(fields).lengths.tolist()
    (file,) = tmp_path.glob("*/*.pickle")
    assert b"Varnhold" not in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(b"\0" * 8, b"\1" * 8))
    assert load(fields).lengths.tolist() == lengths
    monkeypatch.setattr(index, "index_field", None)
    assert load(fields).lengths.tolist() == lengths
