"""What goes into the examination of a page, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

DateSource = Literal["stated", "guessed"]
Span = tuple[int, int]


@dataclass(frozen=True)
class FetchedPage:
    url: str
    captured: str
    """As `2019-04-25T12:57:54Z`."""
    body: bytes
    content_type: str | None = None


@dataclass(frozen=True)
class PageVerdict:
    judged: tuple[str, ...]
    """The rules that were put to the page."""
    details: Mapping[str, str] = field(default_factory=dict)
    """Every rule that it fails, in the order of the rules, with what the rule found."""
    text: str = ""
    validated_terms: tuple[str, ...] = ()
    published: str | None = None
    published_source: DateSource | None = None
    schema_types: tuple[str, ...] = ()

    @property
    def reasons(self) -> tuple[str, ...]:
        return tuple(self.details)
