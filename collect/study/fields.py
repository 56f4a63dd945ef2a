"""The kinds of value in a study file, each with its checks."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from ccaudit_core.text.user_patterns import user_pattern

LIST_SEPARATOR = "|"
MAX_PATTERN_CHARS = 2000


def _checked_pattern(pattern: str) -> str:
    if "\b" in pattern:
        raise ValueError("double quotes have turned \\b into a backspace. Put the pattern in 'single quotes'")
    if pattern.startswith(("‘", "“")) and pattern.endswith(("’", "”")):
        raise ValueError("the pattern stands in curly quotes. Type 'straight single quotes' instead")
    if "\\\\b" in pattern or "\\\\s" in pattern:
        raise ValueError("the doubled backslash would match a real one. In single quotes, write \\b and \\s")
    try:
        empty = user_pattern(pattern).can_be_empty
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{pattern} is no regular expression ({error}). Mend it") from None
    if empty:
        raise ValueError(f"{pattern} also matches where there is no text. Make it require a letter")
    return pattern


def _checked_name(name: str) -> str:
    if LIST_SEPARATOR in name or not name.isprintable():
        raise ValueError(
            f"a name cannot hold {LIST_SEPARATOR} or a line break. Put alternatives in `pattern`"
        )
    return name


Pattern = Annotated[str, Field(max_length=MAX_PATTERN_CHARS), AfterValidator(_checked_pattern)]
Name = Annotated[str, Field(min_length=1), AfterValidator(_checked_name)]
Share = Annotated[float, Field(ge=0, le=1)]
Year = Annotated[int, Field(ge=1990, le=2100)]


class StudyPart(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    pass
