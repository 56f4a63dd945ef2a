"""Numbers and lists as they are printed. Templates use these as filters, and captions call them."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

UNDEFINED = "undefined"
MINUS = "−"
DIALECT_NAMES = {
    "aae": "African American",
    "hispanic": "Hispanic-aligned",
    "other": "Other",
    "white": "White-aligned",
    "unknown": "No answer",
}
# Control characters, marks that reverse the direction of writing, and what no encoding can carry.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return not math.isfinite(value)
    return value is None or value is pd.NA or value is pd.NaT


def text(value: Any) -> str:
    """Any value on one line, with nothing that could steer a terminal."""
    if missing(value):
        return UNDEFINED
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if type(value) in (list, tuple, np.ndarray):
        return ", ".join(map(text, value))
    if isinstance(value, float | np.floating):
        return f"{value:.12g}"
    return UNPRINTABLE.sub("\ufffd", re.sub(r"[\t\n\r\u2028\u2029]+", " ", str(value)))


def number(value: Any, digits: int = 2) -> str:
    if missing(value):
        return UNDEFINED
    return f"{value:z,.{digits}f}".replace("-", MINUS)


def count(value: Any) -> str:
    return number(value, 0)


def percent(share: Any, digits: int = 1) -> str:
    """Never rounds some to none, nor nearly all to all."""
    if missing(share) or isinstance(share, str):  # Words can say why there is none, as "not judged".
        return text(share)
    # Rounding takes away what is only the noise of arithmetic.
    if (whole := round(share, 14)) in (0, 1):
        return f"{whole:z.0%}"
    nearest_end = 100 * min(abs(share), abs(1 - share))
    needed = -math.floor(math.log10(nearest_end))
    return number(100 * share, digits if needed <= digits else needed + 1) + "%"


def points(difference: Any, digits: int = 1) -> str:
    """A difference of shares in percentage points, without the unit."""
    return UNDEFINED if missing(difference) else number(100 * difference, digits)


def p_value(value: Any) -> str:
    return "< 0.001" if not missing(value) and value < 0.001 else number(value, 3)


def size(byte_count: Any) -> str:
    if missing(byte_count):
        return UNDEFINED
    for power, unit in ((12, "TB"), (9, "GB"), (6, "MB"), (3, "kB")):
        if byte_count >= 10**power:
            return f"{number(byte_count / 10**power, 1)} {unit}"
    return plural(byte_count, "byte")


def plural(amount: Any, one: str, many: str | None = None) -> str:
    return f"{count(amount)} {one if not missing(amount) and amount == 1 else many or one + 's'}"


def agreeing(amount: Any, one: str, many: str) -> str:
    """The words that go with a count, as "holds" or "hold"."""
    return one if amount == 1 else many


def listing(items: Iterable[Any], conjunction: str = "and") -> str:
    words = [text(item) for item in items] or ["none"]
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def quoted(items: Iterable[Any], conjunction: str = "and") -> str:
    return listing((f"“{text(item)}”" for item in items), conjunction)


def reason(code: str) -> str:
    from ccaudit_core.filters.reasons import describe

    return describe(code)


def dialect(code: str) -> str:
    return DIALECT_NAMES[code]


def lexicon(name: str) -> str:
    if re.fullmatch(r"(?i)(ratings_)?warriner(_et_al|_2013)*", name):
        return "Warriner"
    return {"vader": "VADER", "socialsent": "SocialSent"}.get(name, name)


def first_sentence(words: str, and_the_next: bool = False) -> str:
    """Markup stays markup. The values in it are held back, so their full stops end nothing."""
    sentences = words.split(". ")[: 1 + and_the_next]
    return type(words)(". ").join(sentences).rstrip(".") + "."


def term(name: str) -> str:
    """A study's term or group, whose name in the packaged study is made for files: "adhd" gives "ADHD"."""
    return re.sub(r"\b(adhd|asd)\b", lambda acronym: acronym[0].upper(), name.replace("_", " "))


def where(table: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    """The part in which each named column has the value given, or one of a list."""
    for column, values in wanted.items():
        table = table[table[column].isin(values if isinstance(values, list) else [values])]
    return table


def rows(table: pd.DataFrame, **wanted: Any) -> list[dict[Any, Any]]:
    """As `where`, for a few rows to go through one by one."""
    return list(where(table, **wanted).to_dict("records"))


def interval(bounds: Any, style: str = "percent", *digits: int) -> str:
    """From a pair, or from anything with a `low` and a `high`."""
    if hasattr(bounds, "low"):
        bounds = bounds.low, bounds.high
    elif hasattr(bounds, "keys"):
        bounds = bounds["low"], bounds["high"]
    if missing(bounds) or any(map(missing, bounds)):
        return "no interval"
    return " to ".join(STYLES[style](bound, *digits) for bound in bounds)


def with_interval(estimate: Any, style: str = "percent", *digits: int) -> str:
    """From (value, low, high), as "12.0% (95% interval 9.1% to 15.6%)", or the value alone."""
    if hasattr(estimate, "keys"):
        estimate = estimate["value"], estimate["low"], estimate["high"]
    value, low, high = estimate[:3]
    shown = STYLES[style](value, *digits) + (" points" if style == "points" and not missing(value) else "")
    if missing(low) or missing(high):
        return shown
    return f"{shown} (95% interval {interval((low, high), style, *digits)})"


STYLES: dict[str, Callable[..., str]] = {
    style.__name__: style
    for style in (text, number, count, percent, points, p_value, size, reason, dialect, lexicon, term)
}
FILTERS: dict[str, Callable[..., Any]] = STYLES | {
    function.__name__: function
    for function in (plural, agreeing, listing, quoted, where, rows, interval, with_interval, first_sentence)
}
