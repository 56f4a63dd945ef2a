"""langdetect's answers with seed 0, from its own profiles and algorithm in a compiled loop.

The library draws a text's n-grams at random until one language is nearly certain, seven times over. It seeds
its generator anew for each text, so the random numbers are the same for all and are drawn here once.
"""

import math
import random
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from langdetect.detector import Detector
from langdetect.detector_factory import PROFILES_DIRECTORY
from langdetect.utils.ngram import NGram

from ccaudit_core.files.prepared import prepared
from ccaudit_core.text.arrays import Bytes, Floats, Hashes, Ints, Mask, compiled, inlined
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
_POINT_BITS, _ROW_BITS, _MEMO_BITS = 21, 20, 16
_END_OF_CAPITALS = 0x20000

Rows = np.typing.NDArray[np.int32]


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
    normal_forms: Ints
    capitals: Mask
    random_words: Ints


def detect_languages(documents: Documents) -> Languages:
    answers = _answers(documents)
    return Languages([code for code, _ in answers], np.array([each for _, each in answers], np.float64))


@per_text
def _answers(documents: Documents) -> Iterable[tuple[str, float]]:
    names, model = _profiles()
    scored = Utf8(list(map(_scored_bytes, documents.text, encoded(documents))))
    means = _detect(scored, model)
    best, probabilities = means.argmax(axis=1), means.max(axis=1)
    unsure = probabilities <= Detector.PROB_THRESHOLD
    best[unsure], probabilities[unsure] = len(names), 0
    return zip(np.array([*names, UNKNOWN])[best].tolist(), probabilities.tolist(), strict=True)


def _scored_bytes(text: str, whole: bytes) -> bytes:
    # 0xCC begins each of the Vietnamese accents that the library joins to their letters.
    # One byte is found much more quickly than three.
    if 0xCC in whole or b"@" in whole or (b"/" in whole and b"://" in whole):
        return _scored_part(text).encode()
    return whole if len(text) <= SCORED_CHARACTERS else text[:SCORED_CHARACTERS].encode()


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
    index, columns = HashIndex(), []
    for profile in profiles:
        points = np.array(list(profile["freq"]), "U3").view(np.uint32).reshape(-1, 3).astype(np.int64)
        sizes = np.count_nonzero(points, axis=1)
        packed = (points << _POINT_BITS * np.arange(2, -1, -1)).sum(axis=1) >> _POINT_BITS * (3 - sizes)
        rows = index.add(mix.py_func(HASH_START, packed.view(np.uint64)))[0]  # type: ignore[attr-defined]
        columns.append(
            (rows, np.array(list(profile["freq"].values())) / np.array(profile["n_words"])[sizes - 1])
        )
    frequencies = np.zeros((len(index), len(profiles)))
    for language, (rows, values) in enumerate(columns):
        frequencies[rows, language] = values

    normal_forms = np.arange(sys.maxunicode + 1)
    capitals = np.zeros(len(normal_forms), np.bool_)
    capitals[:_END_OF_CAPITALS] = np.strings.isupper(np.arange(_END_OF_CAPITALS, dtype=np.uint32).view("U1"))
    normal_forms[:0x10000] = [ord(NGram.normalize(chr(point))) for point in range(0x10000)]
    generator = random.Random(SEED)
    random_words = np.array([generator.getrandbits(32) for _ in range(_RANDOM_WORDS)], np.int64)
    model = _Model(index.slots, frequencies, normal_forms, capitals, random_words)
    return [profile["name"] for profile in profiles], model


def _detect(texts: Utf8, model: _Model) -> Floats:
    """Each text's mean probability of each language. All are 0 where it has no known n-gram."""
    means = np.zeros((len(texts.offsets) - 1, model.frequencies.shape[1]))
    memo, found = np.zeros((1 << _MEMO_BITS, 2), np.int64), np.empty(3 * SCORED_CHARACTERS + 3, np.int32)
    _score_each(texts.data, texts.offsets, model, memo, found, np.empty(means.shape[1]), means)
    return means


@compiled
def _score_each(
    data: Bytes, offsets: Ints, model: _Model, memo: Ints, found: Rows, belief: Floats, means: Floats
) -> None:
    for text in range(len(means)):
        count = _find_ngrams(data[offsets[text] : offsets[text + 1]], model, memo, found)
        if count > 0:
            _run_trials(found[:count], model.frequencies, model.random_words, belief, means[text])


@inlined
def _rows_ending(window: int, slots: Hashes, capitals: Mask) -> int:
    """The known n-grams that end with the last of three packed characters: their rows, then their number."""
    last, point = window >> _POINT_BITS & (1 << _POINT_BITS) - 1, window & (1 << _POINT_BITS) - 1
    rows: Any = 0
    count = 0
    if not (capitals[point] and capitals[last]) and (point != _SPACE or last != _SPACE):
        for size in range(2 if point == _SPACE else 1, 3 if last == _SPACE else 4):
            # `mix` is one to one, so no two n-grams share a key.
            key = mix(HASH_START, np.uint64(window & (1 << size * _POINT_BITS) - 1))
            row = np.int64(slots[slot_of(slots, key), 1]) - 1
            if row >= 0:
                rows, count = rows | row << count * _ROW_BITS, count + 1
    return int(rows | count << 3 * _ROW_BITS)


@inlined
def _find_ngrams(text: Bytes, model: _Model, memo: Ints, found: Rows) -> int:
    """Fills `found` with the text's known n-grams in order, and returns their number.

    `memo` holds recent answers of `_rows_ending`, so that the loop has no branch to mispredict.
    """
    slots, _, normal_forms, capitals, _ = model
    latin = other = np.int32(0)
    for at in range(len(text)):
        latin = np.int32(latin + (np.uint8(text[at] - 0x41) <= 0x7A - 0x41))
        other = np.int32(other + (text[at] >= 0xCC))  # The first byte of U+0300 and above.
    skip_latin = 2 * latin < other
    count, at, window = 0, 0, _SPACE
    while at < len(text):
        written, width = int(np.int64(text[np.uint64(at)])), 1
        if written >= 0x80:
            written, width = decode_at(text, at)
        at += width
        if skip_latin and 0x41 <= written <= 0x7A:
            continue
        window = (window & (1 << 2 * _POINT_BITS) - 1) << _POINT_BITS | normal_forms[np.uint64(written)]
        place = mix(HASH_START, np.uint64(window)) >> np.uint64(64 - _MEMO_BITS)
        if memo[place, 0] != window:
            memo[place, 0], memo[place, 1] = window, _rows_ending(window, slots, capitals)
        rows = memo[place, 1]
        for each in range(3):
            found[np.uint64(count + each)] = rows >> each * _ROW_BITS & (1 << _ROW_BITS) - 1
        count += rows >> 3 * _ROW_BITS
    return count


@inlined
def _uniform(words: Ints, at: int) -> float:
    """`random.random()`, which uses two words."""
    return float((words[at] >> 5 << 26) + (words[at + 1] >> 6)) / (1 << 53)


@inlined
def _draw(ngrams: Rows, words: Ints, spare_bits: int, used: int) -> tuple[np.uint64, int]:
    """`random.choice`, and the number of words used by then."""
    while words[used] >> spare_bits >= len(ngrams):
        used += 1
    return np.uint64(ngrams[words[used] >> spare_bits]), used + 1


@inlined
def _is_settled(belief: Floats) -> bool:
    """Scales the beliefs to add up to 1, and tells whether one of them is nearly certain."""
    total, settled = 0.0, 0
    for language in range(len(belief)):
        total += belief[language]
    scale = 1 / total
    for language in range(len(belief)):
        belief[language] *= scale
        settled += belief[language] > _CONVERGED
    return settled > 0


@inlined
def _run_trials(ngrams: Rows, frequencies: Floats, words: Ints, belief: Floats, mean: Floats) -> None:
    """Adds up each language's mean probability, drawing as `random.gauss` and `random.choice` do."""
    languages, angle, radius = len(mean), 0.0, 0.0
    spare_bits: Any = np.int64(32)  # For a plain 32 or 0, Numba would compile `_draw` once more.
    used: Any = np.int64(0)
    while len(ngrams) >> (32 - spare_bits):
        spare_bits -= 1
    for trial in range(_TRIALS):
        if trial % 2 == 0:
            angle = _uniform(words, used) * 2 * math.pi
            radius = math.sqrt(-2 * math.log(1 - _uniform(words, used + 2)))
            used += 4
        normal = (math.sin(angle) if trial % 2 else math.cos(angle)) * radius
        smoothing = (_ALPHA + normal * _ALPHA_WIDTH) / _BASE_FREQUENCY
        for language in range(languages):
            belief[language] = 1 / languages
        row, used = _draw(ngrams, words, spare_bits, used)
        for language in range(languages):
            belief[language] *= smoothing + frequencies[row, language]
        # The library looks whether it is done after the first draw, and then after every five.
        for _ in range(_MAX_DRAWS // 5):
            if _is_settled(belief):
                break
            first, used = _draw(ngrams, words, spare_bits, used)
            second, used = _draw(ngrams, words, spare_bits, used)
            third, used = _draw(ngrams, words, spare_bits, used)
            fourth, used = _draw(ngrams, words, spare_bits, used)
            fifth, used = _draw(ngrams, words, spare_bits, used)
            for language in range(languages):
                belief[language] = (
                    belief[language]
                    * (smoothing + frequencies[first, language])
                    * (smoothing + frequencies[second, language])
                    * (smoothing + frequencies[third, language])
                    * (smoothing + frequencies[fourth, language])
                    * (smoothing + frequencies[fifth, language])
                )
        else:
            _is_settled(belief)
        for language in range(languages):
            mean[language] += belief[language] / _TRIALS
