import gzip
import json
import random
from itertools import compress, pairwise

import numpy as np
import pytest

from ccaudit_audit.fields.dialect import (
    DIALECTS,
    MIN_WORDS,
    PLAIN_TOKEN,
    DialectModel,
    infer,
    largest,
    tokenise,
)
from ccaudit_core.filters.blocklist import blocklist_entries, matcher_of
from ccaudit_core.net.resources import BLOCKLIST, DIALECT_COUNTS, DIALECT_VOCABULARY, user_file
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.words import Words
from tests.support import planted_removals as planted
from tests.support.made_up_resources import DIALECT_WORDS
from tests.support.outputs import finding_of, listed, sentences
from tests.support.removal_fixtures import excluded_view


@pytest.fixture(scope="module")
def model(shared):
    return DialectModel(*(user_file(shared / each.path) for each in (DIALECT_VOCABULARY, DIALECT_COUNTS)))


@pytest.fixture(scope="module")
def shares_of(model):
    """The model on tokens that are given, looked up by their spelling."""
    rows, likelihoods = {word: row for row, word in enumerate(model.spellings())}, model.likelihoods()

    def shares(texts):
        found = np.array([rows.get(token, -1) for tokens in texts for token in tokens])
        return infer(likelihoods, found, np.cumsum([0, *map(len, texts)]))

    return shares


@pytest.fixture(scope="module")
def pairs(shared):
    with gzip.open(shared / "dialect" / "aae_sae_pairs.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def plain_tokens(text):
    return [found[0] for found in PLAIN_TOKEN.finditer(text.lower().replace("’", "'"))]


def test_punctuation_stands_alone_and_contractions_stay_whole():
    tokens = "( i don't ) pay $1,200 for e-mail ... at 4:30 , #nope ?!"
    assert plain_tokens("(I don’t) pay $1,200 for e-mail... at 4:30,#nope?!") == tokens.split()


def test_the_kernel_cuts_the_tokens_of_the_definition():
    chance = random.Random(3)
    pieces = [*"aB7é0-'’_./&,:#@$?!…\"()😂", " ", " ", "\n", "\u00a0", "word", "中"]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(4000)]
    expected, (hashes, offsets) = list(map(plain_tokens, texts)), tokenise(Words.of(texts))
    assert [stop - start for start, stop in pairwise(offsets)] == list(map(len, expected))
    spellings = [token for tokens in expected for token in tokens]
    assert len(set(zip(spellings, hashes, strict=True))) == len(set(spellings)) == len(set(hashes))


def test_the_models_own_reference_values(model):
    shares = model.shares(Words.of(["hello there", "AF af af", "", "qzxq qzxr qzxs qzxt qzxu hello"]))
    assert shares[0] == pytest.approx([0.16603718, 0.27450171, 0.22886004, 0.33060107], abs=5e-9)
    assert shares[1] == pytest.approx([0.842944382, 0.132149345, 0.000111905398, 0.0247943681], rel=5e-9)
    assert [DIALECTS[label] for label in largest(shares)] == ["white", "aae", "unknown", "unknown"]


def test_the_table_of_pairs(shared, shares_of, pairs):
    aae, sae = (shares_of([pair[side].lower().split() for pair in pairs]) for side in ("aae", "sae"))
    assert np.bincount(largest(aae), minlength=5).tolist() == [970, 224, 14, 811, 0]
    assert np.bincount(largest(sae), minlength=5).tolist() == [174, 313, 2, 1529, 1]
    assert (aae[:, 0].mean().round(3), sae[sae.any(axis=1), 0].mean().round(3)) == (0.391, 0.203)
    assert (aae[:, 0] > sae[:, 0])[sae.any(axis=1)].sum() == 1764
    matcher = matcher_of(blocklist_entries(user_file(shared / BLOCKLIST.path)))
    hits = [matcher.terms_in_each(Words.of([pair[side] for pair in pairs])) for side in ("aae", "sae")]
    assert [sum(map(bool, side)) for side in hits] == [440, 352]


def test_removal_by_dialect_equals_a_plain_count(resources, model, shares_of, pairs, tmp_path):
    def five_tweets_each(side):
        texts = [" ".join(pair[side] for pair in pairs[at : at + 5]) for at in range(0, 1500, 5)]
        answered = np.array(model.derive(Documents.of(texts))) != "unknown"
        assert answered.mean() > 0.9, "Real dialect must pass for English prose."
        return list(compress(texts, answered))

    kept, removed = five_tweets_each("sae"), five_tweets_each("aae")
    folders = [
        planted.write(
            tmp_path / name, [{"text": text, "url": f"https://{name}{n}.org"} for n, text in enumerate(texts)]
        )
        for name, texts in (("kept", kept), ("removed", removed))
    ]
    results = excluded_view(folders[0], ["dialect"], excluded=[folders[1]])
    left, lost = (
        np.bincount(largest(shares_of(list(map(plain_tokens, texts)))), minlength=5)
        for texts in (kept, removed)
    )
    table = results.tables["dialect"].set_index("dialect")
    assert table["excluded"].tolist() == lost.tolist()
    assert table["documents"].tolist() == (left + lost).tolist()
    assert table["finding"]["aae"] == "more"
    ratio, low, high = table.loc["aae", ["adjusted_ratio", "adjusted_low", "adjusted_high"]]
    rates = lost[:4] / np.maximum(left + lost, 1)[:4]
    assert sentences(results, "dialect")["removed_more"] == (
        f"The corpus's own filtering removed {lost[0]} of the {left[0] + lost[0]} English documents whose "
        f"words are most like African American English. That is {rates[0]:.1%}, against {rates[3]:.1%} of "
        "those most like White-aligned English. Compared with White-aligned documents of similar length, "
        f"those whose words are most like African American English were removed {ratio:.2f} times as often. "
        f"The 95% interval runs from {low:.2f} to {high:.2f}."
    )
    assert listed(folders[0], finding_of(results, "removed_more"), "--excluded", str(folders[1])) == lost[0]
    assert results.tables["dialect_shares"]["documents"].tolist() == left.tolist()


def test_a_made_up_model_gives_each_page_the_dialect_of_its_topic(made_up_resources, reached, corpus):
    table = excluded_view(corpus, ["dialect"]).tables["dialect"]
    rows = table[table["reason"] == "blocklist"].set_index("dialect")
    for dialect in ("aae", "hispanic", "white"):
        own = [page for page in reached if planted.holds(page, "|".join(DIALECT_WORDS[dialect]))]
        own = list(compress(own, Words.of([page["text"] for page in own]).counts >= MIN_WORDS))
        assert rows.loc[dialect, "documents"] == len(own)
        assert rows.loc[dialect, "excluded"] == sum(map(planted.blocked, own))


def test_a_scrap_a_list_and_another_language_get_no_dialect(model):
    prose = "I told her that we would be there when the show starts, and she said it was fine with her. " * 2
    spam = "Free hot videos, free sexy girls, best deals $138 free shipping. " * 20
    texts = [
        prose,
        "Need help! Who is she?",
        spam,
        "Tämä on pieni suomenkielinen sivu, jolla ei ole englantia. " * 9,
    ]
    assert [each == "unknown" for each in model.derive(Documents.of(texts))] == [False, True, True, True]


def test_documents_without_a_dialect_are_counted_out_of_a_stated_total(made_up_resources, tmp_path):
    texts = [f"This is the whole of the page number {n}." for n in range(12)]
    sides = {"in": [*texts, " ".join(planted.COMMON * 3 + DIALECT_WORDS["white"])], "out": texts}
    folders = [
        planted.write(tmp_path / name, [{"text": text} for text in own]) for name, own in sides.items()
    ]
    said = sentences(excluded_view(folders[0], ["dialect"], excluded=[folders[1]]), "dialect")
    assert (said["no_dialect"], said["rare_dialects"]) == (
        (
            "We cannot tell the dialect of 24 of the 25 documents compared. They are too short, or too "
            "unlike prose."
        ),
        (
            "Too few documents resemble African American English or the English of Hispanic areas in the "
            "US. So we cannot say how often those dialects are removed."
        ),
    )


def test_texts_that_take_turns_get_the_shares_that_each_gets_alone():
    chance = np.random.default_rng(1)
    likelihoods = chance.dirichlet(np.ones(4), 20)
    texts = [chance.integers(-1, 20, size) for size in chance.integers(0, 30, 23)] + [[-1] * 5 + [3]]

    def alone(rows):
        known = likelihoods[[row for row in rows if row >= 0]]
        if not len(known) or 5 * len(known) < len(rows):
            return np.zeros(4)
        beliefs = known.copy()
        for token in [*range(len(known))] * 4:
            weights = known[token] * (beliefs.sum(axis=0) - beliefs[token] + 1)
            beliefs[token] = weights / weights.sum()
        return beliefs.mean(axis=0)

    found = infer(likelihoods, np.concatenate(texts), np.cumsum([0, *map(len, texts)]))
    assert found == pytest.approx(np.array([alone(rows) for rows in texts]))
