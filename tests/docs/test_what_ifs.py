"""The what-if of docs/filters.md, run as it is printed."""

import io

import pandas as pd
from typer.testing import CliRunner

import ccaudit
from ccaudit.cli import app
from tests.docs.pages import ROOT, commands, listings

PAGE = ROOT / "docs" / "filters.md"


def test_three_what_ifs_and_the_documents_behind_one(checkout):
    (script,) = (listing for listing in listings(PAGE, "python") if listing.startswith("def keep"))
    (checkout / "my.py").write_text(script)
    (words,) = (words for words in commands(PAGE) if "--remove-if" in words)
    sections = [f"--section={name}" for name in ("agreement", "threshold_sweep")]
    assert CliRunner().invoke(app, [*words, *sections, "--workers=1"], catch_exceptions=False).exit_code == 0
    results = ccaudit.load("datasheet")
    removed = dict(results.tables["what_ifs"][["filter", "removed"]].values)
    assert list(removed) == ["year < 2018", "gopher", "keep"]
    chosen = results.tables["threshold_sweep"].query("chosen").iloc[0]
    assert chosen["documents_kept"] == results.facts["overview"]["documents"] - removed["year < 2018"]
    assert ccaudit.figure(results, "threshold_sweep").axes

    search = ["search", *words[1:], "--reason=keep", "--format=csv", "--limit=1000", "--workers=1"]
    listed = CliRunner().invoke(app, search, catch_exceptions=False)
    assert len(pd.read_csv(io.StringIO(listed.stdout))) == removed["keep"] > 0, listed.output
