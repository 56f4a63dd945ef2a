"""The words of a text as DataTrove's English tokenizer gives them, with few calls to spaCy."""

from functools import lru_cache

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


def words_of(text: str) -> list[str]:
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
