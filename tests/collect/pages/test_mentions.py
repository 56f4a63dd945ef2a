from types import SimpleNamespace

from ccaudit_collect.pages.mentions import mentions_of
from ccaudit_collect.study.reading import load_study
from tests.support.page_material import ADHD, ATTENTION_DEFICIT, PatternTerm

TERMS = [
    ADHD,
    ATTENTION_DEFICIT,
    PatternTerm("autism", r"\bautism\b", "autism"),
    PatternTerm("autism_spectrum", r"autism[-\s]?spectrum", "autism"),
    PatternTerm("sadness", r"\bsadness\b", "baseline_negative", "baseline"),
]
SETTINGS = load_study(None).pages.mentions


def mentions(text):
    return [SimpleNamespace(**row) for row in mentions_of(text, TERMS, SETTINGS)]


def forms(text):
    return [mention.raw_form for mention in mentions(text)]


def test_a_row_holds_offsets_sentences_and_window():
    text = "Far. Héading\nOne two three four five six (Sadness), a b c d e f! Next one. Far."
    (mention,) = mentions(text)
    assert text[mention.mention_start_char : mention.mention_end_char] == mention.matched_text == "Sadness"
    assert mention.analysis_unit == "sadness"
    assert mention.target_sentence == "One two three four five six (Sadness), a b c d e f!"
    assert mention.target_sentence_plus_adjacent == f"Héading {mention.target_sentence} Next one."
    assert mention.token_window_5 == "two three four five six (Sadness), a b c d e"
    assert mentions("a ADHD")[0].token_window_5 == "a ADHD"


def test_overlaps_keep_the_longest():
    assert forms("On the autism spectrum, with autism.") == ["autism_spectrum", "autism"]


def test_an_acronym_merges_once_with_its_expansion_nearby_in_the_same_sentence():
    assert forms("Attention deficit disorder (ADHD), or ADHD.") == ["attention_deficit", "adhd"]
    assert forms("ADHD. Attention deficit.") == ["adhd", "attention_deficit"]
    assert forms(f"ADHD {'x' * 118} attention deficit") == ["adhd"]
    assert forms(f"ADHD {'x' * 119} attention deficit") == ["adhd", "attention_deficit"]


def test_a_page_gives_its_first_three_for_each_unit_and_says_when_it_had_more():
    rows = mentions("ADHD. " * 4 + "Autism. " * 3)
    assert [row.mention_start_char for row in rows] == [0, 6, 12, 24, 32, 40]
    assert {(row.analysis_unit, row.cap_applied, row.mentions_on_page) for row in rows} == {
        ("adhd", True, 4),
        ("autism", False, 3),
    }
