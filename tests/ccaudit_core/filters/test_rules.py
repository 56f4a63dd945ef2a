import pytest

from ccaudit_core.errors import InputError
from ccaudit_core.filters.c4.judging import c4_columns, judge
from ccaudit_core.filters.c4.rules import PAPER, RELEASED, rule_set
from ccaudit_core.filters.reasons import DESCRIPTIONS, describe
from ccaudit_core.text.documents import Documents
from tests.support import plain_c4
from tests.support.made_up_pages import prose

GOOD = prose(6)
GERMAN = "Der Zug fährt heute nicht durch die schöne Stadt"


def reasons(text, rules):
    return [reason for reason, failed in judge(Documents.of([text]), rules).failed.items() if failed[0]]


@pytest.mark.parametrize(
    ("line", "paper", "released"),
    [
        ("Two words.", False, False),
        ("Just three words.", True, False),
        ("Here are four words.", True, False),
        ("Here are five whole words.", True, True),
        ("Here are five whole words", False, False),
        ("Are these five whole words?", True, True),
        ('He said "five whole words"', True, True),
        ("He said “five whole words.”", False, False),
        ("He said 'five whole words.'", False, False),
        ("Here are five whole words..", True, True),
        ("Here are five whole words...", False, False),
        ("Here are five whole words. [1]", False, False),
        ("Here are [1] four words.", True, False),
        (f"This {'a' * 1000} is just short enough.", True, True),
        (f"This {'a' * 1001} is just too long.", True, False),
        ("You must turn on JavaScript.", True, False),
        ("Please read our Terms of Use.", True, False),
    ],
    ids=lambda value: str(value)[:32],
)
def test_a_line_on_each_side_of_each_line_rule(line, paper, released):
    for rules, kept in ((PAPER, paper), (RELEASED, released)):
        assert judge(Documents.of([f" {line}\t"]), rules).clean_text == [line if kept else ""]
        assert plain_c4.clean(line, rules is RELEASED)[0] == (line if kept else "")


@pytest.mark.parametrize(
    ("text", "paper", "released"),
    [
        (prose(5), [], []),
        (prose(4), ["too_few_sentences"], []),
        (prose(5).replace("\n", " "), [], []),
        (prose(4).replace("\n", " "), ["too_few_sentences"], []),
        (prose(3), ["too_few_sentences"], []),
        (prose(2), ["too_few_sentences"], ["too_few_sentences"]),
        (GOOD + "\nIt says Lorem Ipsum right here.", ["lorem_ipsum"], ["lorem_ipsum"]),
        (GOOD + "\nLorem ipsum", ["lorem_ipsum"], []),
        (GOOD + "\nThere is a { in this line.", [], ["curly_bracket"]),
        (GOOD + "\nmenu { item", [], []),
        (GOOD + "\nJavascript has a { in every line.", [], []),
        (GOOD + "\nOur cookie policy has a { in it.", [], ["curly_bracket"]),
        (GOOD.ljust(190_000), [], []),
        (GOOD.ljust(190_001), [], ["too_long"]),
        (f"{GERMAN}.\n" * 5, ["language"], ["language", "language_after_cleaning"]),
        (prose(60).replace(".", "") + f"\n{GERMAN}." * 5, [], ["language_after_cleaning"]),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_page_on_each_side_of_each_page_rule(text, paper, released):
    assert (reasons(text, PAPER), reasons(text, RELEASED)) == (paper, released)


def test_the_language_threshold_is_met_by_equal_probability():
    code, probability = plain_c4.language(text := "the house and das Haus ein")
    assert code == "en" and 0.5 < probability < 0.99
    assert "language" not in reasons(text, rule_set("paper", min_english=probability - 1e-9))
    assert "language" in reasons(text, rule_set("paper", min_english=probability + 1e-9))


def test_every_rule_gives_a_verdict_but_counts_only_its_own_population():
    texts = [f"Lorem ipsum rat {GERMAN}.", prose(2) + "\nA rat was there.", GOOD + "\nA rat was there."]
    columns = c4_columns(Documents.of(texts), PAPER, ("rat",))
    assert columns["reasons"] == [
        ["language", "lorem_ipsum", "too_few_sentences", "blocklist"],
        ["too_few_sentences", "blocklist"],
        ["blocklist"],
    ]
    assert columns["judged"] == [["language"], list(PAPER.page_reasons), list(PAPER.reasons)]
    assert columns["blocklist_entries"] == [["rat"]] * 3


def test_the_blocklist_sees_only_cleaned_text():
    assert c4_columns(Documents.of([GOOD + "\nHome | Rat"]), PAPER, ("rat",))["in_en"].all()


def test_no_pages_get_no_verdicts():
    assert c4_columns(Documents.of([]), RELEASED, ("rat",))["reasons"] == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "tfds"}, "paper or released"),
        ({"min_english": 99}, "0.5 to 1"),
        ({"min_words": 0}, "1 or more"),
    ],
)
def test_bad_settings_name_the_remedy(settings, message):
    with pytest.raises(InputError, match=message):
        rule_set(**{"name": "paper", **settings})


def test_every_reason_has_words():
    assert set(RELEASED.reasons) <= set(DESCRIPTIONS)
    assert describe("some_new_rule") == "some new rule"
