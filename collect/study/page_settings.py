"""The study file's settings for fetched pages. The defaults are those of the ADHD/autism study."""

from datetime import date

from pydantic import Field, NonNegativeInt, PositiveInt

from ccaudit_collect.study.fields import StudyPart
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


class QualitySettings(StudyPart, frozen=True):
    """DataTrove's filters keep their own defaults, but for this one."""

    line_punct_thr: float = Field(default=0.0, ge=0, le=1)


class SubstanceSettings(StudyPart, frozen=True):
    """A page needs all three: a sentence around a term, several sentences, and some length."""

    min_term_sentence_tokens: NonNegativeInt = 6
    min_term_sentence_chars: NonNegativeInt = 40
    min_sentences: NonNegativeInt = 3
    min_sentence_tokens: NonNegativeInt = 8
    min_chars: NonNegativeInt = 500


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
