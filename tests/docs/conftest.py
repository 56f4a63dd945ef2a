import shutil

import pytest

from tests.docs.pages import ROOT


@pytest.fixture
def checkout(demo_corpus, tmp_path, monkeypatch):
    """The working folder of a reader who has run the demo."""
    shutil.copytree(demo_corpus, tmp_path / "corpus")
    shutil.copytree(ROOT / "data" / "demo", tmp_path / "data" / "demo")
    monkeypatch.chdir(tmp_path)
    return tmp_path
