import pytest

from ccaudit.as_typed import with_typed_options
from ccaudit.options.datasheet import DatasheetOptions
from ccaudit.options.declaring import declared
from ccaudit_audit.render.commands import command_words, completed
from tests.support.planted_results import planted_results

LEDGER = {"manifest": {"command": "collect"}, "variant": "study"}


def run_with(described=None, **options):
    defaults = {each.name: each.default for each in declared(DatasheetOptions)}
    return with_typed_options(planted_results(), "c", defaults | options).run | (described or {})


@pytest.mark.parametrize(
    ("run", "asked", "printed"),
    [
        (run_with(workers=3, sections=("lengths",)), "search x", "search --corpus c x"),
        (run_with(LEDGER, group="adhd"), "search x", "search --corpus c --group adhd --variant study x"),
        (run_with(LEDGER), "search --reason blocklist", "search --corpus c --reason blocklist"),
        (run_with(LEDGER, variant="en"), "search --variant any", "search --corpus c --variant any"),
        (run_with(skip_bad=True, terms=("gay",)), "search x", "search --corpus c --skip-bad x"),
        (
            run_with(blocklist="a.txt", sample=5, encoding="cp1252"),
            "lookup",
            "lookup --corpus c --encoding cp1252",
        ),
        (
            run_with(blocklist="/home/ada/my.txt", seed=7),
            "review",
            "review --corpus c --blocklist my.txt --seed 7",
        ),
        (run_with(terms=("a", "b")), "datasheet --term c", "datasheet --corpus c --term a --term b --term c"),
        (run_with(blocklist="a.txt"), "datasheet --blocklist F", "datasheet --corpus c --blocklist F"),
    ],
)
def test_a_command_reads_the_corpus_as_the_audit_did(run, asked, printed):
    name, *arguments = asked.split()
    assert command_words(run, name, arguments) == ["ccaudit", *printed.split()]


def test_an_advised_command_keeps_the_options_too():
    line = "ccaudit build CORPUS && ccaudit datasheet --corpus CORPUS --url-field 'A B' && ls CORPUS"
    assert completed(run_with(skip_bad=True, url_field="u"), line) == (
        "ccaudit build c && ccaudit datasheet --corpus c --skip-bad --url-field 'A B' && ls c"
    )
