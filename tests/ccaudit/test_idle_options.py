import pytest

import ccaudit
from ccaudit.options.datasheet import DatasheetOptions
from ccaudit.options.declaring import declared
from ccaudit_audit.engine.measure import all_measures
from tests.support.made_up_resources import varied_pages
from tests.support.samples import write_corpus


@pytest.mark.parametrize(
    "options, said",
    [
        (
            {"sections": "trend"},
            ["--section trend had no effect: that section needs a corpus that `ccaudit collect` made."],
        ),
        ({"sections": "usage"}, ["--section usage had no effect: that section needs other data or options."]),
        (
            {"sections": "lengths", "terms": "tulip"},
            ["--term had no effect: it is for the section sentiment or usage, which was not measured."],
        ),
        ({"sections": "lengths", "agents": "GPTBot"}, ["--agent had no effect: it needs --robots."]),
        (
            {"sections": "funnel", "filters": "gopher", "rules": "paper"},
            ["--rules changed no filter: it is for C4's rules. Add --filter c4."],
        ),
        ({"sections": ["funnel", "breakdown"], "rules": "paper", "by": "suffix"}, []),
    ],
)
def test_an_option_without_effect_is_named(options, said, tmp_path, caplog, made_up_resources):
    ccaudit.datasheet(write_corpus(tmp_path / "pages.jsonl", varied_pages(20)), None, workers=1, **options)
    assert [each for each in caplog.messages if "no effect" in each or "no filter" in each] == said


def test_each_section_of_a_study_says_that_a_built_corpus_is_none(tmp_path, caplog, made_up_resources):
    pages = write_corpus(tmp_path / "pages.jsonl", varied_pages(20))
    ccaudit.build(pages, tmp_path / "built", workers=1)
    of_study = [each.name for each in all_measures() if ".study." in each.__module__ and each.name != "usage"]
    ccaudit.datasheet(tmp_path / "built", None, sections=of_study, workers=1)
    assert [each.split()[1] for each in caplog.messages if "`ccaudit collect` made" in each] == of_study


def test_the_sections_that_options_name_exist():
    named = {section for option in declared(DatasheetOptions) for section in option.sections}
    assert named and named <= {each.name for each in all_measures()}
