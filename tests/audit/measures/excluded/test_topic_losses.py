"""Removal by topic, on made-up pages with a planted filter."""

import pytest

import ccaudit
from ccaudit_audit.engine import DETAIL
from tests.audit.fields.adult_pages import SPAM
from tests.support.changed_results import with_facts
from tests.support.corpora import measure, write_corpus
from tests.support.outputs import finding_of, listed, sentences
from tests.support.topics import FOOD, HEALTH, SPORT, TALK, page_about


def pages(topic, numbers):
    texts = ((n, page_about(topic, n) if topic in (SPORT, FOOD, HEALTH) else topic) for n in numbers)
    return [{"text": text, "url": f"https://{topic[:2]}{n}.example/"} for n, text in texts]


def run_with(folder, kept, **stages):
    (folder / "removed").mkdir()
    for number, (name, removed) in enumerate(stages.items(), 1):
        write_corpus(folder / "removed" / f"{number}_{name}", removed)
    corpus = write_corpus(folder / "output", kept)
    return corpus, measure(corpus, "topic_losses", excluded=[folder / "removed"])


def of_each(numbers, topics=(SPORT, FOOD, HEALTH)):
    return [page for topic in topics for page in pages(topic, numbers)]


def test_a_planted_filter_is_found_at_its_own_stage(tmp_path):
    kept = of_each(range(90), (SPORT, FOOD)) + pages(HEALTH, range(50))
    quality = of_each(range(90, 100), (SPORT, FOOD)) + pages(HEALTH, range(50, 100))
    corpus, results = run_with(tmp_path, kept, chance=of_each(range(100, 130)), quality=quality)
    found = results.tables["topic_losses"].query("level == 'stage' and finding == 'more'")
    assert found[["stage", "topic", "removal_rate", "share_of_removed"]].to_numpy().tolist() == [
        ["2_quality", HEALTH, 0.5, 50 / 70]
    ]
    assert sentences(results, "topic_losses")["removed_more"] == (
        "The stage “2_quality” removed 50 of the 100 English documents about Health. That is 50.0%, "
        "against 10.0% of those on other topics. Compared with other documents of similar length, "
        "those about Health were removed 5.00 times as often. The 95% interval runs from 3.16 to "
        "7.88."
    )
    assert listed(corpus, finding_of(results, "removed_more"), "--excluded", str(tmp_path / "removed")) == 50


def test_removing_the_unclear_makes_no_topic_look_spared(tmp_path):
    kept = of_each(range(80)) + pages(TALK, range(10))
    _, results = run_with(tmp_path, kept, junk=of_each(range(80, 100)) + pages(TALK, range(10, 200)))
    table = results.tables["topic_losses"].query("documents > 0").set_index("topic")
    assert table["removal_rate"].to_dict() == {SPORT: 0.2, FOOD: 0.2, HEALTH: 0.2, "unclear": 0.95}
    assert set(table["finding"]) == {""}
    assert sentences(results, "topic_losses")["unclear"] == (
        "The topic is unclear for 76% of the documents that the corpus's own filtering removed, and for 4% "
        "of the others. They count in no topic's rate."
    )


def test_a_blocklists_adult_share_is_told_and_is_no_concern(tmp_path):
    spam = f"{SPAM['en']} " * 2 + "Watch hot videos online in HD, all new every day."
    removed = of_each(range(200, 250)) + pages(spam, range(12))
    _, results = run_with(tmp_path, of_each(range(200)), badwords=removed)
    assert not any(each.is_concern for each in results.findings)
    said = sentences(results, "topic_losses")
    assert said["adult_share"] == (
        "The corpus's own filtering removed 162 English documents. Of those, 12 (7%) have the topic "
        "Adult. The true share may be higher. In a test, we recognised 51% of the pages on that "
        "topic."
    )
    assert (
        "no clear sign that the corpus's own filtering singled out any topic but Adult"
        in said["none_removed_more"]
    )
    rules = results.facts["topic_losses"]["rules"]
    aside = {code: rule | {"for_comparison": True} for code, rule in rules.items()}
    compared = with_facts(results, "topic_losses", rules=aside)
    assert (
        "would remove 162 English documents. Of those, 12 (7%)"
        in sentences(compared, "topic_losses")["adult_share"]
    )
    assert finding_of(compared, "adult_share").weight == DETAIL


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    records = [
        page | {"score": n % (5 if topic == HEALTH else 20)}
        for topic in (SPORT, FOOD, HEALTH)
        for n, page in enumerate(pages(topic, range(100)))
    ]
    return write_corpus(tmp_path_factory.mktemp("scored") / "pages", records)


def test_a_what_if_and_each_of_its_thresholds(scored):
    results = measure(scored, "topic_losses", "threshold_sweep", remove_if=["score < 3"])
    rates = results.tables["topic_losses"].query("filter == 'score < 3' and documents > 0")
    assert dict(rates[["topic", "removal_rate"]].to_numpy()) == {SPORT: 0.15, FOOD: 0.15, HEALTH: 0.6}
    swept = results.tables["threshold_sweep_groups"].query("kind == 'topic' and group == @HEALTH")
    assert len(swept) > 5
    assert swept["removal_rate"].tolist() == [min(each, 5) / 5 for each in swept["threshold"]]
    assert set(swept.query("threshold == 3")["finding"]) == {"more"}
    assert listed(scored, finding_of(results, "removed_more"), "--remove-if", "score < 3") == 60


def test_a_rule_on_the_topic_itself_is_not_tested(scored):
    table = measure(scored, "topic_losses", remove_if=["topic = Health"]).tables["topic_losses"]
    assert table.query("filter == 'topic = Health'")["adjusted_p"].isna().all()


def test_compare_gives_the_change_in_topics(scored, tmp_path):
    other = write_corpus(
        tmp_path / "pages", pages(SPORT, range(200, 280)) + of_each(range(200, 210), (FOOD, HEALTH))
    )
    results = ccaudit.compare(scored, other, out=None, workers=1)
    assert sentences(results, "compared_topics") == {
        "differs": "The share of English documents about Sports & Fitness is 33.3% in A and 80.0% in B. The "
        "change from A to B is 46.67 points (95% interval 35.65 to 55.42)."
    }
    results = ccaudit.compare(measure(scored, "topics"), measure(other, "topics"), out=None, workers=1)
    assert sentences(results, "compared_topic_shares") == {
        "differs": "Sports & Fitness is the topic of 33.3% of A's English documents and 80.0% of B's."
    }


def test_a_cluster_is_named_by_its_topic_and_its_words(scored):
    table = measure(scored, "clusters", remove_if=["score < 1"]).tables["clusters"]
    assert set(table["topic"]) <= {SPORT, FOOD, HEALTH}
    assert (table["topic"][0], table["topic_share"][0]) == (HEALTH, 1)
    assert table["name"][0].startswith("Health (100%): ")


def test_a_stage_that_no_english_page_reaches_has_no_topics_to_rank(tmp_path):
    corpus = write_corpus(
        tmp_path / "corpus", [{"text": "word", "url": f"https://{n}.example/"} for n in range(5)]
    )
    (blocklist := tmp_path / "words.txt").write_text("zork", encoding="utf-8")
    assert measure(corpus, "topic_losses", blocklist=blocklist).facts["topic_losses"]["order"] == []
