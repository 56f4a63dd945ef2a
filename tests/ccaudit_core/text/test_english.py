import re

import pytest

from ccaudit_core.text.documents import Documents
from ccaudit_core.text.english import is_english, languages_of
from tests.support.samples import json_lines, real_texts

TEXTS = {
    "Buy now": "en",
    "he aint even tryna hear dat": "en",
    "FREE SHIPPING ON ALL ORDERS TODAY": "en",
    "Tänään on kaunis päivä ja menemme rannalle.": "fi",
    "Cum se face o prăjitură cu mere și scorțișoară?": "ro",
    "今天天气很好，我们一起去公园散步吧。": "zh",
    "오늘은 날씨가 좋아서 공원에 갑니다.": "ko",
    "12 345 -- 6": None,
    "": None,
}


def test_short_texts_get_their_language_or_none():
    assert languages_of(Documents.of(list(TEXTS))) == list(TEXTS.values())


def test_an_opening_menu_does_not_decide():
    text = "Home About us Contact Sign in Privacy policy " * 6 + "Die Kinder gingen zur alten Schule. " * 80
    assert languages_of(Documents.of([text])) == ["de"]


def test_no_chinese_page_is_korean_without_hangul(shared):
    texts = real_texts(shared / "other-corpora/wet-chinese.jsonl.gz")
    codes = languages_of(Documents.of(texts))
    assert codes.count("zh") >= 88
    assert all(re.search("[가-힣]", text) for text, code in zip(texts, codes, strict=True) if code == "ko")


@pytest.mark.parametrize(
    ("file", "field", "least", "most"),
    [
        ("c4/en-train-head.jsonl.gz", "text", 0.995, 1),
        ("dialect/aae_sae_pairs.jsonl.gz", "aae", 0.99, 1),
        ("other-corpora/fineweb2-deu.jsonl.gz", "text", 0, 0.01),
    ],
)
def test_the_english_share_of_real_texts(shared, file, field, least, most):
    texts = [record[field] for record in json_lines(shared / file)]
    assert least <= is_english(Documents.of(texts)).mean() <= most
