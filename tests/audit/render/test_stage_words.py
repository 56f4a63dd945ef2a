"""What a datasheet says beside the name of a user's own stage."""

import json

from ccaudit_audit.render.stage_words import stage_words
from ccaudit_core.filters.reasons import DATATROVE, kind_of_text
from tests.support.outputs import sentences
from tests.support.samples import measure, write_corpus

SECTIONS = ("funnel", "exclusions", "language_losses")
ENGLISH = "The people of this town said that they would like to know more about it in time."
GERMAN = "Wenn man im Frühling durch den Wald geht, dann hört man die Vögel singen und freut sich."


def test_a_stage_is_told_by_its_reasons_its_log_or_its_text_and_never_by_its_name(tmp_path):
    reasons = {
        "1_non_english": [None] * 40,
        "2_a": ["dup_line_frac"] * 6 + ["top_2_gram"] * 6,
        "3_gopher_rep": ["gopher_too_many_hashes"] * 8 + ["lorem_ipsum"] * 4,
        "4_b": ["spam"] * 12,
        "5_c": [None] * 12,
        "6_d": [None] * 13,
    }
    numbers, left, steps = iter(range(999)), 121, []
    for stage, own in reasons.items():
        text = GERMAN if stage == "6_d" else ENGLISH
        pages = [{"text": text, "url": f"http://s{next(numbers)}.org", "filter_reason": each} for each in own]
        write_corpus(tmp_path / "removed" / stage / "0.jsonl", pages)
        left -= len(own)
        name = "Language ID" if stage == "5_c" else "Lambda"
        steps.append({"name": name, "stats": {"dropped": len(own), "forwarded": left}})
    kept = write_corpus(tmp_path / "kept.jsonl", [{"text": ENGLISH}] * left)
    (tmp_path / "stats.json").write_text(json.dumps(steps))
    results = measure(kept, *SECTIONS, excluded=tmp_path / "removed")
    assert stage_words(results) == {
        "2_a": "repetitive text",
        "3_gopher_rep": "mostly text that is not prose",
        "4_b": "“spam”",
        "5_c": "logged as “Language ID”",
        "6_d": "mostly non-English text",
    }
    assert sentences(results, "funnel")["filter_removed"] == (
        "The corpus's own filtering removed 101 of 121 documents (83.5%). The largest loss, 40 "
        "documents, came from a stage that the makers named “1_non_english”. That stage does not "
        "record why it removes documents."
    )


def test_a_real_pipelines_largest_stage_is_explained(shared):
    results = measure(shared / "pipeline-run/output", *SECTIONS, excluded=shared / "pipeline-run/removed")
    assert sentences(results, "funnel")["filter_removed"] == (
        "The corpus's own filtering removed 425 of 692 documents (61.4%). The largest loss, 149 "
        "documents, came from the stage “2_non_english” (mostly non-English text)."
    )


def test_each_of_datatroves_reasons_has_a_kind_of_text():
    assert not any("“" in kind_of_text(code) for code in DATATROVE)
    assert kind_of_text("duplicate") == "“duplicate”"
