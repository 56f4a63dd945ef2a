"""langdetect's answers with seed 0, from its own profiles and algorithm in a compiled loop.

The library draws a text's n-grams at random until one language is nearly certain, seven times over. It seeds
its generator anew for each text, so the random numbers are the same for all and are drawn here once.
"""

import math
import random
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
from langdetect.detector import Detector
from langdetect.detector_factory import PROFILES_DIRECTORY
from langdetect.utils.ngram import NGram

from ccaudit_core.files.prepared import prepared
from ccaudit_core.text.arrays import Bytes, Floats, Hashes, Ints, Mask, compiled
from ccaudit_core.text.documents import Documents, encoded, per_text
from ccaudit_core.text.hash_index import HASH_START, HashIndex, mix, slot_of
from ccaudit_core.text.utf8 import Utf8, decode_at

UNKNOWN = "unknown"
SEED = 0  # C4's.
SCORED_CHARACTERS = 10_000
_TRIALS = 7
_ALPHA, _ALPHA_WIDTH, _BASE_FREQUENCY = Detector.ALPHA_DEFAULT, Detector.ALPHA_WIDTH, Detector.BASE_FREQ
_CONVERGED, _MAX_DRAWS = Detector.CONV_THRESHOLD, Detector.ITERATION_LIMIT
_RANDOM_WORDS = 1 << 15  # Seven trials of 1,001 draws use about 14,000 at most.
_SPACE = 0x20
_POINT_BITS, _ASCII_BITS = 21, 7
_END_OF_CAPITALS = 0x20000


class Languages(NamedTuple):
    """Each text's most probable language. Where the library has no answer: `UNKNOWN`, with probability 0."""

    codes: list[str]
    probabilities: Floats

    def is_english(self, min_probability: float) -> Mask:
        english = np.array([code == "en" for code in self.codes], np.bool_)
        return english & (self.probabilities >= min_probability)


class _Model(NamedTuple):
    slots: Hashes
    frequencies: Floats
    """A row for each n-gram in `slots`, and a column for each language."""
    ascii_rows: np.typing.NDArray[np.int32]
    """The row of each ASCII n-gram or -1, by its characters at 7 bits each. It is quicker than `slots`."""
    normal_forms: Ints
    capitals: Mask
    random_words: Ints


def detect_languages(documents: Documents) -> Languages:
    answers = _answers(documents)
    return Languages([code for code, _ in answers], np.array([each for _, each in answers], np.float64))


@per_text
def _answers(documents: Documents) -> Iterable[tuple[str, float]]:
    names, model = _profiles()
    parts = zip(map(_scored_part, documents.text), documents.text, encoded(documents), strict=True)
    scored = Utf8([whole if part == text else part.encode() for part, text, whole in parts])
    best, probabilities = _detect(scored.data, scored.offsets, model)
    unsure = probabilities <= Detector.PROB_THRESHOLD
    best[unsure], probabilities[unsure] = len(names), 0
    return zip(np.array([*names, UNKNOWN])[best].tolist(), probabilities.tolist(), strict=True)


def _scored_part(text: str) -> str:
    """The start of the text without URLs and addresses. None spans a space, so the rest need not be read."""
    part, at = "", 0
    while at < len(text) and len(part) < SCORED_CHARACTERS:
        end = text.find(" ", at + SCORED_CHARACTERS) + 1 or len(text)
        piece = Detector.URL_RE.sub(" ", text[at:end])
        if "@" in piece:
            runs = piece.split(" ")
            piece = " ".join([Detector.MAIL_RE.sub(" ", run) if "@" in run else run for run in runs])
        if any(mark in piece for mark in NGram.DMARK_CLASS):
            piece = NGram.normalize_vi(piece)
        part, at = part + piece, end
    return part[:SCORED_CHARACTERS]


@prepared("langdetect")
def _profiles() -> tuple[list[str], _Model]:
    profiles = [orjson.loads(file.read_bytes()) for file in sorted(Path(PROFILES_DIRECTORY).glob("[a-z]*"))]
    index, columns, ascii_rows = HashIndex(), [], np.full(1 << 3 * _ASCII_BITS, -1, np.int32)
    for profile in profiles:
        points = np.array(list(profile["freq"]), "U3").view(np.uint32).reshape(-1, 3).astype(np.int64)
        rows, sizes = index.add(_keys(points))[0], np.count_nonzero(points, axis=1)
        columns.append(
            (rows, np.array(list(profile["freq"].values())) / np.array(profile["n_words"])[sizes - 1])
        )
        is_ascii = (points < 0x80).all(axis=1)
        packed = (points << _ASCII_BITS * np.arange(2, -1, -1)).sum(axis=1) >> _ASCII_BITS * (3 - sizes)
        ascii_rows[packed[is_ascii]] = rows[is_ascii]
    frequencies = np.zeros((len(index), len(profiles)))
    for language, (rows, values) in enumerate(columns):
        frequencies[rows, language] = values

    normal_forms = np.arange(sys.maxunicode + 1)
    capitals = np.zeros(len(normal_forms), np.bool_)
    capitals[:_END_OF_CAPITALS] = np.strings.isupper(np.arange(_END_OF_CAPITALS, dtype=np.uint32).view("U1"))
    normal_forms[:0x10000] = [ord(NGram.normalize(chr(point))) for point in range(0x10000)]
    generator = random.Random(SEED)
    random_words = np.array([generator.getrandbits(32) for _ in range(_RANDOM_WORDS)], np.int64)
    model = _Model(index.slots, frequencies, ascii_rows, normal_forms, capitals, random_words)
    return [profile["name"] for profile in profiles], model


@compiled
def _key(packed: int) -> np.uint64:
    """`mix` is one to one, so no two n-grams share a key."""
    return mix(HASH_START, np.uint64(packed))


@compiled
def _keys(points: Ints) -> Hashes:
    keys = np.empty(len(points), np.uint64)
    for gram in range(len(points)):
        packed = 0
        for point in points[gram]:
            if point:
                packed = packed << _POINT_BITS | point
        keys[gram] = _key(packed)
    return keys


@compiled
def _find_ngrams(data: Bytes, start: int, stop: int, model: _Model, found: Ints) -> int:
    """Fills `found` with the text's known n-grams in order, and returns their number."""
    slots, _, ascii_rows, normal_forms, capitals, _ = model
    latin = other = 0
    for at in range(start, stop):
        latin += 0x41 <= data[at] <= 0x7A
        other += data[at] >= 0xCC  # The first byte of U+0300 and above.
    skip_latin = 2 * latin < other
    count, at, last, window, length = 0, start, _SPACE, _SPACE, 1
    ascii_window, ascii_length = _SPACE, 1
    while at < stop:
        written, width = decode_at(data, at)
        at += width
        if skip_latin and 0x41 <= written <= 0x7A:
            continue
        point = normal_forms[written]
        if last == _SPACE:
            if point == _SPACE:
                continue
            window, length, ascii_window, ascii_length = _SPACE, 1, _SPACE, 1
        window, length = (window & (1 << 2 * _POINT_BITS) - 1) << _POINT_BITS | point, min(length + 1, 3)
        ascii_window = (ascii_window & (1 << 2 * _ASCII_BITS) - 1) << _ASCII_BITS | point & 0x7F
        ascii_length = ascii_length + 1 if point < 0x80 else 0
        in_capitals, last = capitals[point] and capitals[last], point
        if not in_capitals:
            for size in range(2 if point == _SPACE else 1, length + 1):
                if size <= ascii_length:
                    row = np.int64(ascii_rows[ascii_window & (1 << size * _ASCII_BITS) - 1])
                else:
                    row = np.int64(slots[slot_of(slots, _key(window & (1 << size * _POINT_BITS) - 1)), 1]) - 1
                found[count] = row
                count += int(row >= 0)
    return count


@compiled
def _uniform(words: Ints, at: int) -> float:
    """`random.random()`, which uses two words."""
    return float((words[at] >> 5 << 26) + (words[at + 1] >> 6)) / (1 << 53)


@compiled
def _run_trials(ngrams: Ints, frequencies: Floats, words: Ints) -> Floats:
    """Each language's mean probability, drawing as `random.gauss` and `random.choice` do."""
    languages, spare_bits, used, angle, radius = frequencies.shape[1], 32, 0, 0.0, 0.0
    while len(ngrams) >> (32 - spare_bits):
        spare_bits -= 1
    belief, mean = np.empty(languages), np.zeros(languages)
    for trial in range(_TRIALS):
        if trial % 2 == 0:
            angle = _uniform(words, used) * 2 * math.pi
            radius = math.sqrt(-2 * math.log(1 - _uniform(words, used + 2)))
            used += 4
        normal = (math.sin(angle) if trial % 2 else math.cos(angle)) * radius
        smoothing = (_ALPHA + normal * _ALPHA_WIDTH) / _BASE_FREQUENCY
        for language in range(languages):
            belief[language] = 1 / languages
        for draw in range(_MAX_DRAWS + 1):
            while words[used] >> spare_bits >= len(ngrams):
                used += 1
            ngram = ngrams[words[used] >> spare_bits]
            used += 1
            for language in range(languages):
                belief[language] *= smoothing + frequencies[ngram, language]
            if draw % 5 == 0:
                total, highest = belief.sum(), 0.0
                for language in range(languages):
                    belief[language] /= total
                    highest = max(highest, belief[language])
                if highest > _CONVERGED:
                    break
        for language in range(languages):
            mean[language] += belief[language] / _TRIALS
    return mean


@compiled
def _detect(data: Bytes, offsets: Ints, model: _Model) -> tuple[Ints, Floats]:
    best, probabilities = np.zeros(len(offsets) - 1, np.int64), np.zeros(len(offsets) - 1)
    found = np.empty(3 * SCORED_CHARACTERS + 1, np.int64)
    for text in range(len(best)):
        count = _find_ngrams(data, offsets[text], offsets[text + 1], model, found)
        if count == 0:
            continue
        mean = _run_trials(found[:count], model.frequencies, model.random_words)
        for language in range(len(mean)):
            if mean[language] > probabilities[text]:
                best[text], probabilities[text] = language, mean[language]
    return best, probabilities
