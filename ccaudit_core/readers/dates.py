"""Dates in the spellings that corpora use, as UTC."""

import re
import time
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

# Anything else is a placeholder, such as the zero of Unix time, or not a date at all.
YEARS = range(1971, 2100)
WRITING_YEARS = range(1000, 2100)
"""A text may be far older than the web."""
# What Unix, Excel and SQL Server give for no date, in any time zone.
_PLACEHOLDERS = ("1970-01-01", "1969-12-31", "1900-01-01", "1899-12-31", "1899-12-30", "1753-01-01")
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:\.0|-(0[1-9]|1[0-2]))?", re.ASCII)
_NUMBER = re.compile(r"-?\d{4,19}(\.\d*)?")
# To the hour, minute or millisecond. As Unix time, these would lie in the 2030s, in 1976 or in 1970.
_CALENDAR_TIME = re.compile(
    r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])([0-5]\d(\d{5})?)?"
)
_MILLISECONDS_A_DAY = 86_400_000
_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)([/-])(\d\d?)\2\d\d")
_MAX_CHARACTERS = 64
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_FIRST_SERIAL = 32_874  # 1990, before the web.


def day_comes_first(values: Iterable[object]) -> bool | None:
    """How a file spells `03/04/2019`, judged by dates that read only one way. None if none shows it."""
    found = (_DAY_AND_MONTH.match(value) for value in values if isinstance(value, str))
    orders = {int(each[1]) > 12 for each in found if each and max(int(each[1]), int(each[3])) > 12}
    return orders.pop() if len(orders) == 1 else None


def has_day_and_month(value: object) -> bool:
    return isinstance(value, str) and bool(_DAY_AND_MONTH.match(value))


def is_ambiguous(value: object) -> bool:
    found = _DAY_AND_MONTH.match(value) if isinstance(value, str) else None
    return bool(found and int(found[1]) != int(found[3]) and max(int(found[1]), int(found[3])) <= 12)


def timestamp(value: object, day_first: bool | None = None, years: range = YEARS) -> str | None:
    """As `2019-04-25T12:57:54Z`; None for what is no whole date. A time with no zone is taken as UTC."""
    try:
        if isinstance(value, str):
            moment = _from_text(value, day_first)
        elif isinstance(value, datetime):
            moment = value
        elif isinstance(value, date):
            moment = datetime(value.year, value.month, value.day)
        else:
            moment = _from_number(str(value))
        if moment is None:
            return None
        if moment.tzinfo and moment.tzinfo is not UTC:
            moment = moment.astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return None
    if moment.year not in years or (moment.year < YEARS.start and str(moment.date()) in _PLACEHOLDERS):
        return None
    if isinstance(value, str) and value[4::3] == "--T::Z" and len(value) == 20:
        return value  # Writing it again would take longer than all the rest.
    return moment.isoformat()[:19] + "Z"


def start_of_period(value: object) -> str | None:
    """The first moment of a year or month that is given alone, as `2019` or `2019-04`."""
    found = _YEAR_OR_MONTH.fullmatch(str(value).strip())
    if not found or int(found[1]) not in WRITING_YEARS:
        return None
    return f"{found[1]}-{found[2] or '01'}-01T00:00:00Z"


def _from_text(text: str, day_first: bool | None) -> datetime | None:
    if text[4:5] == "-" == text[7:8]:
        try:  # Not `suppress`, which would cost more than the parsing.
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    text = text.strip()
    if _NUMBER.fullmatch(text):
        return _from_number(text)
    if len(text) > _MAX_CHARACTERS or (day_first is None and is_ambiguous(text)):
        return None
    # Dates with dots are European; those that start with the year go on with the month.
    dotted = bool(re.match(r"\d\d?\.", text))
    return _spelt_out(text, dotted or bool(day_first and _DAY_AND_MONTH.match(text)))


def _from_number(text: str) -> datetime | None:
    """`20190425` with any time after it, a spreadsheet's day number, or Unix time in any unit."""
    digits = text.partition(".")[0]
    # pandas writes a day as its milliseconds, which may look like a calendar's digits by chance.
    has_time = _CALENDAR_TIME.fullmatch(digits) and int(digits) % _MILLISECONDS_A_DAY
    if len(digits) == 10 and int(digits) < time.time():  # Unix seconds, unless that is still to come.
        has_time = False
    if has_time or (len(digits) in (8, 14) and digits.isdecimal()):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:14] or '00'}")
    if len(digits) == 5 and float(text) >= _FIRST_SERIAL:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86_400))
    if len(digits) < 9:
        return None
    seconds = int(digits)
    while abs(seconds) >= 10**10:
        seconds //= 1000
    return datetime.fromtimestamp(seconds, UTC)


@lru_cache(maxsize=10_000)
def _spelt_out(text: str, day_first: bool) -> datetime | None:
    from dateutil import parser

    # dateutil fills in what is missing. Two different fillings agree only on a whole date.
    try:
        first, second = (
            parser.parse(text, default=filling, dayfirst=day_first, tzinfos=_zone)
            for filling in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, ArithmeticError):
        return None
    return first if first == second else None


def _zone(name: str | None, offset: int | None) -> int:
    """A zone's name alone is ambiguous, and dateutil would read it by the machine's own zone."""
    return offset or 0
