import pytest

from ccaudit_collect.plan import job
from ccaudit_collect.run import collection
from ccaudit_core.errors import InputError
from ccaudit_core.runtime.libraries import library_versions


def test_an_upgrade_of_the_gates_libraries_is_named_and_costs_no_fetch(
    collect, server, tmp_path, monkeypatch
):
    collect(tmp_path, years=[2020], source=server.url)
    for module in (job, collection):
        monkeypatch.setattr(
            module,
            "library_versions",
            lambda names: library_versions(names) | {n: "99" for n in names if n == "spacy"},
        )
    with pytest.raises(InputError, match=r'libraries.spacy was .* and is now "99"'):
        collect(tmp_path, years=[2020], source=server.url)
    server.requests.clear()
    collect(tmp_path, years=[2020], source=server.url, overwrite=True)
    assert not server.requests and len(list((tmp_path / job.STATE).glob("measured/*/*"))) == 4
