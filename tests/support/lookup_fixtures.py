import pytest

from tests.support.wayback_replica import Replica


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv("CCAUDIT_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def wayback():
    server = Replica()
    yield server
    server.close()
