"""Conditions are parsed, and compare numbers, words and dates as their writer means them."""

from datetime import date
from decimal import Decimal

import pytest

from ccaudit_core.errors import InputError
from ccaudit_core.readers.conditions import Condition, as_number


@pytest.mark.parametrize(
    ("text", "fitting", "others", "lacking"),
    [
        (
            "score>=3",
            [3, 3.5, "10", " 3.0", Decimal(4), [1, 5]],
            [2.99, "-4", "1e-3"],
            [None, "", "high", float("nan")],
        ),
        ("score < -0.5", [-1], [-0.5, 0], [{}, []]),
        ("language = en, de", ["en", "de", ["fr", "de"]], ["EN", "eng", [], 3], [None]),
        ("language != en,de", ["fr", []], ["en", ["en", "fr"]], [None, ""]),
        ("n == 3", [3, 3.0, "3", "3.0"], [30, "three"], []),
        ("id = 9007199254740993", [9007199254740993], [9007199254740992], []),
        ("is_copy = true", [True, "TRUE"], [False, "no"], []),
        ('Page title = "a, b = c", it\'s', ["a, b = c", "it's"], ["a"], []),
        (
            "date >= 2019-04",
            ["2019-04-01T00:00:00Z", date(2020, 1, 1), "25 May 2019"],
            ["2019-03-31"],
            ["soon"],
        ),
        ("date <= 2019", ["2019-12-31", 2019, "1913-12-02"], ["2020-01-01", 2020], []),
        ("date = 2019-04", ["2019-04-25 10:00", "2019-04"], ["2019-05-01"], []),
    ],
)
def test_what_meets_a_condition(text, fitting, others, lacking):
    condition = Condition.parse(text)
    expected = [True] * len(fitting) + [False] * len(others) + [None] * len(lacking)
    assert list(map(condition.holds, [*fitting, *others, *lacking])) == expected
    assert Condition.parse(str(condition)) == condition


@pytest.mark.parametrize(
    "text",
    [
        *(
            "score",
            "= 3",
            "score =",
            "score => 3",
            "score <> 3",
            "a = 1,",
            "1 < score < 3",
        ),
        *("score < high", "score < 2,5", "score < nan", "score < __import__('os')", 'a = "open'),
    ],
)
def test_what_is_no_condition(text):
    with pytest.raises(InputError, match=r"^--remove-if "):
        Condition.parse(text, "--remove-if")


def test_numbers_as_spreadsheets_write_them():
    spellings = {
        **dict.fromkeys(
            ["1234.5", "1,234.5", "1.234,5", "1234,5", "1\u00a0234,5", "1'234.5", "\uff11234.5"], 1234.5
        ),
        **dict.fromkeys(["-3", "\u22123", "(3)", "3-"], -3),
        **{"0,125": 0.125, "1,234,567": 1234567, "1.234": 1.234},
        **dict.fromkeys(["1,234", "1,2,3", "1.2.3", "192.168.100.1", "2019-04", "inf", "1_000"]),
    }
    assert {text: as_number(text) for text in spellings} == spellings
    with pytest.raises(InputError, match="score holds 1,234, where the comma"):
        Condition.parse("score < 3").holds("1,234")
