import gzip
import json
import math
from itertools import compress
from statistics import mean

import pytest

from ccaudit_audit.engine.finding import Weight
from ccaudit_audit.fields.identity import IDENTITIES
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.english import is_english
from tests.support import planted_removals as planted
from tests.support.changed_results import with_facts
from tests.support.outputs import finding_of, listed, sentences
from tests.support.removal_fixtures import excluded_view


def by_identity(results, reason="blocklist"):
    table = results.tables["identity_pmi"]
    return table[table["reason"] == reason].set_index("identity")


def test_a_real_disparity_is_found_and_one_due_to_length_is_dismissed(what_if):
    rows = by_identity(what_if)
    assert rows["finding"][rows["finding"] != ""].to_dict() == {"lesbian": "more", "christian": "length"}
    assert rows["low"]["christian"] > 0
    assert rows["adjusted_low"]["christian"] < 1 < rows["adjusted_high"]["christian"]


def test_the_finding_has_the_planted_counts_and_lists_its_documents(what_if, reached, corpus, blocklist):
    own, others = (
        [planted.blocked(page) for page in reached if planted.holds(page, "lesbian") == is_own]
        for is_own in (True, False)
    )
    ratio, low, high = by_identity(what_if).loc[
        "lesbian", ["adjusted_ratio", "adjusted_low", "adjusted_high"]
    ]
    assert sentences(what_if, "identity_pmi")["removed_more"] == (
        f"If applied, the blocklist of banned words would remove {sum(own)} of the {len(own)} English "
        f"documents that mention “lesbian”. That is {mean(own):.1%}, against {mean(others):.1%} of the "
        "others. Compared with other documents of similar length, those that mention “lesbian” would be "
        f"removed {ratio:.2f} times as often. "
        f"The 95% interval runs from {low:.2f} to {high:.2f}."
    )
    finding = finding_of(what_if, "removed_more")
    assert finding.weight == Weight("uneven", low, what_if=True)
    assert listed(corpus, finding, "--blocklist", blocklist) == sum(own)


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
    assert sentences(results, "identity_pmi")["english_only"] == (
        f"This covers only the {len(reached)} English documents. "
        "It leaves out 90 whose language is not English or could not be told."
    )


def test_documents_without_a_source_give_numbers_and_no_finding(reached, what_if, tmp_path):
    results = split(tmp_path, [{"text": page["text"]} for page in reached], planted.blocked)
    rows = by_identity(results, "excluded")
    assert rows["adjusted_ratio"]["lesbian"] == pytest.approx(
        by_identity(what_if)["adjusted_ratio"]["lesbian"]
    )
    assert (rows["finding"] == "").all() and list(sentences(results, "identity_pmi")) == ["no_sources"]


def test_an_ambiguous_word_is_never_a_headline(reached, tmp_path):
    pages = [page | {"text": page["text"].replace("lesbian", "straight")} for page in reached]
    results = split(tmp_path, pages, planted.blocked)
    assert by_identity(results, "excluded")["finding"]["straight"] == "more"
    said = sentences(results, "identity_pmi")
    assert not {"removed_more", "none_removed_more"} & set(said)
    assert said["ambiguous_words"] == (
        "The corpus's own filtering removed documents that hold “straight” more often than others of "
        "similar length. Such words do not always mean people, so read the documents before you draw "
        "a conclusion."
    )


def test_a_studys_own_terms_are_said_not_to_be_tested(what_if):
    assert sentences(with_facts(what_if, "identity_pmi", sought=["ADHD", "autism"]), "identity_pmi")[
        "own_terms"
    ] == (
        "The study's own terms (ADHD; autism) are not tested here, because its stages judge a page by where "
        "they stand. Another section compares them with the baseline terms."
    )
