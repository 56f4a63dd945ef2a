import json

import pandas as pd
import pytest

from ccaudit_audit.render.methods_kit import macro_name
from ccaudit_audit.render.references import references
from tests.support.outputs import compile_example, html_tree, markdown_tree, pdf_text, squeezed
from tests.support.planted_results import HOSTILE, TOKENS


def test_one_number_is_the_same_in_every_format(sheet):
    assert pd.read_csv(sheet / "tables/planted.csv").tokens[0] == TOKENS == 7654321
    assert (
        json.loads((sheet / "results.json").read_bytes())["tables"]["planted"]["rows"][0]["tokens"] == TOKENS
    )
    sentence = "The largest has 7,654,321 tokens, or 43.2%."
    assert sentence in html_tree(sheet / "datasheet.html").text_content()
    assert sentence in markdown_tree(sheet / "datasheet.md").text_content()
    assert squeezed(sentence) in pdf_text(sheet / "datasheet.pdf")
    assert r"& 7,654,321 & 43.2\% & 21.6\% to 86.4\% \\" in (sheet / "methods/tables/planted.tex").read_text(
        "utf-8"
    )
    macros = (sheet / "methods/macros.tex").read_text("utf-8").splitlines()
    assert r"\newcommand{\ccPlantedTopTokens}{7,654,321}" in macros
    assert r"\newcommand{\ccPlantedTopShare}{0.432}" in macros
    assert r"\newcommand{\ccPlantedTopSharePercent}{43.2\%}" in macros


def test_macro_names_hold_only_letters():
    assert macro_name(("sources", "top_10_share", "é.2010")) == "ccSourcesTopTenShareETwoZeroOneZero"


def test_no_two_works_are_cited_alike():
    assert len({work.cited(in_sentence=False) for work in references().values()}) == len(references())


def test_the_bibliography_holds_what_is_cited_and_no_more(sheet):
    entries = (sheet / "methods/references.bib").read_text("utf-8")
    assert "@misc{spacy," in entries and "@inproceedings{dodge2021," in entries
    assert "blodgett2016" not in entries


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_the_example_compiles_and_prints_hostile_text(sheet, tmp_path, engine):
    pdf, log = compile_example(sheet, tmp_path, engine)
    assert "undefined" not in log and "Missing character" not in log
    text = pdf_text(pdf).replace("’", "'")
    for word in HOSTILE:
        assert text.count(squeezed(word)) >= 2, word
    assert "[U+4E2D]" in text
    assert "Thecorpusholds12,345documentsand98,765,432tokens" in text
    assert "Dodgeetal.(2021)" in text
