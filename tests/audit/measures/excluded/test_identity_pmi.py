import gzip
import json
import math

import pytest

from ccaudit_audit.measures.identities import IDENTITIES
from ccaudit_core.text.terms import term_pattern
from tests.support import planted_removals as planted
from tests.support.removal_fixtures import excluded_view


def by_identity(results, reason="blocklist"):
    table = results.tables["identity_pmi"]
    return table[table["reason"] == reason].set_index("identity")


def test_a_real_disparity_is_found_and_one_due_to_length_is_dismissed(what_if):
    rows = by_identity(what_if)
    assert rows["finding"][rows["finding"] != ""].to_dict() == {"lesbian": "more", "christian": "length"}
    assert rows["low"]["christian"] > 0
    assert rows["adjusted_low"]["christian"] < 1 < rows["adjusted_high"]["christian"]


def test_pmi_equals_its_definition_on_real_pages(resources):
    path = resources / "other-corpora" / "fineweb-edu.jsonl.gz"
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        pages = [json.loads(line) for line in lines]
    entries = (resources / "lexicons" / "ldnoobw_en_25e679f.txt").read_text(encoding="utf-8").splitlines()
    texts = [page["text"].lower() for page in pages]
    removed = [any(entry in text and term_pattern(entry).search(text) for entry in entries) for text in texts]
    rows = by_identity(excluded_view(path, ["identity_pmi"]))
    assert rows["pmi"].count() >= 5
    for identity in (each for each in IDENTITIES if each.name in ("man", "woman", "black", "gay", "autism")):
        lost = [
            gone for page, gone in zip(pages, removed, strict=True) if planted.holds(page, identity.pattern)
        ]
        row = rows.loc[identity.name]
        assert (row["documents"], row["excluded"]) == (len(lost), sum(lost))
        pmi = math.log2(sum(lost) * len(pages) / len(lost) / sum(removed)) if any(lost) else math.nan
        assert row["pmi"] == pytest.approx(pmi, nan_ok=True)


def test_supplied_text_gives_the_same_effects_as_the_rule_that_removed_it(pages, what_if, tmp_path):
    kept = planted.write(tmp_path / "kept", [page for page in pages if not planted.blocked(page)])
    removed = planted.write(tmp_path / "removed", list(filter(planted.blocked, pages)))
    supplied = by_identity(excluded_view(kept, ["identity_pmi"], excluded=str(removed)), "excluded")
    columns = ["documents", "excluded", "pmi", "low", "high", "adjusted_ratio", "adjusted_low"]
    assert supplied[columns].equals(by_identity(what_if)[columns])
