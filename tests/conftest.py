import os
from pathlib import Path

import pytest
from filelock import FileLock

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"

os.environ.update(CCAUDIT_OFFLINE="1", HF_HUB_OFFLINE="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.pop("CCAUDIT_RESOURCES", None)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["CCAUDIT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared():
    """Real samples, which are not part of the repository."""
    if not SHARED.is_dir():
        pytest.skip("the real samples in ../shared/data are absent")
    return SHARED


@pytest.fixture
def resources(shared, monkeypatch):
    """The real blocklist, dialect model, benchmarks and IP database."""
    monkeypatch.setenv("CCAUDIT_RESOURCES", str(shared))
    return shared


@pytest.fixture(scope="session")
def made_up_resource_folder(tmp_path_factory):
    from tests.support.made_up_resources import write_resources  # Late, as below.

    return write_resources(tmp_path_factory.mktemp("resources"))


@pytest.fixture
def made_up_resources(made_up_resource_folder, monkeypatch):
    """A made-up blocklist, dialect model, benchmark and IP database."""
    monkeypatch.setenv("CCAUDIT_RESOURCES", str(made_up_resource_folder))
    return made_up_resource_folder


@pytest.fixture(scope="session")
def demo_corpus(tmp_path_factory):
    """Collected once, however many processes run the tests. Read it, but change only a copy."""
    import ccaudit  # Late: the environment above must be set first.

    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "demo é"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "corpus" / "manifest.json").exists():
            ccaudit.demo(folder, datasheet=False)
    return folder / "corpus"
