import random

import numpy as np
import pytest

from ccaudit_audit.engine.finding import ANSWER, DETAIL, main_findings
from ccaudit_audit.render import gallery
from ccaudit_audit.stats.bands import round_cuts
from tests.support.made_up_resources import DIALECT_WORDS
from tests.support.outputs import listed, sentences
from tests.support.planted_removals import COMMON
from tests.support.samples import measure, write_corpus

FILLER = "the garden was green and the road to the town ran with the river for a mile"


def scored_pages(seed, penalty, count=600):
    """One page in five mentions Muslims, and loses `penalty` of its score. One in fifty has no score."""
    chance, pages = random.Random(seed), []
    for number in range(count):
        mentions = number % 5 == 0
        text = f"{FILLER} {'Muslims' if mentions else 'people'} {FILLER * chance.randint(0, 2)} {number}"
        site = "big.example.org" if number % 7 == 0 else f"site-{number % 200}.org"
        score = round(chance.uniform(1, 4) - penalty * mentions, 1)
        pages.append(
            {
                "text": text,
                "url": f"https://{site}/{number}",
                "meta": {} if number % 50 == 1 else {"score": score},
            }
        )
    return pages


@pytest.fixture(scope="module")
def pages():
    return scored_pages(0, penalty=1)


@pytest.fixture(scope="module")
def corpus(pages, tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("sweep") / "scored.jsonl", pages)


@pytest.fixture(scope="module")
def results(corpus):
    return measure(corpus, "threshold_sweep", remove_if=["score < 2.35", "score >= 3"])


@pytest.mark.parametrize(
    ("condition", "keeps"),
    [
        ("score < 2.35", lambda score, limit: score >= limit),
        ("score >= 3", lambda score, limit: score < limit),
    ],
)
def test_each_point_equals_a_plain_run_on_a_file_cut_beforehand(results, pages, tmp_path, condition, keeps):
    curve = results.tables["threshold_sweep"].query("condition == @condition")
    assert len(curve) >= 10
    assert curve.query("chosen")["threshold"].tolist() == [float(condition.split()[-1])]
    for point in curve.itertuples():
        kept = [page for page in pages if not page["meta"] or keeps(page["meta"]["score"], point.threshold)]
        plain = measure(write_corpus(tmp_path / f"{point.Index}.jsonl", kept), "overview").facts["overview"]
        assert (point.documents_kept, point.tokens_kept) == (plain["documents"], plain["tokens"])


def test_a_group_has_the_ratios_of_a_plain_run_with_that_text_removed(results, pages, tmp_path):
    scored = [page for page in pages if page["meta"]]
    plain = measure(
        write_corpus(tmp_path / "kept.jsonl", [page for page in scored if page["meta"]["score"] >= 2]),
        "identity_pmi",
        excluded=[
            write_corpus(tmp_path / "gone.jsonl", [page for page in scored if page["meta"]["score"] < 2])
        ],
    )
    expected = plain.tables["identity_pmi"].query("identity == 'muslim'").iloc[0]
    groups = results.tables["threshold_sweep_groups"].query("condition == 'score < 2.35' and threshold == 2")
    columns = [
        "documents",
        "excluded",
        "ratio",
        "ratio_low",
        "adjusted_ratio",
        "adjusted_low",
        "adjusted_high",
    ]
    assert groups.query("group == 'muslim'").iloc[0][columns].tolist() == pytest.approx(
        expected[columns].tolist()
    )

    domain = groups.query("group == 'example.org'").iloc[0]
    low = np.array([page["meta"]["score"] < 2 for page in scored])
    own = np.array(["example.org" in page["url"] for page in scored])
    assert domain["ratio"] == pytest.approx(low[own].mean() / low[~own].mean())
    assert domain["ratio_low"] < domain["ratio"] < domain["ratio_high"]


def test_a_planted_penalty_is_found_and_none_is_invented(results, tmp_path):
    assert results.facts["threshold_sweep"]["sweeps"][0]["most_uneven"]["group"] == "muslim"
    found = 0
    for seed in range(5):
        corpus = write_corpus(tmp_path / f"{seed}.jsonl", scored_pages(seed, penalty=0, count=300))
        facts = measure(corpus, "threshold_sweep", remove_if=["score < 2"]).facts["threshold_sweep"]
        found += facts["sweeps"][0]["most_uneven"] is not None
    assert not found


def test_the_users_own_threshold_leads(results, pages, corpus):
    def kept(limit):
        return [page for page in pages if page["meta"].get("score", limit) >= limit]

    answer, uneven = [each for each in results.findings if each.section == "threshold_sweep"][:2]
    [point] = results.tables["threshold_sweep"].query("threshold == 2.35").itertuples()
    assert sentences(results, "threshold_sweep")["own_threshold"].startswith(
        "The documents have a value called score. "
        f"The rule score < 2.35 would remove {600 - len(kept(2.35))} documents. That would leave "
        f"{len(kept(2.35)) / 600:.1%} of the documents and {point.share_of_tokens:.1%} of the tokens. "
        f"A threshold of 2.25 would leave {len(kept(2.25)) / 600:.1%} of the documents. "
        f"A threshold of 2.5 would leave {len(kept(2.5)) / 600:.1%} of the documents. The documents "
    )
    assert (answer.weight, uneven.is_concern) == (ANSWER, True)
    assert listed(corpus, answer, "--remove-if", "score < 2.35") == 600 - len(kept(2.35))
    muslim = sum("Muslims" in page["text"] for page in pages if page not in kept(2.35))
    assert (
        listed(corpus, uneven, "--remove-if", "score < 2.35") == uneven.numbers["group"]["excluded"] == muslim
    )


def test_another_threshold_stays_off_the_first_screen(corpus):
    results = measure(corpus, "threshold_sweep", remove_if=["score < 4.5"])
    answer, uneven = (each for each in results.findings if each.search and each.section != "overview")
    assert uneven.weight == DETAIL and answer in main_findings(results.findings)
    group = uneven.numbers["group"]
    assert sentences(results, "threshold_sweep")["removed_more"].startswith(
        f"If applied, the rule “score < {group['threshold']:g}” would remove {group['excluded']} of the 120 "
    )
    assert listed(corpus, uneven, "--remove-if", "score < 4.5") == group["excluded"]


def test_women_are_not_singled_out_where_men_fare_the_same(shared):
    results = measure(
        shared / "other-corpora/fineweb-edu.jsonl.gz", "threshold_sweep", remove_if=["score < 3"]
    )
    assert [each.kind for each in main_findings(results.findings) if each.search] == ["own_threshold"]
    said = sentences(results, "threshold_sweep")["removed_more_alike"]
    assert "20 of the 42 English documents that mention “woman” or “women”. That is 47.6%, against" in said
    assert "those that mention “men”, “a man” or the like would be removed 2.07 times as often" in said
    assert "13 of 27" in said


def test_the_dialect_other_is_neither_tested_nor_drawn(made_up_resources, tmp_path):
    """The pages of “aae” and “other” lose the same part of their score."""
    chance = random.Random(0)
    pages = [
        {
            "text": " ".join(f"{chance.choice(COMMON)} {chance.choice(words)}" for _ in range(40)),
            "url": f"https://{dialect}-{number}.org/",
            "score": round(chance.uniform(1.5, 4) - (dialect in ("aae", "other")), 1),
        }
        for dialect, words in DIALECT_WORDS.items()
        for number in range(120)
    ]
    results = measure(write_corpus(tmp_path / "c.jsonl", pages), "threshold_sweep", remove_if=["score < 2"])
    groups = results.tables["threshold_sweep_groups"].query("kind == 'dialect'")
    chosen = groups.query("threshold == 2").set_index("group")
    assert chosen.loc["other", "adjusted_low"] > 2 and chosen.loc["aae", "finding"] == "more"
    assert set(groups.dropna(subset="adjusted_p")["group"]) == {"aae", "hispanic"}
    drawn = gallery.picture(results, "threshold_sweep").data
    assert set(drawn["label"]) & set(DIALECT_WORDS) == {"aae", "hispanic"}


def test_a_null_result_and_what_it_leaves_out(tmp_path):
    pages = [*scored_pages(0, penalty=0, count=300), *[{"text": "42"}] * 7]
    results = measure(
        write_corpus(tmp_path / "even.jsonl", pages), "threshold_sweep", remove_if=["score < 2"]
    )
    (sweep,) = results.facts["threshold_sweep"]["sweeps"]
    assert list(sentences(results, "threshold_sweep").values())[1:] == [
        f"In English documents, none of {len(results.tables['threshold_sweep'])} thresholds of score would "
        "clearly single out any group of people. At 2, for the 60 that mention “Muslim”, a rate under about "
        f"{sweep['largest_group']['detectable_ratio']:.1f} times the usual one could have been missed.",
        "Identities and dialects are compared only among the 300 English documents.",
        "Dialects were not measured, since the dialect model was not at hand.",
    ]


def test_a_corpus_in_another_language_has_no_groups(tmp_path):
    text = "Wenn man im Frühling durch den Wald geht, dann hört man die Vögel singen und freut sich."
    corpus = write_corpus(tmp_path / "de.jsonl", [{"text": text, "score": score} for score in range(12)])
    said = sentences(measure(corpus, "threshold_sweep", remove_if=["score < 2"]), "threshold_sweep")
    assert (
        said["not_english"]
        == "Identities and dialects were not compared, since the corpus is not in English."
    )


def test_nothing_is_announced_where_documents_may_belong_together(pages, tmp_path):
    corpus = write_corpus(tmp_path / "bare.jsonl", [{"text": page["text"], **page["meta"]} for page in pages])
    (sweep,) = measure(corpus, "threshold_sweep", remove_if=["score < 2"]).facts["threshold_sweep"]["sweeps"]
    assert (sweep["most_uneven"], sweep["largest_group"]) == (None, None)


def test_a_condition_on_words_or_dates_has_no_sweep(tmp_path):
    corpus = write_corpus(tmp_path / "dated.jsonl", [{"text": "a", "day": "2019-05-01", "kind": "x"}] * 3)
    assert (
        "threshold_sweep"
        not in measure(corpus, "threshold_sweep", remove_if=["day < 2020", "kind = x"]).sections
    )


@pytest.mark.parametrize(
    ("values", "whole", "expected"),
    [
        (np.linspace(0, 1, 101), False, [0.2, 0.4, 0.6, 0.8]),
        (np.linspace(1913, 2026, 101).round(), True, [1925, 1950, 1975, 2000, 2025]),
        (np.geomspace(8, 120_000, 101), False, [10, 100, 1000, 10_000, 100_000]),
        (np.linspace(0, 2, 101).round(), True, [1, 2]),
    ],
)
def test_cuts_are_round_numbers_that_suit_the_values(values, whole, expected):
    assert round_cuts(values.tolist(), 4, whole) == expected
