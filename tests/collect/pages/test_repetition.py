from random import Random

from datatrove.data import Document
from datatrove.pipeline.filters import gopher_repetition_filter as gopher

from ccaudit_collect.pages.quality import quality_failures
from ccaudit_collect.pages.repetition import RepeatBounds
from ccaudit_collect.study.page_settings import QualitySettings


def test_no_bound_is_under_datatroves_count_even_where_words_are_cut_in_other_places():
    random = Random(0)
    for _ in range(300):
        words = random.choices(["a", "b", "ab", "ba", "aa", "é😀"], k=random.randrange(60))
        bounds = RepeatBounds(words)
        for size in range(2, 8):
            assert bounds.repeated(size) >= gopher.find_all_duplicate(words, size)
            if ngrams := gopher.get_n_grams(words, size):
                assert bounds.commonest(size) >= gopher.find_top_duplicate(ngrams)


def test_text_without_repeats_has_the_least_bounds():
    bounds = RepeatBounds(["every", "single", "word", "here", "is", "new"])
    assert (bounds.repeated(2), bounds.commonest(2)) == (0, len("every single"))


def test_the_verdict_is_datatroves_on_both_sides_of_its_thresholds():
    random, verdicts = Random(0), set()
    for _ in range(300):
        words = ["".join(random.choices("etaoinshr", k=4)) for _ in range(100)]
        for _ in range(random.randrange(1, 4)):
            phrase = words[: random.randrange(2, 12)]
            words += [*phrase, random.choice(words)] * random.choice([1, 1, 1, 5])
        text = " ".join(words)
        result = gopher.GopherRepetitionFilter().filter(Document(text, id=""))
        verdicts.add(expected := None if result is True else result[1])
        assert quality_failures(text, QualitySettings()).get("gopher_repetition") == expected
    assert {None, "top_4_gram", "duplicated_5_n_grams", "duplicated_9_n_grams"} <= verdicts
