"""The `--years` option."""

import re
from collections.abc import Iterable

from ccaudit_core.errors import InputError


def parse_years(typed: str | int | Iterable[int]) -> list[int]:
    """From `2014,2019-2021`, or from numbers."""
    if not isinstance(typed, str):
        return [typed] if isinstance(typed, int) else sorted(set(typed))
    years: set[int] = set()
    for part in re.split(r"[,;\s]+", re.sub(r"\s*[-–]\s*", "-", typed).strip(", ")):
        found = re.fullmatch(r"(\d{4})(?:-(\d{4}))?", part)
        if not found or found[1] > (found[2] or found[1]):
            raise InputError(f"--years: {part!r} is no year or range of years. Write them as 2014,2019-2021.")
        years.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return sorted(years)
