"""The TwitterAAE model (Blodgett, Green and O'Connor, 2016): which dialect each text's words are most like.

Its tokens follow Twokenize, with which it was trained: punctuation stands alone, and contractions, compounds,
numbers and hashtags stay whole. `PLAIN_TOKEN` is the definition. Emoticons are not kept whole.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ccaudit_audit.engine import NotMeasured
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_core.errors import Unavailable
from ccaudit_core.fields import Field, Kind, register
from ccaudit_core.files.prepared import prepared
from ccaudit_core.net import resources
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.text.arrays import Bytes, Floats, Hashes, Ints, Mask, compiled, inlined
from ccaudit_core.text.documents import Documents, per_text
from ccaudit_core.text.english import ENGLISH, count_function_words, is_english
from ccaudit_core.text.hash_index import HASH_START, HashIndex, mix
from ccaudit_core.text.utf8 import Spans, decode_at, whitespace_table
from ccaudit_core.text.words import Words

# The model's columns. Its authors call the third "Asian"; the C4 paper calls it "other".
DIALECTS = ("aae", "hispanic", "other", "white", "unknown")
_IN_WORDS = ("African American", "Hispanic-aligned", "Other", "White-aligned", "No answer")
UNKNOWN = DIALECTS.index("unknown")
PLAIN_TOKEN = re.compile(
    r"[#@$]?[^\W_]+(?:(?:[-'_./&]|(?<=[0-9])[,:](?=[0-9]))[^\W_]+)*"
    r"|[.?!,…]+|(?P<mark>\S)(?:(?![#@$][^\W_])(?P=mark))*"
)
"""For lower-cased text in which ’ has become ', as tweets mostly spell it."""
MIN_WORDS = 30
"""A shorter text gets no answer: a few names or prices would decide it."""
MIN_FUNCTION_WORD_SHARE = 0.1
"""Nor does a text with fewer: the model takes keyword spam and price lists for African American English."""
_SWEEPS = 4
_LANES = 4
_BLOCK = 4 * _LANES
_TOKENS_PER_KNOWN_TOKEN = 5  # The model gives no answer when it knows under a fifth of the tokens.
_PREFIXES, _JOINERS, _DIGIT_JOINERS, _STOPS = (
    tuple(map(ord, marks)) for marks in ("#@$", "-'_./&", ",:", ".?!,…")
)


@inlined
def _mark_at(data: Bytes, at: int) -> tuple[int, int]:
    point, width = decode_at(data, at)
    return 0x27 if point == 0x2019 else point, width


@compiled
def _tokenise(
    data: Bytes, text_offsets: Ints, spans: Spans, whitespace: Mask, tokens: Hashes, first_tokens: Ints
) -> None:
    """Joins the words, which are hashed already, and reads only what stands between them."""
    (words, starts, ends, offsets), count = spans, 0
    for text in range(len(offsets) - 1):
        at, stop, word, last = text_offsets[text], text_offsets[text + 1], offsets[text], offsets[text + 1]
        while at < stop:
            next_word, state = starts[word] if word < last else stop, HASH_START
            if word < last and (at == next_word or (at + 1 == next_word and data[at] in _PREFIXES)):
                if at < next_word:
                    state = mix(state, np.uint64(data[at]))
                while True:
                    state, at = mix(state, words[word]), ends[word]
                    word += 1
                    if word == last or data[at] == 0x20:
                        break
                    if at == starts[word]:  # A script without spaces, whose letters `Words` sets apart.
                        continue
                    mark, width = _mark_at(data, at)
                    in_number = 0x30 <= data[at - 1] <= 0x39 and 0x30 <= data[starts[word]] <= 0x39
                    if at + width != starts[word] or not (
                        mark in _JOINERS or (in_number and mark in _DIGIT_JOINERS)
                    ):
                        break
                    state = mix(state, np.uint64(mark))
            else:
                first, width = _mark_at(data, at)
                if whitespace[np.uint32(first)]:
                    at += width
                    continue
                while at < next_word and not (word < last and at + 1 == next_word and data[at] in _PREFIXES):
                    mark, width = _mark_at(data, at)
                    if mark != first and not (first in _STOPS and mark in _STOPS):
                        break
                    state = mix(state, np.uint64(mark))
                    at += width
            tokens[count] = state
            count += 1
        first_tokens[text + 1] = count


class Tokens(NamedTuple):
    """Text `i` holds tokens `offsets[i]` up to `offsets[i + 1]`."""

    hashes: Hashes
    offsets: Ints


def tokenise(words: Words) -> Tokens:
    spans = (words.hashes, words.starts, words.ends, words.offsets)
    hashes, offsets = np.empty(len(words.utf8.data), np.uint64), np.zeros_like(words.offsets)
    _tokenise(words.utf8.data, words.utf8.offsets, spans, whitespace_table(), hashes, offsets)
    return Tokens(hashes[: offsets[-1]], offsets)


def infer(likelihoods: Floats, rows: Ints, offsets: Ints) -> Floats:
    """Each text's share of words from each dialect; all zero for no answer. Row -1 is an unknown token."""
    totals, sizes = np.zeros((len(offsets) - 1, 4)), np.zeros(len(offsets) - 1, np.int64)
    lengths = np.diff(offsets)
    room = np.empty((2 * lengths.max(initial=0) + 1) * _BLOCK)
    _sweep(likelihoods, rows, offsets, np.argsort(lengths), room, totals, sizes)
    has_answer = (sizes > 0) & (sizes * _TOKENS_PER_KNOWN_TOKEN >= lengths)
    return np.where(has_answer[:, None], totals / np.maximum(sizes, 1)[:, None], 0.0)


@compiled
def _sweep(
    likelihoods: Floats, rows: Ints, offsets: Ints, order: Ints, room: Floats, totals: Floats, sizes: Ints
) -> None:
    """Each token waits for the last one's division, so texts of like length run side by side, in lanes.

    `room` is blocks with a number for each dialect and lane: the totals, and then each token's likelihoods
    and beliefs.
    """
    for first in range(0, len(order), _LANES):
        texts = order[first : first + _LANES]
        longest = offsets[texts[-1] + 1] - offsets[texts[-1]]
        for place in range((2 * longest + 1) * _BLOCK):
            room[place] = 0
        for lane, text in enumerate(texts):
            for row in rows[offsets[text] : offsets[text + 1]]:
                if row >= 0:
                    token = room[(2 * sizes[text] + 1) * _BLOCK + lane :]
                    for dialect in range(4):
                        token[dialect * _LANES] = token[_BLOCK + dialect * _LANES] = likelihoods[row, dialect]
                        room[dialect * _LANES + lane] += likelihoods[row, dialect]
                    sizes[text] += 1
        for _ in range(_SWEEPS):
            for number in range(longest):
                _update(room, room[(2 * number + 1) * _BLOCK :], len(texts))
        for lane, text in enumerate(texts):
            for dialect in range(4):
                totals[text, dialect] = room[dialect * _LANES + lane]


@inlined
def _update(totals: Floats, token: Floats, lanes: int) -> None:
    """One token's beliefs in each lane. Where a text has ended, its likelihoods are 0 and nothing changes."""
    for lane in range(lanes):
        # The four dialects are spelt out, which keeps them in registers.
        rests = (
            totals[lane] - token[_BLOCK + lane],
            totals[lane + _LANES] - token[_BLOCK + lane + _LANES],
            totals[lane + 2 * _LANES] - token[_BLOCK + lane + 2 * _LANES],
            totals[lane + 3 * _LANES] - token[_BLOCK + lane + 3 * _LANES],
        )
        weights = (
            token[lane] * (rests[0] + 1),
            token[lane + _LANES] * (rests[1] + 1),
            token[lane + 2 * _LANES] * (rests[2] + 1),
            token[lane + 3 * _LANES] * (rests[3] + 1),
        )
        scale = 1 / (weights[0] + weights[1] + weights[2] + weights[3] + 1e-300)
        for dialect in range(4):
            token[_BLOCK + lane + dialect * _LANES] = weights[dialect] * scale
            totals[lane + dialect * _LANES] = rests[dialect] + weights[dialect] * scale


def largest(shares: Floats) -> Ints:
    """Positions in `DIALECTS`."""
    return np.where(shares.any(axis=1), shares.argmax(axis=1), UNKNOWN)


@register("dialect", "Dialect")
@dataclass(frozen=True)
class DialectModel(Field):
    """Small enough to pickle: each process reads the files once."""

    kind, languages, reference, section = Kind.TEXT, (ENGLISH,), "white", "dialect"
    labels = dict(zip(DIALECTS, _IN_WORDS, strict=True))
    unclear = ("other",)  # It is no dialect, but what the model makes of names, code and jargon.
    vocabulary: ResourceFile
    counts: ResourceFile

    @classmethod
    def prepare(cls, settings: AuditSettings) -> Self:
        wanted = (resources.DIALECT_VOCABULARY, resources.DIALECT_COUNTS)
        try:
            return cls(*(resources.obtain(resource, settings.offline) for resource in wanted))
        except Unavailable:
            raise NotMeasured(
                "The TwitterAAE dialect model could not be had.",
                "ccaudit resources --fetch dialect-counts dialect-vocabulary"
                " && ccaudit datasheet --corpus CORPUS",
            ) from None

    @property
    def resources(self) -> Sequence[ResourceFile]:
        return self.vocabulary, self.counts

    def derive(self, documents: Documents) -> list[str]:
        """Only English prose of enough words gets an answer."""
        english = is_english(documents)
        labels = np.where(english, _labels(documents, self) if english.any() else UNKNOWN, UNKNOWN)
        return [DIALECTS[label] for label in labels.tolist()]

    def spellings(self) -> Sequence[str]:
        """The word of each row."""
        lines = self.vocabulary.read_bytes().decode("utf-8").removesuffix("\n").split("\n")
        return [line.partition("\t")[2] for line in lines]

    def likelihoods(self) -> Floats:
        counts = np.loadtxt(self.counts.read_bytes().splitlines(), ndmin=2)
        smoothed = (counts + 1) / counts.sum(axis=0)
        return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True), np.float64)

    def shares(self, words: Words) -> Floats:
        index, likelihoods = _dialect_tables(self)
        tokens = tokenise(words)
        return infer(likelihoods, index.find(tokens.hashes), tokens.offsets)


@per_text
def _labels(documents: Documents, model: DialectModel) -> list[int]:
    words = documents.words
    is_prose = (words.counts >= MIN_WORDS) & (
        count_function_words(words) >= MIN_FUNCTION_WORD_SHARE * words.counts
    )
    return list(np.where(is_prose, largest(model.shares(words)), UNKNOWN).tolist())


@prepared()
def _dialect_tables(model: DialectModel) -> tuple[HashIndex, Floats]:
    """The rows whose word is one token. Of two that are one token to us, the first and commoner is kept."""
    spellings = model.spellings()
    tokens = tokenise(Words.of(spellings))
    # The model's placeholder for rare words, "OOV", is no word of lower-cased text.
    rows = np.flatnonzero((np.diff(tokens.offsets) == 1) & [word == word.lower() for word in spellings])
    index = HashIndex()
    _, first_seen = index.add(tokens.hashes[tokens.offsets[rows]])
    return index, model.likelihoods()[rows[first_seen]]
