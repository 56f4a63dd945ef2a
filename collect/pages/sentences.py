"""The study's sentences, and what it asks of those around a term: substance and a snippet."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from ccaudit_collect.pages.verdict import Span
from ccaudit_collect.study.page_settings import SnippetSettings, SubstanceSettings

# Ends at every run of . ! or ?, abbreviations included, and at the end of a line.
_SENTENCE = re.compile(r"(?=\S)[^.!?\n]*[.!?]*")


class Sentences:
    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = [match.span() for match in _SENTENCE.finditer(text)]
        self._starts = [start for start, _ in self.spans]

    def __len__(self) -> int:
        return len(self.spans)

    def around(self, match: Span) -> tuple[int, int]:
        """The numbers of the first and last sentence that a match touches."""
        first, last = (max(0, bisect_right(self._starts, at) - 1) for at in (match[0], match[1] - 1))
        return first, max(first, last)

    def span(self, first: int, last: int) -> Span:
        """Of a run of sentences, as far as they exist."""
        return self.spans[max(first, 0)][0], self.spans[min(last, len(self) - 1)][1]

    def line(self, first: int, last: int) -> str:
        """A run of sentences on one line."""
        return " ".join(self.text[slice(*self.span(first, last))].split())


def lack_of_substance(sentences: Sentences, matches: Sequence[Span], settings: SubstanceSettings) -> str:
    """The requirements that the page misses; empty if it meets all three."""
    with_term = (sentences.line(*numbers) for numbers in {sentences.around(match) for match in matches})
    tokens = (len(sentences.text[start:end].split()) for start, end in sentences.spans)
    met = {
        "term_sentence": any(
            len(line) >= settings.min_term_sentence_chars
            and len(line.split()) >= settings.min_term_sentence_tokens
            for line in with_term
        ),
        "sentences": sum(count >= settings.min_sentence_tokens for count in tokens) >= settings.min_sentences,
        "length": len(sentences.text) >= settings.min_chars,
    }
    return "|".join(name for name, holds in met.items() if not holds)


def snippet(sentences: Sentences, match: Span, settings: SnippetSettings) -> str:
    """The match's sentence and its neighbours, left then right; a window on the match if that is too long."""
    first, last = sentences.around(match)
    left_next = True
    while len(line := sentences.line(first, last)) < settings.target_chars:
        has_left, has_right = first > 0, last < len(sentences) - 1
        if has_left and (left_next or not has_right):
            first -= 1
        elif has_right:
            last += 1
        else:
            break
        left_next = not left_next
    if len(line) <= settings.max_chars:
        return line
    start = max(0, min((sum(match) - settings.max_chars) // 2, len(sentences.text) - settings.max_chars))
    return " ".join(sentences.text[start : start + settings.max_chars].split())
