"""Arguments of the API as callers really give them."""

import os
from collections.abc import Iterable
from typing import TypeVar, cast

from ccaudit_core.files.storage import PathLike

Value = TypeVar("Value")


def listed(values: Iterable[Value]) -> tuple[Value, ...]:
    """One value may be given without a list around it."""
    is_single = isinstance(values, str | os.PathLike) or not isinstance(values, Iterable)
    return (cast(Value, values),) if is_single else tuple(values)


def text_of(path: PathLike | None) -> str | None:
    return None if path is None else str(path)
