"""Corpora in which a tenth of the documents have no URL and are really of a few books, with known answers.

Each site and book has its own leanings, drawn anew for each term, so one corpus is many trials.
`python -m tests.support.hidden_sources RUNS` prints how often each kind of interval covers the truth.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np

from tests.support.made_up_encoder import write_encoder
from tests.support.mentions import draw, fill
from tests.support.samples import measure, write_corpus

SITES, WITHOUT_URL = 270, 30
YEARS = (2026, 2022, 2018, 2014)
TERMS = [f"{start}{vowel}x" for start in ("bl", "dr", "gl", "sn") for vowel in "aeiou"]
WORDS = [f"w{vowel}{end}z" for vowel in "aeiou" for end in "bcdfgh"]
MEAN_RATING = (1.9 - 2.5) / 2  # VADER's "good" and "bad".
ENGLISH = "This is the rest of page {}, and it has some of the words that they all have."


def sources(books):
    """The URL, the year and the source's number of each document. The first book is of the first year."""
    for site in range(SITES):
        yield f"https://site{site}.example/", YEARS[site % len(YEARS)], site
    for number in range(WITHOUT_URL):
        yield None, YEARS[number % books % len(YEARS)], SITES + number % books


def pages(books, seed, terms):
    """No term differs from another, and none changes over the years."""
    chance = np.random.default_rng(seed)
    leanings = chance.random((SITES + books, len(terms), 4))
    for number, (url, year, source) in enumerate(sources(books)):
        lines = [ENGLISH.format(number)] * len(terms)
        for term, (praise, clinic, rate, width) in zip(terms, leanings[source], strict=True):
            for _ in range(1 + chance.poisson(3 * rate**2)):
                words = [WORDS[each] for each in chance.integers(4 + int(26 * width), size=6)]
                who = "doctor" if chance.random() < clinic else "sister"
                how = "good" if chance.random() < praise else "bad"
                lines.append(" ".join(["The", who, *words[:3], term, "is", how, *words[3:], "of it."]))
        yield {"text": "\n".join(lines), "url": url, "timestamp": f"{year}-04-01"}


def covered(rows, truth, prefix=""):
    bounds = rows[[f"{prefix}low", f"{prefix}high"]].dropna().to_numpy()
    return [bool(low <= truth <= high) for low, high in bounds]


def sentiment_trials(folder, books, seed, terms=TERMS[:5]):
    """By kind of interval, whether each one covers the truth."""
    corpus = write_corpus(folder / "pages.jsonl", pages(books, seed, terms))
    tables = measure(corpus, "sentiment", terms=terms, offline=True).tables
    whole = f"lexicon == 'vader' and scope == 'all' and term in {terms}"
    return {
        "positive share": covered(tables["sentiment"].query(whole), 0.5),
        "gap": covered(tables["sentiment_gaps"].query(whole), 0),
    }


def usage_tables(folder, records, terms, **options):
    """With codes and breadth."""
    corpus, sheet = write_corpus(folder / "pages.jsonl", records), folder / "mentions.csv"
    write_encoder(folder / "encoder", WORDS)
    options |= {"terms": terms, "offline": True}
    draw(corpus, sheet, codes=["clinical"], size=150 * len(terms), **options)
    fill(sheet, label=lambda passage: "clinical" if "doctor" in passage else "none")
    # The table of changes would otherwise keep only the most extreme.
    with patch("ccaudit_audit.measures.study.usage.measure._leading_changes", lambda changes: changes):
        return measure(corpus, "usage", labels=[sheet], encoder=folder / "encoder", **options).tables


def usage_trials(folder, books, seed):
    tables = usage_tables(folder, pages(books, seed, TERMS), TERMS)
    slopes, year = tables["usage_slopes"], f"year == {YEARS[0]}"
    return {
        "yearly rating": covered(tables["usage_sentiment"].query(year), MEAN_RATING),
        "rating slope": covered(slopes.query("dimension == 'valence'"), 0),
        "breadth slope": covered(slopes.query("dimension == 'breadth'"), 0),
        "frequency slope": covered(tables["usage_frequency_slopes"], 0),
        "form share": covered(tables["usage_forms"].query(year), 1 / len(TERMS)),
        "form slope": covered(tables["usage_form_slopes"], 0),
        "collocate change": covered(tables["usage_changes"].query("word in ['good', 'doctor']"), 0),
        "code share": covered(tables["usage_codes"].query(year), 0.5),
        "code slope": covered(tables["usage_code_slopes"], 0),
        "rating within a code": covered(tables["usage_code_sentiment"], MEAN_RATING, "mean_"),
        "slope within a code": covered(tables["usage_code_sentiment"], 0),
        "mix": covered(tables["usage_code_mix"], 0),
    }


def coverage(trials, books, runs):
    outcomes = defaultdict(list)
    for seed in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            for kind, each in trials(Path(folder), books, seed).items():
                outcomes[kind] += each
    return {kind: f"{100 * np.mean(each):.1f}% of {len(each)}" for kind, each in outcomes.items()}


if __name__ == "__main__":
    for books in (1, 3, WITHOUT_URL):
        runs = int(sys.argv[1])
        print(books, coverage(sentiment_trials, books, 4 * runs) | coverage(usage_trials, books, runs))
