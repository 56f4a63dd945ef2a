"""DataTrove's three quality filters, sharing one tokenisation of the page."""

from functools import lru_cache

from datatrove.data import Document
from datatrove.pipeline.filters import FineWebQualityFilter, GopherQualityFilter, GopherRepetitionFilter
from datatrove.utils.word_tokenizers import WordTokenizer

from ccaudit_collect.pages.repetition import RepeatBounds
from ccaudit_collect.study.page_settings import QualitySettings
from ccaudit_core.filters.study import FINEWEB_QUALITY, GOPHER_QUALITY, GOPHER_REPETITION
from ccaudit_core.text.chunks import Chunks, ShapeAnswers, english_tokenizer
from ccaudit_core.text.tokens import affordable_pieces
from ccaudit_core.text.utf8 import Utf8

_IRREGULAR = -1


@lru_cache(maxsize=100_000)
def _spacy_words(chunk: str) -> list[str]:
    pieces = affordable_pieces(chunk)
    return [token.text for piece in pieces for token in english_tokenizer()(piece) if not token.is_space]


def _count_closing_marks(chunk: str) -> int:
    """Most chunks are one word and then some single characters, as `it).`, and so are all of that shape."""
    _, *marks = _spacy_words(chunk)
    return len(marks) if " " not in chunk and all(len(mark) == 1 for mark in marks) else _IRREGULAR


_closing_marks = ShapeAnswers(_count_closing_marks)


@lru_cache(maxsize=1)
def words_of(text: str) -> list[str]:
    """The words that DataTrove's English tokenizer gives."""
    chunks, data = Chunks.of(Utf8([text])), text.encode()
    words: list[str] = []
    for start, end, marks in zip(
        chunks.starts.tolist(), chunks.ends.tolist(), _closing_marks(chunks).tolist(), strict=True
    ):
        chunk = data[start:end].decode()
        if marks == 0:
            words.append(chunk)
        elif marks == _IRREGULAR:
            words += _spacy_words(chunk)
        else:
            words += (chunk[:-marks], *chunk[-marks:])
    return words


class _SharedTokenizer(WordTokenizer):  # type: ignore[misc]
    def word_tokenize(self, text: str) -> list[str]:
        return words_of(text)

    def sent_tokenize(self, text: str) -> list[str]:
        raise NotImplementedError("The three filters ask only for words.")

    span_tokenize = sent_tokenize


_TOKENIZER = _SharedTokenizer()


def _repetition_filter(text: str) -> GopherRepetitionFilter:
    """Without the rules on n-grams that this text is sure to pass, which are most of the work."""
    rule, bounds = GopherRepetitionFilter(language=_TOKENIZER), RepeatBounds(words_of(text))
    rule.top_n_grams = [
        (n, most) for n, most in rule.top_n_grams if bounds.commonest(n) + 1 > most * len(text)
    ]
    rule.dup_n_grams = [
        (n, most) for n, most in rule.dup_n_grams if bounds.repeated(n) + 1 > most * len(text)
    ]
    return rule


def quality_failures(text: str, settings: QualitySettings) -> dict[str, str]:
    """For each filter that rejects the text, DataTrove's name for the first of its rules that does."""
    filters = {
        GOPHER_REPETITION: _repetition_filter(text),
        GOPHER_QUALITY: GopherQualityFilter(language=_TOKENIZER),
        FINEWEB_QUALITY: FineWebQualityFilter(language=_TOKENIZER, line_punct_thr=settings.line_punct_thr),
    }
    results = {reason: rule.filter(Document(text, id="")) for reason, rule in filters.items()}
    return {reason: result[1] for reason, result in results.items() if result is not True}
