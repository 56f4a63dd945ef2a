"""DataTrove's three quality filters, sharing one tokenisation of the page."""

from functools import cache, lru_cache
from typing import Any

from datatrove.data import Document
from datatrove.pipeline.filters import FineWebQualityFilter, GopherQualityFilter, GopherRepetitionFilter
from datatrove.utils.word_tokenizers import WordTokenizer

from ccaudit_core.chunks import english_tokenizer
from ccaudit_core.tokens import affordable_pieces
from collect.pages.settings import QualitySettings
from collect.pages.verdict import FINEWEB_QUALITY, GOPHER_QUALITY, GOPHER_REPETITION


@lru_cache(maxsize=1)
def words_of(text: str) -> list[str]:
    """The words that DataTrove's English tokenizer gives."""
    pieces = affordable_pieces(text)
    return [token.text for piece in pieces for token in english_tokenizer()(piece) if not token.is_space]


class _SharedTokenizer(WordTokenizer):  # type: ignore[misc]
    def word_tokenize(self, text: str) -> list[str]:
        return words_of(text)

    def sent_tokenize(self, text: str) -> list[str]:
        raise NotImplementedError("The three filters ask only for words.")

    span_tokenize = sent_tokenize


@cache
def _filters(settings: QualitySettings) -> dict[str, Any]:
    tokenizer = _SharedTokenizer()
    return {
        GOPHER_REPETITION: GopherRepetitionFilter(language=tokenizer),
        GOPHER_QUALITY: GopherQualityFilter(language=tokenizer),
        FINEWEB_QUALITY: FineWebQualityFilter(language=tokenizer, line_punct_thr=settings.line_punct_thr),
    }


def quality_failures(text: str, settings: QualitySettings) -> dict[str, str]:
    """For each filter that rejects the text, DataTrove's name for the first of its rules that does."""
    document = Document(text, id="")
    results = {reason: rule.filter(document) for reason, rule in _filters(settings).items()}
    return {reason: result[1] for reason, result in results.items() if result is not True}
