"""The public surface: the names in `ccaudit`, the program's help, and how results are shown."""

import ast
import inspect
import shlex
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import lxml.html
import pandas as pd
import pytest
from typer.testing import CliRunner

import ccaudit
from ccaudit.cli import app
from ccaudit.help import typed_form
from ccaudit_audit.engine.run_record import blank_run
from tests.docs.command_reference import PROGRAM

HOSTILE = "<script>alert(1)</script> & $x$"
# These only decide how a command prints.
PRINTING_OPTIONS = {"kind", "count", "collect_only", "list_facts"}


def test_type_checkers_see_the_names_that_load():
    source = ast.parse(Path(ccaudit.__file__).read_text(encoding="utf-8"))
    imports = [node for node in ast.walk(source) if isinstance(node, ast.ImportFrom)]
    declared = {each.name: node.module for node in imports for each in node.names if node.module != "typing"}
    assert sorted([*declared, "__version__"]) == sorted(ccaudit.__all__) == dir(ccaudit)
    for name, module in declared.items():
        assert getattr(ccaudit, name).__module__ == module
        assert getattr(ccaudit, name).__doc__
    assert ccaudit.__version__ == version("ccaudit")
    with pytest.raises(AttributeError, match="no attribute 'audit'"):
        ccaudit.audit  # noqa: B018


@pytest.mark.parametrize("name", PROGRAM.commands)
def test_a_command_has_help_and_a_function_with_its_options(name):
    arguments = set(inspect.signature(getattr(ccaudit, name.replace("-", "_"))).parameters)
    for option in PROGRAM.commands[name].params:
        assert option.help
        spellings = {option.name, f"{option.name}s", f"{option.name}es", f"{option.name[:-1]}ies"}
        assert spellings & (arguments | PRINTING_OPTIONS), option.name


def test_help_lists_the_commands_in_order_with_whole_summaries():
    listing = CliRunner().invoke(app, ["--help"], terminal_width=78).stdout.partition("Audit a corpus:\n")[2]
    lines = [line for line in listing.partition("Start with:")[0].splitlines() if line.startswith(" ")]
    summaries = dict(line.split(maxsplit=1) for line in lines)
    assert list(summaries) == list(PROGRAM.commands) and list(summaries)[:2] == ["demo", "datasheet"]
    assert summaries == {name: each.help.splitlines()[0] for name, each in PROGRAM.commands.items()}


@pytest.mark.parametrize("name", PROGRAM.commands)
def test_help_names_every_option_and_its_examples_parse(name):
    shown = CliRunner().invoke(app, [name, "--help"], catch_exceptions=False).stdout
    assert all(f"\n  {typed_form(each)}" in shown for each in PROGRAM.commands[name].params)
    examples = [shlex.split(line) for line in shown.partition("Examples:\n")[2].splitlines()]
    assert examples and all(words[:2] == ["ccaudit", name] for words in examples)
    for words in examples:
        PROGRAM.commands[name].make_context(name, words[2:])


def test_the_program_starts_without_heavy_libraries():
    script = "import sys, ccaudit.cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "typer" in loaded and not loaded & {"numpy", "pandas", "pyarrow", "fsspec"}


def shown(result):
    page = lxml.html.fromstring(result._repr_html_())
    assert not page.xpath("//script")
    assert "mathjax_ignore" in page.classes  # Or Jupyter would set $x$ as mathematics.
    return page.text_content()


def test_corpus_text_stays_text_in_a_notebook():
    findings = ccaudit.Findings({HOSTILE: pd.DataFrame({HOSTILE: [HOSTILE]})}, {"top": HOSTILE})
    assert shown(findings).count(HOSTILE) == 4
    assert HOSTILE in shown(ccaudit.Results(blank_run(HOSTILE), {}))
    found = ccaudit.search(pd.DataFrame({"text": [HOSTILE]}), "alert", full_text=True, workers=1)
    assert HOSTILE in shown(found)


def test_results_show_their_size_and_what_was_not_measured():
    pages = pd.DataFrame({"text": ["One two three.", "Four five."] * 10})
    results = ccaudit.datasheet(pages, None, sections=["sources", "lengths"], workers=1)
    contents = results.contents.set_index("section")
    assert contents.loc["lengths", "tables"] == "lengths"
    assert "20 documents, 70 tokens" in shown(results)
    assert contents.loc["sources", "not_measured"] in shown(results)

    assert ccaudit.figure(results, "lengths")._repr_png_().startswith(b"\x89PNG")


def test_other_results_have_tables(demo_corpus, tmp_path):
    kept = pd.read_parquet(demo_corpus / "ledger").query("in_study").explode("study_groups")
    yields = ccaudit.status(demo_corpus).table.groupby("group")["documents"].sum()
    assert yields.to_dict() == kept["study_groups"].value_counts()[["adhd", "autism"]].to_dict()

    (tmp_path / "list.txt").write_text("autism\n", encoding="utf-8")
    pages = pd.DataFrame({"text": kept["raw_text"].head(5)})
    built = ccaudit.build(pages, tmp_path / "built", blocklist=tmp_path / "list.txt", workers=1)
    assert built.table.set_index("variant")["documents"].to_dict() == {
        "read": 5,
        **built.manifest["variants"],
    }
    assert "noblocklist" in shown(built)

    resources = ccaudit.resources("blocklist")
    assert resources.table["name"].tolist() == ["blocklist"] and "CC BY 4.0" in shown(resources)
