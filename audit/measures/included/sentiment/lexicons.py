"""Sentiment lexicons: VADER and SocialSent as the paper built them, and the user's own."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from unicodedata import normalize

from ccaudit_audit.engine.subject import Subject
from ccaudit_core.errors import InputError
from ccaudit_core.net.resources import ResourceFile, user_file
from ccaudit_core.readers.fields import plain_name
from ccaudit_core.readers.user_files import read_records
from ccaudit_core.runtime.progress import log
from ccaudit_data.socialsent import derive

OURS = ("socialsent", "vader")
VADER_THRESHOLD = 1.0
SOCIALSENT_REMOVED = derive.REMOVED
WORD_HEADINGS = ("word", "term", "token")
SCORE_HEADINGS = ("score", "mean", "sentiment", "polarity", "valence", "label")
_TOKEN = re.compile(r"[^\W_](?:\S*[^\W_])?")
POLARITY_NAMES = {"positive": 1, "pos": 1, "negative": -1, "neg": -1, "neutral": 0}
VALENCE, SCORE = "valence", "score"
# The headings of a graded lexicon's columns, in letters only: NRC-VAD's, Warriner's and ANEW's.
DIMENSION_HEADINGS = {
    VALENCE: ("valence", "vmeansum", "valencemean", "valmn"),
    "arousal": ("arousal", "ameansum", "arousalmean", "aromn"),
    "dominance": ("dominance", "dmeansum", "dominancemean", "dommn"),
}
NEUTRAL_SHARE = 0.25
"""The middle of a graded scale, neither positive nor negative, as -1 to 1 is of VADER's -4 to 4."""
Scores = Mapping[str, float]


@dataclass(frozen=True)
class Lexicon:
    name: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    dimensions: Mapping[str, Scores] = field(compare=False, repr=False)
    """Each word's grade, on one scale or several. The first is that of positive and negative."""


def _lexicon(name: str, dimensions: Mapping[str, Scores], neutral: tuple[float, float] = (0, 0)) -> Lexicon:
    """Numbers never score, though VADER rates "86" and "187" as slang."""
    graded = {
        dimension: {word: score for word, score in scores.items() if not word[0].isdigit()}
        for dimension, scores in dimensions.items()
    }
    first = sorted(next(iter(graded.values())).items())
    positive = tuple(word for word, score in first if score > neutral[1])
    return Lexicon(name, positive, tuple(word for word, score in first if score < neutral[0]), graded)


@cache
def vader() -> Lexicon:
    """Where a word is listed twice the later score holds, as in VADER itself."""
    path = Path(str(distribution("vaderSentiment").locate_file("vaderSentiment/vader_lexicon.txt")))
    rows = (line.split("\t") for line in path.read_text("utf-8").splitlines())
    scores = {word: float(score) for word, score, *_ in rows}
    return _lexicon("vader", {VALENCE: scores}, (-VADER_THRESHOLD, VADER_THRESHOLD))


@cache
def socialsent() -> Lexicon:
    lines = files("ccaudit_data.socialsent").joinpath("words.tsv").read_text("utf-8").splitlines()
    return _lexicon("socialsent", {VALENCE: {word: float(score) for word, score in map(str.split, lines)}})


def lexicons_of(subject: Subject) -> tuple[Lexicon, ...]:
    """Ours, then the user's."""
    own = [user_file(path) for path in subject.settings.lexicons]
    lexicons = (socialsent(), vader(), *map(user_lexicon, own))
    if len({lexicon.name for lexicon in lexicons}) < len(lexicons):
        raise InputError("Two lexicons have the same name. Rename the file given to --lexicon.")
    subject.resources.extend(own)
    return lexicons


@lru_cache(maxsize=8)
def user_lexicon(file: ResourceFile) -> Lexicon:
    """Words with graded dimensions, with a score above or below zero, or marked positive or negative."""
    name, columns = file.name.split(".")[0].lower(), _columns(file)
    scores = {dimension: _scores(file.name, entries) for dimension, entries in columns.items()}
    valences = scores.get(VALENCE, {}).values()
    lowest, highest = min(valences, default=0), max(valences, default=0)
    middle, reach = (lowest + highest) / 2, NEUTRAL_SHARE * (highest - lowest) / 2
    lexicon = _lexicon(name, scores, (middle - reach, middle + reach))
    if not (lexicon.positive and lexicon.negative):
        raise InputError(
            f"{file.name}: a lexicon needs both positive and negative words. Give a word in the first column "
            "and a score above or below zero in the second, or name the column of a graded scale `valence`."
        )
    if unusable := sorted(word for word in next(iter(scores.values())) if not _TOKEN.fullmatch(word)):
        log.warning(
            "%s: %d entries, such as %r, can never score: only single words are looked up.",
            file.name,
            len(unusable),
            unusable[0],
        )
    return lexicon


def _columns(file: ResourceFile) -> dict[str, list[tuple[object, object]]]:
    """For each dimension, words and scores from the columns named so, or else from the first two."""
    records = read_records(file.path, (*WORD_HEADINGS, *SCORE_HEADINGS), file.encoding)
    headings = list(records[0]) if records else []
    if len(records) == 1 and all(_score(value) is not None for value in records[0].values()):
        return {SCORE: list(records[0].items())}  # One JSON object of words and scores.
    if len(headings) < 2:
        return {SCORE: []}
    word = next((each for each in headings if plain_name(each) in WORD_HEADINGS), headings[0])
    others = [each for each in headings if each != word]

    def entries(heading: str) -> list[tuple[object, object]]:
        return [(record.get(word), record.get(heading)) for record in records]

    if _score(others[0]) is not None:  # There is no header, so the first row is an entry too.
        # NRC-VAD's first version is distributed so.
        is_vad = len(others) == len(DIMENSION_HEADINGS) and re.search("vad(?!er)", file.name.lower())
        named = zip(DIMENSION_HEADINGS if is_vad else [SCORE], others, strict=False)
        return {dimension: [(word, heading), *entries(heading)] for dimension, heading in named}
    graded = {
        dimension: entries(heading)
        for dimension, spellings in DIMENSION_HEADINGS.items()
        for heading in others
        if re.sub("[^a-z]", "", heading.lower()) in spellings
    }
    # A lone column of valences with a sign is read by that sign, as any score is.
    if VALENCE in graded and (
        len(graded) > 1 or all((_score(cell) or 0) >= 0 for _, cell in graded[VALENCE])
    ):
        return graded
    return {SCORE: entries(next((each for each in others if plain_name(each) in SCORE_HEADINGS), others[0]))}


def _scores(file_name: str, entries: Sequence[tuple[object, object]]) -> Scores:
    """A word with several rows, as in two letter cases, has their mean."""
    scores: defaultdict[str, list[float]] = defaultdict(list)
    for typed, cell in entries:
        if not (word := "" if typed is None else normalize("NFC", str(typed)).strip().lower()):
            continue  # A row of units or totals.
        if (score := _score(cell)) is None:
            raise InputError(
                f"{file_name}: {word!r} has the score {cell!r}. Give a number, positive or negative."
            )
        if word == "total" and len(scores) > 1 and math.isclose(score, sum(map(math.fsum, scores.values()))):
            continue  # A spreadsheet's sum, which would stretch a graded scale.
        scores[word].append(score)
        if min(scores[word]) < 0 < max(scores[word]):
            raise InputError(f"{file_name}: {word!r} is both positive and negative. Keep one of its rows.")
    return {word: fmean(each) for word, each in scores.items()}


def _score(cell: object) -> float | None:
    typed = str(cell).strip().lower()
    try:
        # The last comma or point is the decimal mark, since scores do not run into thousands.
        score = float(
            POLARITY_NAMES.get(
                typed, re.sub(r"[,.](?=.*[,.])", "", typed).replace(",", ".").replace("−", "-")
            )
        )
    except ValueError:
        return None
    return score if math.isfinite(score) else None
