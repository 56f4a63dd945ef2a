import pytest

from ccaudit_audit.render.commands import command_words
from tests.support.planted_results import planted_results

LEDGER = {"manifest": {"command": "collect"}, "variant": "study", "group": "adhd", "rules": None}


@pytest.mark.parametrize(
    ("run", "asked", "printed"),
    [
        ({}, "search x", "search --corpus c x"),
        (LEDGER, "search x", "search --corpus c --variant study --group adhd x"),
        (LEDGER, "search --reason blocklist", "search --corpus c --group adhd --reason blocklist"),
        (LEDGER, "search --variant any", "search --corpus c --group adhd --variant any"),
        (LEDGER, "lookup", "lookup --corpus c"),
        (
            {"rules": "released", "options": {"--corpus": "c", "--blocklist": "my.txt"}},
            "review",
            "review --corpus c --blocklist my.txt --rules released",
        ),
    ],
)
def test_a_command_reads_the_corpus_as_the_audit_did(run, asked, printed):
    name, *arguments = asked.split()
    assert command_words(planted_results().run | {"options": {"--corpus": "c"}} | run, name, arguments) == [
        "ccaudit",
        *printed.split(),
    ]
