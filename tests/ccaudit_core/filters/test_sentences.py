import random

from ccaudit_core.filters.c4.sentences import count_sentences
from tests.support import plain_c4

PIECES = (
    *(
        "Word",
        "word",
        "Mr.",
        "e.g.",
        "U.S.",
        "a.b",
        "end.Start",
        "3.5",
        "www.example.org",
        "don't",
        "好",
        "$",
    ),
    *(".", "?", "!", "...", "。", '"', ")", "(", ",", "-", ":)", ":", " ", " ", " ", " ", "  ", "\n", "\xa0"),
)


def test_counts_equal_the_sentencizers_on_made_up_text():
    chance = random.Random(2)
    texts = ["".join(chance.choices(PIECES, k=chance.randrange(16))) for _ in range(2000)]
    assert count_sentences(texts).tolist() == [plain_c4.sentences(text) for text in texts]


def test_counts_equal_the_sentencizers_on_real_pages(real_pages):
    texts = [text[:4000] for text in real_pages]
    assert count_sentences(texts).tolist() == [plain_c4.sentences(text) for text in texts]


def test_a_run_of_marks_that_would_stall_spacy_ends_one_sentence():
    assert count_sentences([f"Stop{'!' * 60_000} Then go."]).tolist() == [2]
