"""The study file's settings for fetched pages. The packaged study supplies the defaults."""

from datetime import date
from typing import Any

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, create_model

from ccaudit_collect.study.fields import StudyPart
from ccaudit_core.filters.quality.rules import DEFAULT_LIMITS, QUALITY_RULES, LimitRule
from ccaudit_core.filters.study import NO_SUBSTANCE


class ExtractionSettings(StudyPart, frozen=True):
    """Arguments of `trafilatura.extract`."""

    favor_precision: bool
    include_tables: bool
    include_comments: bool


class DateSettings(StudyPart, frozen=True):
    earliest: date
    hours_after_capture: NonNegativeInt


class SchemaSettings(StudyPart, frozen=True):
    rejected: tuple[str, ...]
    forgiven_beside: tuple[str, ...]


_quality_keys: dict[str, Any] = {
    key: NonNegativeInt if isinstance(limit, int) else NonNegativeFloat
    for key, limit in DEFAULT_LIMITS.items()
}


class QualitySettings(create_model("QualityLimits", __base__=StudyPart, **_quality_keys), frozen=True):  # type: ignore[misc, call-arg]
    """The limit of each of Gopher's and FineWeb's rules."""

    short_line_length: NonNegativeInt


class SubstanceSettings(StudyPart, frozen=True):
    """A page needs all three: a sentence around a term, several sentences, and some length."""

    min_term_sentence_tokens: NonNegativeInt
    min_term_sentence_chars: NonNegativeInt
    min_sentences: NonNegativeInt
    min_sentence_tokens: NonNegativeInt
    min_chars: NonNegativeInt


SUBSTANCE_RULES = tuple(
    LimitRule(NO_SUBSTANCE, requirement, f"min_{measure}", measure, "min", label)
    for requirement, measure, label in (
        ("term_sentence", "term_sentence_tokens", "Words in a sentence with a term"),
        ("term_sentence", "term_sentence_chars", "Characters in a sentence with a term"),
        ("sentences", "sentences", "Long sentences"),
        ("sentences", "sentence_tokens", "Words that make a sentence long"),
        ("length", "chars", "Characters"),
    )
)
GATE_RULES = QUALITY_RULES + SUBSTANCE_RULES


class LanguageSettings(StudyPart, frozen=True):
    code: str = Field(pattern="^en$")
    """The quality filters and the reason codes are for English."""
    max_chars: PositiveInt


class DuplicateSettings(StudyPart, frozen=True):
    ngram_words: PositiveInt
    min_jaccard: float = Field(ge=0.5, le=1)


class SnippetSettings(StudyPart, frozen=True):
    target_chars: PositiveInt
    max_chars: PositiveInt


class MentionSettings(StudyPart, frozen=True):
    window_tokens: NonNegativeInt
    max_per_unit: PositiveInt
    merge_within_chars: NonNegativeInt
    acronyms: dict[str, str]
    """The name of each term that is an acronym, with the name of the term that spells it out."""


class PageSettings(StudyPart, frozen=True):
    seconds_per_page: float = Field(gt=0, le=86_400)
    extraction: ExtractionSettings
    dates: DateSettings
    schema_types: SchemaSettings
    quality: QualitySettings
    substance: SubstanceSettings
    language: LanguageSettings
    duplicates: DuplicateSettings
    snippets: SnippetSettings
    mentions: MentionSettings

    @property
    def limits(self) -> dict[str, float]:
        """By the key of each of `GATE_RULES`."""
        return vars(self.quality) | vars(self.substance)
