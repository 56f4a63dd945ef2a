import math

import pandas as pd
import pytest

from ccaudit_audit.render import wording


@pytest.mark.parametrize(
    ("share", "printed"),
    [
        (0, "0%"),
        (1, "100%"),
        (0.5, "50.0%"),
        (0.0012, "0.1%"),
        (0.00049, "0.049%"),
        (3e-9, "0.00000030%"),
        (0.99996, "99.9960%"),
        (1 - 1e-16, "100%"),
        (1e-18, "0%"),
    ],
)
def test_a_percentage_never_rounds_some_to_none(share, printed):
    assert wording.percent(share) == printed


@pytest.mark.parametrize("nothing", [None, math.nan, math.inf, pd.NA])
def test_what_is_missing_is_never_a_number(nothing):
    for name in ("count", "percent", "points", "number", "p_value", "size", "text"):
        assert wording.FILTERS[name](nothing) == "undefined"
    assert wording.interval((nothing, 1)) == "no interval"
    assert wording.with_interval((0.25, nothing, nothing)) == "25.0%"


def test_signs_plurals_and_lists():
    assert [wording.number(-0.001), wording.number(-1234.5)] == ["0.00", "−1,234.50"]
    assert wording.with_interval((-0.03, -0.05, 0.01), "points") == "−3.0 points (95% interval −5.0 to 1.0)"
    assert [wording.plural(n, "entry", "entries") for n in (0, 1, 1000)] == [
        "0 entries",
        "1 entry",
        "1,000 entries",
    ]
    assert [wording.listing("abc"[:n]) for n in range(4)] == ["none", "a", "a and b", "a, b and c"]
