"""The methods chapter of a collected corpus."""

import re

from tests.support.outputs import compile_example, pdf_text, squeezed


def kit(demo_datasheet, name):
    return (demo_datasheet[1] / "methods" / name).read_text("utf-8")


def test_the_chapter_is_about_the_study_and_c4_stands_apart(demo_datasheet):
    chapter, audit = kit(demo_datasheet, "methods.md"), kit(demo_datasheet, "audit.md")
    headings = re.findall(r"^## (.*)", chapter, re.MULTILINE)
    assert headings[:3] == ["Design", "Data collection", "Analysis"]
    assert "### Mention extraction" in chapter and "(Common Crawl, n.d.)" in chapter
    assert "C4's cleaning rules" in audit and "noblocklist" not in chapter


def test_every_pointer_has_its_table_and_every_group_and_year_its_macro(demo_datasheet):
    chapter, results = kit(demo_datasheet, "methods.tex"), demo_datasheet[0]
    pointers = re.findall(r"\\ref\{(.*?)\}", chapter)
    assert "tab:ccaudit:documents_by_year" in pointers
    assert sorted(pointers) == sorted(re.findall(r"\\label\{(.*?)\}", chapter))
    documents = results.tables["yields"].query("group == 'adhd' and year == 2014")["documents"].item()
    assert f"{{\\ccTermGroupsByYearAdhdTwoZeroOneFour}}{{{documents}}}" in kit(demo_datasheet, "macros.tex")


def test_the_chapter_compiles(demo_datasheet, tmp_path):
    pdf, log = compile_example(demo_datasheet[1], tmp_path, "pdflatex")
    assert "undefined" not in log and "multiply" not in log
    assert squeezed("One crawl stands for each year (Table 1.2)") in pdf_text(pdf)
