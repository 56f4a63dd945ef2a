"""Keeps text as text in a file that may be opened in a spreadsheet."""

import re

import pandas as pd

# Where a spreadsheet would begin a formula: at the start of a cell, which for some is also after a semicolon.
_FORMULA = r"(^|;)([\s\"]*[=+@-])"
_CONTROL = "[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"  # With the marks that turn text around.
_AFTER_SEMICOLON = re.compile(_FORMULA.replace("(^|;)", ";"))


def inert(texts: pd.Series) -> pd.Series:
    """On one line, with an apostrophe before whatever would run as a formula."""
    texts = texts.astype("str").str.replace(_CONTROL, " ", regex=True)
    return texts.str.replace(_FORMULA, r"\1'\2", regex=True)


def inert_texts(texts: list[str]) -> list[str]:
    """As `inert`. Few columns need a change, and one search through all their cells tells which."""
    together = ";" + ";".join(texts)
    is_plain = together.isprintable() and not _AFTER_SEMICOLON.search(together)
    return texts if is_plain else inert(pd.Series(texts)).tolist()


def as_written(texts: pd.Series) -> pd.Series:
    """Without the apostrophes that `inert` adds."""
    return texts.str.replace(_FORMULA.replace(")(", ")'("), r"\1\2", regex=True)
