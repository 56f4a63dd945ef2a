import numpy as np
import pytest

from ccaudit_core.errors import InputError
from ccaudit_core.filters.blocklist_alone import blocklist_alone
from ccaudit_core.filters.c4.as_filter import c4_what_if
from ccaudit_core.filters.c4.rules import RELEASED
from ccaudit_core.filters.filter import Filter, Stage, failures_of, require_distinct
from ccaudit_core.filters.on_field import RemoveIf, condition_filter
from ccaudit_core.filters.quality.as_filter import quality_filter
from ccaudit_core.filters.study_filter import study_filter
from ccaudit_core.filters.verdicts import BatchVerdicts
from ccaudit_core.readers.conditions import Condition
from ccaudit_core.text.documents import Documents


def test_a_stage_is_given_only_what_the_earlier_ones_left():
    seen = []

    def letters(wanted):
        def judge(documents):
            seen.append(list(documents.text))
            return failures_of([set(text) & set(wanted) for text in documents.text], "test")

        return judge

    own = Filter(
        "mine", "my filter", (Stage("first", judge=letters("ab")), Stage("second", judge=letters("c")))
    )
    pages = Documents.of(["ab", "ac", "c", "d", "a"])
    verdicts = BatchVerdicts.of([own], lambda _: (pages, np.arange(5) < 4))
    assert not seen
    assert verdicts["second"].judged.tolist() == [False, False, True, True, False]
    assert seen == [["ab", "ac", "c", "d"], ["c", "d"]]
    assert verdicts["mine"].removed.tolist() == [True, True, True, False, False]
    assert verdicts["first/b"].removed.tolist() == verdicts["b"].removed.tolist() == [True] + [False] * 4
    assert verdicts.reasons_of(np.arange(4)) == [["first/a", "first/b"], ["first/a"], ["second/c"], []]


def test_two_stages_cannot_share_a_name():
    with pytest.raises(InputError, match="'blocklist' is taken"):
        require_distinct([Filter("pipeline", "", (Stage("blocklist"),)), c4_what_if(RELEASED, ("zork",))])


def test_c4_explains_one_document():
    page = Documents.of(
        ["Home | About\nThe people of this town would like a zork.\nPlease enable JavaScript to see it."]
    )
    stages = c4_what_if(RELEASED, ("zork",)).stages
    checks = {check.reason: check for stage in stages for check in stage.checks(page)}
    assert checks["too_few_sentences"][1:] == ("sentences in the lines kept: 1", "at least 3")
    assert checks["language"].measured.startswith("en") and checks["blocklist"].measured.endswith("1")
    assert [line for stage in stages if stage.dropped_lines for line in stage.dropped_lines(page)] == [
        "Home | About",
        "Please enable JavaScript to see it.",
    ]


def test_a_study_explains_one_document():
    threshold = {
        "reason": "gopher_quality",
        "label": "Words",
        "measure": "words",
        "bound": "min",
        "value": 50,
    }
    collection = {"thresholds": [threshold], "study": {"terms": []}}
    [gate] = study_filter(collection, ["schema_type"], has_corpus_track=True, is_chosen=True).stages
    page = Documents.of(["short"], fields={"measured": [{"words": 12.0}]})
    assert list(gate.checks(page)) == [("gopher_quality", "Words: 12", "at least 50")]


def test_a_filter_has_the_same_key_in_every_process():
    """Partial results are keyed by its `repr`, so an address in memory would keep them from being reused."""
    threshold = {"reason": "gopher_quality", "measure": "words"}
    collection = {"thresholds": [threshold], "study": {"terms": []}}
    study = study_filter(collection, ["schema_type"], has_corpus_track=True, is_chosen=True)
    rule = condition_filter(RemoveIf((Condition.parse("score < 3"),)))
    what_ifs = c4_what_if(RELEASED, ("zork",)), blocklist_alone(("zork",)), quality_filter("gopher"), rule
    assert study.stages[0].checks and " at 0x" not in repr((study, what_ifs))
