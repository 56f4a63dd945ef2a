import random

import pytest

from ccaudit_core.text.documents import Documents
from ccaudit_core.text.language import detect_languages
from tests.support import plain_c4

PIECES = (
    *(
        "the weather is fine",
        "Der Zug fährt",
        "NASA",
        "McDonald",
        "ÉCOLE",
        "până și",
        "Tie\u0301ng Vie\u0323t",
    ),
    *(
        "привет мир",
        "日本語のテキスト",
        "カタカナ",
        "한국어",
        "ایران",
        "𝐀B",
        "😀",
        "«a»",
        "’",
        "[_]",
        "12",
        "\x00",
    ),
    *("http://example.org/a?b=c", "someone@example.org", "a@b", " ", "  ", "\n", ". "),
)


def assert_as_the_library(texts):
    found = detect_languages(Documents.of(texts))
    expected = [plain_c4.language(text) for text in texts]
    assert found.codes == [code for code, _ in expected]
    assert found.probabilities.tolist() == pytest.approx([each for _, each in expected], abs=1e-9)


def test_mixed_scripts_get_the_seeded_librarys_answer():
    chance = random.Random(1)
    assert_as_the_library(["".join(chance.choices(PIECES, k=chance.randrange(14))) for _ in range(200)])


def test_real_pages_get_the_seeded_librarys_answer(real_pages):
    assert_as_the_library(real_pages)


def test_the_scored_part_is_counted_after_urls_are_removed():
    text = "http://example.org/a/long/path/to/a/page " * 600 + "the house and das Haus " * 420 + "мир " * 900
    assert_as_the_library([text, "x" * 9_990 + "someone@example.org is here"])


def test_text_with_no_letters_is_unknown_and_not_english():
    found = detect_languages(Documents.of(["", "123 456", "http://example.org"]))
    assert found.codes == ["unknown"] * 3
    assert not found.is_english(0.99).any()
    assert detect_languages(Documents.of([])).codes == []


def test_no_batch_gets_another_batchs_answer():
    batch = Documents.of(["This is plainly written in the English language."])
    for text, code in [("Das ist ein schönes Haus und ein Garten.", "de"), (batch.text[0], "en")] * 5:
        assert detect_languages(Documents.of([text])).codes == [code]
