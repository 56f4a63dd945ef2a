"""The language of each document, and which documents are English.

Text that is full of English function words is English, whatever its dialect. That settles most of an
English corpus cheaply. py3langid names the rest. C4's own rule uses another detector: see `language.py`.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from ccaudit_core.files.prepared import prepared
from ccaudit_core.text.arrays import Hashes, Ints, Mask, compiled
from ccaudit_core.text.documents import Documents, per_batch, per_text
from ccaudit_core.text.words import Words

ENGLISH = "en"
# Common in English, and rare in other languages: "a", "in", "is", "to", "for", "was" and "my" are not.
_FUNCTION_WORDS = """the and of that with you this have from it they their them there these those your our his
she him its which what when where who why how would could should were been being has had does did not about
into out up if or because than then some more other only just very any many much like get got know can
aint dont cant im gonna wanna""".split()  # noqa: SIM905
# English prose has about a quarter of these words, so at half of that a page is about half English.
PLAINLY_ENGLISH_SHARE, PLAINLY_ENGLISH_WORDS = 0.12, 2
PIECES, PIECE_CHARACTERS = 4, 250
CONFIDENT, MIN_PROBABILITY = 0.5, 0.25
# py3langid takes informal English for Nigerian Pidgin, and lists of Chinese names for Wu or Cantonese.
_READ_AS = {"pcm": ENGLISH, "wuu": "zh", "yue": "zh"}
_NO_LANGUAGE = "zxx"
# It takes a jumble of scripts, such as a menu of translations, for these creoles, which use Latin letters.
_TAKEN_FOR_A_JUMBLE, _MOST_OTHER_LETTERS = ("gcf", "gcr"), 0.1
_CANDIDATES = 6
_PLACE_BITS = 13
_FEWEST_ENTRIES_TO_TELL = 20


@per_text
def languages_of(documents: Documents) -> Iterator[str | None]:
    """An ISO 639 code for each document, or None where the text is too short or too odd to tell."""
    words = documents.words
    found = count_function_words(words)
    plain = found >= np.maximum(PLAINLY_ENGLISH_WORDS, PLAINLY_ENGLISH_SHARE * words.counts)
    for text, is_plain, clues in zip(documents.text, plain.tolist(), found.tolist(), strict=True):
        yield ENGLISH if is_plain else _likeliest(_excerpt(text), has_english_word=clues > 0)


def count_function_words(words: Words) -> Ints:
    _count_listed(words.hashes, words.offsets, _function_words(), counts := np.empty_like(words.counts))
    return counts


@compiled
def _count_listed(hashes: Hashes, offsets: Ints, table: Hashes, counts: Ints) -> None:
    for text in range(len(counts)):
        count = 0
        for word in hashes[offsets[text] : offsets[text + 1]]:
            count += table[word >> np.uint64(64 - _PLACE_BITS)] == word
        counts[text] = count


@prepared("scikit-learn")
def stop_words() -> frozenset[str]:
    """scikit-learn's list, which takes half a second to import."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)


def is_english(documents: Documents) -> Mask:
    return is_in_languages(documents, (ENGLISH,))


@per_batch
def is_in_languages(documents: Documents, codes: tuple[str, ...]) -> Mask:
    return np.array([code in codes for code in languages_of(documents)], np.bool_)


def is_foreign_list(entries: Sequence[str]) -> bool:
    """Whether a list of words is plainly not English. A few in Latin letters could be in any language."""
    text = " ".join(entries)
    if any(map(str.isalpha, text)) and _share_of_other_letters(text) > 0.5:
        return True
    if len(entries) < _FEWEST_ENTRIES_TO_TELL:
        return False
    code, chance = _identifier().rank(text)[0]
    return chance >= CONFIDENT and _READ_AS.get(code, code) not in (ENGLISH, _NO_LANGUAGE)


def _likeliest(text: str, has_english_word: bool) -> str | None:
    if not any(map(str.isalpha, text)):
        return None
    chances: defaultdict[str, float] = defaultdict(float)
    for code, chance in _identifier().rank(text)[:_CANDIDATES]:
        chances[_READ_AS.get(code, code)] += chance
    best = max(chances, key=chances.__getitem__)
    if best in _TAKEN_FOR_A_JUMBLE and _share_of_other_letters(text) > _MOST_OTHER_LETTERS:
        return None
    if chances[best] >= CONFIDENT:
        return None if best == _NO_LANGUAGE else best
    # The identifier is unsure of any few words, so weak signs of English decide here.
    if best == ENGLISH or (has_english_word and ENGLISH in chances):
        return ENGLISH
    return best if chances[best] >= MIN_PROBABILITY and best != _NO_LANGUAGE else None


def _share_of_other_letters(text: str) -> float:
    """The share of the letters that are not Latin."""
    names = [unicodedata.name(letter, "") for letter in text if letter.isalpha()]
    return sum(not name.startswith("LATIN") for name in names) / len(names)


@cache
def _function_words() -> Hashes:
    """Each word's hash at a place of its own, so that a look-up has no branch to mispredict."""
    hashes, table = Words.of(_FUNCTION_WORDS).hashes, np.zeros(1 << _PLACE_BITS, np.uint64)
    table[hashes >> 64 - _PLACE_BITS] = hashes
    assert np.count_nonzero(table) == len(hashes), "Two function words share a place. Raise _PLACE_BITS."
    return table


@prepared("py3langid")
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _excerpt(text: str) -> str:
    """Pieces from all through the text, since a page may open with a menu in another language."""
    if len(text) <= PIECES * PIECE_CHARACTERS:
        return text
    middles = (len(text) * (2 * piece + 1) // (2 * PIECES) for piece in range(PIECES))
    return " ".join(text[at - PIECE_CHARACTERS // 2 : at + PIECE_CHARACTERS // 2] for at in middles)
