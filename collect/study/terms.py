"""A term of a study, and where it occurs in a text."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, PositiveInt, model_validator

from ccaudit_collect.study.fields import Name, Pattern, StudyPart
from ccaudit_core.text.user_patterns import is_near, user_pattern


class Term(StudyPart, frozen=True):
    name: Name
    role: Annotated[Literal["target", "baseline"], BeforeValidator(lambda role: str(role).lower())] = "target"
    group: Name
    pattern: Pattern
    near: Pattern | None = None
    """If given, an occurrence counts only with this within `within_chars` on either side."""
    within_chars: PositiveInt = 200

    @model_validator(mode="before")
    @classmethod
    def _fill_from_name(cls, typed: Any) -> Any:
        typed = {"name": typed} if isinstance(typed, str) else typed
        if not (isinstance(typed, dict) and isinstance(name := typed.get("name"), str)):
            return typed
        if "pattern" not in typed and re.search(r"[*?,\\]", name):
            raise ValueError(
                f"{name} would be sought letter for letter. List one term a line, or give it a `pattern`"
            )
        return {"group": name, "pattern": whole_words(name), **typed}

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Every occurrence that counts."""
        for start, end in user_pattern(self.pattern).spans(text):
            if is_near(self.near, self.within_chars, text, start, end):
                yield start, end


def whole_words(name: str) -> str:
    """The pattern for a word, or for a phrase whose words are joined by a hyphen, a space or nothing."""
    words = [re.sub("['’]", "['’]", re.escape(word)) for word in re.split(r"[\s_-]+", name) if word]
    opening = r"\b" if name[:1].isalnum() else r"(?<!\w)"
    closing = r"\b" if name[-1:].isalnum() else r"(?!\w)"
    return opening + r"[-\s]?".join(words) + closing
