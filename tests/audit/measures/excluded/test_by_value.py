"""What-ifs on several languages: sweeps by value, rules made for English, and other blocklists."""

import math
import random
import re

import pytest

import ccaudit
from ccaudit_core.readers.conditions import ORDERS
from ccaudit_core.text.english import is_foreign_list
from tests.support.outputs import finding_of, listed, sections_text, sentences
from tests.support.samples import json_lines, measure, write_corpus

GERMAN = "Die Kinder spielen heute im Garten, weil die Sonne scheint und es nicht regnet."


@pytest.fixture(scope="module")
def pages():
    """Danish scores lie lower. Many scores tie, and one page in twenty has none."""
    chance, pages = random.Random(1), []
    for number in range(600):
        language, mean = (("pol_Latn", 3.5), ("dan_Latn", 2), ("swe_Latn", 3))[number % 3]
        score = {"score": round(chance.gauss(mean, 0.6), chance.choice([1, 6]))} if number % 20 else {}
        about = {"url": f"https://site-{number}.org/", "language": language, "dump": "ab"[number % 2]}
        pages.append({"text": "ord " * chance.randint(1, 9) + str(number), **about, **score})
    return pages


@pytest.fixture(scope="module")
def corpus(pages, tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("values") / "scored.jsonl", pages)


@pytest.fixture(scope="module")
def swept(corpus):
    return measure(corpus, "threshold_sweep", by=["dump"], remove_if=[f"score {each} 2.5" for each in ORDERS])


def test_each_value_is_swept_as_if_it_were_alone(pages, swept):
    table = swept.tables["threshold_sweep_by"]
    assert list(table)[:4] == ["field", "by", "value", "threshold"]
    assert len(table) == 5 * len(swept.tables["threshold_sweep"])
    for row in table.itertuples():
        removes = ORDERS[row.condition.split()[1]]
        own = [page for page in pages if page[row.by] == row.value]
        kept = [page for page in own if not removes(page.get("score", math.nan), row.threshold)]
        assert (row.documents_kept, row.tokens_kept) == (len(kept), sum(len(p["text"].split()) for p in kept))


def test_a_top_threshold_keeps_that_share_and_only_ties_beyond(pages, swept):
    table = swept.tables["threshold_sweep_top"]
    assert len(table) == 4 * 5 * 4 and set(table["top_percent"]) == {10, 33, 50, 90}
    for row in table.itertuples():
        sign = row.condition.split()[1]
        scores = [page["score"] for page in pages if page[row.by] == row.value and "score" in page]
        best = sorted(scores, reverse="<" in sign)[: math.ceil(len(scores) * row.top_percent / 100)]
        kept = [score for score in scores if not ORDERS[sign](score, row.threshold)]
        assert (set(kept), len(kept)) == (set(best), row.documents_kept)


def test_a_threshold_that_treats_values_very_differently_is_a_finding(pages, corpus):
    results = measure(corpus, "threshold_sweep", remove_if=["score < 2.5"])
    removed = {
        language: [page["score"] < 2.5 for page in pages if page["language"] == language and "score" in page]
        for language in ("pol_Latn", "dan_Latn")
    }
    least, most = (sum(each) / len(each) for each in removed.values())
    assert sentences(results, "threshold_sweep")["values_differ"] == (
        f"One threshold does not suit every value of language. The rule score < 2.5 would remove {most:.1%} "
        f"of the documents with dan_Latn. For pol_Latn, the rate is {least:.1%}."
    )
    found = finding_of(results, "values_differ")
    assert listed(corpus, found, "--remove-if", "score < 2.5") == sum(removed["dan_Latn"])
    assert ccaudit.check(results, require=["threshold_sweep_by.dan_Latn.2.5.removal_rate > 50%"]).ok


def test_values_that_fare_alike_are_none(corpus):
    options = {"by": ["dump"], "where": ["language = swe_Latn"], "remove_if": ["score < 2.5"]}
    results = measure(corpus, "threshold_sweep", **options)
    assert set(results.tables["threshold_sweep_by"]["by"]) == {"dump"}
    assert "values_differ" not in sentences(results, "threshold_sweep")


def test_rules_made_for_english_say_so(tmp_path):
    corpus = write_corpus(tmp_path / "de.jsonl", [{"text": f"{GERMAN} {number}"} for number in range(40)])
    said = sentences(measure(corpus, "funnel", "languages", filters=["gopher"]), "funnel")["filter_removed"]
    assert "(100%). These rules are made for English. Other languages make up 100% of the documents." in said


def test_a_chinese_blocklist_judges_every_page_and_needs_no_spaces(tmp_path):
    texts = [
        "今天我们去赌场玩了一整天。",
        "他在网上赌博，输了很多钱。",
        "孩子们在花园里玩耍。",
        "An English page.",
    ]
    corpus = write_corpus(tmp_path / "zh.jsonl", [{"text": text} for text in texts])
    (words := tmp_path / "zh.txt").write_text("赌场\n赌博\n", "utf-8")
    results = measure(corpus, "funnel", "blocklist", blocklist=words)
    assert results.tables["stages"][["stage", "judged", "removed"]].to_numpy().tolist() == [
        ["blocklist", 4, 2]
    ]
    assert set(results.tables["blocklist_entries"]["entry"]) == {"赌场", "赌博"}
    assert "The blocklist is not English, so it judges every document." in sections_text(results)
    assert ccaudit.search(corpus, blocklist=words, entries=["赌博"], workers=1).total == 1
    with_c4 = measure(corpus, "funnel", blocklist=words, filters=["c4"])
    assert with_c4.tables["stages"]["stage"].iloc[0] == "c4_language"


def test_real_lists_and_pages(shared):
    lists = {each.name: each.read_text("utf-8").splitlines() for each in shared.glob("lexicons/ldnoobw/??")}
    assert {name for name, entries in lists.items() if not is_foreign_list(entries)} == {"en", "hi"}
    corpus = next(shared.glob("*/wet-chinese.jsonl.gz"))
    results = measure(corpus, "funnel", blocklist=shared / "lexicons/ldnoobw/zh")
    chinese = [entry for entry in lists["zh"] if re.fullmatch(r"[一-鿿]+", entry)]
    texts = [record["text"] for record in json_lines(corpus)]
    least, most = (
        sum(any(e in text.lower() for e in each) for text in texts) for each in (chinese, lists["zh"])
    )
    (stage,) = results.tables["stages"].itertuples()
    assert stage.judged == 100 and 0 < least <= stage.removed <= most
