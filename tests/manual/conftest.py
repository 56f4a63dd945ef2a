import os
import shutil

import pytest
from filelock import FileLock

import ccaudit
from tests.manual.pages import ROOT


@pytest.fixture(scope="session")
def demo_corpus(tmp_path_factory):
    """Collected once, however many processes run the tests. Read it, but change only a copy."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "manual-demo"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "corpus" / "manifest.json").exists():
            ccaudit.demo(folder, datasheet=False)
    return folder / "corpus"


@pytest.fixture
def checkout(demo_corpus, tmp_path, monkeypatch):
    """The working folder of a reader who has run the demo."""
    shutil.copytree(demo_corpus, tmp_path / "corpus")
    shutil.copytree(ROOT / "data" / "demo", tmp_path / "data" / "demo")
    monkeypatch.chdir(tmp_path)
    return tmp_path
