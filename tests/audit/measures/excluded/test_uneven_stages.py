"""The table of stage against group, and the sentence on reasons."""

import pytest

import ccaudit
from ccaudit_audit.fields.identity import IDENTITIES
from tests.support import planted_removals as planted
from tests.support.outputs import markdown_tree, sentences
from tests.support.removal_fixtures import pages

__all__ = ["pages"]


def audited(folder, pages, is_aimed_at, out=None):
    """The first stage takes every fifth page, and the second two thirds of those that it aims at."""
    stages = {"1_chance": [], "2_aimed": [], "kept": []}
    for number, page in enumerate(pages):
        if number % 5 == 0:
            stages["1_chance"].append(page)
        elif number % 11 == 0 or (is_aimed_at(page) and number % 3):
            reason = "top_2_gram" if number % 11 == 0 else "dup_line_frac"
            stages["2_aimed"].append(page | {"filter_reason": reason})
        else:
            stages["kept"].append(page)
    *removed, kept = (planted.write(folder / name, own) for name, own in stages.items())
    sections = ["funnel", "exclusions", "identity_pmi", "uneven_stages"]
    return ccaudit.datasheet(kept, out, excluded=removed, sections=sections, workers=1), stages["2_aimed"]


@pytest.fixture(scope="module")
def aimed(pages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("aimed")
    return *audited(
        folder, pages, lambda page: planted.holds(page, "lesbian"), folder / "out"
    ), folder / "out"


def test_the_planted_stage_alone_is_marked(aimed):
    results, _, out = aimed
    assert sentences(results, "uneven_stages")["uneven_stages"] == (
        "We could test 2 stages for uneven removal. Of those, 1 removed some groups of documents more "
        "or less often than others. It is the stage “2_aimed” (repetitive text)."
    )
    ratio = results.tables["identity_pmi"].query("identity == 'lesbian' and code == '2_aimed'")
    table = markdown_tree(out / "datasheet.md").xpath("//table")[-1]
    assert [[cell.text_content() for cell in row] for row in table.iter("tr")] == [
        ["Group", "1_chance", "2_aimed (repetitive text)"],
        ["Mentions: lesbian", "·", f"↑ {ratio['adjusted_ratio'].item():.1f}×"],
    ]


def test_reasons_are_given_in_words_without_the_stage_that_gave_none(aimed):
    results, removed, _ = aimed
    phrases = sum(page["filter_reason"] == "top_2_gram" for page in removed)
    assert sentences(results, "exclusions") == {
        "commonest_reasons": "The commonest recorded reason for removal is “one 2-word phrase recurs too "
        f"much”, with {phrases} documents. Next comes “many repeated lines” ({len(removed) - phrases}). "
        f"No reason was recorded for {results.tables['stages']['removed'][0]} documents. "
        "These counts are by reason, and one stage may have several."
    }


def test_even_stages_are_said_to_be_so_and_their_table_is_in_the_appendix(pages, tmp_path):
    results, _ = audited(tmp_path, pages, lambda page: False, tmp_path / "out")
    assert sentences(results, "uneven_stages") == {
        "even_stages": "Neither of the 2 stages that we could test clearly singled out English documents by "
        "the people they mention."
    }
    body, appendix = (markdown_tree(tmp_path / "out" / name) for name in ("datasheet.md", "appendix.md"))
    assert (
        "We found no clear sign that the corpus's own filtering singled out any group of people. We also "
        "tested 2 stages of the filtering separately, with the same result." in body.text_content()
    )
    assert not body.xpath("//table")
    (table,) = appendix.xpath("//table[.//th='1_chance']")
    assert {cell.text_content() for cell in table.xpath(".//td[position() > 1]")} == {"·", "–"}
    unclear = {each.name for each in IDENTITIES if not each.is_clear}
    assert unclear & set(results.tables["identity_pmi"].dropna(subset="adjusted_p")["identity"])
    assert not unclear & set(results.tables["uneven_stages"]["value"])
