import pytest

from ccaudit_collect.plan import job
from ccaudit_core.errors import InputError
from ccaudit_core.runtime.libraries import JUDGING_PAGES, library_versions


def verdict_files(corpus):
    return {file: file.stat().st_mtime_ns for file in (corpus / job.STATE / "pages").rglob("*.parquet")}


def test_a_folder_keyed_by_fewer_libraries_goes_on_until_a_version_changes(collect, tmp_path, monkeypatch):
    with monkeypatch.context() as first_release:
        first_release.setattr(job, "JUDGING_PAGES", JUDGING_PAGES[:5])
        collect(tmp_path, years=[2020])
    before = verdict_files(tmp_path)
    collect(tmp_path, years=[2020])
    assert before and verdict_files(tmp_path) == before

    monkeypatch.setattr(job, "library_versions", lambda names: library_versions(names) | {"spacy": "99"})
    with pytest.raises(InputError, match=r'libraries.spacy was .* and is now "99"'):
        collect(tmp_path, years=[2020])
