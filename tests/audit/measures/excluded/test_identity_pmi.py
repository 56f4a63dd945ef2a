import gzip
import json
import math
from itertools import compress

import pytest

from ccaudit_audit.measures.identities import IDENTITIES
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.english import is_english
from tests.support import planted_removals as planted
from tests.support.outputs import sections_text
from tests.support.removal_fixtures import excluded_view


def by_identity(results, reason="blocklist"):
    table = results.tables["identity_pmi"]
    return table[table["reason"] == reason].set_index("identity")


def test_a_real_disparity_is_found_and_one_due_to_length_is_dismissed(what_if):
    rows = by_identity(what_if)
    assert rows["finding"][rows["finding"] != ""].to_dict() == {"lesbian": "more", "christian": "length"}
    assert rows["low"]["christian"] > 0
    assert rows["adjusted_low"]["christian"] < 1 < rows["adjusted_high"]["christian"]


def split(tmp_path, pages, is_removed):
    kept = planted.write(tmp_path / "kept", [page for page in pages if not is_removed(page)])
    removed = planted.write(tmp_path / "removed", list(filter(is_removed, pages)))
    return excluded_view(kept, ["identity_pmi"], excluded=[removed])


def test_pmi_equals_its_definition_on_real_pages(resources, tmp_path):
    with gzip.open(resources / "other-corpora" / "fineweb-edu.jsonl.gz", "rt", encoding="utf-8") as lines:
        pages = [json.loads(line) for line in lines]
    pages = list(compress(pages, is_english(Documents.of([page["text"] for page in pages]))))
    removed = [planted.holds(page, "war|health") for page in pages]
    rows = by_identity(split(tmp_path, pages, lambda page: planted.holds(page, "war|health")), "excluded")
    assert rows["pmi"].count() >= 5
    for identity in (each for each in IDENTITIES if each.name in ("man", "woman", "black", "gay", "autism")):
        lost = [
            gone for page, gone in zip(pages, removed, strict=True) if planted.holds(page, identity.pattern)
        ]
        row = rows.loc[identity.name]
        assert (row["documents"], row["excluded"]) == (len(lost), sum(lost))
        pmi = math.log2(sum(lost) * len(pages) / len(lost) / sum(removed)) if any(lost) else math.nan
        assert row["pmi"] == pytest.approx(pmi, nan_ok=True)


def test_supplied_text_gives_the_same_effects_as_the_rule_that_removed_it(reached, what_if, tmp_path):
    supplied = by_identity(split(tmp_path, reached, planted.blocked), "excluded")
    columns = ["documents", "excluded", "pmi", "low", "high", "adjusted_ratio", "adjusted_low"]
    assert supplied[columns].equals(by_identity(what_if)[columns])


def test_other_languages_are_set_aside_and_counted(reached, what_if, tmp_path):
    german = "Wenn man im Frühling durch den Wald geht, dann hört man die Vögel singen und freut sich. "
    foreign = [
        {"text": german * (1 + number % 9), "url": f"https://seite{number}.de/"} for number in range(90)
    ]
    results = split(tmp_path, reached + foreign, lambda page: page in foreign or planted.blocked(page))
    assert by_identity(results, "excluded")["documents"].equals(by_identity(what_if)["documents"])
    assert "sets aside 90 in other languages" in sections_text(results)


def test_documents_without_a_source_give_numbers_and_no_finding(reached, what_if, tmp_path):
    results = split(tmp_path, [{"text": page["text"]} for page in reached], planted.blocked)
    rows = by_identity(results, "excluded")
    assert rows["adjusted_ratio"]["lesbian"] == pytest.approx(
        by_identity(what_if)["adjusted_ratio"]["lesbian"]
    )
    assert (rows["finding"] == "").all() and "--source-field" in sections_text(results)


def test_an_ambiguous_word_is_never_a_headline(reached, tmp_path):
    pages = [page | {"text": page["text"].replace("lesbian", "straight")} for page in reached]
    results = split(tmp_path, pages, planted.blocked)
    assert by_identity(results, "excluded")["finding"]["straight"] == "more"
    text = sections_text(results)
    assert (
        "hold “straight”. Such words often name no identity" in text and "that mention “straight”" not in text
    )
