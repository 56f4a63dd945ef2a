"""What the body of a datasheet says."""

import pytest
from markupsafe import Markup

import ccaudit
from ccaudit_audit.engine import ANSWER, CONTEXT, DETAIL, NOT_FOUND, Population, Search, Weight
from ccaudit_audit.engine.results import Section
from ccaudit_audit.engine.run_record import blank_run
from ccaudit_audit.render.body import EXHIBITS, lay_out
from ccaudit_audit.render.composer import SectionText, Worded
from tests.support.made_up_resources import varied_pages
from tests.support.outputs import html_tree, markdown_tree, pdf_text, squeezed
from tests.support.samples import write_corpus

CONCERN = Weight("fault", 0.2)
C4_UNASKED = blank_run("c") | {"filters": [{"name": "c4", "hypothetical": True}]}


def section(name, *weights, view="included", **blocks):
    findings = [
        Worded(f"{name}{number}", weight, Population(9), section=name, sentence=Markup(name))
        for number, weight in enumerate(weights)
    ]
    return {name: SectionText(Section(name, view, None), Markup(name), findings, **blocks)}


def kinds(findings):
    return [each.kind for each in findings]


def lines(body):
    return [kind for entry in body.entries for kind in kinds(entry.findings)]


def test_each_finding_is_said_once_and_a_detail_only_for_an_analysis_of_the_paper():
    sections = section("copies", CONCERN, CONTEXT, CONTEXT, CONTEXT) | section("funnel", ANSWER)
    sections |= section("leaks", NOT_FOUND, paper="C4") | section("words", DETAIL)
    body = lay_out(sections | section("clusters", DETAIL, DETAIL, paper="C4"), blank_run("c"))
    assert kinds(body.main_findings) == ["funnel0", "copies0"]
    assert lines(body) == ["copies1", "copies2", "clusters0"]
    assert kinds(body.null_results) == ["leaks0"]


def test_exhibits_are_limited_and_go_first_to_main_findings_and_never_to_a_null_result():
    sections = section("leaks", NOT_FOUND, exhibit="x")
    for number in range(20):
        sections |= section(f"plain{number}", CONTEXT, exhibit="x")
    sections |= section("copies", CONCERN, exhibit="x") | section("funnel", ANSWER, exhibit="x")
    body = lay_out(sections, blank_run("c"))
    assert body.exhibited == ["funnel", *(f"plain{number}" for number in range(EXHIBITS - 1)), "copies"]


def test_an_unasked_what_if_speaks_only_where_it_finds_something():
    sections = section("funnel", CONTEXT, view="excluded") | section("who", NOT_FOUND, view="excluded")
    sections |= section("dialect", Weight("uneven", 3.0, what_if=True), view="excluded")
    unasked = lay_out(sections, C4_UNASKED)
    assert (kinds(unasked.main_findings), lines(unasked), unasked.null_results) == (["dialect0"], [], [])
    asked = lay_out(sections, C4_UNASKED | {"options": {"--filter": ["c4"]}})
    assert (lines(asked), kinds(asked.null_results)) == (["funnel0"], ["who0"])


def test_two_sections_that_find_the_same_say_it_once():
    same = {"kind": "removed_more", "weight": CONCERN, "population": Population(9), "sentence": Markup("x")}
    sections = {}
    for name, group in (("sweep", "woman"), ("identity", "woman"), ("dialect", "aae")):
        found = [Worded(**same, section=name, search=Search.of(identity=group))]
        sections[name] = SectionText(Section(name, "excluded", None), Markup(name), found)
    body = lay_out(sections, blank_run("c"))
    assert ([each.section for each in body.main_findings], lines(body)) == (["sweep", "dialect"], [])


@pytest.fixture(scope="module")
def answered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answered")
    (folder / "answers.yaml").write_text(
        "creators: The Reading Room\nlicence: CC-BY-4.0\nrestrictions: No resale.\npurpose: On tulips\n"
    )
    corpus = write_corpus(folder / "pages.jsonl", varied_pages(60))
    options = {"answers": folder / "answers.yaml", "sections": ["sources", "funnel"], "workers": 1}
    ccaudit.datasheet(corpus, folder / "out", **options)
    return folder / "out"


def test_the_top_says_who_made_the_corpus_and_who_may_use_it(answered):
    top = " ".join(markdown_tree(answered / "datasheet.md").text_content().split("Main findings")[0].split())
    terms = "Made by: The Reading Room. Purpose: On tulips. Licence: CC-BY-4.0. Restrictions: No resale."
    assert top.endswith(terms) and squeezed(terms) in pdf_text(answered / "datasheet.pdf")


def test_every_link_of_the_body_arrives_and_no_figure_is_shown_twice(answered):
    links = markdown_tree(answered / "datasheet.md").xpath("//a[contains(@href, '#')]/@href")
    anchors = markdown_tree(answered / "appendix.md").xpath("//a/@id")
    assert len(links) > 2 and set(links) <= {f"appendix.md#{anchor}" for anchor in anchors}
    page = html_tree(answered / "datasheet.html")
    assert page.xpath("figure/@id") == ["figure-top_domains"]
    assert len(page.xpath("//@id")) == len(set(page.xpath("//@id")))
    assert "would remove" not in (answered / "card/README.md").read_text(encoding="utf-8")


def test_null_results_of_one_scope_share_a_line_and_a_qualifier_is_left_to_the_appendix(tmp_path):
    pages = [{"text": f"We sowed {n} rows of tulips.", "url": f"http://site{n}.org/"} for n in range(60)]
    corpus = write_corpus(tmp_path / "pages.jsonl", pages + pages[:2])
    sections = ["duplicates", "patents", "machine_text"]
    ccaudit.datasheet(corpus, tmp_path / "out", sections=sections, workers=1)
    body, appendix = (markdown_tree(tmp_path / "out" / name) for name in ("datasheet.md", "appendix.md"))
    assert [item.text_content() for item in body.xpath("//ul/li")[-1:]] == [
        "In the 62 documents, we found no patents from Google Patents or English phrases that give away "
        "machine-made text."
    ]
    assert "The copies and their originals add up to 4 documents." in body.text_content()
    assert "would save" not in body.text_content()
    assert "add up to 4 documents. Removing the copies would save" in appendix.text_content()
