import random

import pytest
import spacy

from ccaudit_core.text.documents import Documents
from tests.support.samples import real_texts

AFFIXES = """km mb US$ http:// www. .com .Org @ / : - -- ... ' " ( ) [ ] , ; ? ! % + * ^ _ é ß 中 ’ “ ” – °"""
SPACY = spacy.blank("en").tokenizer


def assert_spacy_agrees(texts):
    counted = Documents.of(texts).tokens
    wrong = [text for text, count in zip(texts, counted.counts, strict=True) if count != len(SPACY(text))]
    assert wrong == []
    assert not counted.approximate.any()


def test_whitespace_is_a_token_unless_it_is_one_space_after_a_word():
    texts = [
        "",
        " ",
        "a",
        "a ",
        "a  ",
        " a",
        "a\nb",
        "a \nb",
        "a\n b",
        "a\xa0b",
        "a\u3000b",
        "a\x1cb",
        "\t\n",
    ]
    assert Documents.of(texts).tokens.counts.tolist() == [0, 1, 1, 1, 2, 2, 3, 3, 3, 3, 3, 3, 1]
    assert_spacy_agrees(texts)


def test_an_exception_seen_across_a_space_hides_one_inside_a_chunk():
    texts = [
        "word:)x",
        "x:)y",
        "fine(:) )",
        "x:) )",
        "(: )",
        "a:-) )b",
        "Mr .x",
        "no:)) )",
        "so:( (",
        "ab-:) ) )",
    ]
    assert_spacy_agrees(texts)


def test_random_text_made_of_spacys_own_special_cases():
    rng = random.Random(1)
    parts = [
        *rng.sample(sorted(SPACY.rules), 300),
        *(rule for rule in sorted(SPACY.rules) if not rule[0].isalpha()),
        *AFFIXES.split(),
    ]

    def part():
        kind = rng.random()
        if kind < 0.35:
            return "".join(
                rng.choices("abstXYZ" if rng.random() < 0.5 else "aeklmst", k=rng.choice([1, 2, 3, 4, 9, 70]))
            )
        if kind < 0.45:
            return str(rng.randrange(10 ** rng.randint(1, 7)))
        return rng.choice([".", " ", " ", "\n"]) if kind < 0.7 else rng.choice(parts)

    assert_spacy_agrees(["".join(part() for _ in range(rng.randint(1, 8))) for _ in range(15_000)])


@pytest.mark.parametrize("folder", ["c4", "other-corpora"])
def test_every_real_sample(shared, folder):
    assert_spacy_agrees(real_texts(*sorted((shared / folder).glob("*.gz"))))


@pytest.mark.parametrize("hostile", ["!" * 60_000, "wow" + "!" * 60_000, "ab:" * 20_000])
def test_a_chunk_that_is_quadratic_for_spacy_is_counted_in_pieces_and_reported(hostile):
    counted = Documents.of([hostile, "plain text"]).tokens
    assert counted.approximate.tolist() == [True, False]
    assert counted.counts[0] == pytest.approx(len(SPACY(hostile[:600])) * 100, rel=0.05)
