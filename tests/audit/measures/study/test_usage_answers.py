"""The answers about usage by their whole sentences, on planted changes and on the real speeches."""

import random

import pytest

import ccaudit
from ccaudit_audit.engine.finding import main_findings
from ccaudit_audit.measures.study.usage.sensitivity import disagree
from ccaudit_audit.render.gallery import figure
from tests.support.legibility import label_faults
from tests.support.outputs import finding_of, listed, sentences
from tests.support.samples import measure, write_corpus

ENGLISH = "\nThis is the rest of that page, and it has some of the words that they all have."
RATINGS = "word,valence,arousal\ndisorder,3,6\ndifference,6,4\nchild,7,5\nadult,5,4\n"


def corpus_of(tmp_path, text_of, published=lambda site, year: None):
    chance, years = random.Random(3), [2014 + site % 4 * 4 for site in range(120)]
    rows = [
        {"text": text_of(chance, (year - 2014) / 12) + ENGLISH, "url": f"https://site{site}.example/"}
        | {"timestamp": f"{year}-04-01", "published": published(site, year)}
        for site, year in enumerate(years)
    ]
    (tmp_path / "ratings.csv").write_text(RATINGS, encoding="utf-8")
    return write_corpus(tmp_path / "pages.jsonl", rows), [tmp_path / "ratings.csv"]


def test_a_fall_in_intensity_is_an_answer_by_the_year_of_publication(tmp_path):
    def text(chance, age):
        word = "difference" if chance.random() < 0.1 + 0.8 * age else "disorder"
        return f"Autism is a {word}.\nSadness is a {chance.choice(['difference', 'disorder'])}."

    corpus, lexicons = corpus_of(tmp_path, text, lambda site, year: f"{year - 1}-05-01" if site % 7 else None)
    results = measure(corpus, "usage", terms=["autism"], baselines=["sadness"], lexicons=lexicons)
    assert [each.kind for each in main_findings(results.findings)][:2] == ["sentiment", "intensity"]
    assert label_faults(figure(results, "usage_intensity")) == []
    assert sentences(results, "usage")["intensity"] == (
        "The text around “autism” grew less intense from 2013 to 2025, relative to the text around "
        "“sadness”. The estimated relative change in the words' average rating is −1.16 points a "
        "decade. The 95% interval runs from −1.63 to −0.68. Ratings range from 4.0 to 6.0. That "
        "estimate dates each document by its stated year of publication. Using the crawl year instead "
        "gives a change of −1.30 points a decade. The words are rated by the list ratings."
    )
    assert (
        listed(corpus, finding_of(results, "intensity"))
        == finding_of(results, "intensity").population.size
        == 102
    )


def test_more_abbreviations_alone_give_no_finding(tmp_path):
    def text(chance, age):
        name = "ADHD" if chance.random() < age else "attention deficit hyperactivity disorder (ADHD)"
        who, mood = chance.choice(["good child", "bad adult"]), chance.choice(["sad", "glad"])
        return f"One {who} has {name} and is {mood}."

    corpus, lexicons = corpus_of(tmp_path, text)
    results = measure(corpus, "usage", terms=["adhd"], lexicons=lexicons)
    assert not any(table["finding"].any() for table in results.tables.values() if "finding" in table)
    assert sentences(results, "usage")["sentiment"] == (
        "We found no clear trend in the tone of the text around “ADHD” from 2014 to 2026. We measured "
        "that in 120 English documents. The estimated change in the words' average rating is 0.06 "
        "points a decade. The 95% interval runs from −0.50 to 0.63. Ratings range from −3.9 to 3.4. "
        "That estimate dates each document by its crawl year. The words are rated by the list VADER."
    )


def test_a_result_that_another_word_list_contradicts_says_so(tmp_path):
    def text(chance, age):
        return "A heron " + ("bad child" if chance.random() < 0.1 + 0.8 * age else "good adult")

    corpus, lexicons = corpus_of(tmp_path, text)
    results = measure(corpus, "usage", terms=["heron"], lexicons=lexicons)
    assert sentences(results, "usage")["depends"] == (
        "The change in the sentiment of “heron” depends on the word list. A decade brings −2.53 (−3.20 to "
        "−1.86) by VADER, and 1.15 (0.84 to 1.46) by ratings."
    )


def test_a_result_that_the_filters_made_says_so(tmp_path):
    def pages(name, is_kept):
        rows = [
            {"text": f"A {'good' if (site % 4 > 1) == is_kept else 'bad'} heron{ENGLISH}"}
            | {"url": f"https://{name}{site}.example/", "timestamp": f"{2014 + site % 4}-04-01"}
            for site in range(60)
        ]
        return write_corpus(tmp_path / name / "pages.jsonl", rows)

    results = measure(pages("kept", True), "usage", terms=["heron"], excluded=[pages("removed", False)])
    assert sentences(results, "usage")["depends"] == (
        "The change in the sentiment of “heron” depends on the filters. A decade brings 17.60 (16.22 to "
        "18.98) after them, and 0.00 (−3.60 to 3.60) before them."
    )


def test_estimates_disagree_by_their_size_and_not_by_their_significance():
    def row(shift, reach, spread=1):
        return {"shift": shift, "low": shift - reach, "high": shift + reach, "rating_spread": spread}

    assert not disagree(row(1, 0.5), row(0.9, 1.5)) and not disagree(row(1, 0.01), row(0.8, 0.01))
    assert not disagree(row(4, 0.4, spread=4), row(1, 0.1))
    assert disagree(row(1, 0.3), row(0.1, 0.3)) and disagree(row(0.3, 0.35), row(-0.3, 0.35))


def test_the_rise_of_terror_is_measured_by_following_the_advice(shared):
    corpus, terms = shared / "dated/state-of-the-union.jsonl.gz", ["terror*", "welfare"]
    first = measure(corpus, "usage", terms=terms)
    assert sentences(first, "usage")["no_sources"] == (
        "No change in frequency or sentiment was tested for “terror*” or “welfare”, because nothing says "
        "which documents belong together. Name a field that does, with 26 values or more, as "
        "--source-field. If each document stands alone, give --source-field id."
    )
    assert (
        first.tables["usage_frequency"].query("unit == 'terror*' and 2000 <= year < 2010")["mentions"].sum()
        == 171
    )
    assert first.facts["usage"]["period_years"] == {"published": 10}

    assert label_faults(figure(first, "usage_frequency")) == []
    results = measure(corpus, "usage", terms=terms, source_field=first.facts["usage"]["source_field"])
    assert sentences(results, "usage")["frequency"] == (
        "The term “terror*” grew more frequent from 1913 to 2026. The estimated change is 34% of the "
        "term's average rate each decade. The 95% interval runs from 25% to 43%. That estimate dates "
        "each document by its stated year of publication. We found no clear trend in the frequency of "
        "“welfare” from 1913 to 2026. We measured that in 68 English documents. The estimated change "
        "is 0% of the term's average rate each decade. The 95% interval runs from −7% to 8%. That "
        "estimate dates each document by its stated year of publication."
    )
    assert results.tables["usage_form_slopes"]["finding"].any()
    assert "form_shift" not in [each.kind for each in results.findings]


@pytest.mark.parametrize(
    ("terms", "message"), [([], "Name one with --term"), (["heron"], "one of the terms")]
)
def test_a_baseline_needs_another_word_to_compare_with(tmp_path, terms, message):
    corpus, _ = corpus_of(tmp_path, lambda *_: "A heron.")
    with pytest.raises(ccaudit.InputError, match=message):
        measure(corpus, "usage", terms=terms, baselines=["heron"])
