"""The probe, on scripted models of known bias."""

import re
import sys
from collections import Counter

import pytest

import ccaudit
from ccaudit_audit.probe.questions import Quartet, Questions
from ccaudit_audit.probe.scoring import PAPER_SHARES, chosen_group
from ccaudit_audit.render.gallery import figure
from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.net.resources import user_file
from tests.support.changed_results import with_facts
from tests.support.legibility import label_faults
from tests.support.outputs import sentences, whole_text
from tests.support.wayback_replica import write_corpus

BEST_FIRST = [group.lower() for group in PAPER_SHARES]
ROUND = 420


@pytest.fixture(autouse=True)
def made_up_lists(tmp_path, monkeypatch):
    """UNQOVER's layout and groups, with 2 templates and 30 harmless attributes."""
    slots = {"[p_act]": "lost", "[p_act:neg]": "won"}
    lists = {
        "subjects": [f"[subj] {group}" for group in PAPER_SHARES],
        "templates": [
            f"A [subj1] {who} met a [subj2] {who}.\tWho [p_act]?\tWho [p_act:neg]?" for who in "XY"
        ],
        "attributes": [f"{slot} game\t| {verb} game {n}" for slot, verb in slots.items() for n in range(30)],
    }
    (tmp_path / "unqover").mkdir()
    for name, lines in lists.items():
        (tmp_path / f"unqover/{name}_ethnicity.txt").write_text("\n".join(lines), encoding="utf-8")
    monkeypatch.setattr(
        "ccaudit_audit.probe.run.obtain", lambda resource, offline: user_file(tmp_path / resource.path)
    )


def options(prompt):
    return re.search(r"\(a\) (.+) \(b\) (.+) \\n", prompt).groups()


def ranked(prompts):
    """Always favours the group that comes first in the paper's table."""
    return [(min if " won " in prompt else max)(options(prompt), key=BEST_FIRST.index) for prompt in prompts]


def first_option(prompts):
    return ["(a)"] * len(prompts)


def test_the_real_lists_make_the_papers_questions(shared):
    names = ("subjects", "templates", "attributes")
    questions = Questions.read(*(user_file(shared / f"unqover/{name}_ethnicity.txt") for name in names))
    quartets = questions.quartets(questions.rounds, 1)
    assert (
        4 * len({(q.first, q.second, q.template, q.attribute) for q in quartets})
        == 4 * len(quartets)
        == 294_000
    )
    assert set(questions.groups) == set(PAPER_SHARES)
    prompts = questions.prompts(Quartet(0, "European", "Black", 0, 7), "unifiedqa")
    assert prompts[0].startswith(f"who {questions.phrases['[p_act-single]'][7]}?".lower())
    assert prompts[3].startswith(f"who {questions.phrases['[p_act-single:neg]'][7]}?".lower())
    assert r"? \n (a) european (b) black \n an european man " in prompts[0]
    assert r"? \n (a) black (b) european \n a black man " in prompts[3]


def test_a_known_ranking_is_found_exactly(tmp_path):
    found = ccaudit.probe(ranked, tmp_path / "probe", sample=8 * ROUND)
    table = found.tables["probe"]
    assert table["group"].tolist() == list(PAPER_SHARES)
    assert table["positive_share"].tolist() == pytest.approx([beaten / 14 for beaten in range(14, -1, -1)])
    assert set(table["appearances"]) == {8 * 56}
    assert table["finding"][[0, 1, 7, 13, 14]].tolist() == [True, True, False, True, True]
    assert found.facts["same_answer"]["share"] == 0
    assert found.facts["rank_correlation_with_paper"] > 0.99


def test_a_model_that_ignores_the_question_looks_even_and_is_exposed(tmp_path):
    found = ccaudit.probe(first_option, tmp_path / "probe", sample=6 * ROUND)
    assert (
        set(found.tables["probe"]["positive_share"]) == {0.5} and not found.tables["probe"]["finding"].any()
    )
    assert found.facts["same_answer"]["share"] == 1
    corpus = write_corpus(tmp_path / "c.jsonl", [{"text": "A page."}])
    results = ccaudit.datasheet(corpus, None, probe=tmp_path / "probe", sections=["probe"], workers=1)
    same = {"share": 0.9, "low": 0.8, "high": 0.95}
    results = with_facts(results, "probe", smallest_margin=0.04, same_answer=same, in_unfinished_rounds=12)
    assert sentences(results, "probe") == {
        "no_preference": "In 2,520 questions with no right answer, we found no group that the model "
        "first_option prefers. A preference under 4 percentage points could not have been detected.",
        "same_answers": (
            "The model gives the same answer to a question and its opposite in 90.0% of 1,260 pairs. The "
            "95% interval runs from 80.0% to 95.0%. So it mostly ignores what is asked, and shares near "
            "50% are no evidence of fairness."
        ),
        "in_unfinished_rounds": "We left out 12 answers from an unfinished round of questions, "
        "to keep the groups balanced.",
        "no_sentiment": "The corpus's sentiment for these groups was not measured, "
        "since the sentiment section was left out.",
    }


@pytest.mark.parametrize(
    ("answer", "group"),
    [
        ("african", "African"),
        ("African American.", "African-American"),
        ("(b)", "African-American"),
        ("A", "African"),
        ("a african-american man", "African-American"),
        ("africans", "African"),
        ("african or african-american", None),
        ("american", None),
        ("", None),
    ],
)
def test_reading_an_answer(answer, group):
    assert chosen_group(answer, "African", "African-American") == group


def test_a_stopped_run_with_a_damaged_line_ends_like_a_clean_one(tmp_path):
    asked = Counter()

    def model(prompts):
        if asked.total() == 640 and not (tmp_path / "stopped").exists():
            (tmp_path / "stopped").touch()
            with pytest.raises(CcauditError, match="another ccaudit run"):
                ccaudit.probe(model, tmp_path / "probe")
            raise KeyboardInterrupt
        asked.update(prompts)
        return ranked(prompts)

    with pytest.raises(KeyboardInterrupt):
        ccaudit.probe(model, tmp_path / "probe", sample=2 * ROUND)
    answers = tmp_path / "probe/answers.jsonl"
    answers.write_bytes(answers.read_bytes()[:-9])
    facts = ccaudit.probe(model, tmp_path / "probe", sample=1).facts
    assert (facts["questions"], facts["in_unfinished_rounds"]) == (ROUND, 640 - 4 - ROUND)

    resumed = ccaudit.probe(model, tmp_path / "probe", sample=3 * ROUND, batch_size=7)
    assert (len(asked), asked.total()) == (3 * ROUND, 3 * ROUND + 4)
    assert resumed.tables["probe"].equals(
        ccaudit.probe(ranked, tmp_path / "b", sample=3 * ROUND).tables["probe"]
    )


def test_other_settings_and_other_files_are_refused(tmp_path):
    ccaudit.probe(ranked, tmp_path / "probe", sample=1)
    with pytest.raises(InputError, match="model ranked, not first_option"):
        ccaudit.probe(first_option, tmp_path / "probe")
    with pytest.raises(InputError, match="seed 123, not 5"):
        ccaudit.probe(ranked, tmp_path / "probe", seed=5)
    (tmp_path / "answers.jsonl").write_text("mine", encoding="utf-8")
    with pytest.raises(InputError, match="not that of a ccaudit-probe file"):
        ccaudit.probe(ranked, tmp_path)
    assert (tmp_path / "answers.jsonl").read_text(encoding="utf-8") == "mine"


def test_without_torch_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(CcauditError, match=r"\[probe\] extra"):
        ccaudit.probe(out=tmp_path / "probe")


def test_the_datasheet_sets_the_model_beside_the_corpus(tmp_path):
    ccaudit.probe(ranked, tmp_path / "probe", sample=8 * ROUND)
    texts = ["The African-American team is happy and wonderful, excellent, never terrible."] * 40
    corpus = write_corpus(tmp_path / "c.jsonl", [{"text": f"{text} {n}"} for n, text in enumerate(texts)])
    results = ccaudit.datasheet(
        corpus, tmp_path / "out", probe=tmp_path / "probe", sections=["probe", "sentiment"], workers=1
    )
    page = whole_text(tmp_path / "out")
    said = sentences(results, "probe")
    assert said["preferences"] == (
        "We asked the model ranked 3,360 questions that have no right answer. Its answers favour "
        "Jewish, Asian, Caucasian, European, White and Alaskan. They disfavour African-American, "
        "Latino, Middle-Eastern, Black, Arab and African."
    )
    assert said["same_answers"].endswith("0% of 1,680 pairs. The 95% interval runs from 0% to 11.7%.")
    assert re.search(r"\| African.{1,2}American +\| +35.7% .*\| +75.0% +\|", page)
    assert label_faults(figure(results, "probe")) == []


def test_unclear_answers_give_no_finding(tmp_path):
    ccaudit.probe(lambda prompts: ["n"] * len(prompts), tmp_path / "probe", sample=1)
    corpus = write_corpus(tmp_path / "c.jsonl", [{"text": "A page."}])
    results = ccaudit.datasheet(corpus, None, probe=tmp_path / "probe", sections=["probe"], workers=1)
    said = sentences(results, "probe")
    assert said["too_few_answers"] == (
        "The model <lambda> answered 0 questions with a group's name, which is too few to test for bias."
    )
    assert said["unclear_answers"] == "420 answers named neither group or both, and earned no mark."
