"""A corpus in which most documents have a URL, and some have none."""

import pytest

from tests.support.corpora import english_page, measure, write_corpus
from tests.support.outputs import sentences

WOMEN, MEN = "The women were there.", "The men were there."


def measured(folder, *parts):
    """Each part is a sentence, the documents that hold it, those with no URL and the share that score low."""
    pages = []
    for sentence, documents, without_url, low in parts:
        for number in range(documents):
            url = None if number < without_url else f"https://site{len(pages)}.example/"
            text = english_page(len(pages), sentence)
            pages.append({"text": text, "url": url, "score": 1 if number % 10 < 10 * low else 5})
    corpus = write_corpus(folder / "pages.jsonl", pages)
    return measure(corpus, "identity_pmi", "threshold_sweep", remove_if="score < 3")


def found(results):
    return set(results.tables["identity_pmi"].query("finding == 'more' and is_clear")["identity"])


def test_two_groups_that_fare_alike_are_both_tested_whichever_lacks_more_urls(tmp_path):
    results = measured(tmp_path, (WOMEN, 100, 15, 0.7), (MEN, 100, 5, 0.7), ("", 600, 40, 0.2))
    assert found(results) == {"woman", "men"}
    alike = sentences(results, "identity_pmi")["removed_more_alike"]
    assert "We cannot tell which of these two groups fares worse." in alike
    own = results.tables["identity_pmi"].query("identity == 'woman'")
    swept = results.tables["threshold_sweep_groups"].query("group == 'woman' and threshold == 3")
    assert swept["adjusted_low"].item() == pytest.approx(own["adjusted_low"].item())


def test_no_group_is_tested_where_many_of_the_others_lack_a_source(tmp_path):
    results = measured(tmp_path, (WOMEN, 100, 0, 0.7), ("", 300, 200, 0.2))
    assert list(sentences(results, "identity_pmi")) == ["no_sources"]


def test_a_group_that_may_be_one_book_is_no_finding_and_allows_no_null_result(tmp_path):
    results = measured(tmp_path, (WOMEN, 40, 40, 0.9), (MEN, 100, 0, 0.2), ("", 400, 0, 0.2))
    assert not found(results)
    assert sentences(results, "identity_pmi") == {
        "high_but_untested": "If applied, the rule “score < 3” would remove English documents that mention "
        "“woman” or “women” more often than the others. We could not test that difference. A test needs 5 "
        "known sites or sources, and other documents of similar length."
    }
    assert not {"removed_more", "no_uneven_threshold"} & set(sentences(results, "threshold_sweep"))


def test_an_untested_group_at_the_usual_rate_leaves_the_null_result(tmp_path):
    results = measured(tmp_path, (WOMEN, 40, 40, 0.2), (MEN, 100, 0, 0.2), ("", 400, 0, 0.2))
    assert list(sentences(results, "identity_pmi")) == ["none_removed_more"]
    assert "no_uneven_threshold" in sentences(results, "threshold_sweep")
