"""Each kind of finding about a collection, by its whole sentence. The rarer ones are planted in the demo."""

from dataclasses import replace
from types import SimpleNamespace

import pandas as pd
import pytest

import ccaudit
from ccaudit_audit.engine.results import Findings
from tests.support.outputs import body_sentences, listed, sentences

BASELINE = "Among pages that mention a comparison word instead, the rate is"
HOLDS = "Neither chance nor the pages' length is likely to explain this gap."
ONE_RULE_ON_AUTISM = (
    "One of the study's rules removes pages for the reason “term only outside the main text, as in a menu”. "
    f"That rule checked 202 pages on autism, and removed 78 of them (39%). {BASELINE} 0%. {HOLDS}"
)
UNSURE_ON_AUTISM = (
    f"All the study's filters together removed 153 of 252 pages on autism (61%). {BASELINE} 41%. "
    "The gap between 61% and 41% could be chance, since we made many such comparisons."
)


@pytest.fixture(scope="module")
def demo(demo_corpus, demo_datasheet):
    more = ccaudit.datasheet(demo_corpus, None, sections=["study_thresholds"], workers=1)
    return replace(demo_datasheet[0], sections={**demo_datasheet[0].sections, **more.sections})


def planted(results, section, facts=(), **columns):
    """One section, with some facts overwritten, and some columns of the tables that are named."""
    found = results.sections[section].findings
    tables = {name: table.assign(**columns.get(name, {})) for name, table in found.tables.items()}
    changed = replace(results.sections[section], findings=Findings(tables, {**found.facts, **dict(facts)}))
    return replace(results, sections={section: changed})


def said(results, section, facts=(), **columns):
    return sentences(planted(results, section, facts, **columns), section)


def roles(results, section, facts=(), **columns):
    return [(each.kind, each.weight.role) for each in planted(results, section, facts, **columns).findings]


def test_collection(demo):
    facts = {"pending_files": 3, "pending_pages": 7, "targets_short": 2, "short_share": 0.25}
    facts |= {"short_below": 6, "crawls": 1, "corpus_files": 90}
    assert said(demo, "collection", facts) == {
        "unfinished": (
            "The collection is unfinished: 3 files and 7 pages are still to be read. No count here "
            "includes them."
        ),
        "short": (
            "The collection is short of pages. A subject needs 6 documents in each year. Of 8 pairs of a "
            "subject and a year, 2 have fewer."
        ),
        "crawls_read": "The collection covers 1 of the study's 4 crawls. It read 120 files of their "
        "extracted text (WET files) for the trend, and 90 for the corpus.",
    }
    assert roles(demo, "collection", facts)[:2] == [("unfinished", "answer"), ("short", "shortfall")]
    assert roles(demo, "collection") == [("crawls_read", "detail")]


def test_term_groups(demo, demo_corpus):
    assert said(demo, "term_groups") == {
        "group_sizes": (
            "Of the 344 documents, 187 mention ADHD or autism. Of those, 112 mention ADHD and 99 mention "
            "autism. A document can mention more than one. The other 157 documents mention a comparison "
            "word instead."
        )
    }
    mostly = planted(demo, "term_groups", {"baseline_only_share": 0.9})
    assert sentences(mostly, "term_groups")["mostly_baseline"] == (
        "Figures for the whole corpus mostly describe other pages than the study's subject, since 90.0% "
        "hold only a baseline word."
    )
    assert [listed(demo_corpus, each) for each in mostly.findings] == [187, 157]


def test_publication_years(demo, demo_corpus):
    assert said(demo, "publication_years") == {
        "stated_dates": (
            "We checked 405 pages that state a date of publication, whether or not they were kept. Of "
            "those, 79.0% were published before the year in which they were fetched. That is the sample "
            "for the trend before the quality filters, in which 506 pages hold a term."
        )
    }
    assert listed(demo_corpus, *planted(demo, "publication_years").findings) == 405
    assert said(demo, "publication_years", {"too_few": True, "stated": 4}) == {
        "too_few": "With only 4 dated pages, there is too little for a finding."
    }


def test_thresholds(demo, demo_corpus):
    assert said(demo, "study_thresholds", {"steps_needing_pages": 2}) == {
        "largest_step": (
            "We tried a small change to each of the 42 thresholds in the study's filters. The threshold "
            "called “Yearly limit on pages per domain” made the most difference. Changing it from 50 to "
            "40 would remove up to 8 of the 112 documents on ADHD (7.1%)."
        ),
        "unfetched": "The whole effect of 2 looser steps is not known, since some of the pages were never "
        "fetched.",
    }
    assert listed(demo_corpus, planted(demo, "study_thresholds").findings[0]) == 112
    assert said(demo, "study_thresholds", {"largest": {"change": 0}})["no_step_matters"] == (
        "Among the fetched pages, no small change to one of the study's 42 thresholds would affect a "
        "subject with 30 documents or more."
    )
    thin = planted(demo, "study_thresholds", {"largest": None})
    thin.sections["study_thresholds"].findings.tables["study_threshold_trends"] = pd.DataFrame()
    assert sentences(thin, "study_thresholds") == {
        "no_large_group": "No target group has the 30 documents needed to say which threshold matters most.",
        "no_trends": "There is no trend to compare: that takes 3 years and 30 documents or hits of one "
        "group.",
    }


def test_the_demos_trends(demo, demo_corpus):
    assert said(demo, "trend") == {
        "trend": (
            "“ADHD” became commoner from 2014 to 2026. Each year, it gained about 97 mentions per million "
            "words. The 95% interval runs from 73 to 122. We cannot be sure that it rose faster than the "
            "study's comparison words did. The yearly change for “ADHD” is 9% of its average frequency. "
            "“ADHD” rose with or without the study's filters."
        ),
        "no_trend": (
            "We found no clear trend in how often “autism” was mentioned from 2014 to 2026. It seems to "
            "rise, but that could be chance. The study scanned 840 crawled pages to find these mentions. "
            "The estimated change each year is 7% of the term's average frequency. The 95% interval runs "
            "from −0.22% to 14%. Without the study's filters, the estimate points the other way."
        ),
        "direction_depends": "Whether “autism” rose or fell depends on what is counted: see its fitted "
        "change under each way of counting.",
    }
    assert roles(demo, "trend")[:2] == [("trend", "answer"), ("no_trend", "not_found")]
    pages = demo.tables["trend_series"].query("counted == 'pages' and stage == 'validated' and not capped")
    pages = pages.query("denominator == 'tokens'").groupby("unit")["hits"].sum()
    assert [listed(demo_corpus, each) for each in planted(demo, "trend").findings[:2]] == list(pages)


def test_two_trends_share_one_main_finding(demo):
    line = {"relative_slope": [0.09, -0.05], "low": [0.07, -0.08], "high": [0.11, -0.02]}
    checks = {"direction": [1, -1], "unfiltered_direction": 1, "baseline_direction": [None, -1]}
    both = {"trend_verdicts": line | checks | {"finding": True, "baseline_finding": [False, True]}}
    assert said(demo, "trend", **both)["trend"] == (
        "“ADHD” became commoner from 2014 to 2026. Each year, it gained about 96 mentions per million "
        "words. The 95% interval runs from 75 to 117. “autism” became rarer from 2014 to 2026. Each "
        "year, it lost about 72 mentions per million words. The 95% interval runs from 29 to 115. "
        "That change shows only after the study's filters. The term fell behind the study's "
        "comparison words. The yearly change for “ADHD” is 9% of its average frequency. The yearly "
        "change for “autism” is 5% of its average frequency. “ADHD” rose with or without the study's "
        "filters."
    )
    assert roles(demo, "trend", **both)[:2] == [("trend", "answer"), ("direction_depends", "detail")]


def test_a_study_without_trends_still_gets_an_answer(demo):
    none = {"trend_verdicts": {"finding": False, "baseline_finding": True, "too_few": [False, True]}}
    worded = said(demo, "trend", **none)
    assert worded["no_trend"] == (
        "We found no clear trend in how often “ADHD” was mentioned from 2014 to 2026. It seems to "
        "rise, but that could be chance. The study scanned 840 crawled pages to find these mentions. "
        "The estimated change each year is 9% of the term's average frequency. The 95% interval runs "
        "from 7% to 11%. The term gained on the study's comparison words."
    )
    assert worded["too_rare"] == "Too few of the 840 pages scanned mention “autism” to show a trend."
    assert roles(demo, "trend", **none)[:2] == [("no_trend", "answer"), ("too_rare", "detail")]
    assert roles(demo, "trend", trend_verdicts={"too_few": True})[0] == ("too_rare", "answer")


def test_a_pilots_trend(demo):
    assert said(demo, "trend", {"years": 2, "missing_hits": 5, "triaged_hits": 70, "fewest_files": 3}) == {
        "too_few_years": "The rates cover 2 years, which is too few for a trend.",
        "missing": "The rates may be too low. For 5 of the 70 hits that passed the first filter, the page "
        "could not be fetched or read.",
        "few_files": "A year needs 26 WET files for an interval, and the thinnest year has 3 files.",
    }


def test_the_demos_usage(demo, demo_corpus):
    worded = said(demo, "usage")
    assert worded["sentiment"] == (
        "The text around “autism” may have grown more positive from 2015 to 2026, relative to the "
        "text around “frustration”, “sadness” and “loneliness”. When we date each document by its "
        "crawl year, the change is clear. When we use the stated year of publication, the change "
        "could be chance. The estimated relative change in the words' average rating is 1.67 points a "
        "decade. The 95% interval runs from 0.06 to 3.28. Ratings range from −3.9 to 3.4. That "
        "change could be chance, because we ran many tests. That estimate dates each document by its "
        "stated year of publication. Using the crawl year instead gives a change of 2.25 points a "
        "decade. We found no clear trend in the tone of the text around “ADHD” from 2014 to 2026. We "
        "measured that in 84 English documents, relative to the text around “frustration”, “sadness” "
        "and “loneliness”. The estimated relative change in the words' average rating is −0.19 points "
        "a decade. The 95% interval runs from −1.21 to 0.83. Ratings range from −3.9 to 3.4. That "
        "estimate dates each document by its stated year of publication. Using the crawl year instead "
        "gives a change of −0.16 points a decade."
    )
    assert worded["form_shift"] == (
        "The study compares several wordings for autism. Among those, “autistic people” gained ground "
        "from 2015 to 2026. Its share rose by 58 percentage points a decade. That estimate dates "
        "each document by its stated year of publication."
    )
    assert worded["no_arousal"] == (
        "Intensity was not measured, since no word list here rates arousal. Download NRC-VAD from Saif "
        "Mohammad's site, or the norms of Warriner et al. (2013) from their paper's supplement, and give "
        "the file as --lexicon."
    )
    assert (
        worded["dated"] == "Only 711 of the 994 mentions have a stated year of publication from 2014 to 2026."
    )
    found = planted(demo, "usage").findings[:3]
    assert [(each.kind, each.weight.role) for each in found] == [
        ("sentiment", "answer"),
        ("form_shift", "answer"),
        ("sentiment", "not_found"),
    ]
    assert [listed(demo_corpus, each) for each in found] == [each.population.size for each in found]


def test_usage_that_could_not_be_tested(demo):
    untested = {"adjusted_p_value": None, "finding": False, "low": None, "disagrees": False}
    worded = said(demo, "usage", {"never_mentioned": ["adhd"]}, usage_sensitivity=untested)
    assert worded["not_mentioned"] == "No dated English document mentions “ADHD”."
    assert worded["untested"] == (
        "We could not test for a change in sentiment for “ADHD” or “autism”, by stated year of "
        "publication. A test needs three years, and 26 sites or sources with varied rated words near "
        "the term. It needs as many for the comparison words."
    )


def test_the_demos_removals(demo, demo_corpus):
    blocklist = (
        "One of C4's rules removes pages for the reason “blocklist”. "
        "That rule checked 156 pages on ADHD, and would remove 60 of them (38%)."
    )
    assert said(demo, "group_removals") == {
        "unsure_gap": UNSURE_ON_AUTISM,
        "no_gap": "All the study's filters together removed 67 of 179 pages on ADHD (37%). "
        f"{BASELINE} 41%. Chance or the pages' length could explain this gap.",
        "gap": f"{ONE_RULE_ON_AUTISM} "
        f"The study's quality rules removed 4 of 104 pages on autism (4%). {BASELINE} 20%. {HOLDS} "
        f"C4's rules would remove 83 of 179 pages on ADHD (46%). {BASELINE} 15%. {HOLDS} "
        f"{blocklist} {BASELINE} 13%. {HOLDS} "
        f"{blocklist} Among pages drawn at random, the rate is 19%. {HOLDS}",
    }
    found = planted(demo, "group_removals").findings
    assert [listed(demo_corpus, each) for each in found[:-1]] == [78, 153, 67, 4, 83, 60]


def test_one_applied_rule_with_a_clear_gap_is_in_the_body_though_all_together_have_none(demo):
    assert body_sentences(planted(demo, "group_removals")) == [ONE_RULE_ON_AUTISM, UNSURE_ON_AUTISM]
    # The blocklist has a clear gap too, but it is only a what-if.
    ratios = demo.tables["group_removal_ratios"]
    only_c4 = {"finding": ratios["finding"].where(ratios["rules"] == "c4", "")}
    shown = body_sentences(planted(demo, "group_removals", group_removal_ratios=only_c4))
    assert [each.partition(" removed ")[0] for each in shown] == ["All the study's filters together"] * 2


def test_the_rules_that_made_the_variant_lead(demo):
    chief = planted(replace(demo, run={**demo.run, "variant": "en"}), "group_removals")
    assert sentences(chief, "group_removals")["gap"].startswith("C4's rules removed 83 of 179 pages on ADHD")
    assert (chief.findings[0].weight.role, round(chief.findings[0].weight.size, 2)) == ("uneven", 1.37)


def test_removals_that_show_nothing(demo):
    unsure = {"finding": "", "adjusted_low": 0.5, "adjusted_high": 2.0}
    assert said(demo, "group_removals", group_removal_ratios=unsure)["none_shown"] == (
        "All the study's filters together did not clearly remove the study's subject more often than "
        "the 264 pages that mention a comparison word instead. Pages on autism could be removed 0.5 "
        "to 2.0 times as often. Pages on ADHD could be removed 0.5 to 2.0 times as often."
    )
    untested = {"group_removal_ratios": unsure | {"adjusted_p": None}}
    assert said(demo, "group_removals", {"subjects": ["adhd"]}, **untested) == {
        "untested": (
            "All the study's filters together removed 67 of 179 pages on ADHD (37%). Among pages that "
            "mention a comparison word instead, the rate is 41%. There are too few pages or sites for a "
            "test."
        )
    }


@pytest.mark.parametrize(
    ("section", "table", "rows"),
    [
        ("collection", "yields", "year == 2018 and group == 'autism'"),
        ("term_groups", "documents_by_year", "year == '2022'"),
        ("term_groups", "term_groups", "group == 'adhd'"),
        ("term_groups", "term_group_sites", "index == 0"),
        ("publication_years", "publication_status", "headline and year == 2018"),
        ("group_removals", "group_removal_ratios", "group == 'adhd' and reason == 'any_study_stage'"),
    ],
)
def test_a_cells_search_lists_its_documents(demo, demo_corpus, section, table, rows):
    [row] = demo.tables[table].query(rows).to_dict("records")
    searches = demo.sections[section].searches(table, row)
    counts = {name: listed(demo_corpus, SimpleNamespace(search=each)) for name, each in searches.items()}
    assert counts and counts == {name: row[name] for name in searches}


def test_topics_by_year(demo):
    row = {"group": "adhd", "topic": "Health", "from_year": 2019, "early_share": 0.6, "late_share": 0.3}
    row |= {"difference": -0.3, "low": -0.4, "high": -0.2}
    assert said(demo, "group_topics", group_topic_shifts=row | {"p_value": 0.01}) == {
        "shifted": (
            "The topics of the ADHD pages changed. Before 2019, 60% of those pages were about Health. In "
            "later crawls, 30% were. A change in how the term is used may only reflect this change of "
            "topic."
        )
    }
    assert said(demo, "group_topics", group_topic_shifts=row | {"p_value": 0.2}) == {
        "no_shift": "We found no change in the topics of the ADHD pages from the earlier crawls to the "
        "later. One of up to 40 points could have been missed."
    }
