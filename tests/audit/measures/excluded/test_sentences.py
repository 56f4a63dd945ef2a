"""Each kind of finding on what was removed, by its whole sentence. Rare ones come from planted facts."""

from collections import Counter
from dataclasses import replace
from itertools import chain

import pandas as pd
import pytest

from ccaudit_audit.engine.finding import ANSWER, CONTEXT, DETAIL
from ccaudit_audit.engine.measure import all_measures
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.review.estimates import COLUMNS
from tests.support import planted_removals as planted
from tests.support.changed_results import with_facts
from tests.support.outputs import finding_of, listed, sentences
from tests.support.removal_fixtures import excluded_view
from tests.support.samples import measure, write_corpus

ENGLISH = "The people of this town said that they would like to know more about it in time."
GERMAN = "Wenn man im Frühling durch den Wald geht, dann hört man die Vögel singen und freut sich."
WORDS = [*chain(*planted.TOPICS.values())]
REMOVED = {
    ("1_language", None): [GERMAN] * 14 + [ENGLISH] * 3,
    ("2_tone", "rude"): [f"{word} zork: {ENGLISH}" for word in WORDS[:19]],
    ("2_tone", "dull"): [f"{word}: {ENGLISH}" for word in WORDS[19:23]],
}
FILTERING = "The corpus's own filtering removed"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """60 documents are kept, from 30 sites. Those removed are from 9 of them, but for 2 without a URL."""
    folder = tmp_path_factory.mktemp("pipeline")
    write_corpus(
        folder / "kept.jsonl", [{"text": ENGLISH, "url": f"http://s{n % 30}.org/{n}"} for n in range(60)]
    )
    for (stage, reason), texts in REMOVED.items():
        urls = [None if reason == "dull" and n < 2 else f"http://s{n % 9}.org/{reason}{n}" for n in range(19)]
        pages = [
            {"text": text, "url": url, "filter_reason": reason}
            for text, url in zip(texts, urls, strict=False)
        ]
        write_corpus(folder / "removed" / stage / f"{reason}.jsonl", pages)
    return folder


@pytest.fixture(scope="module")
def results(folder):
    sections = ["funnel", "language_losses", "losses", "distinctive_words", "clusters"]
    return excluded_view(folder / "kept.jsonl", sections, [folder / "removed"])


def with_rule(results, section, **changes):
    return sentences(
        with_facts(results, section, leading=results.facts[section]["leading"] | changes), section
    )


def test_a_pipelines_sections(results):
    assert sentences(results, "funnel") == {
        "filter_removed": f"{FILTERING} 40 of 100 documents (40.0%). The largest loss, 23 documents, "
        "came from the stage “2_tone” (mostly “rude”).",
    }
    assert sentences(results, "exclusions") == {
        "commonest_reason": "The rule “rude” removed 19 of the 83 documents that it judged (22.9%). No "
        "other reason is commoner."
    }
    assert sentences(results, "language_losses") == {
        "language_stage": (
            "The stage “1_language” (mostly non-English text) removed 17 documents. Our own detector "
            "takes 3 of them for English."
        )
    }
    assert sentences(results, "losses") == {
        "losing_sites": f"{FILTERING} documents from 9 of 30 sites, and at most 5 from any one.",
        "without_url": "This leaves out the 2 removed documents without a URL.",
    }
    assert sentences(results, "distinctive_words")["marking_words"] == (
        f"{FILTERING} 26 English documents. Some words set them apart from the 60 that are kept."
    )


def test_each_finding_lists_the_documents_that_it_counts(results, folder):
    found = {
        each.kind: listed(folder / "kept.jsonl", each, "--excluded", str(folder / "removed"))
        for each in results.findings
        if each.search and each.section != "clusters"
    }
    assert found == {"filter_removed": 40, "commonest_reason": 19, "language_stage": 3, "marking_words": 26}
    assert finding_of(results, "filter_removed").weight == ANSWER


def test_the_funnels_rarer_findings(results):
    [own] = results.facts["funnel"]["filters"]
    sampled = own | {"hypothetical": True, "code": "c4", "low": 0.31, "high": 0.52, "stages": 1}
    untouched = own | {"removed": 0, "removed_with_text": 0, "removed_share": 0, "phrase": "the test"}
    untouched |= {"without_text": ["Sampler", "Regex"]}
    filters = [untouched, sampled, own | {"for_comparison": True, "phrase": "C4's rules"}]
    changed = with_facts(results, "funnel", filters=filters)
    assert [
        (each.weight, bool(each.search)) for each in changed.findings if each.kind == "filter_removed"
    ] == [
        (ANSWER, False),
        (CONTEXT, True),
    ]
    assert list(sentences(changed, "funnel").values()) == [
        (
            "The test removed 0 of 100 documents (0%). If applied, the corpus's own filtering would "
            "remove 40 of 100 documents (40.0%). The 95% interval runs from 31.0% to 52.0%. The largest "
            "loss, 23 documents, would come from the stage “2_tone” (mostly “rude”)."
        ),
        "The text removed by “Sampler” and “Regex” was not given, so its tokens are not measured. The other "
        "sections give their rates among the remaining documents.",
    ]
    assert sentences(with_facts(results, "funnel", corpus_tokens=777), "funnel")["lines_cut"] == (
        f"Cutting menus and other lines from the kept documents leaves 777 of their {own['tokens_kept']:,} "
        "tokens."
    )


def test_one_reason_or_none(results):
    largest = results.facts["exclusions"]["largest"] | {"rule": "excluded", "phrase": "the filtering"}
    assert sentences(with_facts(results, "exclusions", reasons_met=1, largest=largest), "exclusions") == {
        "commonest_reason": "The filtering removed 19 of the 83 documents that it judged (22.9%).",
        "no_reasons": "The removed documents give no reason. If a field holds one, name it:",
    }
    pooled = with_facts(results, "exclusions", largest=largest | {"reason": "other reasons"})
    assert sentences(pooled, "exclusions") == {
        "rare_reasons": "The filtering removed 19 of 83 documents for reasons that too few sources share to "
        "be published."
    }
    assert sentences(with_facts(results, "exclusions", excluded=0), "exclusions") == {}


def test_why_sites_or_words_are_not_ranked(results):
    assert with_rule(results, "losses", too_few=True, excluded=4, removed=4, sites_listed=7) == {
        "too_few_removed": f"{FILTERING} only 4 documents with a URL, too few for a finding.",
        "sites_cut": "The file lists the 7 that lose most, of 9 sites.",
    }
    assert with_rule(results, "distinctive_words", words=[])["no_marking_words"] == (
        f"{FILTERING} 26 English documents. No word that may be published clearly sets them apart."
    )
    assert with_rule(results, "distinctive_words", too_few=True, included=8)["too_few"] == (
        "With only 8 kept English documents, there is too little for a finding."
    )
    assert sentences(with_facts(results, "clusters", clusters=0), "clusters")["too_alike"] == (
        f"{FILTERING} 26 English documents. We could not sort them into clusters: they share too few words, "
        "or are too alike."
    )


def test_the_clusters_of_a_what_if(what_if, reached, corpus, blocklist, tmp_path):
    members, removed = what_if.tables["cluster_documents"], sum(map(planted.blocked, reached))
    sizes = Counter(members["cluster"])
    end = (
        f"the {removed} English documents that the blocklist of banned words would remove into {len(sizes)} "
        "clusters, by their words. The largest cluster holds "
        f"{max(sizes.values()) / removed:.1%} of those documents. Its commonest topic is Transportation."
    )
    assert sentences(what_if, "clusters")["clusters"] == f"We sorted {end}"
    sampled = with_facts(what_if, "clusters", documents=77)
    assert sentences(sampled, "clusters")["clusters"] == f"We sorted a sample of 77 of {end}"
    (tmp_path / "tables").mkdir()
    members.to_csv(tmp_path / "tables/cluster_documents.csv")
    options = "--blocklist", blocklist, "--datasheet", str(tmp_path)
    assert listed(corpus, finding_of(what_if, "clusters"), *options) == max(sizes.values())


def test_the_blocklist(what_if, reached, corpus, blocklist):
    found = [[each for each in planted.BLOCKLIST if planted.holds(page, each)] for page in reached]
    removed, top = sum(map(bool, found)), max(Counter(chain(*found)).values())
    facts = what_if.facts["blocklist"]
    assert facts["top_entry_share"] == pytest.approx(top / removed)
    assert facts["one_entry_share"] == pytest.approx([*map(len, found)].count(1) / removed)
    counts = f"{removed} of the {len(reached)} documents that reached it ({removed / len(reached):.1%})."
    rule = what_if.facts["blocklist"]["leading"] | {"for_comparison": True}
    assert sentences(with_facts(what_if, "blocklist", set_aside=7), "blocklist") == {
        "blocked": f"If applied, the blocklist of banned words would remove {counts}",
        "not_english": "Only English documents reach the blocklist: C4's check of language sets 7 documents "
        "aside.",
    }
    assert listed(corpus, finding_of(what_if, "blocked"), "--blocklist", blocklist) == removed
    assert sentences(with_facts(what_if, "blocklist", leading=rule), "blocklist")["blocked"] == (
        f"C4's blocklist was not applied to this corpus. In making the variant en, the list removed {counts}"
    )
    unreached = with_facts(what_if, "blocklist", documents=0, too_few=True, set_aside=0)
    assert sentences(unreached, "blocklist") == {"none_reached": "No document reached the blocklist."}


def test_what_ifs_side_by_side(tmp_path):
    pages = [{"text": f"{ENGLISH}\n" * 6, "a": n} | ({"b": n} if n < 18 else {}) for n in range(40)]
    pages[30:37] = [page | {"text": ENGLISH} for page in pages[30:37]]
    corpus = write_corpus(tmp_path / "pages.jsonl", pages)
    results = measure(corpus, "agreement", "what_if_variants", remove_if=["a < 5", "b < 13"], filters=["c4"])
    assert sentences(results, "agreement") == {
        "together": (
            "Together, the 3 filters that were tried would remove 20 of 40 documents (50.0%). Of those, 0 "
            "would be removed by every filter, and 15 by only one."
        ),
        "not_judged": (
            "The rule b < 13 could judge only 18 of the 40 documents. The other 22 have no value to "
            "compare, and would stay."
        ),
    }
    assert (finding_of(results, "together").weight, finding_of(results, "not_judged").weight) == (
        ANSWER,
        ANSWER,
    )
    options = "--remove-if", "a < 5", "--remove-if", "b < 13", "--filter", "c4"
    assert listed(corpus, finding_of(results, "together"), *options) == 20
    assert listed(corpus, finding_of(results, "not_judged"), *options) == 18
    assert results.tables["what_if_variants"]["documents"].iloc[[0, -1]].tolist() == [40, 33]
    assert sentences(results, "what_if_variants") == {
        "no_blocklist": "The variant en is not measured, because no blocklist could be had. To measure it:",
    }

    slow = {
        "filter": "slow",
        "sampled": True,
        "judged": 25,
        "not_judged": 15,
        "removed": 5,
        "removal_rate": 0.2,
    }
    filters = [slow | {"low": 0.1, "high": 0.3}, slow | {"not_judged": 0}]
    changed = with_facts(
        results, "agreement", filters=filters, compared=25, removed_by_any=0, removed_by_any_share=0
    )
    assert sentences(changed, "agreement") == {
        "together": "Together, the 2 filters that were tried would remove 0 of 25 sampled documents (0%).",
        "sampled": (
            "We tried the filter slow on a random 25 of the 40 documents. It would remove 5 of that "
            "sample (20.0%). The 95% interval runs from 10.0% to 30.0%."
        ),
    }


def checked(results, earlier=False, **rows):
    """A hand check whose tables have these rows."""
    tables = {
        name: pd.DataFrame(rows.get(name.removeprefix("hand_check_"), []), columns=own)
        for name, own in COLUMNS.items()
    }
    facts = {
        "drawn": 90,
        "labelled": 85,
        "coders": 2,
        "min_labelled": 10,
        "drawn_under_earlier_rules": earlier,
    }
    facts |= {"keep_labels": ["harmless"], "remove_labels": ["junk", "sexual"]}
    facts["corpus_samples"] = [{"sample": "a", "drawn": 45, "table": "hand_check_documents"}]
    kind = next(each for each in all_measures() if each.name == "hand_check")
    return replace(results, sections={kind.name: kind.section(Findings(tables, facts))})


def test_what_a_hand_check_shows(results):
    row = {"rule": "blocklist", "by": "rule", "group": "", "decided": 40, "low": 0.1, "high": 0.9}
    terms = [row | {"by": "term", "group": "gay", "precision": share} for share in (0.7, 0.2, 0.3)]
    coders = row | {"coders": "1 and 2", "documents": 33, "agreement": 0.8, "kappa": 0.55}
    precision = [row | {"precision": 0.6}, *terms]
    changed = checked(
        results, junk=[row | {"sample": "a", "share": 0.25}], precision=precision, agreement=[coders]
    )
    interval = "The 95% interval runs from 10.0% to 90.0%."
    blind = "The check was blind: the sheet did not show which pages were marked."
    assert list(sentences(changed, "hand_check").values()) == [
        "We drew 45 documents of the corpus at random, and 40 got a clear label. Of those, 25.0% were "
        f"labelled junk or sexual. {interval}",
        "A check covered 40 pages marked for removal (blocklist). Of those, 60.0% were judged to deserve "
        f"removal. {interval} {blind}",
        (
            "Pages marked for removal were checked in 3 samples, each for one term. The share judged to "
            "deserve removal ran from 20.0% to 70.0%."
        ),
        (
            "Labellers 1 and 2 chose the same label for 80.0% of 33 pages. That is in the sample by rule. "
            "Cohen's kappa is 0.55. The 95% interval runs from 0.10 to 0.90."
        ),
        "Of 90 pages drawn, 85 had a label.",
    ]
    assert [each.weight for each in checked(results, precision=precision[:1] * 2).findings[:2]] == [
        ANSWER,
        DETAIL,
    ]
    assert sentences(checked(results, precision=terms[:1]), "hand_check")["deserved"] == (
        "A check covered 40 pages marked for removal (blocklist) that hold a chosen term. Of those, 70.0% "
        f"were judged to deserve removal. {interval} {blind}"
    )


def test_what_a_hand_check_lacks(results):
    changed = checked(results, earlier=True, junk=[{"decided": 9, "share": 0.5}])
    assert list(sentences(changed, "hand_check").values())[1:] == [
        "No group has the 10 labelled pages that a finding needs.",
        "This sample was drawn by ccaudit 0.1, whose rules judged other pages than this run's do. The counts "
        "below are those of that draw, and may differ from the other sections'.",
        "Agreement between coders was not measured, since no page was labelled twice. It needs a second "
        "coder's copy of the sheet:",
    ]
