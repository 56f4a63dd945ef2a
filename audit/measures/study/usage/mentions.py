"""Each mention of a unit, with its passage, the words on either side, and their ratings."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

import pyarrow as pa
import xxhash

from ccaudit_audit.measures.included.sentiment.lexicons import Lexicon
from ccaudit_audit.measures.study.usage.dates import UNDATED
from ccaudit_audit.measures.study.usage.names import Name, matches_of, short_name, whole_names
from ccaudit_audit.measures.study.usage.ratings import NO_WORD, Ratings, rater_of
from ccaudit_audit.measures.study.usage.units import CAPTURED, PUBLISHED, Unit
from ccaudit_audit.stats.independence import stands_alone
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.sentences import Sentences
from ccaudit_core.text.terms import Span

WINDOW_WORDS = 5
PLACEHOLDER = "something"
MAX_CHARACTERS_A_SIDE = 600
"""Of a passage. Text without full stops would otherwise make one of a whole page."""
# A web or e-mail address, or else letters and digits with the hyphens and apostrophes inside them.
_WORD = re.compile(r"(?<!\S)\S*(?:@|://)\S*|[^\W_]+(?:['’-][^\W_]+)*")
_OF_LETTERS = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
_MAX_WORD_CHARACTERS = 40
_COLUMNS = pa.schema(
    {"rank": pa.uint64(), "unit": pa.string(), "passage": pa.large_string(), "window": pa.large_string()}
    | dict.fromkeys((CAPTURED, PUBLISHED, "cluster"), pa.int64())
    | {"alone": pa.bool_()}
    | dict.fromkeys(("counts", "totals"), pa.list_(pa.float64()))
)


@dataclass(frozen=True, slots=True)
class Mention:
    document: int
    """Its row in the batch."""
    unit: int
    """Its place among the units."""
    start: int
    """In characters of the document's text. The span holds the whole name, with any gloss in brackets."""
    end: int
    passage: str
    """Its sentence and the one on either side, within its paragraph: a stretch of the text as it stands."""
    passage_start: int
    sentence: tuple[str, str]
    """What stands before and after it in its sentence, with `PLACEHOLDER` for the unit's other names."""
    window: tuple[str, ...]
    """Up to five words on either side, within its paragraph, in lower case."""
    ratings: Ratings
    """Those of its window, by the names of lexicon and dimension, as ("vader", "valence")."""


def mentions_of(
    units: Sequence[Unit], documents: Documents, lexicons: Sequence[Lexicon] = ()
) -> Iterator[Mention]:
    """In the English documents, by document, unit and place."""
    raters = [rater_of(tuple(lexicons), unit) for unit in units]
    for document, matches in matches_of(units, documents).items():
        text, by_unit = documents.text[document], groupby(matches, lambda name: name.unit)
        named = {unit: whole_names(units[unit], list(own), text) for unit, own in by_unit}
        sentences = Sentences(text)
        # Another unit's name takes one place however it is spelt, or abbreviating it would move the window.
        others = {
            name: short for unit in named if (short := short_name(units[unit])) for name in named[unit][1]
        }
        for unit, (mentions, spellings) in named.items():
            words = _Words(text, {**others, **dict.fromkeys(spellings, NO_WORD)})
            for name in mentions:
                first, last = sentences.around(name[:2])
                opening, closing = sentences.paragraph(first, last)
                before, after = words.around(name, sentences.span(opening, closing))
                start, end = _near(name, sentences.span(max(first - 1, opening), min(last + 1, closing)))
                sentence = _masked(text, name, _near(name, sentences.span(first, last)), spellings)
                read = text[start:end].rstrip(), start, sentence, (*before, *after)
                yield Mention(document, unit, name.start, name.end, *read, raters[unit](before, after))


def mention_table(units: Sequence[Unit], documents: Documents, mentions: Iterable[Mention]) -> pa.Table:
    """`rank` is the mention's id, which stored labels name: a hash of its document, unit and place.

    So it outlasts the growth of its corpus.
    """
    years = {CAPTURED: documents.field("year"), PUBLISHED: documents.field("published_year")}
    rows = []
    for mention in mentions:
        row, unit, text = mention.document, units[mention.unit].name, mention.passage
        start, end = mention.start - mention.passage_start, mention.end - mention.passage_start
        rows.append(
            {
                "rank": xxhash.xxh3_64_intdigest(f"{unit} {mention.start}".encode(), int(documents.ids[row])),
                "unit": unit,
                "passage": " ".join(f"{text[:start]}[[{text[start:end]}]]{text[end:]}".split()),
                "window": " ".join(mention.window),
                "cluster": documents.site_groups[row],
                "alone": stands_alone(documents)[row],
                "counts": [len(ratings) for ratings in mention.ratings.values()],
                "totals": [sum(ratings) for ratings in mention.ratings.values()],
            }
            | {axis: values[row] or UNDATED for axis, values in years.items()}
        )
    return pa.Table.from_pylist(rows, _COLUMNS)


def _near(name: Name, span: Span) -> Span:
    return max(span[0], name.start - MAX_CHARACTERS_A_SIDE), min(span[1], name.end + MAX_CHARACTERS_A_SIDE)


def _masked(text: str, own: Name, sentence: Span, names: Sequence[Name]) -> tuple[str, str]:
    def side(start: int, end: int) -> str:
        inside = names[bisect_left(names, (start,)) : bisect_left(names, (end,))]
        starts, ends = [start, *(name.end for name in inside)], [*(name.start for name in inside), end]
        return PLACEHOLDER.join(text[slice(*piece)] for piece in zip(starts, ends, strict=True))

    return side(sentence[0], own.start), side(own.end, sentence[1])


class _Words:
    """Of one paragraph at a time. Each name is one word, which `names` gives."""

    def __init__(self, text: str, names: dict[Name, str]) -> None:
        self._text, self._names, self._paragraph = text, names, (0, 0)

    def around(self, name: Name, paragraph: Span) -> tuple[list[str], list[str]]:
        """A word that holds the mention, as "war-torn" does, is part of it."""
        if paragraph != self._paragraph:
            self._read(paragraph)
        own = self._places(name)
        before, after = range(own.start - 1, -1, -1), range(own.stop, len(self._words))
        return [*islice(self._spelt(before), WINDOW_WORDS)][::-1], [*islice(self._spelt(after), WINDOW_WORDS)]

    def _read(self, paragraph: Span) -> None:
        self._paragraph, self._words = paragraph, list(_WORD.finditer(self._text, *paragraph))
        inside = (name for name in self._names if paragraph[0] <= name.start < paragraph[1])
        self._name_at = {place: name for name in inside for place in self._places(name)}

    def _places(self, name: Name) -> range:
        first = bisect_right(self._words, name.start, key=re.Match.end)
        return range(first, bisect_left(self._words, name.end, key=re.Match.start))

    def _spelt(self, places: Iterable[int]) -> Iterator[str]:
        for name, run in groupby(places, self._name_at.get):
            yield from [self._names[name]] if name else (_plain(self._words[place][0]) for place in run)


def _plain(word: str) -> str:
    plain = word.lower().replace("’", "'")
    return plain if len(plain) <= _MAX_WORD_CHARACTERS and _OF_LETTERS.fullmatch(plain) else NO_WORD
