from random import Random

import py3langid

from ccaudit_collect.pages.language import language_of
from ccaudit_collect.study.reading import load_study

SENTENCES = [
    "The children played in the garden while we talked about their school.",
    "Die Kinder spielten währenddessen draußen im Garten.",
    "Les enfants jouaient de\u0301ja\u0300 dans le jardin.",
    "Деца су се играла у башти. Deca su se igrala u bašti.",
    "孩子们 在 花园 里 玩耍",
    "12 345 -- !!",
]

SETTINGS = load_study(None).pages.language


def test_the_verdicts_are_py3langids_own():
    random, words, seen = Random(0), " ".join(SENTENCES).split(), set()
    texts = [" ".join(random.choices(words, k=random.randrange(12))) for _ in range(400)]
    for text in (*SENTENCES, *texts, *map(str.upper, texts[:50])):
        seen.add(expected := py3langid.classify(text)[0])
        assert language_of(text, SETTINGS) == expected, text
    assert len(seen) > 8
