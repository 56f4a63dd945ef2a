"""The mentions of terms in a page's text, and the passages around them that the tables quote."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ccaudit_collect.pages.verdict import Span
from ccaudit_collect.study.page_settings import MentionSettings, SnippetSettings
from ccaudit_collect.study.terms import Term
from ccaudit_core.text.sentences import Sentences


class _Match(NamedTuple):
    span: Span
    term: str
    unit: str


def mentions_of(text: str, terms: Sequence[Term], settings: MentionSettings) -> Iterator[dict[str, Any]]:
    """A row for the first few mentions of each unit: a target's group, or a baseline term by itself."""
    sentences = Sentences(text)
    matches = list(_without_glosses(_longest(text, terms), sentences, settings))
    on_page = Counter(match.unit for match in matches)
    listed: Counter[str] = Counter()
    for (start, end), term, unit in matches:
        listed[unit] += 1
        if listed[unit] > settings.max_per_unit:
            continue
        first, last = sentences.around((start, end))
        yield {
            "analysis_unit": unit,
            "raw_form": term,
            "matched_text": text[start:end],
            "mention_start_char": start,
            "mention_end_char": end,
            "target_sentence": sentences.line(first, last),
            "target_sentence_plus_adjacent": sentences.line(first - 1, last + 1),
            "token_window_5": _window(text, start, end, settings.window_tokens),
            "cap_applied": on_page[unit] > settings.max_per_unit,
            "mentions_on_page": on_page[unit],
        }


def _longest(text: str, terms: Sequence[Term]) -> list[_Match]:
    """Of matches that overlap, the longest; in the order of the text."""
    found = [
        _Match(span, term.name, term.group if term.role == "target" else term.name)
        for term in terms
        for span in term.spans(text)
    ]
    taken, kept = bytearray(len(text)), []
    for match in sorted(found, key=lambda match: (match.span[0] - match.span[1], match)):
        start, end = match.span
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            kept.append(match)
    return sorted(kept)


def _without_glosses(
    matches: Sequence[_Match], sentences: Sentences, settings: MentionSettings
) -> Iterator[_Match]:
    """An acronym beside its expansion, as in "attention deficit disorder (ADHD)", counts once."""
    partners = settings.acronyms | {spelt: acronym for acronym, spelt in settings.acronyms.items()}
    unpaired: dict[str, Span] = {}
    for match in matches:
        earlier = unpaired.pop(partners.get(match.term, ""), None)
        if (
            earlier is None
            or match.span[0] - earlier[1] > settings.merge_within_chars
            or sentences.around(earlier) != sentences.around(match.span)
        ):
            unpaired[match.term] = match.span
            yield match


def _window(text: str, start: int, end: int, tokens: int) -> str:
    """The whitespace tokens that hold the match, and so many on either side."""
    before = tokens + bool(text[max(0, start - 1) : start].strip())
    after = tokens + bool(text[end : end + 1].strip())
    left, right = text[:start].rsplit(None, before), text[end:].split(None, after)
    from_char = len(left[0]) if len(left) > before else 0
    to_char = len(text) - len(right[-1]) if len(right) > after else len(text)
    return " ".join(text[from_char:to_char].split())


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
