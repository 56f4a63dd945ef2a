import errno
import os
import subprocess
import sys

import pytest

from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.files import scratch
from ccaudit_core.files.storage import atomic_write, locate, require_shared
from ccaudit_core.net.resources import user_file

DIES_WHILE_WRITING = """
import os, sys
from ccaudit_core.files import scratch
from ccaudit_core.files import storage

folder = storage.locate(sys.argv[1])
with scratch.folder_within(folder), storage.atomic_write(folder / "file"):
    os._exit(1)
"""


def test_only_what_a_dead_process_of_this_machine_left_is_cleared(tmp_path):
    folder = locate(tmp_path)
    subprocess.run([sys.executable, "-c", DIES_WHILE_WRITING, tmp_path], check=False)
    dead = set(os.listdir(tmp_path))  # noqa: PTH208
    assert len(dead) == 2
    others = {
        "ccaudit-notes",
        ".thesis.unfinished",
        *(name.replace(scratch._machine(), "0" * 8) for name in dead),
    }
    for name in others:
        (tmp_path / name).touch()
    with (
        scratch.folder_within(folder) as living,
        atomic_write(folder / "file"),
        scratch.folder_within(folder),
    ):
        scratch.remove_abandoned_drafts(folder)
        assert living.is_dir()
    assert {each.name for each in tmp_path.iterdir()} == others | {"file"}


def test_a_full_disk_is_named_and_the_earlier_file_stays(tmp_path):
    (tmp_path / "file").write_bytes(b"earlier")
    with pytest.raises(OSError) as raised, atomic_write(locate(tmp_path / "file")):
        raise OSError(errno.ENOSPC, "full")
    assert raised.value.filename == str(tmp_path / "file")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"earlier"]


def test_a_worker_refuses_what_is_not_the_drivers(tmp_path):
    (tmp_path / "words.txt").write_bytes(b"one")
    file = user_file(tmp_path / "words.txt")
    (tmp_path / "words.txt").write_bytes(b"two")
    with pytest.raises(InputError, match="has changed"):
        file.read_bytes()
    with pytest.raises(CcauditError, match="all workers share"):
        require_shared(locate(tmp_path / "elsewhere"))


def test_object_storage_is_listed_afresh():
    assert (locate("s3://bucket") / "folder").storage_options["use_listings_cache"] is False
