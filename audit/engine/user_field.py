"""A field from the user's own function."""

import dataclasses
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np

from ccaudit_core.errors import InputError
from ccaudit_core.fields import Field
from ccaudit_core.filters.own_code import document_texts
from ccaudit_core.readers.fields import WHOLE_RECORD, is_blank
from ccaudit_core.runtime.user_code import UserCode
from ccaudit_core.text.documents import Documents

Function = TypeVar("Function", bound=Callable[..., Any])
MARK = "is_ccaudit_field"


def field(function: Function) -> Function:
    """Makes a field of a function from a list of texts to one value for each. It has the function's name."""
    setattr(function, MARK, True)
    return function


@dataclass(frozen=True)
class UserField(Field):
    name: str
    given: UserCode | Callable[..., Any] = dataclasses.field(repr=False, compare=False)
    """The function, or the file that defines it."""
    run: str = dataclasses.field(default_factory=lambda: uuid4().hex)
    """Values are never reused, since the code may read a model that has changed unseen."""
    record_fields = (WHOLE_RECORD,)

    def derive(self, documents: Documents) -> list[Any]:
        keys = list(zip(documents.text, documents.file, documents.position, strict=True))
        return documents.once(self, keys, self._ask)

    def _ask(self, documents: Documents) -> list[Any]:
        if isinstance(code := self.given, UserCode):
            function = getattr(code.module(), self.name)
        else:
            function, code = code, UserCode(inspect.getfile(inspect.unwrap(code)), b"")
        with code.explained():
            answer = self._plain(function(document_texts(documents)))
        if not isinstance(answer, list) or len(answer) != len(documents):
            raise InputError(f"The field {self.name} must return a list with one value for each text.")
        return answer

    def _plain(self, value: Any) -> Any:
        if str(getattr(value, "dtype", "")).endswith("float32"):
            # By way of its digits, so that a model's 0.7 still meets `>= 0.7`.
            value = np.array(value.tolist(), np.float32).astype(str).astype(float)
        value = value.tolist() if hasattr(value, "tolist") else value  # From NumPy, pandas or torch.
        if isinstance(value, Iterator | list | tuple):
            return list(map(self._plain, value))
        if value is None or isinstance(value, str | int | float | date):
            return None if is_blank(value) else str(value) if isinstance(value, str) else value
        raise InputError(
            f"The field {self.name} returned a {type(value).__name__}. "
            "For each text, return text, a number, a date, True or False, a list of these, or None."
        )
