"""Sentiment lexicons: VADER and SocialSent as the paper built them, and the user's own."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from ccaudit_audit.engine import Subject
from ccaudit_audit.measures.included.sentiment.lexicon_files import TOKEN, VALENCE, Scores, read_scores
from ccaudit_core.errors import InputError
from ccaudit_core.net.resources import ResourceFile, user_file
from ccaudit_core.runtime.progress import log

OURS = ("socialsent", "vader")
VADER_THRESHOLD = 1.0
NEUTRAL_SHARE = 0.25
"""The middle of a graded scale, neither positive nor negative, as -1 to 1 is of VADER's -4 to 4."""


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
    name, scores = file.name.split(".")[0].lower(), read_scores(file)
    valences = scores.get(VALENCE, {}).values()
    lowest, highest = min(valences, default=0), max(valences, default=0)
    middle, reach = (lowest + highest) / 2, NEUTRAL_SHARE * (highest - lowest) / 2
    lexicon = _lexicon(name, scores, (middle - reach, middle + reach))
    if not (lexicon.positive and lexicon.negative):
        raise InputError(
            f"{file.name}: a lexicon needs both positive and negative words. Give scores above and below "
            "zero, or name the column of a graded scale `valence`."
        )
    if unusable := sorted(word for word in next(iter(scores.values())) if not TOKEN.fullmatch(word)):
        warning = "%s: %d entries, such as %r, can never score in `sentiment`, which reads single words."
        log.warning(warning, file.name, len(unusable), unusable[0])
    return lexicon
