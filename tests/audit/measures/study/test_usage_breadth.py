"""Breadth, against its plain definition, planted answers and nulls."""

import random
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import try_to_load_from_cache

import ccaudit
from ccaudit_audit.measures.study.usage import breadth
from ccaudit_audit.measures.study.usage.encoder import FILES, Encoder
from ccaudit_audit.measures.study.usage.lines import change_in_level
from ccaudit_audit.render.gallery import figure
from ccaudit_core.net.resources import ENCODER_NAME, user_file
from tests.support.legibility import label_faults
from tests.support.made_up_encoder import write_encoder
from tests.support.outputs import sentences
from tests.support.samples import measure, write_corpus

WORDS = [f"w{first}{second}" for first in "aeiou" for second in "bcdfghjklmnp"]
ENGLISH = "\nThis is the rest of that page, and it has some of the words that they all have."


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder") / "tiny"
    return folder, write_encoder(folder, [*WORDS, "something", "adhd", "attention", "deficit", "disorder"])


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """Only the heron's contexts widen. ADHD is spelt out less often, in ever longer sentences."""
    chance, rows = random.Random(0), []

    def sentence(name, words, length):
        return " ".join([*chance.choices(words, k=length), name, *chance.choices(words, k=length)])

    for site in range(80):
        age = site % 4
        name = "ADHD" if chance.random() < age / 3 else "attention deficit hyperactivity disorder (ADHD)"
        lines = [sentence("heron", WORDS[: 8 + 16 * age], 5), sentence(name, WORDS[:20], 5 + 4 * age)]
        lines += [sentence("otter", WORDS[:20], 5), " ".join(["heron", *WORDS[:10]])]
        text = ".\n".join(line.capitalize() + " " for line in lines) + "." + ENGLISH
        rows.append(
            {"text": text, "url": f"https://site{site}.example/", "timestamp": f"{2014 + 3 * age}-04-01"}
        )
    return write_corpus(tmp_path_factory.mktemp("pages") / "pages.jsonl", rows)


def test_wider_contexts_are_found_and_a_change_of_name_or_length_is_not(pages, encoder, tmp_path):
    options = {"terms": ["heron", "adhd"], "baselines": ["otter"], "encoder": encoder[0], "work": tmp_path}
    results = measure(pages, "usage", **options)
    slopes = results.tables["usage_slopes"].query("dimension == 'breadth'").set_index("unit")
    assert list(slopes.query("finding").index) == ["heron"]
    assert slopes.loc["adhd", "low"] < 0 < slopes.loc["adhd", "high"]
    # The one sentence that all twenty sites of a year have counts once.
    assert set(results.tables["usage_breadth"].query("unit == 'heron'")["mentions"]) == {21}
    assert label_faults(figure(results, "usage_breadth")) == []
    assert sentences(results, "usage")["breadth"] == (
        "The sentences with “heron” grew more varied from 2014 to 2023, relative to the sentences "
        "with “otter”. The estimated relative change in the distance between two such sentences is "
        "0.454 a decade. The 95% interval runs from 0.303 to 0.606. That estimate dates each document "
        "by its crawl year. We found no clear trend in the variety of the sentences with “ADHD” from "
        "2014 to 2023. We measured that in 80 English documents, relative to the sentences with "
        "“otter”. The estimated relative change in the distance between two such sentences is −0.026 "
        "a decade. The 95% interval runs from −0.161 to 0.108. That estimate dates each document by "
        "its crawl year."
    )

    with patch.object(Encoder, "vectors", side_effect=AssertionError("The vectors were stored.")):
        again = measure(pages, "usage", **options)
    pd.testing.assert_frame_equal(again.tables["usage_breadth"], results.tables["usage_breadth"])


def test_without_the_model_breadth_is_not_measured(pages):
    results = measure(pages, "usage", terms=["heron"])
    assert results.tables["usage_breadth"].empty
    assert sentences(results, "usage")["no_encoder"] == (
        "Breadth was not measured, since the sentence encoder (90 MB) is not on this machine. With a "
        "network, run ccaudit resources --fetch encoder encoder-tokenizer, or name a model's folder with "
        "--encoder."
    )


def test_a_faulty_encoder_is_refused(pages, tmp_path):
    write_encoder(tmp_path, WORDS)
    (tmp_path / "onnx/model.onnx").write_bytes(b"version https://git-lfs.github.com/spec/v1")
    with pytest.raises(ccaudit.InputError, match=r"model\.onnx: this is no ONNX model in one file"):
        measure(pages, "usage", terms=["heron"], encoder=tmp_path)


def opened(folder):
    return Encoder("", *(user_file(Path(folder) / name) for name in FILES))


def test_a_vector_is_the_mean_of_its_words_at_length_one(encoder):
    texts, (folder, table) = ["wab wac wab", "wed", "wad web wif"], encoder
    means = np.array([np.mean([table[word] for word in text.split()], axis=0) for text in texts])
    assert opened(folder).vectors(texts) == pytest.approx(
        means / np.linalg.norm(means, axis=1)[:, None], abs=1e-6
    )


def test_the_real_encoder_gives_the_similarities_that_sentence_transformers_does():
    files = [try_to_load_from_cache(ENCODER_NAME, name) for name in FILES]
    if not all(isinstance(each, str) for each in files):
        pytest.skip("all-MiniLM-L6-v2 has not been downloaded")
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = opened(Path(files[0]).parent).vectors(texts)
    assert (vectors @ vectors.T)[np.triu_indices(3, 1)] == pytest.approx([0.6660, 0.1046, 0.1411], abs=2e-4)


def year_of(chance, sites, each):
    """Sentences of length one, of which a site's own resemble each other."""
    clusters = np.repeat(np.arange(sites), each)
    vectors = 0.5 + chance.normal(size=(sites, 16))[clusters] + chance.normal(size=(len(clusters), 16))
    return clusters, vectors / np.linalg.norm(vectors, axis=1)[:, None]


def test_breadth_is_the_mean_distance_of_all_pairs_from_different_sites():
    clusters, vectors = year_of(np.random.default_rng(0), 6, [1, 5, 2, 1, 9, 3])
    pairs = [(i, j) for i, j in combinations(range(len(clusters)), 2) if clusters[i] != clusters[j]]
    rows = breadth.distances(clusters, vectors)
    plain = np.mean([1 - vectors[i] @ vectors[j] for i, j in pairs])
    assert rows["total"].sum() / rows["count"].sum() == pytest.approx(plain)


@pytest.mark.parametrize("sizes", [[(6, 2), (20, 2), (60, 2)], [(20, 1), (20, 3), (20, 9)]])
def test_more_sites_or_mentions_alone_do_not_widen_it(sizes):
    chance, slopes = np.random.default_rng(1), []
    for _ in range(150):
        years = [year_of(chance, *size) for size in sizes]
        rows = (
            breadth.distances(own + 100 * at, vectors).assign(year=5 * at)
            for at, (own, vectors) in enumerate(years)
        )
        slopes.append(change_in_level([pd.concat(rows)]))
    values = np.array([each.value for each in slopes])
    assert abs(values.mean()) < 3 * values.std() / len(values) ** 0.5
    assert np.mean([each.low <= 0 <= each.high for each in slopes]) >= 0.9
