"""What a collection writes, against the fates planted in the made-up crawl."""

import json

import pandas as pd
import pytest

import ccaudit
from ccaudit_core.filters.reasons import DESCRIPTIONS
from ccaudit_core.filters.study import GATE_REASONS
from tests.support.crawl_replica import table


@pytest.fixture(scope="module")
def ledger(clean):
    return table(clean).query("year == 2019").set_index("url")


def funnel(corpus, track, unit):
    rows = json.loads((corpus / "manifest.json").read_bytes())["funnel"]
    return {
        row["stage"]: row["count"]
        for row in rows
        if (row["track"], row["year"], row["unit"]) == (track, 2019, unit)
    }


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("https://menu.org/a", "term_not_in_main_text"),
        ("https://shop.org/a", "boilerplate_signature"),
        ("https://talk.org/forum/1", "url_denylist"),
        ("https://copy.org/a", "near_duplicate"),
        ("https://german.org/a", "main_text_not_english"),
        ("https://unlisted.org/a", "not_in_index"),
        ("https://thin.org/a", "no_substance"),
    ],
)
def test_each_removed_page_keeps_its_text_and_its_reason(ledger, url, reason):
    page = ledger.loc[url]
    assert reason in page["reasons"] and reason in page["judged"]
    assert page["raw_text"] and not page["in_study"]


def test_pages_that_fail_triage_are_not_fetched(ledger):
    assert ledger.loc[["https://shop.org/a", "https://talk.org/forum/1"], "extracted_text"].isna().all()


def test_the_study_holds_exactly_the_candidates_that_no_rule_of_the_study_removed(clean, ledger):
    reasons = json.loads((clean / "manifest.json").read_bytes())["reasons"]
    of_study = set(reasons[reasons.index("boilerplate_signature") :])
    unblamed = ledger["reasons"].map(of_study.isdisjoint) & ledger["candidate"]
    assert list(unblamed) == list(ledger["in_study"])
    assert ledger["in_study"].sum() == 3
    assert set(GATE_REASONS) < of_study and of_study <= DESCRIPTIONS.keys()


def test_background_pages_are_judged_by_c4_but_are_in_no_variant(ledger):
    plain = ledger.loc["https://plain.org/a"]
    assert plain["background"] and not plain["candidate"] and "blocklist" in plain["judged"]
    assert not plain[["in_noclean", "in_noblocklist", "in_en", "in_study"]].any()
    kept = ledger.loc["https://kept.org/a"]
    assert kept["in_noblocklist"] and not kept["in_en"] and list(kept["blocklist_entries"]) == ["family"]
    assert list(kept["tracks"]) == ["trend", "corpus"] and list(kept["study_groups"]) == ["adhd", "autism"]


def test_the_funnel_counts_hits_and_pages_apart(clean):
    losses = {"pending": 0, "not_in_index": 1, "page_failed": 0}
    stages = ["candidate", "triaged", "under_cap", "fetched", "validated", "english", "gated", "kept"]
    assert (
        funnel(clean, "corpus", "hits")
        == dict(zip(stages, [14, 12, 10, 9, 8, 7, 6, 4], strict=True)) | losses
    )
    assert (
        funnel(clean, "corpus", "pages")
        == dict(zip(stages, [12, 10, 8, 7, 6, 5, 4, 3], strict=True)) | losses
    )
    assert funnel(clean, "trend", "records") == {"scanned": 14, "long_enough": 13}


def test_trend_rates_have_one_capped_row_per_key_with_the_uncapped_beside_it(clean, ledger):
    rates = pd.read_csv(clean / "trend_rates.csv")
    assert not rates.duplicated(
        ["year", "aggregation_level", "term_role", "term_group", "matched_term"]
    ).any()
    row = rates.query("year == 2019 and matched_term == 'sadness'").iloc[0]
    counts = ["candidate_hits", "validated_hits_wet", "validated_hits_warc", "validated_hits_warc_uncapped"]
    assert list(row[[*counts, "missing_hits"]]) == [5, 3, 2, 4, 1]
    tokens = ledger["raw_text"].map(lambda text: len(text.split())).drop("https://short.org/a")
    assert row["tokens_minlen"] == tokens.sum()
    assert row["english_tokens_minlen_estimate"] == tokens.drop("https://german.org/a").sum()
    assert row["validated_hits_warc_per_million_minlen_tokens"] == pytest.approx(2e6 / tokens.sum())
    assert row["warc_over_wet_validation_rate"] == pytest.approx(2 / 3)
    assert list(rates.query("year == 2019 and aggregation_level == 'all'")["candidate_hits"]) == [14]


def test_a_copy_of_an_earlier_years_page_is_marked_but_kept(clean):
    documents = pd.read_parquet(clean / "corpus_documents.parquet")
    first, second = documents.query("url == 'https://kept.org/a'").to_dict("records")
    assert (first["copy_of_earlier_year"], second["copy_of_earlier_year"]) == (False, True)
    assert first["dedup_cluster_id"] == second["dedup_cluster_id"] == first["doc_id"] != second["doc_id"]
    assert (first["matched_terms"], first["published_ts"]) == ("adhd|autism", "2019-01-05")
    assert "\n" in first["extracted_text"]
    assert first["ledger_id"] in set(pd.read_parquet(clean / first["source_corpus_path"])["id"])


def test_mention_offsets_point_into_the_documents(clean):
    texts = pd.read_parquet(clean / "corpus_documents.parquet").set_index("doc_id")["extracted_text"]
    mentions = pd.read_parquet(clean / "mentions.parquet")
    assert set(mentions["doc_id"]) == set(texts.index)
    for each in mentions.itertuples():
        assert texts[each.doc_id][each.mention_start_char : each.mention_end_char] == each.matched_text


def test_publication_years_are_counted_by_page(clean):
    status = pd.read_csv(clean / "publication_status.csv").query("track == 'trend' and year == 2019").iloc[0]
    assert list(status[["before_window", "in_window", "missing_or_unparseable"]]) == [2, 6, 0]


def test_summaries_name_single_rules_and_missing_pages(clean):
    rules = pd.read_csv(clean / "collection/rule_summary.csv").query("track == 'corpus'").set_index("rule")
    assert list(rules.loc["url:forum", ["group", "removed_hits"]]) == ["adhd", 1]
    assert list(pd.read_csv(clean / "collection/missing_pages.csv")["url"]) == ["https://unlisted.org/a"]
    batches = json.loads((clean / "collection/batches.json").read_bytes())
    assert [len(batch["inputs"]) for batch in batches] == [3, 3, 2, 2]


def test_samples_are_not_padded_and_hold_no_formula(clean):
    samples = pd.read_csv(clean / "collection/samples.csv")
    removed = samples.query("track == 'corpus' and stage == 'triaged' and verdict == 'removed'")
    assert sorted(removed["rules"]) == ["signature:add to cart", "url:forum"]
    assert (
        samples["context"].str.startswith("'=1+1").any() and not samples["context"].str.startswith("=").any()
    )


def test_the_manifest_holds_the_study_and_warnings_but_no_local_path(clean, crawl):
    text = (clean / "manifest.json").read_text(encoding="utf-8")
    manifest = json.loads(text)
    collection = manifest["collection"]
    assert collection["study"]["triage"]["domain_cap"] == 2 and not collection["common_crawl"]
    assert {"trafilatura", "htmldate", "datatrove", "py3langid", "tldextract"} <= manifest["libraries"].keys()
    assert [(row["documents"], row["status"]) for row in collection["yield"][:2]] == [(1, "short")] * 2
    assert any("the index lacks 1 of" in warning for warning in collection["warnings"])
    assert crawl.parent.name not in text


def test_status_shows_yield_against_the_target(clean):
    row = str(ccaudit.status(clean)).splitlines()[2].split("  ")
    assert [cell.strip() for cell in row if cell] == [
        *("2019", "CC-MAIN-2019-18", "3 of 3", "3 of 3", "1 of 1,000", "1 of 1,000", "done, short")
    ]
