"""Each kind of finding on uneven removal, from a made-up table of a field that ccaudit does not know."""

from dataclasses import replace

import pandas as pd
import pytest

from ccaudit_audit.engine.finding import DETAIL, NOT_FOUND, Weight
from ccaudit_audit.engine.results import Findings, Section
from ccaudit_audit.measures.excluded.uneven_findings import Wording, english_compared, uneven_removal
from tests.support.outputs import sentences

BY_TOPIC = Wording(
    "topic",
    "about",
    lambda name: {"where": f"topic = {name}"},
    counterparts=[("cats", "dogs"), ("tea", "gin")],
)
RULE = {"filter": "mine", "code": "tone", "stage": "tone", "level": "stage", "phrase": "the stage “tone”"}
RULE |= {"hypothetical": False, "on_language": False, "independence_assumed": False, "enough_sites": True}
RULE |= {"documents": 900, "excluded": 210, "english_removed": 210}
CATS = (
    "The stage “tone” removed 30 of the 50 documents about “cats”. That is 60.0%, against 21.0% "
    "of the others. Compared with other documents of similar length, those about “cats” were "
    "removed 2.50 times as often. The 95% interval runs from 2.00 to 3.25."
)


def row(topic, finding="", ratio=1.0, documents=50, excluded=30, **more):
    counts = {"documents": documents, "excluded": excluded, "removal_rate": excluded / documents}
    counts["too_few"] = documents < 10
    ratios = {"adjusted_ratio": ratio, "adjusted_low": 0.8 * ratio, "adjusted_high": 1.3 * ratio}
    return (
        RULE
        | counts
        | ratios
        | {"topic": topic, "finding": finding, "other_rate": 0.21, "adjusted_p": 0.01}
        | more
    )


def worded(results, found):
    section = Section("topic", "excluded", Findings(), conclude=lambda *_: found)
    return sentences(replace(results, sections={"topic": section}), "topic")


@pytest.fixture
def concluded(what_if):
    def conclude(*rows, detectable=1.74, left_out=(), **rule):
        commonest = row("cats", detectable_ratio=detectable)
        found = list(uneven_removal(BY_TOPIC, pd.DataFrame(rows), RULE | rule, commonest, left_out))
        return found, worded(what_if, found)

    return conclude


def test_the_surest_group_leads_and_the_others_are_named(concluded):
    rows = [row("tea", "more", 1.5), row("cats", "more", 2.5), row("dogs", ratio=1.9)]
    found, said = concluded(*rows, row("maps", "fewer", 0.4), row("law", "length"))
    assert said == {
        "removed_more": CATS,
        "also_removed_more": "At equal length, the stage “tone” removed documents about “tea” more often, "
        "too.",
        "removed_less": (
            "The stage “tone” removed documents about “maps” less often than the others. That compares "
            "documents of similar length."
        ),
        "differs_by_length": (
            "The stage “tone” removed documents about “law” at a different rate from others. The length "
            "of those documents could explain the difference."
        ),
    }
    assert [each.weight for each in found] == [Weight("uneven", 2.0), DETAIL, DETAIL, DETAIL]
    assert found[0].search.arguments == ["--reason", "tone", "--where", "topic = cats"]


def test_no_group_is_named_without_a_counterpart_that_fares_the_same(concluded):
    rows = [
        row("cats", "more", 2.5),
        row("dogs", "", 2.2, 19, 11),
        row("tea", "more", 1.5),
        row("gin", "", 1.4),
    ]
    assert concluded(*rows)[1] == {
        "removed_more_alike": f"{CATS} Compared with other documents of similar length, those about “dogs” "
        "were removed 2.20 times as often. We cannot tell which of these two groups fares worse. "
        "In the second group, the stage “tone” removed 11 of 19 "
        "documents, which gives the ratio 2.20. The 95% interval runs from 1.76 to 2.86."
    }
    assert list(concluded(rows[0], rows[1] | {"adjusted_p": None})[1]) == ["removed_more"]


def test_a_what_if_that_spares_all_others_has_a_lower_limit_only(concluded):
    found, said = concluded(row("cats", "more", 2.5, adjusted_ratio=None, other_rate=0), hypothetical=True)
    assert said["removed_more"] == (
        "If applied, the stage “tone” would remove 30 of the 50 documents about “cats”. That is "
        "60.0%, against 0% of the others. Compared with other documents of similar length, those "
        "about “cats” would be removed at least 2.00 times as often."
    )
    assert found[0].weight.what_if


def test_one_uneven_reason_is_a_detail_and_rules_out_a_null_result(concluded):
    reason = row("cats", "more", 2.5, level="reason", code="tone/rude", rule="rude")
    [finding], said = concluded(row("cats"), reason)
    assert said["removed_more"].startswith(
        "The rule “rude” removed 30 of the 50 documents about “cats”. That is 60.0%"
    )
    assert (finding.weight, finding.search.arguments[1]) == (DETAIL, "tone/rude")


def test_a_whole_filter_is_searched_without_its_stages_on_language(concluded):
    whole = {"code": "mine", "stage": "any", "level": "filter"}
    rows = [row("cats", "more", 2.5, **whole), row("cats"), row("cats", code="lang", stage="lang")]
    [finding], _ = concluded(*rows, left_out=["lang"], english_removed=215, **whole)
    assert finding.search.arguments[:-2] == ["--reason", "tone"]


def test_a_whole_filters_count_has_no_search_where_a_stage_on_language_took_some_of_the_group():
    whole, language = {"code": "mine", "stage": "any", "level": "filter"}, {"code": "lang", "stage": "lang"}
    rows = [
        row("cats", **whole),
        row("tea", **whole),
        row("cats", **language),
        row("tea", excluded=0, **language),
    ]
    own, _ = BY_TOPIC.shown(pd.DataFrame(rows), whole, ["lang"])
    cats, tea = map(BY_TOPIC.searches, own.to_dict("records"))
    assert not cats and tea["documents"].arguments == ["--judged-by", "mine", "--where", "topic = tea"]


@pytest.mark.parametrize(
    ("given", "verb", "missed"),
    [
        ({}, "singled", "a rate under about 1.7 times the usual one"),
        ({"hypothetical": True, "detectable": None}, "would single", "even a large difference"),
    ],
)
def test_a_null_result_names_its_scope(concluded, given, verb, missed):
    [finding], said = concluded(row("cats"), **given)
    assert finding.weight == NOT_FOUND
    assert said["none_removed_more"] == (
        f"We found no clear sign that the stage “tone” {verb} out any topic. "
        f"Our tests cover 900 documents{', both kept and removed' * (verb == 'singled')}. "
        f"For the 50 about “cats”, {missed} could have been missed."
    )


@pytest.mark.parametrize(
    ("rule", "note"),
    [
        ({"excluded": 0}, "The stage “tone” removed no document."),
        ({"excluded": 9}, "The stage “tone” removed only 9 documents, too few for a finding."),
        (
            {"on_language": True},
            (
                "The stage “tone” removed 210 documents. That rule judges language, so we test no difference "
                "between groups."
            ),
        ),
        (
            {"enough_sites": False},
            "The 900 documents come from too few sites to test a difference between groups.",
        ),
        (
            {"independence_assumed": True},
            "No difference is called a finding, since nothing says which documents belong together, as "
            "chunks of one book do. The intervals may be too narrow. Name the field that says so with "
            "--source-field.",
        ),
    ],
)
def test_a_note_says_why_nothing_was_tested(concluded, rule, note):
    assert list(concluded(row("cats"), **rule)[1].values()) == [note]


@pytest.mark.parametrize(
    ("level", "which"), [("stage", "reached the stage “tone”"), ("filter", "no stage on language rejects")]
)
def test_a_note_says_which_english_documents_are_compared(what_if, level, which):
    found = list(english_compared(RULE | {"level": level}, {"english": 950, "set_aside": 0}))
    assert [*worded(what_if, found).values()] == [
        f"Only the 900 English documents that {which} are compared."
    ]
