import pandas as pd
import pytest

import ccaudit
from ccaudit_audit.check.facts import listing
from ccaudit_audit.engine.results import Findings, NotMeasured, Results, Section
from ccaudit_audit.engine.run_record import blank_run


def results(documents=1200, share=0.3, matched=(0, 4, 0)):
    table = pd.DataFrame(
        {
            "benchmark": ["quiz", "quiz", "v1.0_test"],
            "field": ["q", "a", "q"],
            "matched": matched,
            "rate": [0, None, 0],
        }
    )
    facts = {"documents": documents, "share": share, "low": None, "whole": True, "top": {"site": "a.org"}}
    sections = [
        Section("size", "metadata", Findings({}, facts)),
        Section(
            "leaks", "included", Findings({"leaks": table, "none": table.head(0)}, {"found": sum(matched)})
        ),
        Section("countries", "metadata", None, NotMeasured("No addresses.", "")),
    ]
    return Results(blank_run("c"), {each.name: each for each in sections})


@pytest.mark.parametrize(
    ("condition", "passed", "found"),
    [
        ("size.documents >= 1200", True, "1,200"),
        ("size.documents>1200", False, "1,200"),
        ("size.share <= 30%", True, "30%"),
        ("size.share < 0.3", False, "0.3"),
        ("size.whole = true", True, "true"),
        ("size.top.site != a.org,b.org", False, "a.org"),
        ("leaks.found = 0", False, "4"),
        ("leaks.v1.0.matched = 0", True, "0"),
        ("leaks.QUIZ.matched = 0", False, "fails in 1 of 2 rows: 4 for quiz a"),
        ("leaks.matched < 5", True, "holds in all 3 rows"),
    ],
)
def test_a_condition_is_tested_on_the_value(condition, passed, found):
    checked = ccaudit.check(results(), require=condition)
    assert checked.table.values.tolist() == [[condition, passed, found]]
    assert bool(checked) == checked.ok == passed


@pytest.mark.parametrize("test", ["= 0", "!= 0", "< 1", ">= 1"])
@pytest.mark.parametrize(
    ("fact", "why"),
    [
        ("size.documnets", "Did you mean size.documents?"),
        ("sise.documents", "no section or table sise"),
        ("size.low", "gives no value"),
        ("size.top", "no such fact"),
        ("countries.share", "not measured. No addresses."),
        ("leaks.gsm8k.matched", "no row gsm8k. It has quiz, v1.0_test."),
        ("leaks.rate", "no value for quiz a"),
        ("none.matched", "has no rows"),
        ("change.size.documents", "--against"),
    ],
)
def test_what_cannot_be_tested_never_passes(fact, why, test):
    [outcome] = ccaudit.check(results(), require=f"{fact} {test}").outcomes
    assert not outcome.passed and why in outcome.found


@pytest.mark.parametrize("condition", ["size.documents != many", "size.documents > 5%", "size.top.site > 3"])
def test_a_value_of_the_wrong_kind_fails(condition):
    assert not ccaudit.check(results(), require=condition)


@pytest.mark.parametrize(
    ("condition", "passed", "found"),
    [
        ("ratio.size.documents >= 95%", False, "80% (from 1,500 to 1,200)"),
        ("size.documents >= 1000", True, "1,200 (was 1,500)"),
        ("change.size.documents >= -300", True, "-300 (from 1,500 to 1,200)"),
        ("change.size.share <= 0.1", True, "0.1 (from 0.2 to 0.3)"),
        ("ratio.leaks.matched <= 1", False, "fails in 1 of 3 rows: inf (from 0 to 4) for quiz a"),
    ],
)
def test_changes_against_an_earlier_datasheet(condition, passed, found):
    checked = ccaudit.check(results(), require=condition, against=results(1500, 0.2, (0, 0, 0)))
    assert checked.table.values.tolist() == [[condition, passed, found]]


@pytest.mark.parametrize(
    ("share", "files", "condition", "passed", "found"),
    [
        (
            0.3,
            100,
            "leaks.found = 0",
            False,
            "not measured for the whole corpus, since --read took only a part.",
        ),
        (0.3, 100, "size.top.site != b.org", False, "since --read took only a part."),
        # Wilson's limits for 30 of 100 and for 0 of 100.
        (0.3, 100, "size.share < 40%", True, "30%, an estimate between 21.8949% and 39.5849%"),
        (0.3, 100, "size.share < 35%", False, "39.5849%"),
        (0.3, 100, "size.share != 25%", False, "39.5849%"),
        (0.0, 100, "size.share = 0", False, "0, an estimate between 0 and 0.0369935"),
        (0.0, 100, "size.share < 4%", True, "3.69935%"),
        (0.0, 2, "size.share < 4%", False, "%"),
        (1.0, 2, "size.share >= 90%", False, "100%"),
        (0.0, 5000, "size.share = 0", True, "0"),
    ],
)
def test_an_estimate_must_hold_over_its_whole_interval(share, files, condition, passed, found):
    part = Results(
        blank_run("c") | {"read": {"units": 5000, "units_read": files}},
        results(1200, share, (0, 0, 0)).sections,
    )
    [outcome] = ccaudit.check(part, require=condition).outcomes
    assert outcome.passed == passed and outcome.found.endswith(found)


def test_a_change_between_estimates_has_both_their_errors():
    part = Results(blank_run("c") | {"read": {"units": 5000, "units_read": 100}}, results().sections)
    assert not ccaudit.check(part, require="change.size.share <= 0.1", against=part)
    assert ccaudit.check(part, require="change.size.share <= 0.1", against=results())


@pytest.mark.parametrize(
    ("condition", "why"),
    [
        *((f"size.share {test}", "Is 5% meant?") for test in ("< 5", "<= 5", "!= 5", ">= 5")),
        ("size.share < 1", "Is 1% meant?"),
        ("change.size.share < 2", "Is 0.02 meant?"),
        *((f"size.share {test}", "tests nothing") for test in ("<= 1", ">= 0", "< 150%", "> -1")),
        *((f"size.documents {test}", "tests nothing") for test in (">= 0", "!= -1", "!= 0.5", "< 1e999")),
        ("change.size.share <= 1", "tests nothing"),
        ("ratio.size.documents >= 0", "tests nothing"),
        ("leaks.v1.0.matched < 5%", "it is a count"),
        *((f"size.whole {test}", "with true or with false") for test in ("!= no", "= true,false")),
        ("size.top.site != A.org", "same letter case"),
    ],
)
def test_a_condition_that_could_not_fail_does_not_pass(condition, why):
    [outcome] = ccaudit.check(results(), require=condition, against=results()).outcomes
    assert not outcome.passed and why in outcome.found


def test_no_finding_where_nothing_was_tested_is_no_pass():
    table = pd.DataFrame({"pair": ["a", "b"], "adjusted_p_value": [0.4, None], "finding": False})
    gaps = Section("gaps", "included", Findings({"gaps": table}, {"gaps_tested": 0, "gaps_found": 0}))
    conditions = ["gaps.a.finding = false", "gaps.finding = false", "gaps.gaps_found = 0"]
    checked = ccaudit.check(Results(blank_run("c"), {"gaps": gaps}), require=conditions)
    assert checked.table["passed"].tolist() == [True, False, False]


def test_an_empty_text_is_no_value():
    table = pd.DataFrame({"group": ["a", "b"], "finding": ["fewer", ""]})
    found = Results(blank_run("c"), {"rows": Section("rows", "included", Findings({"rows": table}))})
    [outcome] = ccaudit.check(found, require="rows.finding != more").outcomes
    assert (outcome.passed, outcome.found) == (False, "the datasheet gives no value for b.")


def test_rows_with_one_label_are_all_tested():
    table = pd.DataFrame({"one": ["a b", "a", "a"], "two": ["c", "b c", "d"], "count": [9, 0, 0]})
    found = Results(blank_run("c"), {"rows": Section("rows", "included", Findings({"rows": table}))})
    assert not ccaudit.check(found, require="rows.count = 0")


def test_conditions_in_a_file(tmp_path):
    file = tmp_path / "gate.txt"
    file.write_bytes("\ufeff# Release\r\nsize.documents > 1  # Not empty\r\n\r\nleaks.found = 0\r\n".encode())
    assert repr(ccaudit.check(results(), require_files=file)) == (
        "pass  size.documents > 1: 1,200\nFAIL  leaks.found = 0: 4"
    )
    file.write_text("size.documents > 1\nsize.documents\n")
    with pytest.raises(ccaudit.InputError, match="line 2"):
        ccaudit.check(results(), require_files=file)
    file.write_text("# Nothing yet\n")
    with pytest.raises(ccaudit.InputError, match="holds no condition"):
        ccaudit.check(results(), require_files=file)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Nothing to check"),
        ({"require": "size.documents != 1,000"}, "without commas"),
        ({"require": "change.size.share < 1%"}, "relative or in points"),
    ],
)
def test_what_could_be_misread_is_refused(options, message):
    with pytest.raises(ccaudit.InputError, match=message):
        ccaudit.check(results(), **options)


def test_every_listed_fact_holds_as_a_condition():
    facts = [line for line in listing(results()) if " = " in line]
    assert len(facts) == 10 and ccaudit.check(results(), require=facts)
