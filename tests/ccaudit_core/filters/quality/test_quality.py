"""Our measured values and verdicts against DataTrove's own filters."""

from random import Random

import pytest
from datatrove.data import Document
from datatrove.pipeline.filters import FineWebQualityFilter, GopherQualityFilter, GopherRepetitionFilter
from datatrove.pipeline.filters import gopher_repetition_filter as gopher
from datatrove.utils.text import split_into_words

from ccaudit_core.filters.quality.repeats import Repeats
from ccaudit_core.filters.quality.rules import DEFAULT_LIMITS, QUALITY_RULES, failures
from ccaudit_core.filters.quality.values import measure_quality
from ccaudit_core.filters.quality.words import words_of


def datatroves(text, gopher_quality=None):
    filters = {
        "gopher_repetition": GopherRepetitionFilter(),
        "gopher_quality": GopherQualityFilter(**gopher_quality or {}),
        "fineweb_quality": FineWebQualityFilter(),
    }
    results = {reason: rule.filter(Document(text, id="")) for reason, rule in filters.items()}
    return {reason: result[1] for reason, result in results.items() if result is not True}


def made_up_text(random):
    def word():
        return "".join(random.choices("etaoinshr", k=length))

    length, extra = random.choice([2, 4, 4, 4, 4, 12]), random.choice(["the", "of", "#", "...", "7", "with"])
    per_line, start = random.choice([2, 5, 12, 12]), random.choice(["", "", "", "- "])
    end, gap = random.choice([".", ".", "", "..."]), random.choice(["\n", "\n", "\n\n"])
    words = [
        "the",
        *(extra if random.random() < 0.2 else word() for _ in range(random.choice([30, 120, 120]))),
    ]
    for _ in range(random.randrange(3)):
        words += [*words[: random.randrange(2, 12)], word()] * random.choice([1, 1, 5])
    lines = [start + " ".join(words[at : at + per_line]) + end for at in range(0, len(words), per_line)]
    return gap.join(lines + lines[: random.choice([0, 0, 0, 1, 4, 9])])


def test_counts_of_repeats_are_datatroves_even_where_words_are_cut_in_other_places():
    random = Random(0)
    for _ in range(200):
        words = random.choices(["a", "b", "ab", "ba", "aa", "é😀"], k=random.randrange(60))
        repeats = Repeats(words)
        for size in range(2, 8):
            assert repeats.repeated(size) == gopher.find_all_duplicate(words, size)
            ngrams = gopher.get_n_grams(words, size)
            assert repeats.commonest(size) == (gopher.find_top_duplicate(ngrams) if ngrams else 0)


def test_the_verdicts_are_datatroves_on_both_sides_of_its_thresholds():
    random, fired = Random(0), set()
    for _ in range(300):
        expected = datatroves(text := made_up_text(random))
        assert failures(measure_quality(text)) == expected
        fired |= set(expected.values())
    assert len(fired) >= 20 and fired <= {rule.detail for rule in QUALITY_RULES}


@pytest.mark.parametrize("limit", [{"max_doc_words": 100}, {"max_non_alpha_words_ratio": 0.95}])
def test_a_limit_means_what_datatroves_parameter_of_that_name_does(limit):
    random = Random(1)
    for text in (made_up_text(random) for _ in range(30)):
        assert failures(measure_quality(text), DEFAULT_LIMITS | limit) == datatroves(text, limit)


@pytest.mark.parametrize("text", ["", " \n", "..."])
def test_a_text_without_words_is_too_short(text):
    assert failures(measure_quality(text))["gopher_quality"] == "gopher_short_doc"


def test_words_are_datatroves_on_awkward_text():
    random = Random(0)
    parts = [
        *"     \n\t\xa0.,:;!?()'\"-/$%’é€",
        "can't",
        "U.S.",
        "a",
        "I",
        "word",
        "Two",
        "5",
        "km",
        ":)",
        "x.org",
    ]
    for _ in range(300):
        text = "".join(random.choices(parts, k=40))
        assert words_of(text) == split_into_words(text), text


def test_a_long_run_of_marks_is_cut_up_rather_than_left_to_take_quadratic_time():
    assert "".join(words_of("Wow" + "!" * 60_000)) == "Wow" + "!" * 60_000
