import pytest

import ccaudit
from tests.support.corpora import filtered_records, write_corpus


@pytest.fixture(scope="package")
def blocklist(tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "blocklist.txt"
    path.write_text("zorble\nmenu\n", encoding="utf-8")
    return path


@pytest.fixture(scope="package")
def foreign(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("foreign"), filtered_records(), files=3)


@pytest.fixture(scope="package")
def ledger(tmp_path_factory, foreign, blocklist):
    """The word `menu` is only in a line that cleaning drops, so it removes nothing here."""
    folder = tmp_path_factory.mktemp("built") / "corpus"
    ccaudit.build([foreign], folder, blocklist=blocklist, workers=1)
    return folder
