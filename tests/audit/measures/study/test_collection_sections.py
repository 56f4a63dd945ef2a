"""The sections on a collection, against plain counts of the demo's ledger and its planted answers."""

import pandas as pd
import pytest

import ccaudit
from ccaudit_audit.measures.study import group_topics, publication_years
from ccaudit_audit.render.gallery import chart, figure, figure_names
from tests.support.corpora import measure
from tests.support.crawl_replica import table
from tests.support.legibility import label_faults
from tests.support.page_material import COLLECTION_SECTIONS


@pytest.fixture(scope="module")
def tables(demo_datasheet):
    return demo_datasheet[0].tables


@pytest.fixture(scope="module")
def pages(demo_corpus):
    return pd.read_parquet(demo_corpus / "ledger")


def holding(column, *values):
    return column.map(lambda held: any(value in held for value in values))


def test_the_trend_agrees_with_the_rates_that_collect_wrote(demo_corpus, demo_datasheet):
    keys = ["year", "aggregation_level", "term_role", "term_group", "matched_term"]
    written = pd.read_csv(demo_corpus / "trend_rates.csv").set_index(keys).sort_index()
    trend = pd.read_csv(demo_datasheet[1] / "tables" / "trend.csv").set_index(keys).sort_index()
    capped, uncapped = trend[trend["capped"]], trend[~trend["capped"]]
    shared = [name for name in capped if name in written and name != "missing_hits"]
    assert len(shared) > 20
    pd.testing.assert_frame_equal(capped[shared], written[shared], rtol=1e-5)
    assert list(uncapped["validated_hits_warc"]) == list(written["validated_hits_warc_uncapped"])
    assert uncapped["validated_hits_warc"].sum() > capped["validated_hits_warc"].sum()
    assert list(written["primary_rate"]) == pytest.approx(
        list(uncapped["validated_hits_warc_per_million_minlen_tokens"]), rel=1e-5
    )
    rates = trend["validated_hits_warc_per_million_minlen_tokens"]
    assert rates.between(trend["low"], trend["high"]).all()


def test_each_denominator_of_a_series_is_what_the_totals_say(tables):
    totals = tables["trend"].query("year == 2022 and capped and aggregation_level == 'term_group'")
    adhd, baseline = (totals[totals["term_group"] == name].iloc[0] for name in ("adhd", "baseline_negative"))
    series = tables["trend_series"].query("year == 2022 and capped and unit == 'adhd' and stage == 'triaged'")
    series = series[series["counted"] == "hits"]
    assert dict(zip(series["denominator"], series["rate"], strict=True)) == pytest.approx(
        {
            "tokens": adhd["validated_hits_wet_per_million_minlen_tokens"],
            "english_tokens": adhd["validated_hits_wet_per_million_english_tokens"],
            "baseline_hits": adhd["validated_hits_wet"] / baseline["validated_hits_wet"],
        }
    )


def test_a_page_with_two_terms_of_a_group_is_two_hits_and_one_page(tables, demo_corpus):
    hits = table(demo_corpus, "hits").query("track == 'trend' and group == 'autism' and year == 2022")
    series = tables["trend_series"].query("unit == 'autism' and year == 2022 and stage == 'candidate'")
    counts = dict(zip(series["counted"], series["hits"], strict=True))
    assert (
        counts == {"hits": len(hits), "pages": hits["record"].nunique()} and counts["pages"] < counts["hits"]
    )


def test_groups_are_counted_apart_and_together(tables, pages):
    kept, groups = pages[pages["in_study"]], tables["term_groups"].set_index("group")
    targets = holding(kept["study_groups"], "adhd", "autism")
    members = {
        "adhd": holding(kept["study_groups"], "adhd"),
        "any target": targets,
        "baseline only": ~targets,
    }
    for name, rows in ((name, kept[mask]) for name, mask in members.items()):
        assert groups.loc[name, "documents"] == len(rows)
        assert groups.loc[name, "bytes"] == len("".join(rows["extracted_text"]).encode())
        assert groups.loc[name, "sites"] == rows["url"].str.split("/").str[2].nunique()
        assert groups.loc[name, "stated_date_share"] == (rows["published_source"] == "stated").mean()
    assert groups.loc["adhd", "documents"] == tables["yields"].query("group == 'adhd'")["documents"].sum()


def test_publication_years_count_each_validated_page_once(tables, pages):
    validated = pages[holding(pages["judged"], "term_not_in_main_text")].query("year == 2014")
    validated = validated[~holding(validated["reasons"], "term_not_in_main_text")]
    row = tables["publication_status"].query("headline and year == 2014").iloc[0]
    assert row["pages"] == len(validated)
    stated = validated[validated["published_source"] == "stated"]
    assert row["before_window"] == (stated["published"] < "2014").sum()
    assert row["before_window"] + row["in_window"] + row["after_window"] == len(stated) == row["stated"]
    assert row["missing_or_unparseable"] == validated["published"].isna().sum()


def test_with_no_stated_date_there_is_no_share_of_them(demo_corpus, monkeypatch):
    none_stated = publication_years._PAGES.replace("= 'stated'", "= 'never'")
    monkeypatch.setattr(publication_years, "_PAGES", none_stated)
    facts = measure(demo_corpus, "publication_years").facts["publication_years"]
    assert (facts["stated"], facts["earlier_year_share_of_stated"]) == (0, None)


def test_a_triage_rule_counts_each_hit_once_whatever_its_tracks(tables, pages):
    hits = pages.loc[pages["url"].str.contains("/forum/"), "matched_terms"].map(len).sum()
    assert tables["triage_rules"].set_index("rule").loc["url:forum", "hits"] == hits > 0


def test_removal_rates_are_those_of_the_ledger_background_pages_included(tables, pages):
    rates = tables["group_removal_rates"].set_index(["reason", "group"])[["documents", "excluded"]]
    english = pages[~holding(pages["reasons"], "language") & (pages["raw_text"].str.len() >= 500)]
    background = english[english["background"] & ~holding(english["term_groups"], "adhd", "autism")]
    failed = holding(background["reasons"], "blocklist", "lorem_ipsum", "too_few_sentences")
    assert not background["candidate"].all()
    assert list(rates.loc["any_c4_rule", "background"]) == [len(background), failed.sum()]
    autism = pages[holding(pages["term_groups"], "autism")]
    lost = ~holding(autism["study_groups"], "autism")
    assert list(rates.loc["any_study_stage", "autism"]) == [len(autism), lost.sum()]


def test_the_entry_planted_among_adhd_pages_is_found_and_autism_is_left_alone(tables):
    blocklist = tables["group_removal_ratios"].query("reason == 'blocklist'")
    assert list(blocklist.query("group == 'adhd'")["finding"]) == ["more", "more"]
    assert list(blocklist.query("group == 'autism'")["finding"]) == ["", ""]


def test_one_group_alone_keeps_its_comparisons(demo_corpus, tables):
    alone = ccaudit.datasheet(demo_corpus, None, group="adhd", sections=COLLECTION_SECTIONS, workers=1).tables
    assert set(alone["yields"]["group"]) == set(alone["publication_status"]["term_group"]) == {"adhd"}
    assert set(alone["trend_slopes"]["unit"]) == {"adhd", "frustration", "sadness", "loneliness"}
    together = tables["group_removal_ratios"].query("group == 'adhd'")
    assert list(alone["group_removal_ratios"]["other_documents"]) == list(together["other_documents"])


def test_figures_are_legible(demo_datasheet):
    results, _ = demo_datasheet
    names = [name for name in figure_names(results) if chart(results, name)]
    assert " ".join(names) == (
        "group_removal_ratios group_topics publication_status term_group_years trend_against_baseline "
        "trend_choices trend_rates trend_retention trend_terms triage_rules usage_changes usage_forms "
        "usage_overview usage_sentiment usage_sentiment_second_date variant_sizes yields"
    )
    assert {name: label_faults(figure(results, name)) for name in names} == {name: [] for name in names}


def test_another_corpus_has_none_of_these_sections():
    results = ccaudit.datasheet(
        pd.DataFrame({"text": ["A page."]}), None, sections=COLLECTION_SECTIONS, workers=1
    )
    assert list(results.sections) == ["overview"]


def test_topics_by_year_are_those_of_each_groups_documents(tables):
    topics = tables["group_topics"].query("dated_by == 'captured'").groupby(["group", "year"])
    sizes = tables["term_group_years"].set_index(["group", "year"])["documents"]
    assert topics["documents"].sum().to_dict() == sizes[list(topics.groups)].to_dict()
    assert topics["share"].sum().tolist() == pytest.approx([1] * len(topics))


def test_a_planted_change_of_topic_is_measured():
    rows = [(2014, "Health" if n < 80 else "Games", n) for n in range(100)]
    rows += [(2024, "Health" if n < 30 else "Games", n + 100) for n in range(100)]
    own = pd.DataFrame(rows, columns=["captured", "topic", "site_group"]).assign(documents=1)
    _, health = group_topics._shifts("adhd", own)
    assert (health["from_year"], health["early_share"], health["late_share"]) == (2024, 0.8, 0.3)
    assert health["low"] < -0.5 < health["high"] < 0 and health["p_value"] < 0.001
