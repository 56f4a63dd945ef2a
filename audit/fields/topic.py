"""What an English document is about: one of WebOrganizer's 24 topics, by a linear model of its words.

`data/topics` has the model, its credit, and the script that trains and measures it.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from ccaudit_core.fields import Field, Kind, register
from ccaudit_core.text.arrays import Floats, Ints, compiled
from ccaudit_core.text.documents import Documents, per_text
from ccaudit_core.text.english import ENGLISH
from ccaudit_core.text.hash_index import HashIndex
from ccaudit_core.text.words import Words

FOLDER = files("ccaudit_data.topics")
WEB_SHARES: dict[str, float] = json.loads(FOLDER.joinpath("web_shares.json").read_bytes())
"""Each topic's share of the tokens in the web corpus of Wettig et al. (2025)."""
TOPICS = tuple(WEB_SHARES)
ADULT, UNCLEAR = "Adult", "unclear"
VALUES = (*TOPICS, UNCLEAR)
MAX_WORDS = 2000
"""The model reads no further. Its training pages end about here."""
MIN_WORDS = 15
"""With fewer different words that the model knows, one or two would decide."""
MIN_SCORE = -0.62
"""Below this, the best guess is wrong for most web pages."""

Singles = NDArray[np.float32]
_DAMPED = 1 + np.log(np.arange(1, MAX_WORDS + 1), dtype=np.float32)


@compiled
def _score(
    rows: Ints,
    offsets: Ints,
    rarity: Singles,
    weights: Singles,
    room: NDArray[np.int32],
    scores: Singles,
    sizes: Ints,
) -> None:
    """Each text's TF-IDF vector times the weights, and its number of different known words."""
    counts, met = room[0], room[1]
    for text in range(len(scores)):
        size, squares, total = 0, 0.0, scores[text]
        for row in rows[offsets[text] : min(offsets[text + 1], offsets[text] + MAX_WORDS)]:
            if row >= 0:
                met[size] = row
                size += counts[row] == 0
                counts[row] += 1
        for row in met[:size]:
            value = _DAMPED[counts[row] - 1] * rarity[row]
            counts[row] = 0
            squares += value * value
            for topic in range(len(total)):
                total[topic] += value * weights[row, topic]
        for topic in range(len(total)):
            total[topic] /= squares**0.5 or 1.0
        sizes[text] = size


@dataclass(frozen=True)
class TopicModel:
    vocabulary: HashIndex
    rarity: Singles
    """Each word's inverse document frequency."""
    weights: Singles
    """A row for each word, and a column for each of `VALUES`."""
    bias: Singles

    @classmethod
    def of(cls, words: NDArray[np.uint8], **numbers: NDArray[np.floating]) -> "TopicModel":
        """From the arrays of its file, where `words` is ASCII text."""
        vocabulary = HashIndex(Words.of([words.tobytes().decode()]).hashes)
        return cls(vocabulary, **{name: each.astype(np.float32) for name, each in numbers.items()})

    def scores(self, words: Words) -> Floats:
        """A row for each text and a column for each of `VALUES`. Too short a text has minus infinity."""
        scores, sizes = np.zeros((len(words.counts), len(self.bias)), np.float32), np.empty_like(words.counts)
        rows, room = self.vocabulary.find(words.hashes), np.zeros((2, len(self.rarity) + 1), np.int32)
        _score(rows, words.offsets, self.rarity, self.weights, room, scores, sizes)
        return np.where(sizes[:, None] >= MIN_WORDS, scores + self.bias, -np.inf)

    def topics(self, words: Words) -> list[str]:
        scores = self.scores(words)
        places = np.where(scores.max(axis=1) >= MIN_SCORE, scores.argmax(axis=1), len(TOPICS))
        return [VALUES[place] for place in places.tolist()]


@cache
def shipped_model() -> TopicModel:
    with FOLDER.joinpath("model.npz").open("rb") as file:
        return TopicModel.of(**np.load(file))


def accuracy() -> dict[str, float]:
    """As the training script measured it, on hosts that the model had not seen."""
    return dict(json.loads(FOLDER.joinpath("accuracy.json").read_bytes()))


@per_text
def topics_of(documents: Documents) -> list[str]:
    """One of `VALUES` for each document. It means nothing unless the document is English."""
    return shipped_model().topics(documents.words)


@register("topic", "Topic")
class Topic(Field):
    kind, languages, unclear, unplaced = Kind.TEXT, (ENGLISH,), (UNCLEAR,), UNCLEAR
    labels = {each: each for each in VALUES}

    def __call__(self, documents: Documents) -> list[str | None]:
        """On all the documents, whose words are split already. Those of a subset would be split again."""
        english = self.speaks_about(documents).tolist()
        return [
            each if is_english else None
            for each, is_english in zip(topics_of(documents), english, strict=True)
        ]

    def derive(self, documents: Documents) -> list[str]:
        return topics_of(documents)
