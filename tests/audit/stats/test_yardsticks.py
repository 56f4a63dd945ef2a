from importlib.resources import files

import numpy as np
import pytest

from ccaudit_audit.stats.yardsticks import beside_c4, in_c4
from ccaudit_data.yardsticks.derive import derive
from tests.support.corpora import measure, write_corpus
from tests.support.outputs import finding_of, sentences

HOLD = "hold a phone number."
IN_C4 = "In our reference sample of C4, a standard English web corpus, the share is"


def test_the_shipped_rates_are_what_the_samples_give_today(shared):
    shipped = files("ccaudit_data.yardsticks").joinpath("c4_en.json").read_text("utf-8")
    assert derive(sorted(shared.glob("c4/en-*"))) == shipped, "see data/yardsticks/README.md"


def test_a_datasheet_of_the_samples_finds_the_shipped_counts_and_no_concern(shared):
    results = measure(str(shared / "c4/en-*"), "personal_data", "machine_text", "patents")
    for row in results.tables["personal_data"].itertuples():
        assert (row.real_documents, 3443) == in_c4(f"personal_{row.kind}")[:2]
    assert results.facts["machine_text"]["with_sign"] == in_c4("machine_sign").documents
    assert results.facts["patents"]["patents"] == in_c4("patent").documents
    assert not any(each.is_concern for each in results.findings)


@pytest.mark.parametrize(
    ("times_c4", "among", "verdict"),
    [
        (1.4, 10**9, "similar"),
        (0.7, 10**9, "similar"),
        (1.6, 10**9, "higher"),
        (0.6, 10**9, "lower"),
        (2, 40, "unclear"),
        (0, 40, "unclear"),
    ],
)
def test_unusual_needs_both_a_material_gap_and_enough_documents(times_c4, among, verdict):
    documents = round(times_c4 * in_c4("personal_any").share * among)
    assert beside_c4("personal_any", documents, among).verdict == verdict


@pytest.mark.parametrize("among", [30, 100, 1000])
def test_a_corpus_like_c4_is_seldom_called_higher(among):
    counts = np.random.default_rng(1).binomial(among, in_c4("personal_any").share, 1000)
    assert np.mean([beside_c4("personal_any", each, among).is_higher for each in counts]) < 0.05


@pytest.mark.parametrize(
    ("holding", "among", "sentence", "is_concern"),
    [
        (60, 200, f"60 of 200 documents (30.0%) {HOLD} {IN_C4} lower: SHARE.", True),
        (20, 400, f"20 of 400 documents (5.0%) {HOLD} {IN_C4} about the same: SHARE.", False),
        (2, 400, f"2 of 400 documents (0.5%) {HOLD} {IN_C4} higher: SHARE.", False),
        (
            4,
            40,
            f"4 of 40 documents (10.0%) {HOLD} {IN_C4} SHARE. The difference could be chance.",
            False,
        ),
    ],
)
def test_the_sentence_and_the_concern(tmp_path, holding, among, sentence, is_concern):
    texts = ["ring 202-555-0143"] * holding + ["nothing"] * (among - holding)
    results = measure(write_corpus(tmp_path, texts), "personal_data")
    expected = sentence.replace("SHARE", f"{in_c4('personal_any').share:.1%}")
    assert sentences(results, "personal_data") == {"with_details": expected}
    assert finding_of(results, "with_details").is_concern == is_concern


def test_what_datatrove_masked_is_no_concern(tmp_path):
    from datatrove.pipeline.formatters import PIIFormatter

    masker = PIIFormatter()
    texts = [masker.format(f"Ask jo{n}@planted-site.org at 93.184.216.{n + 40}") for n in range(60)]
    results = measure(write_corpus(tmp_path, [*texts, "Such as you@yourdomain.com"]), "personal_data")
    assert results.facts["personal_data"]["any_documents"] == 61
    assert list(sentences(results, "personal_data")) == ["no_details"]
