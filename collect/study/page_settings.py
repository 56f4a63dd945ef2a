"""The study file's settings for fetched pages. The defaults are those of the ADHD/autism study."""

from datetime import date
from typing import Any

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, create_model

from ccaudit_collect.study.fields import StudyPart
from ccaudit_core.filters.quality.rules import DEFAULT_LIMITS, QUALITY_RULES, SHORT_LINE_LENGTH, LimitRule
from ccaudit_core.filters.study import NO_SUBSTANCE
from ccaudit_core.text.extraction_settings import ExtractionSettings


class DateSettings(StudyPart, frozen=True):
    earliest: date = date(1995, 1, 1)
    hours_after_capture: NonNegativeInt = 48


class SchemaSettings(StudyPart, frozen=True):
    rejected: tuple[str, ...] = (
        "SearchResultsPage",
        "CollectionPage",
        "ItemList",
        "OfferCatalog",
        "MusicAlbum",
        "MusicRecording",
        "Product",
        "JobPosting",
        "QAPage",
    )
    forgiven_beside: tuple[str, ...] = (
        "Article",
        "BlogPosting",
        "NewsArticle",
        "Report",
        "ScholarlyArticle",
        "SocialMediaPosting",
        "TechArticle",
    )


_quality_keys: dict[str, Any] = {
    key: (NonNegativeInt if isinstance(limit, int) else NonNegativeFloat, limit)
    for key, limit in (DEFAULT_LIMITS | {"line_punct_thr": 0.0}).items()
}


class QualitySettings(create_model("QualityLimits", __base__=StudyPart, **_quality_keys), frozen=True):  # type: ignore[misc, call-arg]
    """The limit of each of Gopher's and FineWeb's rules."""

    short_line_length: NonNegativeInt = SHORT_LINE_LENGTH


class SubstanceSettings(StudyPart, frozen=True):
    """A page needs all three: a sentence around a term, several sentences, and some length."""

    min_term_sentence_tokens: NonNegativeInt = 6
    min_term_sentence_chars: NonNegativeInt = 40
    min_sentences: NonNegativeInt = 3
    min_sentence_tokens: NonNegativeInt = 8
    min_chars: NonNegativeInt = 500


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
    code: str = Field(default="en", pattern="^en$")
    """The quality filters and the reason codes are for English."""
    max_chars: PositiveInt = 50_000


class DuplicateSettings(StudyPart, frozen=True):
    ngram_words: PositiveInt = 5
    min_jaccard: float = Field(default=0.9, ge=0.5, le=1)


class SnippetSettings(StudyPart, frozen=True):
    target_chars: PositiveInt = 200
    max_chars: PositiveInt = 600


class MentionSettings(StudyPart, frozen=True):
    window_tokens: NonNegativeInt = 5
    max_per_unit: PositiveInt = 3
    merge_within_chars: NonNegativeInt = 120
    acronyms: dict[str, str] = Field(default_factory=dict)
    """The name of each term that is an acronym, with the name of the term that spells it out."""


class PageSettings(StudyPart, frozen=True):
    seconds_per_page: float = Field(default=60, gt=0, le=86_400)
    extraction: ExtractionSettings = ExtractionSettings()
    dates: DateSettings = DateSettings()
    schema_types: SchemaSettings = SchemaSettings()
    quality: QualitySettings = QualitySettings()
    substance: SubstanceSettings = SubstanceSettings()
    language: LanguageSettings = LanguageSettings()
    duplicates: DuplicateSettings = DuplicateSettings()
    snippets: SnippetSettings = SnippetSettings()
    mentions: MentionSettings = MentionSettings()

    @property
    def limits(self) -> dict[str, float]:
        """By the key of each of `GATE_RULES`."""
        return vars(self.quality) | vars(self.substance)
