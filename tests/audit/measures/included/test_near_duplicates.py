from dataclasses import replace
from types import SimpleNamespace as Stub

import numpy as np
import pytest

from ccaudit_audit.engine.finding import Weight
from ccaudit_audit.measures.included import near_duplicates
from ccaudit_audit.measures.included.look_alikes import MIN_AGREEING, LookAlikes, sketch
from ccaudit_core.readers.shards import Corpus
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.words import Words, plain_words
from tests.support.changed_results import with_facts
from tests.support.corpora import measure, random_texts, random_words, write_corpus
from tests.support.outputs import finding_of, listed, sentences


def marked(folder, texts):
    results = measure(write_corpus(folder, [{"text": text} for text in texts], files=2), "near_duplicates")
    found = set(results.tables["near_duplicate_documents"]["id"])
    return np.array([f"{each:016x}" in found for each in Documents.of(texts).ids])


@pytest.mark.parametrize("confirmation", ["read_again", "stored_words", "sketch_alone"])
def test_agrees_with_brute_force_jaccard(tmp_path, monkeypatch, confirmation):
    kind = near_duplicates.NearDuplicates
    monkeypatch.setattr(kind, "prepare", lambda subject: kind(0, confirmation))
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
    found = marked(tmp_path, texts)
    assert ((best > 0.75) & (best < 0.85)).sum() > 30
    assert not found[best < 0.8].any()
    assert found[best >= (1 if confirmation == "sketch_alone" else 0.8)].all()


def test_nearly_every_pair_at_the_threshold_is_proposed():
    generator = np.random.default_rng(0)
    pairs = [random_words(generator, 204) for _ in range(1000)]
    sketches = sketch(Words.of([" ".join(part) for words in pairs for part in (words, words[:164])]), 0)
    names = np.arange(len(sketches), dtype=np.uint64)
    search = LookAlikes(sketches, names)
    search.show(sketches, names)
    assert (search.agreements[:, 0] >= MIN_AGREEING).mean() >= 0.99


def test_pages_on_one_template_are_not_near_duplicates_but_a_pair_among_them_is(tmp_path):
    """Any two have a similarity of 0.73."""
    template = random_texts(1, words=100, seed=7)[0]
    texts = [f"{template} {own}" for own in random_texts(3000, words=18)]
    assert np.flatnonzero(marked(tmp_path, [*texts, f"{texts[5]} again"])).tolist() == [5, 3000]


def test_a_script_without_spaces(tmp_path):
    generator = np.random.default_rng(1)
    texts = ["".join(map(chr, generator.integers(0x4E00, 0x5A00, 200))) for _ in range(30)]
    found = marked(tmp_path, texts + [f"{text[:90]}新{text[91:]}" for text in texts[:10]])
    assert found.tolist() == [True] * 10 + [False] * 20 + [True] * 10


def test_a_huge_family_is_not_compared_pair_by_pair():
    """Pair by pair, this would be 4 billion comparisons."""
    sketches = np.repeat(sketch(Words.of(random_texts(1)), 0), 200_000, axis=0)
    names = np.arange(len(sketches), dtype=np.uint64)
    search = LookAlikes(sketches[:20_000], names[:20_000])
    search.show(sketches, names)
    assert (search.agreements == 128).all()


def test_a_small_sample_finds_the_whole_corpus_rate_and_exact_copies_count_once(tmp_path):
    texts = random_texts(1500, words=100)
    texts += [text + " footer" for text in texts[:500]] + [texts[-1]] * 300 + ["too short"]
    corpus = write_corpus(tmp_path / "corpus", texts, files=2)
    whole = measure(corpus, "near_duplicates")
    assert sentences(whole, "near_duplicates") == {
        "counted": (
            "Leaving exact copies aside, 1,000 of 2,000 documents (50.0%) are nearly the same as another."
        ),
        "too_short": "This leaves out 1 document of under 5 words.",
    }
    finding = finding_of(whole, "counted")
    assert finding.weight == Weight("fault", 0.5)
    (tmp_path / "out/tables").mkdir(parents=True)
    whole.tables["near_duplicate_documents"].to_csv(
        tmp_path / "out/tables/near_duplicate_documents.csv", index=False
    )
    assert listed(corpus, replace(finding, search=finding.search.within(tmp_path / "out"))) == 1000

    sample = measure(corpus, "near_duplicates", sample=200)
    facts = sample.facts["near_duplicates"]
    assert facts["sampled"] == 200 and 0.35 < facts["low"] < 0.5 < facts["high"] < 0.65
    assert finding_of(sample, "estimated").weight == Weight("fault", facts["low"])

    def worded(**changed):
        return sentences(with_facts(sample, "near_duplicates", too_short=0, **changed), "near_duplicates")

    numbers = {"with_near_duplicate": 30, "share": 0.15, "low": 0.11, "high": 0.21}
    estimate = (
        "15.0% of 2,000 documents are nearly the same as another. "
        "The 95% interval runs from 11.0% to 21.0%. We found 30 in a sample of 200."
    )
    assert worded(**numbers) == {"estimated": f"Leaving exact copies aside, about {estimate}"}
    assert worded(**numbers, confirmed=False) == {
        "estimated": f"Leaving exact copies aside, at least {estimate}"
    }
    assert worded(with_near_duplicate=0, high=0.019) == {
        "none_found": (
            "Leaving exact copies aside, we found no near-duplicates among the 200 documents that we "
            "checked. So at most 1.9% of all texts have one."
        )
    }
    assert worded(with_near_duplicate=0, confirmed=False) == {
        "none_found": (
            "Leaving exact copies aside, we found no near-duplicates among the 200 documents that we checked."
        )
    }


@pytest.mark.parametrize(
    ("location", "size", "expected"),
    [
        ("/data/corpus", 10**12, "read_again"),
        ("hf://datasets/some/corpus", 10**6, "stored_words"),
        ("s3://bucket/corpus", 10**12, "sketch_alone"),
    ],
)
def test_a_remote_corpus_is_never_read_again(location, size, expected):
    subject = Stub(
        corpus=Corpus("corpus", location, (), ()), sources=[Stub(size=size)], settings=Stub(seed=0)
    )
    assert near_duplicates.NearDuplicates.prepare(subject).confirmation == expected
