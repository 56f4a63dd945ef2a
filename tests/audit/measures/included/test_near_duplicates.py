import numpy as np
import pytest

from ccaudit_audit.measures.included.look_alikes import LookAlikes, sketch
from ccaudit_core.text.words import Words, plain_words
from tests.support.corpora import measure, random_texts, random_words, write_corpus


def marked(texts, seed=0):
    sketches, names = sketch(Words.of(texts), seed), np.arange(len(texts), dtype=np.uint64)
    search = LookAlikes(sketches, names, 0.8)
    search.show(sketches, names)
    return search.matched


def test_agrees_with_brute_force_jaccard_away_from_the_threshold():
    generator, texts = np.random.default_rng(2), []
    for _ in range(150):
        words = random_words(generator, int(generator.integers(5, 300)))
        texts.append(" ".join(words))
        for place in generator.integers(len(words), size=generator.integers(8)):
            words[place] = "changed"
        texts.append(", ".join(words).upper())
    shingles = [
        {tuple(words[at : at + 5]) for at in range(len(words) - 4)} for words in map(plain_words, texts)
    ]
    best = np.array([max(len(a & b) / len(a | b) for b in shingles if b is not a) for a in shingles])
    found = marked(texts)
    assert min((best >= 0.9).sum(), (best <= 0.68).sum()) > 50
    assert found[best >= 0.9].all() and not found[best <= 0.68].any()


@pytest.mark.parametrize(("shared", "least", "most"), [(140, 0, 0.01), (160, 0.4, 0.6), (180, 0.995, 1)])
def test_the_threshold_is_as_soft_as_the_datasheet_says(shared, least, most):
    generator = np.random.default_rng(shared)
    pairs = [random_words(generator, 204) for _ in range(600)]
    found = marked([" ".join(part) for words in pairs for part in (words, words[: shared + 4])])
    assert least <= found.mean() <= most


def test_a_huge_family_is_not_compared_pair_by_pair():
    """Pair by pair, this would be 10^10 comparisons."""
    sketches = np.repeat(sketch(Words.of(random_texts(1)), 0), 500_000, axis=0)
    names = np.arange(len(sketches), dtype=np.uint64)
    search = LookAlikes(sketches[:20_000], names[:20_000], 0.8)
    search.show(sketches, names)
    assert search.matched.all()


def test_a_small_sample_finds_the_whole_corpus_rate_and_exact_copies_count_once(tmp_path):
    texts = random_texts(1500, words=100)
    texts += [text + " footer" for text in texts[:500]] + [texts[-1]] * 300 + ["too short"]
    corpus = write_corpus(tmp_path, texts, files=2)
    whole = measure(corpus, "near_duplicates").facts["near_duplicates"]
    assert (whole["distinct_texts"], whole["share"], whole["low"], whole["too_short"]) == (2000, 0.5, None, 1)
    sampled = measure(corpus, "near_duplicates", sample=200).facts["near_duplicates"]
    assert sampled["sampled"] == 200
    assert 0.35 < sampled["low"] < 0.5 < sampled["high"] < 0.65
