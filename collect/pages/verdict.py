"""What goes into the examination of a page, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

EXTRACTION_FAILED = "extraction_failed"
NO_MAIN_TEXT = "no_main_text"
TERM_NOT_IN_MAIN_TEXT = "term_not_in_main_text"
NOT_ENGLISH = "main_text_not_english"
SCHEMA_TYPE = "schema_type"
GOPHER_REPETITION = "gopher_repetition"
GOPHER_QUALITY = "gopher_quality"
FINEWEB_QUALITY = "fineweb_quality"
NO_SUBSTANCE = "no_substance"
NEAR_DUPLICATE = "near_duplicate"

VALIDATION_REASONS = (EXTRACTION_FAILED, NO_MAIN_TEXT, TERM_NOT_IN_MAIN_TEXT)
# Language leads, or the rule on English stop words would take the blame for foreign pages.
GATE_REASONS = (NOT_ENGLISH, SCHEMA_TYPE, GOPHER_REPETITION, GOPHER_QUALITY, FINEWEB_QUALITY, NO_SUBSTANCE)
PAGE_REASONS = VALIDATION_REASONS + GATE_REASONS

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
    snippet: str = ""

    @property
    def reasons(self) -> tuple[str, ...]:
        return tuple(self.details)
