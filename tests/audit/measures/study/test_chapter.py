"""The methods chapter of a collected corpus."""

import re

import pandas as pd

import ccaudit
from tests.formats.public_names import DEMO_NAMES
from tests.support.outputs import compile_example, listed_by_table, pdf_text, squeezed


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
    assert sorted(pointers) == sorted(re.findall(r"\n\\label\{(.*?)\}", chapter))
    documents = results.tables["yields"].query("group == 'adhd' and year == 2014")["documents"].item()
    assert f"{{\\ccTermGroupsByYearAdhdTwoZeroOneFour}}{{{documents}}}" in kit(demo_datasheet, "macros.tex")


def test_the_chapter_compiles(demo_datasheet, tmp_path):
    pdf, log = compile_example(demo_datasheet[1], tmp_path, "pdflatex")
    assert "undefined" not in log and "multiply" not in log
    assert squeezed("One crawl stands for each year (Table 1.2)") in pdf_text(pdf)


def test_the_chapter_defines_before_it_writes_a_formula_and_names_only_what_was_used(demo_datasheet):
    chapter = kit(demo_datasheet, "methods.md")
    assert chapter.index("A year's rate is its hits per million tokens") < chapter.index("r_{gt} =")
    prose = re.sub(r"(?s)```.*?```|\$\$.*?\$\$|\$.*?\$|\]\(.*?\)|\n\|[^\n]*", "", chapter)
    assert re.findall(r"\w+_\w+", prose) == []
    software = chapter.partition("## Software")[2]
    assert "trafilatura" in software and "statsmodels" in software
    assert "protego" not in software and "langdetect" not in software
    assert "share of junk in the corpus was not measured" in chapter and "## Ethics" in chapter
    assert "$$" not in (demo_datasheet[1] / "appendix.md").read_text("utf-8")


def test_the_results_answer_each_question_with_its_figure(demo_datasheet):
    parts = dict(re.findall(r"(?ms)^## (.*?)$(.*?)(?=^## |\Z)", kit(demo_datasheet, "results.md")))
    frequency, sentiment, intensity, *_ = parts.values()
    assert len(parts) == 7
    assert "“ADHD” became commoner from 2014 to 2026. Each year, it gained about 97 mentions" in frequency
    assert "figures/trend_rates.png" in frequency
    assert "text around “autism”" in sentiment and "Figure 2 shows the estimates." in sentiment
    assert " ".join(intensity.split()) == (
        "Intensity was not measured, since no word list here rates arousal. "
        "*No figure: this run has too little data for it, or did not measure it.*"
    )


def test_the_chapter_states_the_hand_check(demo_corpus, tmp_path):
    ccaudit.review(demo_corpus, tmp_path / "first.csv", by="corpus", size=40, workers=1)
    sheet = pd.read_csv(tmp_path / "first.csv", dtype=str)
    for name in ("first", "second"):
        sheet.assign(label=["junk"] * 10 + ["harmless"] * 30, note=name).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    sheets = [tmp_path / "first.csv", tmp_path / "second.csv"]
    results = ccaudit.datasheet(
        demo_corpus, tmp_path / "out", labels=sheets, sections="hand_check", workers=1
    )
    assert listed_by_table(demo_corpus, results, "junk") == 40
    chapter = (tmp_path / "out/methods/methods.md").read_text("utf-8")
    assert "40 pages in all. Of these, 40 were labelled by 2 coders in shuffled order" in chapter
    assert "In a random sample of 40 documents of the corpus, 25.0% were labelled junk" in chapter
    assert "chose the same label for 100% of 40 pages." in chapter and "Cohen's kappa is 1.00" in chapter


def test_all_that_a_thesis_can_take_from_the_demo_compiles_on_a_thin_run(demo_corpus, tmp_path):
    thin = tmp_path / "thin"
    ccaudit.datasheet(demo_corpus, thin, sections="lengths", workers=1)
    names = DEMO_NAMES.read_text().split()
    uses = (f"\\input{{{name}}}\\clearpage" if "/" in name else f"\\{name}{{}}\\par" for name in names)
    example = thin / "methods/example.tex"
    example.write_text(
        example.read_text("utf-8").replace("\\end{document}", "\n".join([*uses, "\\end{document}"])), "utf-8"
    )
    text = pdf_text(compile_example(thin, tmp_path, "pdflatex")[0])
    assert squeezed("No table: this run has too little data for it") in text and "[notmeasured]" in text
