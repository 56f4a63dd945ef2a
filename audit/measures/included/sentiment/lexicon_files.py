"""Reads a user's lexicon. Columns go by known names, or by a layout that leaves no doubt."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from unicodedata import normalize

from ccaudit_core.errors import InputError
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.readers.user_files import read_records

VALENCE, SCORE, POSITIVE, NEGATIVE = "valence", "score", "positive", "negative"
TOKEN = re.compile(r"[^\W_](?:\S*[^\W_])?")
POLARITY_NAMES = {POSITIVE: 1, "pos": 1, NEGATIVE: -1, "neg": -1, "neutral": 0}
# Headings are compared in letters only.
WORD_HEADINGS = ("word", "term", "token", "lemma", "englishword", "englishen")
SCORE_HEADINGS = (
    SCORE,
    "mean",
    "sentiment",
    "sentimentscore",
    "polarity",
    VALENCE,
    "label",
    "rating",
    "value",
)
# NRC-VAD's, Warriner's and ANEW's.
DIMENSION_HEADINGS = {
    VALENCE: ("valence", "vmeansum", "valencemean", "valmn"),
    "arousal": ("arousal", "ameansum", "arousalmean", "aromn"),
    "dominance": ("dominance", "dmeansum", "dominancemean", "dommn"),
}
Scores = Mapping[str, float]
Column = Sequence[object]


def read_scores(file: ResourceFile) -> dict[str, Scores]:
    """Each word's score, for each dimension."""
    records = read_records(file.path, (*WORD_HEADINGS, *SCORE_HEADINGS), file.encoding)
    if len(records) == 1 and all(_score(value) is not None for value in records[0].values()):
        return {SCORE: _by_word(file.name, [*records[0]], [*records[0].values()])}  # One JSON object.
    headings = records[0] if records else ()
    columns = {heading: [record.get(heading) for record in records] for heading in headings}
    if len(columns) < 2:
        raise InputError(f"{file.name}: give each word with its score, in two columns.")
    # With no header, the first row is an entry too. Its empty and repeated cells were given numbers.
    whole = [[re.sub(r" ?\(column \d+\)$", "", heading), *cells] for heading, cells in columns.items()]
    if flagged := _flagged_rows(whole):
        words, dimensions = flagged
    elif _lacks_header(whole):
        words, dimensions = whole[0], _by_place(file.name, whole[1:])
    else:
        words, dimensions = _by_name(file.name, columns)
    return {dimension: _by_word(file.name, words, cells) for dimension, cells in dimensions.items()}


def _lacks_header(columns: Sequence[Column]) -> bool:
    """`negative` is a heading where it stands above numbers."""
    if _plain(columns[1][0]) in POLARITY_NAMES:
        return any(_plain(cell) in POLARITY_NAMES for cell in columns[1][1:])
    return _score(columns[1][0]) is not None


def _flagged_rows(columns: Sequence[Column]) -> tuple[Column, dict[str, Column]] | None:
    """NRC's Emotion Lexicon has a row for every word and category, with 1 where the category applies."""
    flags: dict[str, dict[object, object]] = {POSITIVE: {}, NEGATIVE: {}}
    for word, category, flag in zip(*columns, strict=True) if len(columns) == 3 else ():
        if _plain(category) in flags and _score(flag) in (0, 1):
            flags[_plain(category)][word] = flag
    if not flags[POSITIVE] or flags[POSITIVE].keys() != flags[NEGATIVE].keys():
        return None
    words = list(flags[POSITIVE])
    return words, {SCORE: _balance(*([flags[side][word] for word in words] for side in flags))}


def _balance(positive: Column, negative: Column) -> Column:
    """A word that is marked as both is neither."""
    return [(_score(up) or 0) - (_score(down) or 0) for up, down in zip(positive, negative, strict=True)]


def _by_place(name: str, columns: Sequence[Column]) -> dict[str, Column]:
    """For a file with no header."""
    if len(columns) == len(DIMENSION_HEADINGS) and re.search("vad(?!er)", name.lower()):
        return dict(zip(DIMENSION_HEADINGS, columns, strict=True))  # NRC-VAD's first version.
    # VADER and SocialSent follow the score with its standard deviation, which has no sign.
    is_only_signed = _has_sign(columns[0]) and not any(map(_has_sign, columns[1:]))
    if (len(columns) > 1 and not is_only_signed) or re.search("arousal|dominance", name.lower()):
        raise InputError(
            f"{name}: with no header, we cannot tell which column is the sentiment. Add one that names the "
            "columns word and score, or word and valence for a graded scale."
        )
    return {SCORE: columns[0]}


def _by_name(name: str, columns: Mapping[str, Column]) -> tuple[Column, dict[str, Column]]:
    def called(names: Sequence[str]) -> list[str]:
        return [heading for heading in columns if _plain(heading) in names]

    def only(headings: Sequence[str], what: str, remedy: str) -> Column:
        if len(headings) != 1:
            raise InputError(
                f"{name}: we cannot tell which of the columns {', '.join(headings or columns)} holds {what}. "
                f"Give that one alone the name {remedy}."
            )
        return columns[headings[0]]

    texts = [heading for heading, cells in columns.items() if not _holds_scores(cells)]
    words = only(called(WORD_HEADINGS) or texts, "the words", "word")
    graded = {dimension: called(names) for dimension, names in DIMENSION_HEADINGS.items() if called(names)}
    # A lone column of valences with a sign is read by that sign, as any score is.
    if VALENCE in graded and (len(graded) > 1 or not _has_sign(columns[graded[VALENCE][0]])):
        return words, {each: only(headings, f"the {each}", each) for each, headings in graded.items()}
    scores, sides = called((*SCORE_HEADINGS, *DIMENSION_HEADINGS[VALENCE])), called((POSITIVE, NEGATIVE))
    if scores or sorted(map(_plain, sides)) != [NEGATIVE, POSITIVE]:
        return words, {SCORE: only(scores, "the sentiment", "score, or valence for a graded scale")}
    for heading in sides:
        if odd := next((cell for cell in columns[heading] if not _is_flag(cell)), None):
            raise InputError(f"{name}: the column {heading} holds {odd!r}. Give numbers from 0 to 1.")
    return words, {SCORE: _balance(*(columns[called([side])[0]] for side in (POSITIVE, NEGATIVE)))}


def _plain(cell: object) -> str:
    return re.sub("[^a-z]", "", str(cell).lower())


def _is_flag(cell: object) -> bool:
    score = _score(cell)
    return not cell or (score is not None and 0 <= score <= 1)


def _has_sign(column: Column) -> bool:
    return any((_score(cell) or 0) < 0 for cell in column)


def _holds_scores(column: Column) -> bool:
    return 2 * sum(not cell or _score(cell) is not None for cell in column) > len(column)


def _by_word(name: str, words: Column, cells: Column) -> Scores:
    """A word with several rows, as in two letter cases, has their mean."""
    scores: defaultdict[str, list[float]] = defaultdict(list)
    for typed, cell in zip(words, cells, strict=True):
        if not (word := "" if typed is None else normalize("NFC", str(typed)).strip().lower()):
            continue  # A row of units or totals.
        if (score := _score(cell)) is None:
            raise InputError(f"{name}: {word!r} has the score {cell!r}. Give a number, positive or negative.")
        if word == "total" and len(scores) > 1 and math.isclose(score, sum(map(math.fsum, scores.values()))):
            continue  # A spreadsheet's sum, which would stretch a graded scale.
        scores[word].append(score)
        # VADER has emoticons with both signs, and those are never looked up.
        if min(scores[word]) < 0 < max(scores[word]) and TOKEN.fullmatch(word):
            raise InputError(f"{name}: {word!r} is both positive and negative. Keep one of its rows.")
    return {word: fmean(each) for word, each in scores.items()}


def _score(cell: object) -> float | None:
    typed = str(cell).strip().lower()
    # The last comma or point is the decimal mark, since scores do not run into thousands.
    number = re.sub(r"[,.](?=.*[,.])", "", typed).replace(",", ".").replace("−", "-")
    try:
        score = float(POLARITY_NAMES.get(typed, number))
    except ValueError:
        return None
    return score if math.isfinite(score) else None
