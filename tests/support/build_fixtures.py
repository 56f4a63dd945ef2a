import pytest

from tests.support import made_up_pages as made_up


@pytest.fixture
def source(tmp_path):
    return made_up.write_pages(tmp_path / "my pages", made_up.pages(60), files=3)


@pytest.fixture
def corpus(tmp_path):
    return tmp_path / "corpus é"


@pytest.fixture
def ledger(source, corpus):
    return made_up.build(source, corpus)


@pytest.fixture(scope="session")
def real_pages(shared):
    """Every eighth page of a real WET file in many languages."""
    from ccaudit_core.readers.warc import read_warc

    content = (shared / "wet/CC-MAIN-2020-50.warc.wet.gz").read_bytes()
    records = [record for record in read_warc([content], "sample") if record.type == "conversion"]
    return [record.body.decode() for record in records[::8]]
