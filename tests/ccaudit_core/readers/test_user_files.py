"""Word lists, benchmarks, lexicons and labels as users save them."""

import gzip

import openpyxl
import pytest

from ccaudit_core.errors import InputError
from ccaudit_core.readers.fields import field_values
from ccaudit_core.readers.user_files import read_entries, read_records, read_text
from tests.support.readers import saved


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffRat \r\n\r\n \t\r\nbad\u00a0 phrase\r\ncafe\u0301",
        'Rat;;\r"bad phrase";;\r;;\rcafé;;\r',
        gzip.compress("Rat\nbad phrase\ncafé\n".encode(), mtime=0),
    ],
)
def test_word_lists(tmp_path, content):
    assert read_entries(saved(tmp_path / "list.txt", content)) == ["Rat", "bad phrase", "café"]


def test_another_encoding(tmp_path):
    path = saved(tmp_path / "list.txt", "one\r\ncafé".encode("cp1252"))
    with pytest.raises(InputError, match=r"list.txt, line 2: the text is not UTF-8.*list.txt@cp1252"):
        read_text(path)
    assert read_text(path, "cp1252") == "one\ncafé"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Round one;;\nCoder;A\n\nItem;LABEL ;Note\n1;yes, surely\n;;\n2\n"),
        ("a.txt", "item\tlabel\n1\tyes, surely\n2\t\n"),
        ("a.json", '{"rows": [{"item": 1, "Label": "yes, surely"}, {"item": 2, "Label": ""}]}'),
        ("a.jsonl", '{"item": 1, "label": "yes, surely"}\n\n{"item": 2, "label": ""}'),
    ],
)
def test_records(tmp_path, name, content):
    records = read_records(saved(tmp_path / name, content), ("item", "label"))
    assert field_values(records, "label", name) == ["yes, surely", ""]


def test_a_title_is_passed_over_with_no_expected_names(tmp_path):
    path = saved(tmp_path / "a.csv", "My lexicon\nword;score\ngood;1,5\nbad;-2,5\n")
    assert read_records(path) == [{"word": "good", "score": "1,5"}, {"word": "bad", "score": "-2,5"}]


def test_the_sheet_with_the_expected_columns(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["How to fill this in"])
    sheet = workbook.create_sheet()
    for row in (["Labels"], [], ["Item", "Label"], [1, "yes"], [2]):
        sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert read_records(tmp_path / "a.xlsx", ["label"]) == [
        {"Item": 1, "Label": "yes"},
        {"Item": 2, "Label": ""},
    ]


def test_nested_and_missing_fields():
    records = [{"q": {"Stem": "a", "choices": [{"text": "b"}, {"text": "c"}]}}, {"other": 1}]
    assert field_values(records, "q.stem", "f") == ["a", None]
    assert field_values(records, "q.choices.text", "f") == [["b", "c"], None]
    with pytest.raises(InputError, match=r"f: no field is named answer.*q\.Stem, q\.choices, other"):
        field_values(records, "answer", "f")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"a": 1}\n{"a"\n', "line 2: the record is not valid JSON"),
        ("a.xlsx", b"PK\x03\x04cut", "not an Excel workbook"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "save it as CSV"),
    ],
)
def test_refusals(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_records(saved(tmp_path / name, content))
