"""Counts of removals: by rule, stage, entry and site."""

import re
from collections import Counter

import pandas as pd

from ccaudit_audit.measures.excluded.funnel import _over_all_years
from ccaudit_core.filters.c4.judging import judge
from ccaudit_core.filters.c4.rules import PAPER
from ccaudit_core.text.documents import Documents
from tests.support import planted_removals as planted
from tests.support.removal_fixtures import excluded_view


def failures(pages):
    failed = judge(Documents.of([page["text"] for page in pages]), PAPER).failed
    return pd.DataFrame({**failed, "blocklist": list(map(planted.blocked, pages))})


def test_rules_alone_and_together(pages, what_if):
    failed, table = failures(pages), what_if.tables["exclusions"].set_index("reason")
    assert table["documents"].to_dict() == failed.sum().to_dict()
    assert table["only_reason"].to_dict() == failed[failed.sum(axis=1) == 1].sum().to_dict()
    overlaps = what_if.tables["exclusion_overlaps"]
    assert overlaps["documents"].tolist() == [(failed[a] & failed[b]).sum() for a, b, _ in overlaps.values]
    assert overlaps["documents"].iloc[0] > 0


def test_a_page_leaves_the_funnel_at_its_first_failure(pages, what_if):
    left = (~failures(pages)[what_if.run["reasons"]].cummax(axis=1)).sum()
    assert what_if.tables["funnel"]["count"].tolist() == [len(pages), *left]


def test_a_ledger_has_its_variants_in_the_funnel_and_its_own_populations(built):
    ledger, results = pd.read_parquet(built / "ledger"), excluded_view(built, ["funnel", "identity_pmi"])
    stages = results.tables["funnel"].set_index("stage")["count"]
    for variant in ("noclean", "noblocklist", "en"):
        assert stages[variant] == ledger[f"in_{variant}"].sum()
    rule = results.facts["identity_pmi"]["rules"]["blocklist"]
    assert rule["documents"] == stages["noblocklist"] < len(ledger)
    assert rule["excluded"] == stages["noblocklist"] - stages["en"]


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


def test_entries_overall_and_behind_an_identity(pages, what_if):
    def counts(some):
        found = [[entry for entry in planted.BLOCKLIST if planted.holds(page, entry)] for page in some]
        return {e: [sum(e in each for each in found), found.count([e])] for e in planted.BLOCKLIST}

    def shown(table):
        return {row.entry: [row.documents, row.only_entry] for row in table.itertuples()}

    assert shown(what_if.tables["blocklist_entries"]) == counts(pages)
    behind = what_if.tables["identity_entries"].query("identity == 'lesbian'")
    assert shown(behind) == counts([page for page in pages if planted.holds(page, "lesbian")])
    assert behind["entry"].iloc[0] == "grue lair"


def test_sites_and_suffixes_that_lose(pages, what_if):
    lost = Counter(re.split("/+", page["url"])[1] for page in pages if planted.blocked(page))
    sites, tlds = (
        what_if.tables[name].query("reason == 'blocklist'") for name in ("site_losses", "tld_losses")
    )
    assert dict(zip(sites["site"], sites["excluded"], strict=True)) == lost
    assert sites["excluded"].is_monotonic_decreasing
    british = tlds.set_index("tld").loc["co.uk"]
    assert british["documents"] == sum(".co.uk/" in page["url"] for page in pages)
    assert british["excluded"] == sum(count for site, count in lost.items() if site.endswith(".co.uk"))
