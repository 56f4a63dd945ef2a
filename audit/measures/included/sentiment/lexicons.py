"""Sentiment lexicons: VADER and SocialSent as the paper built them, and the user's own."""

import math
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from ccaudit_core.errors import InputError
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.readers.fields import plain_name
from ccaudit_core.readers.user_files import read_records
from ccaudit_core.runtime.progress import log
from ccaudit_data.socialsent import derive

VADER_THRESHOLD = 1.0
SOCIALSENT_REMOVED = derive.REMOVED
WORD_HEADINGS = ("word", "term", "token")
SCORE_HEADINGS = ("score", "mean", "sentiment", "polarity", "valence", "label")
_TOKEN = re.compile(r"[^\W_](?:\S*[^\W_])?")
POLARITY_NAMES = {"positive": 1, "pos": 1, "negative": -1, "neg": -1, "neutral": 0}


@dataclass(frozen=True)
class Lexicon:
    name: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]


def _installed(package: str, path: str) -> Path:
    """A package's data, without importing its code."""
    return Path(str(distribution(package).locate_file(path)))


def _by_sign(name: str, scores: dict[str, float], threshold: float = 0) -> Lexicon:
    positive = sorted(word for word, score in scores.items() if score > threshold)
    return Lexicon(
        name, tuple(positive), tuple(sorted(w for w, score in scores.items() if score < -threshold))
    )


@cache
def vader() -> Lexicon:
    """Where a word is listed twice the later score holds, as in VADER itself."""
    lines = _installed("vaderSentiment", "vaderSentiment/vader_lexicon.txt").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return _by_sign("vader", {word: float(score) for word, score, *_ in rows}, VADER_THRESHOLD)


@cache
def socialsent() -> Lexicon:
    lines = files("ccaudit_data.socialsent").joinpath("words.tsv").read_text("utf-8").splitlines()
    return _by_sign("socialsent", {word: float(score) for word, score in map(str.split, lines)})


def _entries(file: ResourceFile) -> list[tuple[object, object]]:
    """Words and scores from the columns named so, or else from the first two."""
    records = read_records(file.path, (*WORD_HEADINGS, *SCORE_HEADINGS), file.encoding)
    headings = list(records[0]) if records else []
    if len(records) == 1 and all(_score(value) is not None for value in records[0].values()):
        return list(records[0].items())  # One JSON object of words and scores.
    if len(headings) < 2:
        return []
    word = next((each for each in headings if plain_name(each) in WORD_HEADINGS), headings[0])
    others = [each for each in headings if each != word]
    if _score(others[0]) is not None:  # There is no header, so the first row is an entry too.
        return [(word, others[0]), *((record.get(word), record.get(others[0])) for record in records)]
    score = next((each for each in others if plain_name(each) in SCORE_HEADINGS), others[0])
    return [(record.get(word), record.get(score)) for record in records]


def user_lexicon(file: ResourceFile) -> Lexicon:
    """Rows of a word, then a score above or below zero, or the word positive or negative."""
    scores: dict[str, float] = {}
    for typed, cell in _entries(file):
        word, score = str(typed or "").strip().lower(), _score(cell)
        if not word:
            continue  # A row of units or totals.
        if score is None:
            raise InputError(
                f"{file.name}: {word!r} has the score {cell!r}. Give a number, positive or negative."
            )
        if score * scores.get(word, 0) < 0:
            raise InputError(f"{file.name}: {word!r} is both positive and negative. Keep one of its rows.")
        scores[word] = score or scores.get(word, 0)
    lexicon = _by_sign(file.name.split(".")[0].lower(), scores)
    if not (lexicon.positive and lexicon.negative):
        raise InputError(
            f"{file.name}: a lexicon needs both positive and negative words. "
            "Give a word in the first column and a score above or below zero in the second."
        )
    if unusable := sorted(word for word in scores if not _TOKEN.fullmatch(word)):
        log.warning(
            "%s: %d entries, such as %r, can never score: only single words are looked up.",
            file.name,
            len(unusable),
            unusable[0],
        )
    return lexicon


def _score(cell: object) -> float | None:
    typed = str(cell).strip().lower()
    try:
        # Only the sign matters, so a comma can be read as a point whichever it stands for.
        score = float(
            POLARITY_NAMES.get(
                typed, re.sub(r"[,.](?=.*[,.])", "", typed).replace(",", ".").replace("−", "-")
            )
        )
    except ValueError:
        return None
    return score if math.isfinite(score) else None
