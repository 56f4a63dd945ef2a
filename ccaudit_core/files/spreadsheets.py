"""Keeps text as text in a file that may be opened in a spreadsheet."""

import re

import pandas as pd

# Where a spreadsheet would begin a formula: at the start of a cell, which for some is also after a semicolon.
_FORMULA = r"(^|;)([\s\"]*[=+@-])"
_CONTROL = "[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"  # With the marks that turn text around.
_AT_RISK, _FEW = re.compile(f"{_CONTROL}|{_FORMULA}"), 1000


def inert(texts: pd.Series) -> pd.Series:
    """On one line, with an apostrophe before whatever would run as a formula."""
    texts = texts.astype("str")
    if len(texts) < _FEW and not any(
        _AT_RISK.search(text) for text in texts.tolist() if isinstance(text, str)
    ):
        return texts  # Each step of pandas has a fixed cost, and a datasheet has hundreds of short columns.
    return texts.str.replace(_CONTROL, " ", regex=True).str.replace(_FORMULA, r"\1'\2", regex=True)


def as_written(texts: pd.Series) -> pd.Series:
    """Without the apostrophes that `inert` adds."""
    return texts.str.replace(_FORMULA.replace(")(", ")'("), r"\1\2", regex=True)
