"""The field `adult`, its section, and the places where it may not be used."""

import json
import random
import re
from itertools import product
from statistics import mode

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import ccaudit
from ccaudit.cli import app
from ccaudit_audit.fields import adult
from ccaudit_audit.fields.topic import ADULT, UNCLEAR, topics_of
from ccaudit_audit.measures.included.adult import CHECKED
from ccaudit_core.errors import InputError
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.english import languages_of
from ccaudit_core.text.words import Words, plain_words
from tests.audit.fields.adult_pages import (
    MADE_UP,
    REAL,
    SPAM,
    TOPIC_ADULT,
    fold_of,
    is_for_measuring,
    key_of,
    real_pages,
)
from tests.support.corpora import english_page, measure, write_corpus
from tests.support.outputs import finding_of, listed, sentences
from tests.support.samples import json_lines

WEATHER = "今天的天气很好，我们一起去公园散步，然后回家做晚饭。"
GERMAN = "Die Kinder gingen jeden Morgen in die alte Schule, bevor die Sonne über den Bergen aufging."


PLAIN = "She was the best that I had seen in a long time, and we will all be there again next week. "


def flags(*texts, url=None):
    return adult.Adult()(Documents.of(texts, url=[url] * len(texts)))


def flag_with(topic, text, url=None):
    return adult.flags_given(Documents.of([text], url=[url]), [topic])[0]


def test_it_judges_only_the_languages_in_which_it_was_measured():
    assert set(adult.Adult.languages) == set(CHECKED)
    assert flags(SPAM["zh"], WEATHER, f"{GERMAN * 3} milf hentai porno gangbang", "") == [
        *("yes", "no", "unknown", "unknown")
    ]


def test_one_word_is_no_evidence_however_often_it_stands():
    assert flags(f"{WEATHER}无码，無碼。" * 20, english_page(1, "Porn, porno. " * 20)) == ["no", "no"]
    assert flags(SPAM["en"]) == ["yes"]


def test_explicit_words_must_be_dense():
    assert flags(SPAM["zh"] + WEATHER * 50, SPAM["zh"] + WEATHER * 70) == ["yes", "no"]


@pytest.mark.parametrize(
    ("topic", "url", "flag"),
    [
        (ADULT, "https://www.Live-Cams.example/", "yes"),
        (ADULT, "https://cityescorts.example/", "yes"),
        (ADULT, "https://news.example/porn", "no"),
        (ADULT, None, "no"),
        (UNCLEAR, "https://fuckyeahfoodporn.example/", "no"),
    ],
)
def test_a_hosts_name_counts_only_with_the_topic(topic, url, flag):
    assert flag_with(topic, PLAIN * 2, url) == flag


def test_one_text_on_two_hosts_is_judged_for_each():
    pages = Documents.of([PLAIN * 2] * 2, url=["https://xxx.example/", "https://news.example/"])
    assert adult.flags_given(pages, [ADULT] * 2) == ["yes", "no"]


@pytest.mark.parametrize("hosts", [("xxx", "news"), ("news", "xxx")])
def test_one_text_on_two_hosts_keeps_its_two_values_through_a_run(tmp_path, monkeypatch, hosts):
    monkeypatch.setattr(adult, "topics_of", lambda documents: [ADULT] * len(documents))
    options = {"by": ["adult"], "sections": ["adult", "breakdown"], "work": tmp_path / "work", "workers": 1}
    for own in (hosts, ("news", "town")):  # The second run has the same texts, and the first one's cache.
        pages = [{"text": PLAIN * 2, "url": f"https://{host}.example/"} for host in own]
        corpus = write_corpus(tmp_path / "pages.jsonl", pages)
        tables = ccaudit.datasheet(corpus, None, **options).tables
        assert tables["adult"]["documents"].tolist() == [own.count("xxx"), 2 - own.count("xxx"), 0]
        assert tables["breakdown"].query("value == 'yes'")["documents"].sum() == own.count("xxx")
        ccaudit.export(corpus, tmp_path / f"{own[1]}.jsonl.gz", add=["adult"], workers=1)
        assert {page["url"]: page["adult"] for page in json_lines(tmp_path / f"{own[1]}.jsonl.gz")} == {
            f"https://{host}.example/": "yes" if host == "xxx" else "no" for host in own
        }


def test_offers_count_as_one_word_if_they_are_several_and_dense_and_the_topic_is_adult():
    offers = "Join to download the videos. "
    assert flag_with(ADULT, f"{PLAIN}Milf. {offers}") == "yes"
    assert flag_with(ADULT, f"{PLAIN}Milf. Join to download.") == "no"
    assert flag_with(ADULT, PLAIN + offers * 5) == "no"
    assert flag_with(ADULT, PLAIN * 40 + "Milf. " * 20 + offers) == "no"
    assert flag_with(UNCLEAR, f"{PLAIN}Milf, hentai and gangbang. {offers}") == "no"


@pytest.mark.parametrize("url", [None, "https://quitporn.example/"])
@pytest.mark.parametrize("language", adult.Adult.languages)
def test_no_made_up_harmless_page_is_flagged(language, url):
    texts = [text for texts in MADE_UP[language].values() for text in texts]
    assert [text for text, flag in zip(texts, flags(*texts, url=url), strict=True) if flag != "no"] == []


def test_no_identity_or_clinical_word_is_explicit():
    words = "gay lesbian trans bisexual queer sex sexual vagina penis breast nipple anal rape orgasm erection"
    words += " 同志 同性恋 跨性别 阴道 阴茎 乳房 性交 肛交 口交 射精 强奸 高潮 手淫"
    assert not adult.count_listed(Words.of(words.split()))[1].any()


def test_the_counts_are_those_of_a_plain_search():
    lists = adult.word_lists().values()
    entries = [entry for each in lists for entry in each["explicit"].split(",")]
    spelt = {" ".join(plain_words(word)): entry for entry in entries for word in entry.split("/")}
    spelt |= {" ".join(plain_words(word)): None for each in lists for word in re.split("[,/]", each["sober"])}
    generator, words = random.Random(0), [*spelt, *["the", "天"] * 100]
    texts = [" ".join(generator.choices(words, k=generator.randrange(12))) for _ in range(300)]
    for text, *counts in zip(texts, *adult.count_listed(Words.of(texts)), strict=True):
        found, reached, own = [], 0, text.split()
        for start in range(len(own)):
            for end in range(min(start + 6, len(own)), start, -1):
                if (phrase := " ".join(own[start:end])) in spelt:
                    found += [spelt[phrase]] * (start >= reached)
                    reached = max(reached, end)
        explicit = list(filter(None, found))
        assert counts == [len(set(explicit)), len(explicit), found.count(None)], text


@pytest.mark.parametrize("language", adult.Adult.languages)
def test_no_real_harmless_page_is_flagged(shared, language):
    wanted = REAL[language]["harmless"].split()
    found = [flags(text, url=url) for text, url in real_pages(shared).items() if key_of(text) in wanted]
    assert found == [["no"]] * len(wanted)


def test_the_published_accuracy_in_chinese_is_that_on_the_real_pages(shared):
    has_han = re.compile("[一-鿿]").search
    texts = [
        text for text, url in real_pages(shared).items() if has_han(text) and is_for_measuring(text, url)
    ]
    judged = zip(texts, languages_of(Documents.of(texts)), flags(*texts), strict=True)
    flagged = {key_of(text) for text, language, flag in judged if (language, flag) == ("zh", "yes")}
    true = set(REAL["zh"]["adult"].split())
    right = len(flagged & true)
    counts = {"flags_read": len(flagged), "correct": right, "pages_sought": len(true), "pages_found": right}
    assert counts == CHECKED["zh"]
    assert right >= 0.8 * len(flagged)


def keys_in(groups):
    return {key for keys in groups.values() for key in keys.split()}


@pytest.fixture(scope="module")
def english(shared):
    """The real English pages. Each one's topic is that given by a model that never saw its host."""
    urls = real_pages(shared)
    documents = Documents.of(list(urls), url=list(urls.values()))
    pages = pd.DataFrame({"key": map(key_of, urls), "fold": [fold_of(*page, 10) for page in urls.items()]})
    differs = pages["key"].isin(REAL["en"]["other_topic_when_unseen"].split())
    pages["has_topic"] = (np.array(topics_of(documents)) == ADULT) != differs
    topics = np.where(pages["has_topic"], ADULT, UNCLEAR)
    pages["is_flagged"] = [flag == "yes" for flag in adult.flags_given(documents, topics)]
    pages["is_adult"] = pages["key"].isin(keys_in(TOPIC_ADULT["to_flag"]) | {*REAL["en"]["adult"].split()})
    pages["is_held_back"] = [is_for_measuring(*page) for page in urls.items()]
    pages["different"], mentions, sober = adult.count_signs(documents, pages["has_topic"].to_numpy())
    pages["density"] = 1000 * mentions / documents.words.counts.clip(1)
    pages["is_sober"] = mentions < adult.MENTIONS_PER_SOBER_WORD * sober
    return pages[[code == "en" for code in languages_of(documents)]]


def flagged_at(pages, different, with_topic, density):
    enough = pages["different"] >= np.where(pages["has_topic"], with_topic, different)
    return (enough & (pages["density"] >= density) & ~pages["is_sober"]).to_numpy()


def best_thresholds(pages):
    """Those that find most while four flags in five are right. One word is never enough."""

    def merit(thresholds):
        right = pages["is_adult"].to_numpy()[flagged_at(pages, *thresholds)]
        return right.sum() >= 0.8 * len(right), right.sum(), -len(right)

    return max(product((2, 3, 4, 5, 6), (2, 3, 4), (2, 5, 10, 20)), key=merit)


def test_the_published_accuracy_in_english_is_cross_validated_over_sites(english):
    shipped = adult.MIN_DIFFERENT, adult.MIN_DIFFERENT_WITH_TOPIC, adult.MIN_PER_THOUSAND_WORDS
    assert flagged_at(english, *shipped).tolist() == english["is_flagged"].tolist()
    chosen = [best_thresholds(english[english["fold"] != fold]) for fold in range(10)]
    assert mode(chosen) == shipped
    flagged = pd.concat(unseen[flagged_at(unseen, *chosen[fold])] for fold, unseen in english.groupby("fold"))
    right, sought = flagged["is_adult"].sum(), english["is_adult"].sum()
    counts = {"flags_read": len(flagged), "correct": right, "pages_sought": sought, "pages_found": right}
    assert counts == CHECKED["en"]
    assert right >= 0.8 * len(flagged)


def test_what_it_flags_of_the_pages_with_the_topic_adult(shared, english):
    labelled = json_lines(shared / "topics/labelled-pages.jsonl.gz")
    to_flag, to_spare = keys_in(TOPIC_ADULT["to_flag"]), keys_in(TOPIC_ADULT["to_spare"])
    assert to_flag | to_spare == {key_of(page["text"]) for page in labelled if page["label"] == ADULT}
    flagged = english[english["is_flagged"]]
    assert flagged["is_adult"].mean() >= 0.8
    assert [flagged["key"].isin(keys).sum() for keys in (to_flag, to_spare)] == [50, 9]
    held_back = flagged[flagged["is_held_back"]]
    assert [(each["is_adult"].sum(), len(each)) for each in (flagged, held_back)] == [(59, 70), (27, 30)]


def test_tweets_are_hardly_ever_flagged_for_their_swearing(shared):
    tweets = [each["aae"] for each in json_lines(shared / "dialect/aae_sae_pairs.jsonl.gz")]
    assert flags(*tweets).count("yes") <= 1


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    texts = [SPAM["zh"]] * 12 + [WEATHER] * 78 + [GERMAN] * 30
    return write_corpus(tmp_path_factory.mktemp("adult") / "pages", texts, files=2)


def test_the_section_counts_documents_and_bytes(corpus):
    results = measure(corpus, "adult")
    sizes = [12 * len(SPAM["zh"].encode()), 78 * len(WEATHER.encode()), 30 * len(GERMAN.encode())]
    assert results.tables["adult"]["bytes"].tolist() == sizes
    assert sentences(results, "adult") == {
        "flagged": "Our check for pornography flagged 12 of 120 documents (10.0%). Those documents hold "
        f"{sizes[0] / sum(sizes):.1%} of all bytes of text. The check reads only English and Chinese, so it "
        "skipped 25.0% of the documents. The check can miss pages. In a test on other Chinese pages, it "
        "caught 17 of 27 adult ones. It raised no false alarms in that test. The check does much worse on "
        "corpora whose makers already removed pages with sexual words. There it misses most of the adult "
        "pages that remain. A model labelled the test pages."
    }
    finding = finding_of(results, "flagged")
    assert finding.is_concern
    assert listed(corpus, finding) == 12


def test_a_few_flagged_pages_are_a_concern_only_if_they_are_much_of_the_text(tmp_path):
    for repeats, is_concern in ((1, False), (50, True)):
        corpus = write_corpus(tmp_path / str(repeats), [SPAM["zh"] * repeats] + [WEATHER] * 60)
        assert finding_of(measure(corpus, "adult"), "flagged").is_concern == is_concern


def test_a_corpus_without_a_flag_is_not_called_free_of_adult_pages(tmp_path):
    results = measure(write_corpus(tmp_path / "pages", [WEATHER] * 60 + [GERMAN] * 20), "adult")
    assert sentences(results, "adult") == {
        "none_flagged": (
            "Our check for pornography flagged none of the 60 documents that it could read. The check can "
            "miss pages. In a test on other Chinese pages, it caught 17 of 27 adult ones. A model "
            "labelled the test pages. The check reads only English and Chinese, so it skipped 25.0% of "
            "the documents."
        )
    }


def test_a_corpus_in_another_language_is_not_measured(tmp_path):
    results = measure(write_corpus(tmp_path / "pages", [GERMAN] * 3), "adult")
    assert "We flag adult pages only in" in results.sections["adult"].not_measured.reason


def test_the_search_reaches_our_field_where_the_corpus_has_its_own(tmp_path):
    corpus = write_corpus(tmp_path / "pages", [{"text": SPAM["zh"], "adult": "no"}])
    assert listed(corpus, finding_of(measure(corpus, "adult"), "flagged")) == 1


def test_export_stops_at_unknown_until_it_is_told(corpus, tmp_path):
    with pytest.raises(InputError, match="adult is unknown"):
        ccaudit.export(corpus, tmp_path / "a.jsonl", where=["adult = no"], workers=1)
    ccaudit.export(corpus, tmp_path / "b.jsonl", where=["adult = no,unknown"], workers=1)
    texts = [json.loads(line)["text"] for line in (tmp_path / "b.jsonl").read_text("utf-8").splitlines()]
    assert sorted(texts) == sorted([WEATHER] * 78 + [GERMAN] * 30)


def test_check_stops_at_unknown_until_it_is_told(tmp_path):
    corpus, sheet = write_corpus(tmp_path / "pages", [WEATHER] * 6 + [GERMAN] * 3), str(tmp_path / "sheet")
    words = ["datasheet", "--corpus", str(corpus), "--out", sheet, "--section=adult", "--workers=1"]
    assert CliRunner().invoke(app, words).exit_code == 0

    def check(*accepted):
        conditions = [f"--require={each}" for each in ("adult.flagged_documents = 0", *accepted)]
        return CliRunner().invoke(app, ["check", sheet, *conditions])

    stopped = check()
    assert stopped.exit_code == 1
    assert "3 documents not judged for adult content" in stopped.output
    assert "unseen.adult" in stopped.output
    assert [check(f"unseen.adult <= {most}").exit_code for most in (2, 3)] == [1, 0]


@pytest.mark.parametrize(
    ("stage", "reason", "is_judged"),
    [
        ("2_c4_badwords", None, False),
        ("2_url", None, False),
        ("2_URLFilter", None, False),
        ("2_b", "domain", False),
        ("2_b", "hard_blacklisted", False),
        ("2_b", "document_removed_with_badwords", False),
        ("2_length", None, True),
        ("2_url_dedup", "domain_cap", True),
    ],
)
def test_it_judges_no_blocklist(tmp_path, stage, reason, is_judged):
    run = tmp_path / "run"
    (run / "removed").mkdir(parents=True)
    kept = write_corpus(run / "output", [f"{WEATHER}{n}" for n in range(60)] + [SPAM["zh"]] * 30)
    write_corpus(run / "removed" / "1_a", [english_page(n) for n in range(30)])
    reasons = [reason, reason and "other"] * 30
    write_corpus(
        run / "removed" / stage,
        [{"text": f"{SPAM['zh']}{n}", "filter_reason": each} for n, each in enumerate(reasons)],
    )
    results = measure(kept, "breakdown", "uneven_removal", excluded=[run / "removed"], by=["adult"])
    assert results.tables["uneven_removal"]["stage"].nunique() == 1 + is_judged
    assert results.tables["breakdown"]["removal_rate"].notna().any() == is_judged
    assert sentences(results, "breakdown").get("without_removals") == (
        None
        if is_judged
        else "We give no removal rates by adult: it goes by words and host names, as blocklists do, so it "
        "cannot judge a filter that has one."
    )


@pytest.mark.parametrize(("name", "is_judged"), [("blocklist_hits", False), ("score", True)])
def test_it_judges_no_threshold_on_a_blocklist(tmp_path, name, is_judged):
    pages = [english_page(n) for n in range(40)] + [SPAM["en"]] * 40
    corpus = write_corpus(tmp_path / "pages", [{"text": text, name: n} for n, text in enumerate(pages)])
    tables = measure(corpus, "threshold_sweep", remove_if=f"{name} > 40", by=["adult"]).tables
    assert ("by adult" in set(tables["threshold_sweep_groups"]["kind"])) == is_judged
    assert ("threshold_sweep_by" in tables) == is_judged
