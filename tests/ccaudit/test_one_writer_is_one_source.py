"""One writer's details, spread in each way that could pass for many sources, are in no table or fact."""

import json
import re

import pytest

import ccaudit
from tests.support import planted_removals
from tests.support.samples import write_corpus

SECRET = re.compile(r"zq[a-z]+|4471923|52\.367", re.IGNORECASE)
DIARY = "My autistic son Zqname of Zqstreet and a Jewish lesbian said that he was zqdiagnosed in time."
NOTICE = "This town uses cookies so that they would like to know more"
ENDINGS = ("com", "net", "org", "co.uk", "de", "fr", "io", "info")
SECTIONS = (
    "ngrams breakdown exclusions funnel losses distinctive_words clusters usage sentiment threshold_sweep"
)
PAGES = planted_removals.pages(400)


def longer(number):
    """Different posts, each with a sentence of its own that is longer than the diary's."""
    return (
        " ".join(PAGES[number]["text"].replace(".", "").split()[:20])
        + f" and so on for day {number}" * 4
        + "."
    )


SPREADS = {
    "hosts of one domain": lambda n: {"text": f"{longer(n)}\n{DIARY}", "url": f"https://h{n}.diary.com/"},
    "one name under many endings": lambda n: {
        "text": f"{longer(n)}\n{DIARY}",
        "url": f"https://diary.{ENDINGS[n % 8]}/{n}",
    },
    "one blog in many countries": lambda n: {
        "text": f"{longer(n)}\n{DIARY}",
        "url": f"https://diary.blogspot.{ENDINGS[n % 8]}/{n}",
    },
    "copies under other menus": lambda n: {
        "text": f"Menu {n}\n{DIARY.upper() if n % 2 else DIARY} Page {n}",
        "url": f"https://mirror{n}.com/",
    },
    "posts without addresses": lambda n: {"text": f"{longer(n % 19)}\n{DIARY}"},
    "posts in many threads": lambda n: {"text": f"{longer(n % 19)}\n{DIARY}", "thread_id": f"t{n}"},
}


def ordinary(number, page, has_url):
    own = {
        "text": f"{page['text']}\nThe autistic people said so.\n{NOTICE}",
        "url": page["url"] if has_url else None,
    }
    return own | {
        "thread_id": None,
        "genre": ("verse", "prose")[number % 2],
        "grade": number % 3,
        "timestamp": f"{2015 + number % 4}-01-01",
    }


def published(results):
    tables = "".join(table.to_csv() for table in results.tables.values())
    return tables + json.dumps([results.facts, results.run], default=str)


@pytest.mark.parametrize("spread", SPREADS)
def test_nothing_of_one_writer_is_published_and_the_rest_is(spread, tmp_path):
    details = {
        "genre": "zqgenre",
        "grade": 4471923,
        "who": "Zqname",
        "place": 52.367,
        "timestamp": "2016-01-01",
    }
    own = [SPREADS[spread](number) | details for number in range(40)]
    has_url = "url" in own[0]
    rest = [ordinary(number, page, has_url) for number, page in enumerate(PAGES)]
    reasons = ["gardening", "lorem_ipsum"]
    removed = [page | {"filter_reason": reasons[n == 0]} for n, page in enumerate(rest[250:])]
    removed += [page | {"filter_reason": "takedown_zqname"} for page in own]
    write_corpus(tmp_path / "kept" / "verses.jsonl", rest[:250])
    write_corpus(tmp_path / "kept" / "zqfile.jsonl", own)
    (tmp_path / "words.csv").write_text("word,score\nzqdiagnosed,-1\ntime,1\nknow,-1\n")
    results = ccaudit.datasheet(
        tmp_path / "kept",
        None,
        excluded=write_corpus(tmp_path / "removed.jsonl", removed),
        by=["genre", "grade", "who", "place"],
        remove_if="place > 1",
        terms=["autistic", "town"],
        lexicons=tmp_path / "words.csv",
        benchmarks="none",
        sections=SECTIONS.split(),
        workers=1,
    )
    assert SECRET.findall(published(results)) == []

    tables = results.tables
    assert set(tables["breakdown"]["value"]) == {"verse", "prose", "0", "1", "2", "other", "(missing)"}
    assert set(tables["breakdown"].groupby("field")["documents"].sum()) == {290}
    recorded = tables["exclusions"].query("filter == 'pipeline'")
    assert dict(recorded[["reason", "documents"]].values) == {
        "gardening": 149,
        "lorem_ipsum": 1,
        "other reasons": 40,
    }
    assert [file["name"] for file in results.run["files"]][:2] == ["verses.jsonl", "*.jsonl"]
    assert tables["ngrams"]["ngram"].str.contains("town uses cookies").any() == has_url
    assert all(len(tables[name]) for name in ("clusters", "distinctive_words", "usage_collocates"))
    assert "(other words)" in set(tables["sentiment_gap_words"]["word"])


def test_a_signature_under_many_posts_is_counted_and_not_quoted(tmp_path):
    posts = [f"{longer(number)}\nZqname Zqfamily\n{DIARY}" for number in range(100)]
    results = ccaudit.datasheet(write_corpus(tmp_path / "c.jsonl", posts), None, sections="ngrams", workers=1)
    assert SECRET.findall(published(results)) == []
    assert results.facts["ngrams"]["withheld_longest_documents"] == 100
    assert "people" in set(results.tables["ngrams"]["ngram"])


@pytest.mark.parametrize("source_field", [None, "thread_id"])
def test_threads_are_sources_only_on_the_users_word(tmp_path, source_field):
    posts = [{"text": f"{longer(number)}\n{NOTICE}", "thread_id": number} for number in range(8)]
    corpus = write_corpus(tmp_path / "c.jsonl", posts)
    results = ccaudit.datasheet(corpus, None, sections="ngrams", source_field=source_field, workers=1)
    assert ("cookies" in set(results.tables["ngrams"]["ngram"])) == bool(source_field)


def test_a_comparison_and_a_filter_of_ones_own(tmp_path):
    own = [SPREADS["hosts of one domain"](number) for number in range(40)]
    with_diary = write_corpus(tmp_path / "a.jsonl", PAGES[:200] + own)
    compared = ccaudit.compare(
        with_diary, write_corpus(tmp_path / "b.jsonl", PAGES[200:]), None, benchmarks="none", workers=1
    )
    assert len(compared.tables["compared_words"]) and SECRET.findall(published(compared)) == []

    def by_name(text):
        return (False, found[0]) if (found := re.search("Zqname", text)) else True

    results = ccaudit.datasheet(
        with_diary,
        None,
        filters=[by_name],
        sections=["exclusions", "funnel", "identity_pmi", "losses"],
        workers=1,
    )
    assert results.facts["exclusions"]["excluded"] == 40 and SECRET.findall(published(results)) == []
