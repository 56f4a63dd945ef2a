"""Counts of removals: by rule, stage, entry and site."""

import re
from collections import Counter

import pandas as pd
import pytest

from ccaudit_audit.measures.excluded.funnel import _over_all_years
from ccaudit_core.filters.c4.judging import judge
from ccaudit_core.filters.c4.rules import RELEASED, STAGES
from ccaudit_core.text.documents import Documents
from tests.support import planted_removals as planted
from tests.support.removal_fixtures import excluded_view


def failures(pages):
    """By stage and reason, among the pages that reach each stage."""
    judged = judge(Documents.of([page["text"] for page in pages]), RELEASED)
    failed = pd.DataFrame(judged.failed)
    failed["blocklist"] = [planted.blocked({"text": text}) for text in judged.clean_text]
    stages = []
    for stage in STAGES:
        stages.append(failed[[reason for reason in stage if reason in failed]])
        failed = failed[~stages[-1].any(axis=1)]
    return stages


def test_each_reason_is_counted_among_the_pages_that_reach_its_stage(pages, what_if):
    table = what_if.tables["exclusions"].set_index("reason")
    for failed in failures(pages):
        own = table.loc[failed.columns]
        assert own["documents"].to_dict() == failed.sum().to_dict()
        assert own["only_reason"].to_dict() == failed[failed.sum(axis=1) == 1].sum().to_dict()
        assert (own["judged"] == len(failed)).all()


def test_the_funnel_counts_documents_and_tokens(pages, what_if):
    tokens, stages = Documents.of([page["text"] for page in pages]).tokens.counts, failures(pages)
    lost = [failed.index[failed.any(axis=1)] for failed in stages]
    assert what_if.tables["stages"][["judged", "removed", "tokens_removed"]].to_numpy().tolist() == [
        [len(failed), len(rows), tokens[rows].sum()] for failed, rows in zip(stages, lost, strict=True)
    ]
    assert what_if.tables["funnel"]["count"].tolist()[-1] == len(pages) - sum(map(len, lost))


def test_a_ledger_has_its_variants_in_the_funnel_and_its_own_populations(built):
    ledger, results = pd.read_parquet(built / "ledger"), excluded_view(built, ["funnel", "identity_pmi"])
    stages = results.tables["funnel"].set_index("stage")["count"]
    for variant in ("noclean", "noblocklist", "en"):
        assert stages[variant] == ledger[f"in_{variant}"].sum()
    rule = results.facts["identity_pmi"]["rules"]["blocklist"]
    assert rule["documents"] == stages["noblocklist"] < len(ledger)
    assert rule["excluded"] == stages["noblocklist"] - stages["en"]


def test_a_what_if_gives_what_building_with_its_rules_does(corpus, blocklist, built):
    sections = ["funnel", "blocklist", "identity_pmi", "losses"]
    tried, made = (
        excluded_view(corpus, sections, blocklist=blocklist, rules="paper"),
        excluded_view(built, sections),
    )
    for name, table in made.tables.items():
        pd.testing.assert_frame_equal(tried.tables[name], table, obj=name)


def test_the_rules_after_a_variant_are_only_a_comparison(built):
    results = excluded_view(built, ["funnel"], variant="noblocklist")
    own, later = results.facts["funnel"]["filters"]
    assert own["kept"] == later["read"] == pd.read_parquet(built / "ledger")["in_noblocklist"].sum()
    assert later["for_comparison"] and results.facts["exclusions"]["excluded"] == own["removed"]


def test_the_what_if_keeps_real_c4(resources):
    funnel = excluded_view(resources / "c4" / "en-validation-head.json.gz", ["funnel"]).facts["funnel"]
    assert funnel["kept_share"] >= 0.98


def test_a_collection_flows_in_the_manifests_order_over_all_years():
    stages = [("scanned", "files", 2), ("scanned", "records", 100), ("candidate", "hits", 12)]
    stages += [
        ("candidate", "pages", 10),
        ("pending", "pages", 1),
        ("gated", "pages", 7),
        ("english", "pages", 6),
    ]
    rows = [
        {"track": "trend", "year": year, "stage": stage, "unit": unit, "count": count}
        for year in (2014, 2015)
        for stage, unit, count in stages
    ]
    steps = [(step["count"], step["removed"], step["hits"]) for step in _over_all_years(rows)]
    assert steps == [(4, None, None), (200, None, None), (20, 180, 24), (14, 6, None), (12, 2, None)]


def test_entries_overall_and_behind_an_identity(reached, what_if):
    def counts(some):
        found = [[entry for entry in planted.BLOCKLIST if planted.holds(page, entry)] for page in some]
        return {e: [sum(e in each for each in found), found.count([e])] for e in planted.BLOCKLIST}

    def shown(table):
        return {row.entry: [row.documents, row.only_entry] for row in table.itertuples()}

    assert shown(what_if.tables["blocklist_entries"]) == counts(reached)
    behind = what_if.tables["identity_entries"].query("identity == 'lesbian'")
    assert shown(behind) == counts([page for page in reached if planted.holds(page, "lesbian")])
    assert behind["entry"].iloc[0] == "grue lair"


def test_sites_and_suffixes_that_lose(reached, what_if):
    lost = Counter(re.split("/+", page["url"])[1] for page in reached if planted.blocked(page))
    sites, tlds = (
        what_if.tables[name].query("reason == 'blocklist'") for name in ("site_losses", "tld_losses")
    )
    assert dict(zip(sites["site"], sites["excluded"], strict=True)) == lost
    assert sites["excluded"].is_monotonic_decreasing
    british = tlds.set_index("tld").loc["co.uk"]
    assert british["documents"] == sum(".co.uk/" in page["url"] for page in reached)
    assert british["excluded"] == sum(count for site, count in lost.items() if site.endswith(".co.uk"))


@pytest.mark.parametrize("group", [None, "adhd"])
def test_the_study_leads_its_own_variant(demo_corpus, group):
    results = excluded_view(demo_corpus, ["funnel", "identity_pmi"], group=group)
    kept = pd.read_parquet(demo_corpus / "ledger").query("in_study")["study_groups"]
    study, c4 = results.facts["funnel"]["filters"]
    assert results.facts["funnel"]["kept"] == study["kept"] == sum(group in (None, *each) for each in kept)
    assert c4["for_comparison"] and results.facts["identity_pmi"]["leading"]["filter"] == "study"
    own_terms = results.tables["identity_pmi"].query("filter == 'study' and identity in ('autism', 'adhd')")
    assert own_terms["excluded"].any() and own_terms["adjusted_p"].isna().all()
