import inspect
import re
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import ccaudit
from ccaudit.cli import app
from ccaudit.options.datasheet import DatasheetOptions
from ccaudit.options.declaring import declared, split_signature
from tests.docs.command_reference import PROGRAM
from tests.support.readers import serving

PAGES = pd.DataFrame({"text": ["One two.", "Three."], "date": ["2019-01-01T00:00:00Z"] * 2})


@pytest.mark.parametrize("name", PROGRAM.commands)
def test_an_option_given_twice_adds_up_or_is_refused(name):
    options = [each for each in PROGRAM.commands[name].params if each.param_type_name == "option"]
    for flag in (each.opts[0] for each in options if not (each.multiple or each.is_flag)):
        with pytest.raises(ccaudit.InputError, match=f"{flag} is given 2 times"):
            PROGRAM.commands[name].make_context(name, [flag, "1", f"{flag}=2"])


def test_values_add_up(tmp_path):
    PAGES.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    line = ["search", "--corpus", str(tmp_path), "--term", "one", "--term", "three", "--count", "--count"]
    assert CliRunner().invoke(app, [*line, "--workers", "1"]).stdout == "2\n"


@pytest.mark.parametrize("name", [name.replace("-", "_") for name in PROGRAM.commands])
def test_every_typed_argument_refuses_what_it_cannot_use(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function = getattr(ccaudit, name)
    parameters = inspect.signature(function).parameters
    needed = {each.name: "x" for each in parameters.values() if each.default is each.empty}
    for typed in (each.name for each in parameters.values() if "Any" not in str(each.annotation)):
        with pytest.raises(ccaudit.InputError, match=f"^{typed} is a dict. Give "):
            function(**needed | {typed: {"a": 1}})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"workers": "2"}, "workers is '2'. Give a whole number or None."),
        ({"sample": 0.1}, "sample is 0.1. Give a whole number."),
        ({"seed": True}, "seed is True"),
        ({"sample": 0}, "--sample is 0. Give 1 or more."),
        ({"skip_bad": "no"}, "Give True or False."),
        ({"group": ["a", "b"]}, "Give text or None."),
        ({"terms": ["a", 1]}, "Give a list, each item text."),
        ({"blocklist": ["a", "b"]}, "Give text or a path or None."),
    ],
)
def test_a_wrong_type_names_the_right_one(arguments, message):
    with pytest.raises(ccaudit.InputError, match=message):
        ccaudit.datasheet(PAGES, None, **arguments)


@pytest.mark.parametrize("corpus", [42, None, {"text": 1}])
def test_what_is_no_corpus_is_refused(corpus):
    with pytest.raises(ccaudit.InputError):
        ccaudit.datasheet(corpus, None, workers=1)


def test_values_as_notebooks_have_them_are_taken():
    found = ccaudit.search(PAGES, terms=PAGES["text"].str[:3], limit=np.int64(5), sites=None, workers=1)
    assert found.total == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process at once on SIGTERM.")
def test_sigterm_stops_a_run_as_ctrl_c_does(tmp_path):
    PAGES.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    script = (
        "import os, signal, time, ccaudit.cli\n"
        "def stopped(*_, **__):\n"
        "    try:\n"
        f"        os.kill(os.getpid(), {signal.SIGTERM:d}); time.sleep(60)\n"
        "    finally:\n"
        "        print('cleared up')\n"
        "ccaudit.datasheet = stopped\n"
        "ccaudit.cli.main()"
    )
    command = [sys.executable, "-c", script, "datasheet", "--corpus", str(tmp_path)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (130, "cleared up\n")
    assert done.stderr == "Stopped. Run the same command again to go on from here.\n"


@pytest.mark.parametrize("name", PROGRAM.commands)
def test_an_option_whose_help_shows_a_path_is_known_to_hold_one(name):
    _, options = split_signature(inspect.unwrap(getattr(ccaudit, name.replace("-", "_"))))
    shown = [each for each in options if re.search("FILE|PATH|DIR", each.metavar or "")]
    assert [each.flag for each in shown if not each.is_path] in ([], ["--source"])


@pytest.mark.parametrize("name", [each.name for each in declared(DatasheetOptions) if each.is_path])
def test_offline_refuses_an_address_in_any_option_that_takes_a_path(name, monkeypatch):
    monkeypatch.setattr("ccaudit_core.net.network.is_loopback", lambda _: False)
    monkeypatch.delenv("CCAUDIT_OFFLINE")
    with serving(lambda _: (404, {}, b"")) as (address, asked):
        with pytest.raises(ccaudit.Unavailable, match="cannot be reached offline"):
            ccaudit.datasheet(PAGES, None, offline=True, **{name: f"{address}/file"})
        assert not asked
