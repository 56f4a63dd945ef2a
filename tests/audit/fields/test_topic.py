"""The topic model, and the section that says what a corpus is about."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from ccaudit_audit.fields import topic
from ccaudit_audit.fields.topic import ADULT, UNCLEAR, Topic
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.words import Words, plain_words
from tests.audit.fields.adult_pages import MADE_UP, SPAM
from tests.support.corpora import measure, write_corpus
from tests.support.outputs import finding_of, listed, sentences
from tests.support.samples import json_lines
from tests.support.topics import FOOD, HEALTH, SPORT, TALK, page_about

GERMAN = "Die Kinder gingen jeden Morgen in die alte Schule, bevor die Sonne über den Bergen aufging."


def topics(*texts):
    return Topic()(Documents.of(texts))


def test_plain_subjects_are_named_and_the_rest_is_not_guessed():
    pages = [page_about(each, 0) for each in (SPORT, FOOD, HEALTH)]
    assert topics(*pages) == [SPORT, FOOD, HEALTH]
    assert topics(TALK, "It is the football of the year.", GERMAN, "") == [UNCLEAR, UNCLEAR, None, None]


def test_the_scores_are_those_of_plain_tf_idf():
    with topic.FOLDER.joinpath("model.npz").open("rb") as file:
        arrays = dict(np.load(file, allow_pickle=False))
    words, draw = arrays["words"].tobytes().decode().split(), random.Random(0)
    pool = [*words[:3000], "Zzyzxq", "é", "42"]
    texts = [" ".join(draw.choices(pool, k=size)) for size in (30, 300, topic.MAX_WORDS + 500)]
    plain = TfidfVectorizer(
        analyzer=lambda text: plain_words(text)[: topic.MAX_WORDS], vocabulary=words, sublinear_tf=True
    )
    plain.fit(texts).idf_ = arrays["rarity"].astype(float)
    expected = plain.transform(texts) @ arrays["weights"].astype(float) + arrays["bias"]
    assert topic.shipped_model().scores(Words.of(texts)) == pytest.approx(expected, abs=1e-4)


def test_the_model_is_small_and_its_recorded_accuracy_meets_the_floors():
    assert len(topic.FOLDER.joinpath("model.npz").read_bytes()) < 5_000_000
    assert topic.accuracy()["agreement_where_sure"] >= 0.8
    assert topic.accuracy()["largest_share_error"] <= 0.03


def test_lgbt_life_is_not_adult_and_pornography_is():
    assert ADULT not in topics(*MADE_UP["en"]["LGBT life"])
    assert topics(SPAM["en"] + " Watch hot gay and lesbian videos online now, all new in HD.") == [ADULT]


def test_text_unlike_its_training_pages(shared):
    def shares(texts):
        return {name: count / len(texts) for name, count in Counter(topics(*texts)).items()}

    addresses = [each["text"] for each in json_lines(shared / "dated/state-of-the-union.jsonl.gz")]
    assert shares(addresses)["Politics"] > 0.9
    code = [path.read_text("utf-8") for path in sorted(Path(random.__file__).parent.glob("*.py"))[:50]]
    assert shares(code)["Software Development"] > 0.8
    tweets = [each["aae"] for each in json_lines(shared / "dialect/aae_sae_pairs.jsonl.gz")]
    chats = shares(["\n".join(tweets[at : at + 10]) for at in range(0, 2000, 10)])
    assert max(chats, key=chats.get) == UNCLEAR
    assert chats.get(ADULT, 0) <= 0.03


def described(tmp_path, texts):
    corpus = write_corpus(tmp_path / "pages", texts, files=2)
    return corpus, measure(corpus, "topics")


def test_the_section_says_what_most_is_about(tmp_path):
    texts = [page_about(SPORT, n) for n in range(30)] + [page_about(FOOD, n) for n in range(15)] + [TALK] * 5
    corpus, results = described(tmp_path, texts)
    table = results.tables["topics"]
    assert list(table.columns[:4]) == ["topic", "documents", "tokens", "share"]
    assert dict(table.query("documents > 0")[["topic", "documents"]].to_numpy()) == {
        SPORT: 30,
        FOOD: 15,
        UNCLEAR: 5,
    }
    assert table["tokens"].sum() == results.facts["overview"]["tokens"]
    assert sentences(results, "topics") == {
        "mostly_about": (
            "The documents are mostly about Sports & Fitness (60% of documents) and Food & Dining (30%)."
        ),
        "guessed": (
            "A small model guesses each document's topic. In a test, it agreed with a far larger model on "
            "73% of pages. The topic is unclear for 10% of the 50 English documents here."
        ),
    }
    assert listed(corpus, finding_of(results, "mostly_about")) == 45


def test_a_corpus_that_is_mostly_unclear_gets_no_subject(tmp_path):
    texts = [page_about(each, n) for each in (SPORT, FOOD, HEALTH) for n in range(10)] + [TALK] * 30
    said = sentences(described(tmp_path, texts)[1], "topics")
    assert said["mostly_unclear"] == (
        "We cannot say what the corpus is about. The topic is unclear for 50% of its 60 English documents."
    )


def test_other_languages_and_the_corpus_own_topic_are_kept_apart(tmp_path):
    texts = [page_about(HEALTH, n) for n in range(30)] + [GERMAN] * 30
    corpus, results = described(tmp_path, [{"text": text, "topic": "own"} for text in texts])
    assert sentences(results, "topics")["mostly_about"] == (
        "The English documents are mostly about Health (100% of the English documents)."
    )
    assert listed(corpus, finding_of(results, "mostly_about")) == 30


def test_real_c4_is_about_many_things(shared):
    assert sentences(measure(shared / "c4", "topics"), "topics")["many_topics"] == (
        "The documents cover many topics. The commonest are Sports & Fitness (7% of documents), "
        "Politics (7%) and Entertainment (7%)."
    )
