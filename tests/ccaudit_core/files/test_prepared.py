import os

import pytest
from filelock import FileLock

from ccaudit_core.files import prepared as module
from ccaudit_core.files.prepared import kept, prepared


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CCAUDIT_CACHE", str(tmp_path))
    return tmp_path


def test_a_value_is_made_once_and_only_the_latest_key_is_kept(cache):
    assert kept("place", "first", lambda: [1]) == [1]
    assert kept("place", "first", lambda: [2]) == [1]
    assert kept("place", "second", lambda: [3]) == [3]
    assert len(list(cache.glob("place/*.pickle"))) == 1


@pytest.mark.parametrize(
    "damage", [lambda content: content[:-9], lambda content: content.replace(b"cat", b"rat")]
)
def test_a_damaged_value_is_made_again(cache, damage):
    kept("place", "key", lambda: "a cat")
    (file,) = cache.glob("place/*.pickle")
    file.write_bytes(damage(file.read_bytes()))
    assert kept("place", "key", lambda: "made again") == "made again"
    assert kept("place", "key", lambda: "and not a third time") == "made again"


def test_without_a_cache_it_is_made_each_time(cache):
    (cache / "place").write_text("A file stands in the folder's way.")
    assert [kept("place", "key", lambda number=number: number) for number in (1, 2)] == [1, 2]


def test_a_suspended_process_holds_nobody_up_for_good(cache, monkeypatch):
    monkeypatch.setattr(module, "LONGEST_WAIT_SECONDS", 0.01)
    kept("place", "key", lambda: "stored")
    with FileLock(cache / "place/lock"):
        assert kept("place", "key", lambda: "unused") == "stored"
        assert kept("place", "other", lambda: "our own") == "our own"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such owners")
def test_nothing_is_read_from_another_users_folder(monkeypatch):
    kept("place", "key", lambda: "theirs")
    monkeypatch.setattr(os, "getuid", lambda: 54321)
    assert kept("place", "key", lambda: "ours") == "ours"


def test_other_arguments_or_another_version_of_a_library_make_it_anew(monkeypatch):
    made = []

    def table(number):
        made.append(number)
        return number * 2

    assert [prepared("pandas")(table)(number) for number in (1, 1, 2)] == [2, 2, 4]
    assert made == [1, 2]
    monkeypatch.setattr(module, "version", lambda name: "0.0")
    assert prepared("pandas")(table)(2) == 4 and made == [1, 2, 2]
