"""What the program does around its commands: arguments on Windows, advice, and a cache that is read-only."""

import os
import shutil
import subprocess
import sys

import pytest

from ccaudit import cli
from tests.docs.pages import ROOT
from tests.support.samples import write_corpus

# The cache is mounted read-only in a namespace of the command's own, which binds root too.
READ_ONLY = (
    'mount --bind "$CCAUDIT_CACHE" "$CCAUDIT_CACHE" && mount -o remount,ro,bind "$CCAUDIT_CACHE" && "$@"'
)
ON_WINDOWS = """
import types, typer.core, os
typer.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
from ccaudit.cli import main
main()
"""


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "pages-1.jsonl", ["On autism.", "On trains."])
    write_corpus(tmp_path / "pages-2.jsonl", ["An autistic view."])
    return tmp_path


def run(*words, **environment):
    return subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)


def test_windows_expands_no_wildcard_in_a_term_and_a_corpus_glob_still_works(here):
    (here / "autistic-notes.docx").touch()
    words = ["search", "--corpus", "~/pages-*.jsonl", "--term", "autis*", "--count", "--workers", "1"]
    done = run(sys.executable, "-c", ON_WINDOWS, *words, HOME=str(here), USERPROFILE=str(here))
    assert done.stdout == "2\n", done.stderr


@pytest.mark.parametrize(
    ("command", "message", "shown"),
    [
        ("demo", "a: not ours. Move it, or give --out another folder.", "a: not ours. Move it."),
        ("datasheet", "a: not ours. Move it, or give --out another folder.", None),
        ("demo", "No reply. Check --source, or run again later.", "No reply. Run again later."),
        ("search", "gopher: judging 9. --sample sets its size.", "gopher: judging 9."),
        ("export", "All is read. If some were removed, give --reason-field x.", "All is read."),
        ("search", "None is there. Run `ccaudit resources --fetch`, or give --blocklist.", None),
        ("search", "None is met. Check the values; datasheet --by FIELD shows them.", None),
        ("verify", "One at a time. Start one a core: --nthreads 1.", None),
        ("demo", "--seed is -1. Give 0 or more.", None),
    ],
)
def test_a_command_gives_only_advice_that_it_can_take(monkeypatch, command, message, shown):
    monkeypatch.setattr(sys, "argv", ["ccaudit", command])
    assert cli.as_shown(message) == (shown or message)


def test_the_demo_advises_another_folder_for_the_corpus_of_an_earlier_release(here):
    shutil.copytree(ROOT / "tests/formats/version_1/corpus", here / "corpus")
    done = run(sys.executable, "-m", "ccaudit", "demo")
    assert done.stderr.endswith("Nothing was changed. Name another folder: ccaudit demo FOLDER.\n")
    assert "--" not in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    "words",
    [
        "search --corpus pages-*.jsonl --term autis* --count",
        "datasheet --corpus pages-*.jsonl --section lengths",
        "review --corpus pages-*.jsonl --by corpus --out review.csv",
    ],
)
def test_a_read_only_cache_is_done_without(here, words):
    places = {"CCAUDIT_CACHE": str(here / "cache"), "TMPDIR": str(here / "temporary")}
    for name in ("cache", "temporary"):
        (here / name).mkdir()
    mounted = ("unshare", "--map-root-user", "--mount", "sh", "-c", READ_ONLY, "sh")
    if not shutil.which("unshare") or run(*mounted, "true", **places).returncode:
        pytest.skip("This system lets us mount nothing.")
    done = run(*mounted, sys.executable, "-m", "ccaudit", *words.split(), "--workers", "1", **places)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("no work is kept") == words.startswith("datasheet")
    assert not list((here / "temporary").glob("ccaudit-*"))
