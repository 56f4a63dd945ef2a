import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccaudit_audit.engine.finding import CONTEXT, Weight
from ccaudit_audit.measures.included.machine_signs import find_signs, signs
from ccaudit_audit.render.gallery import figure
from ccaudit_core.text.documents import Documents
from tests.support.changed_results import with_facts
from tests.support.legibility import label_faults
from tests.support.outputs import finding_of, listed, listed_by_table, sentences, whole_text
from tests.support.wayback_replica import measure, write_corpus


def signs_in(text, url=None):
    return [name for name, found in find_signs(Documents.of([text], url=[url])).items() if found[0]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("This page has been automatically translated.", ["translation_notice"]),
        ("(Translated by Google) Good food.", ["translation_notice"]),
        ("Translated with www.DeepL.com/Translator", ["translation_notice"]),
        ("We study machine translation. Powered by Google Translate.", []),
        ("It was translated by Google's staff.", []),
        ("Digitized by Google", ["ocr_notice"]),
        ("And tbe house in wliich he lived.", ["ocr_debris"]),
        ("tbe slip, and again tbe slip. TBE and TBIS are acronyms.", []),
        ("Sorry, but as an AI language model, I cannot.", ["chatbot"]),
        ("It opens with “As an AI language model, I cannot”.", []),
        ("It served as an air base, and as an aid, I think.", []),
    ],
)
def test_what_is_a_sign(text, expected):
    assert signs_in(text) == expected


def test_proxy_hosts():
    assert signs_in("A page.", "https://example-org.translate.goog/a") == ["translation_proxy"]
    assert signs_in("A page.", "https://mytranslate.goog/translate.goog") == []


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.data())
def test_every_phrase_holds_its_clue(data):
    sign = data.draw(st.sampled_from([sign for sign in signs().values() if sign.phrases]))
    phrase = re.sub(r"\(\?(?:<!|=\\)[^)]*\)+", "", data.draw(st.sampled_from(sign.phrases)))
    assert re.search(sign.clue, data.draw(st.from_regex(phrase, fullmatch=True)), re.IGNORECASE)


def test_counts_by_year_and_no_zero_for_what_cannot_be_seen(tmp_path):
    chatbot, both = "As an AI, I cannot.", "Digitized by Google. As an AI, I cannot. As an AI, I cannot."
    years = {2019: ["Plain."] * 40, 2024: ["Plain."] * 10 + [chatbot] * 25 + [both] * 5}
    records = [{"text": text, "timestamp": f"{year}-04-25"} for year in years for text in years[year]]
    results = measure(
        write_corpus(tmp_path / "c.jsonl", [*records, {"text": chatbot}]), "machine_text", tmp_path / "o"
    )
    overall = results.tables["machine_text"].set_index("sign")["documents"]
    assert overall[["chatbot", "ocr_notice", "ocr_debris", "any"]].tolist() == [31, 5, 0, 31]
    assert overall.isna()["translation_proxy"]
    assert results.tables["machine_text_years"].query("sign == 'chatbot'")["share"].tolist() == [0, 0.75]
    assert "a lower bound" in whole_text(tmp_path / "o")
    assert label_faults(figure(results, "machine_signs")) == []
    assert finding_of(results, "any_sign").weight == Weight("fault", 31 / 81)
    assert sentences(with_facts(results, "machine_text", with_sign=0), "machine_text") == {
        "no_signs": "None of the 81 documents has an English phrase that gives away machine translation, "
        "scanning or a chatbot. Most machine-made text has none.",
        "no_urls": "Translation proxies were not measured: the corpus records no URLs. "
        "If it has them under another name:",
    }


def test_each_sign_lists_just_its_documents(tmp_path):
    texts = ["And tbe house\nin wliich he lived."] * 3 + ["As an AI, I cannot."] * 4
    texts += ["tbe slip, and again tbe slip. TBIS"] * 31
    records = [{"text": text, "url": "https://mytranslate.goog/translate.goog"} for text in texts]
    records += [{"text": "A page.", "url": "https://a-org.translate.goog/"}] * 2
    results = measure(corpus := write_corpus(tmp_path / "c.jsonl", records), "machine_text")
    assert sentences(results, "machine_text") == {
        "any_sign": (
            "9 of 40 documents (22.5%) show an explicit sign of machine translation, scanning or a "
            "chatbot. In our reference sample of C4, a standard English web corpus, the share is lower: "
            "under 0.5%. Most machine-made text shows no such sign."
        ),
    }
    assert (chief := finding_of(results, "any_sign")).weight == CONTEXT
    found = results.facts["machine_text"]["signs_found"]
    searches = [results.searches("machine_text", row)["documents"] for row in found]
    assert [listed(corpus, replace(chief, search=search)) for search in searches] == [2, 3, 4]
    assert listed_by_table(corpus, results, "any_sign") == 9


def test_real_pages_from_before_chatbots_show_no_sign(shared):
    facts = measure(shared / "c4/en-tfds.json.gz", "machine_text").facts["machine_text"]
    assert (facts["documents"], facts["with_sign"]) == (1000, 0)
