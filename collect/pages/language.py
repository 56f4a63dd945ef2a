"""The study's test of language: py3langid's model and verdicts, with its walk over the bytes compiled."""

import unicodedata
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from ccaudit_collect.study.page_settings import LanguageSettings
from ccaudit_core.text.arrays import Bytes, Ints, compiled


@cache
def _model() -> tuple[Any, tuple[Ints, Ints, Ints]]:
    """The identifier, and the tables of the automaton that finds its features."""
    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    moves = np.frombuffer(model.tk_nextmove, model.tk_nextmove.typecode)
    return model, (moves, np.array(model.tk_row, np.int64) << 8, np.array(model.tk_output, np.int64))


def language_of(text: str, settings: LanguageSettings) -> str:
    """A code such as `en`, from the opening of the text."""
    model, automaton = _model()
    text = text[: settings.max_chars]
    plain = unicodedata.normalize("NFC", text.lower() if text.isupper() else text)
    data = np.frombuffer(plain.encode(errors="surrogatepass"), np.uint8)
    counts, met = np.zeros(len(model.nb_ptc), np.int32), np.empty(len(data), np.int64)
    features = met[: _count_features(data, *automaton, counts, met)]
    if not len(features):
        return str(model.classify(text)[0])
    scores = np.log1p(counts[features].astype(np.float32)) @ model.nb_ptc[features] + model.nb_pc
    return str(model.nb_classes[int(scores.argmax())])


@compiled
def _count_features(
    data: Bytes, moves: Ints, rows: Ints, outputs: Ints, counts: NDArray[np.int32], met: Ints
) -> int:
    """Counts each feature, and lists in `met` those that occur, in order. Returns their number."""
    row, found = rows[0], 0
    for byte in data:
        state = moves[row + byte]
        row, feature = rows[state], outputs[state]
        if feature >= 0:
            if counts[feature] == 0:
                met[found] = feature
                found += 1
            counts[feature] += 1
    return found
