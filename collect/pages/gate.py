"""The quality gate, in two halves: what is measured on a page, and the verdicts that thresholds give."""

from collections.abc import Mapping, Sequence

from ccaudit_collect.pages.verdict import Span
from ccaudit_collect.study.page_settings import (
    SUBSTANCE_RULES,
    PageSettings,
    SchemaSettings,
    SubstanceSettings,
)
from ccaudit_core.filters.quality.rules import failed_rules, failures
from ccaudit_core.filters.study import NO_SUBSTANCE, NOT_ENGLISH, SCHEMA_TYPE
from ccaudit_core.text.sentences import Sentences


def measure_page(text: str, matches: Sequence[Span], settings: PageSettings) -> dict[str, float]:
    """Blank lines part paragraphs. How many there are, and the spaces in them, decide nothing."""
    # Late, because a run of the trend track alone needs neither DataTrove nor spaCy.
    from ccaudit_core.filters.quality.values import measure_quality, paragraph_values

    lines = [line.rstrip() for line in text.split("\n")]
    return (
        measure_quality("\n".join(filter(None, lines)), settings.quality.short_line_length)
        | paragraph_values("\n".join(lines))
        | _substance_values(Sentences(text), matches, settings.substance)
    )


def _substance_values(
    sentences: Sentences, matches: Sequence[Span], settings: SubstanceSettings
) -> dict[str, float]:
    """Where two thresholds make one requirement, each value is measured with the other threshold held."""
    lines = (sentences.line(*numbers) for numbers in {sentences.around(match) for match in matches})
    with_term = [(len(line.split()), len(line)) for line in lines]
    lengths = sorted((len(sentences.text[start:end].split()) for start, end in sentences.spans), reverse=True)
    needed = settings.min_sentences
    return {
        "term_sentence_tokens": max(
            (tokens for tokens, chars in with_term if chars >= settings.min_term_sentence_chars), default=0
        ),
        "term_sentence_chars": max(
            (chars for tokens, chars in with_term if tokens >= settings.min_term_sentence_tokens), default=0
        ),
        "sentences": sum(tokens >= settings.min_sentence_tokens for tokens in lengths),
        # The shortest of as many of the longest sentences as are needed.
        "sentence_tokens": min([*lengths, 0][:needed], default=settings.min_sentence_tokens),
        "chars": len(sentences.text),
    }


def gate_failures(
    language: str, schema_types: Sequence[str], measured: Mapping[str, float], settings: PageSettings
) -> dict[str, str]:
    """Every rule of the gate that the page fails, in their order, with what the rule found."""
    lacking = dict.fromkeys(rule.detail for rule in failed_rules(measured, settings.limits, SUBSTANCE_RULES))
    found = {
        NOT_ENGLISH: language if language != settings.language.code else None,
        SCHEMA_TYPE: rejected_type(schema_types, settings.schema_types),
        **failures(measured, settings.limits),
        NO_SUBSTANCE: "|".join(lacking),
    }
    return {reason: detail for reason, detail in found.items() if detail}


def rejected_type(types: Sequence[str], settings: SchemaSettings) -> str | None:
    """Case and dots are ignored, so that OpenGraph's `music.album` is `MusicAlbum`."""
    held = {_folded(name) for name in types}
    if any(_folded(name) in held for name in settings.forgiven_beside):
        return None
    return next((name for name in settings.rejected if _folded(name) in held), None)


def _folded(name: str) -> str:
    return name.lower().replace(".", "")
