"""Checks the arguments of an API function against their annotations, as the command line does for its own."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import numpy as np
from upath import UPath

from ccaudit_core.errors import InputError

_IN_WORDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    NoneType: "None",
    os.PathLike: "a path",
    UPath: "a path",
    Callable: "a function",
}
_UNFIT = object()


def checked(name: str, value: Any, kind: Any) -> Any:
    """The value in its plain form: a NumPy number as Python's own, and any list as a tuple."""
    if (plain := _as_kind(value, kind)) is _UNFIT:
        shown = repr(value) if isinstance(value, str | Real | NoneType | list | tuple) else None
        shown = shown if shown and len(shown) <= 60 else f"a {type(value).__name__}"
        raise InputError(f"{name} is {shown}. Give {_in_words(kind)}.")
    return plain


def _as_kind(value: Any, kind: Any) -> Any:
    origin, parts = get_origin(kind) or kind, get_args(kind)
    is_path, is_flag = isinstance(value, os.PathLike | UPath), isinstance(value, bool | np.bool_)
    if origin in (Union, UnionType):
        takes_paths = any((get_origin(part) or part) is os.PathLike for part in parts)
        forms = (value if is_path and takes_paths else _as_kind(value, part) for part in parts)
        return next((form for form in forms if form is not _UNFIT), _UNFIT)
    if origin in (Sequence, Iterable):
        return _as_tuple(value, parts[0])
    if origin is Literal:
        return value if isinstance(value, str) and value in parts else _UNFIT
    if origin is bool:
        return bool(value) if is_flag else _UNFIT
    if origin in (int, float):
        fits = isinstance(value, Integral if origin is int else Real) and not is_flag
        return _UNFIT if not fits else value.item() if isinstance(value, np.generic) else value
    if origin is str and is_path:
        return str(value)
    return value if origin is Any or isinstance(value, origin) else _UNFIT


def _as_tuple(values: Any, kind: Any) -> Any:
    """One value may be given without a list around it."""
    is_single = isinstance(values, str | bytes | Mapping | os.PathLike) or not isinstance(values, Iterable)
    forms = tuple(_as_kind(each, kind) for each in ([values] if is_single else values))
    return _UNFIT if any(form is _UNFIT for form in forms) else forms


def _in_words(kind: Any) -> str:
    origin, parts = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):
        return " or ".join(dict.fromkeys(map(_in_words, parts)))
    if origin in (Sequence, Iterable):
        return f"a list, each item {_in_words(parts[0])}"
    if origin is Literal:
        return " or ".join(map(repr, parts))
    return _IN_WORDS.get(origin, f"a {origin.__name__}")
