"""Usage over time, against a naive version of its definition and against planted answers."""

import random
import re
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from ccaudit_audit.measures.study.usage.lines import change_in_level, mean_of
from ccaudit_audit.measures.study.usage.ratings import lemma_of
from tests.support.samples import json_lines, measure, write_corpus

ENGLISH = (
    " . . . . . a b c d e This is the rest of that page, and it has some of the words that they all have."
)
VADER = {word: score for word, score in SentimentIntensityAnalyzer().lexicon.items() if not word[0].isdigit()}


def plain_windows(text, term):
    """The words on each side, with "" for the term. Every line of the speeches is a paragraph."""
    for line in text.splitlines():
        words = [word.lower().replace("’", "'") for word in re.findall(r"[^\W_]+(?:['’-][^\W_]+)*", line)]
        masked = ["" if re.search(term, word) else word for word in words]
        for place, word in enumerate(words):
            for _ in re.findall(term, word):
                yield [*masked[max(0, place - 5) : place], "", *masked[place + 1 : place + 6]]


def plain_ratings(window, scores, phrases, term):
    """From the left: a phrase, or else the word, or else its lemma."""
    words = list(window)
    while words:
        size = next((n for n in (4, 3, 2) if tuple(map(lemma_of, words[:n])) in phrases), 1)
        taken, words = words[:size], words[size:]
        lemmas = tuple(map(lemma_of, taken))
        entry = " ".join(taken) if " ".join(taken) in scores else phrases.get(lemmas, lemmas[0])
        if entry in scores and entry != term:
            yield scores[entry]


def usage(tmp_path, pages, **options):
    rows = [
        {
            "text": f"{text}{ENGLISH[:-1]} {site}.",
            "url": f"https://site{site}.example/",
            "timestamp": f"{year}-04-01",
        }
        for site, year, text in pages
    ]
    return measure(write_corpus(tmp_path / "pages.jsonl", rows), "usage", **options).tables


@pytest.fixture(scope="module")
def speeches(shared):
    corpus, lexicon = shared / "dated/state-of-the-union.jsonl.gz", shared / "lexicons/warriner_2013.csv.gz"
    tables = measure(corpus, "usage", terms=["soviet", "terror*"], lexicons=[lexicon]).tables
    windows = defaultdict(list)
    for speech in json_lines(corpus):
        for unit, term in (("soviet", r"\bsoviet\b"), ("terror*", r"\bterror")):
            for window in plain_windows(speech["text"], term):
                windows[unit, int(speech["published"][:4])].append(window)
    return tables, dict(windows), pd.read_csv(lexicon, keep_default_na=False, low_memory=False)


def test_yearly_sentiment_of_the_speeches_equals_a_naive_version(speeches):
    tables, windows, warriner = speeches
    arousal = warriner.groupby(warriner["Word"].str.lower())["A.Mean.Sum"].mean().to_dict()
    for lexicon, dimension, scores in (("vader", "valence", VADER), ("warriner_2013", "arousal", arousal)):
        scale = f"lexicon == '{lexicon}' and dimension == '{dimension}'"
        ours = tables["usage_sentiment"].query(scale)
        assert {(row.unit, row.year): row.mentions for row in ours.itertuples()} == {
            key: len(each) for key, each in windows.items()
        }
        phrases = {tuple(map(lemma_of, each.split())): each for each in scores if " " in each}
        rated = [
            (unit, year, score)
            for (unit, year), each in windows.items()
            for window in each
            for score in plain_ratings(window, scores, phrases, unit)
        ]
        plain = pd.DataFrame(rated, columns=["unit", "year", "score"])
        means = ours.set_index(["unit", "year"])["mean"].dropna().to_dict()
        assert means == pytest.approx(plain.groupby(["unit", "year"])["score"].mean().to_dict(), abs=1e-6)
        slopes = tables["usage_slopes"].query(scale)
        for row in slopes.itertuples():
            own = plain[plain["unit"] == row.unit]
            assert row.slope == pytest.approx(10 * np.polyfit(own["year"], own["score"], 1)[0], abs=1e-5)
            assert row.rated_words == len(own)
    assert sum(len(windows.get(("soviet", year), ())) for year in range(1980, 1990)) == 188


def test_collocates_and_forms_of_the_speeches_equal_a_naive_version(speeches):
    tables, windows, _ = speeches
    for row in tables["usage_collocates"].itertuples():
        years = range(row.first_year, row.last_year + 1)
        used = (word for year in years for window in windows.get((row.unit, year), ()) for word in window)
        assert row.uses == Counter(used)[row.word]
    assert tables["usage_collocates"].query("unit == 'soviet'")["word"].iloc[0] == "union"
    for row in tables["usage_forms"].itertuples():
        counts = {unit: len(windows.get((unit, row.year), ())) for unit in ("soviet", "terror*")}
        assert row.share == pytest.approx(counts[row.form] / sum(counts.values()))


def test_speeches_that_nothing_groups_get_numbers_and_no_finding(speeches):
    slopes = speeches[0]["usage_slopes"].query("unit == 'soviet'")
    assert slopes["low"].notna().all() and slopes["adjusted_p_value"].isna().all()
    assert not speeches[0]["usage_form_slopes"]["finding"].any()


def test_the_window_is_five_words_however_long_and_the_term_never_scores(tmp_path):
    long_address = "https://example.org/good/" + "nice/" * 60
    pages = [
        (1, 2014, "bad one two 86 four good War, war-torn: one\ntwo three great awful"),
        (2, 2015, f"awful happy one two three {long_address} war"),
    ]
    rows = usage(tmp_path, pages, terms=["war"])["usage_sentiment"]
    assert list(rows["mentions"]) == [2, 1]
    first = np.mean([VADER["good"], VADER["great"]] * 2 + [VADER["awful"]])
    assert list(rows["mean"]) == pytest.approx([first, VADER["happy"]])


def test_a_planted_shift_is_found_and_one_sites_template_is_not(tmp_path):
    chance, pages = random.Random(1), []
    for site in range(120):
        year = 2014 + site % 4 * 3
        shifting = "lovely harbour" if chance.random() < (year - 2013) / 11 else "awful quarry"
        pages += [(site, year, f"heron {shifting}"), (site, year, f"otter {chance.choice(['good', 'bad'])}")]
    pages += [(0, 2023, f"otter wonderful newsletter {number}") for number in range(200)]
    tables = usage(tmp_path, pages, terms=["heron", "otter"])
    assert list(tables["usage_slopes"].query("finding")["unit"]) == ["heron"]
    found = tables["usage_changes"].query("finding")
    assert dict(zip(found["word"], found["change"] > 0, strict=True)) == {
        "lovely": True, "harbour": True, "awful": False, "quarry": False
    }  # fmt: skip
    assert "newsletter" not in {*tables["usage_collocates"]["word"], *tables["usage_changes"]["word"]}


def test_the_demo_finds_its_planted_shift_and_no_other(demo_datasheet):
    tables = demo_datasheet[0].tables
    for name in ("usage_slopes", "usage_form_slopes"):
        assert set(tables[name].query("finding")["unit"]) == {"autism"}, name
    assert set(tables["usage_changes"].query("finding")["unit"]) <= {"autism"}


def test_a_guessed_date_does_not_count_as_published(demo_corpus, demo_datasheet):
    pages = pd.read_parquet(demo_corpus / "ledger").query("in_study and published >= '2014'")
    mentions = (
        pages["extracted_text"].str.lower().str.count("sadness").groupby(pages["published_source"]).sum()
    )
    ours = demo_datasheet[0].tables["usage_sentiment"].query("dated_by == 'published' and unit == 'sadness'")
    assert ours["mentions"].sum() == mentions["stated"] and mentions["guessed"] > 0


def test_one_group_is_still_set_against_the_baselines_own_pages(demo_corpus, demo_datasheet):
    alone = measure(demo_corpus, "usage", group="autism").tables["usage_slopes"].query("unit == 'autism'")
    together = demo_datasheet[0].tables["usage_slopes"].query("unit == 'autism'")
    assert list(alone["shift"]) == pytest.approx(list(together["shift"]))


def test_pages_that_are_all_alike_get_no_test(tmp_path):
    pages = [(site, 2014 + site % 4, "good heron") for site in range(60)]
    assert usage(tmp_path, pages, terms=["heron"])["usage_slopes"]["p_value"].isna().all()


def test_an_undated_corpus_says_what_would_measure_it(tmp_path):
    results = measure(write_corpus(tmp_path / "c.jsonl", ["otter" + ENGLISH]), "usage", terms=["otter"])
    assert "--date-field" in results.sections["usage"].not_measured.command


def sites(generator, count, slope, years):
    """Sites of very unequal size, each with a level of its own."""
    year, words = generator.choice(years, count), 1 + generator.lognormal(1, 1, count).astype(int)
    level = slope * (year - 2014) / 10 + generator.normal(0, 0.7, count)
    total = words * level + generator.normal(0, 1.5, count) * words**0.5
    return pd.DataFrame({"year": year, "cluster": np.arange(count), "count": words, "total": total})


def test_intervals_cover_the_truth():
    generator, years, covered = np.random.default_rng(2), np.arange(2014, 2027), []
    for _ in range(400):
        mean = mean_of(sites(generator, 10, 0, [2014]))
        shift = change_in_level([sites(generator, 30, 1.5, years)], [sites(generator, 60, 0.5, years)] * 2)
        covered.append((mean.low <= 0 <= mean.high, shift.low <= 1 <= shift.high))
    assert all(0.92 <= share <= 0.98 for share in np.mean(covered, axis=0)), np.mean(covered, axis=0)
