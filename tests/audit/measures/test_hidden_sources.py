"""A tenth of the documents have no URL, and are really of one book."""

import numpy as np
import pytest

from tests.support import hidden_sources
from tests.support.hidden_sources import ENGLISH, SITES, TERMS, covered, sources
from tests.support.made_up_resources import DIALECT_WORDS, INDIA, US
from tests.support.samples import measure, write_corpus


@pytest.fixture(scope="module")
def hidden_and_named(tmp_path_factory):
    pages = list(hidden_sources.pages(books=1, seed=0, terms=TERMS[:2]))
    # This name shares a site group with no site, and falls in the classifier's same fold as the pool.
    named = [page | {"work": None if page["url"] else "book 7"} for page in pages]
    return [
        hidden_sources.usage_tables(tmp_path_factory.mktemp("usage"), records, TERMS[:2], **options)
        for records, options in ((pages, {}), (named, {"source_field": "work"}))
    ]


@pytest.mark.parametrize(
    "table",
    [
        "usage_sentiment",
        "usage_slopes",
        "usage_frequency_slopes",
        "usage_breadth",
        "usage_form_slopes",
        "usage_changes",
        "usage_codes",
        "usage_code_slopes",
        "usage_code_sentiment",
    ],
)
def test_usage_is_as_unsure_as_if_the_book_were_named(hidden_and_named, table):
    hidden, named = ((each[table]["high"] - each[table]["low"]).to_numpy(float) for each in hidden_and_named)
    assert np.isfinite(named).any()
    assert hidden == pytest.approx(named)


@pytest.fixture(scope="module")
def one_sided_book(tmp_path_factory):
    """Half of the sites are of one kind, and so is all of the book.

    So an interval must reach well below what the sites alone give.
    """
    pages = []
    for number, (url, year, source) in enumerate(sources(books=1)):
        is_like_book = source == SITES or source // 4 % 2
        words = " and the ".join(DIALECT_WORDS["aae" if is_like_book else "white"] * 4)
        lines = ["The heron is good."] * 2 if is_like_book else ["The heron is bad."]
        lines += ["The otter is good and bad."] * (1 if is_like_book else 2)
        text = "\n".join([*lines, f"They have the {words}.", ENGLISH.format(number)])
        pages.append(
            {"text": text, "url": url, "timestamp": f"{year}-04-01", "ip": INDIA if is_like_book else US}
        )
    return write_corpus(tmp_path_factory.mktemp("book") / "pages.jsonl", pages)


def test_one_book_does_not_settle_sentiment(one_sided_book):
    tables = measure(one_sided_book, "sentiment", terms=["heron", "otter"]).tables
    whole = "lexicon == 'vader' and scope == 'all' and term == 'heron'"
    assert covered(tables["sentiment"].query(whole), 2 / 3 - 0.03) == [True]
    assert covered(tables["sentiment_gaps"].query(whole), 2 / 3 - 1 / 2 - 0.03) == [True]


def test_one_book_does_not_settle_a_share_of_forms(one_sided_book):
    forms = measure(one_sided_book, "usage", terms=["heron", "otter"]).tables["usage_forms"]
    assert covered(forms.query("form == 'heron' and year == 2026"), 1 / 2 - 0.03) == [True]


def test_one_book_does_not_settle_a_share_of_dialects(one_sided_book, made_up_resources):
    shares = measure(one_sided_book, "dialect").tables["dialect_shares"]
    assert covered(shares.query("dialect == 'aae'").head(1), 1 / 2 - 0.03) == [True]


def test_one_book_does_not_settle_a_share_of_countries(one_sided_book, made_up_resources):
    tables = measure(one_sided_book, "countries").tables
    assert covered(tables["countries"].query("country == 'IN'"), 1 / 2 - 0.03) == [True]
    assert covered(tables["countries_against_us"].query("country == 'IN'"), 1 - 0.1) == [True]
