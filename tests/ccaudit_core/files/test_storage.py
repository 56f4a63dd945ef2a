import errno
import os

import pytest

from ccaudit_core.files import storage


@pytest.mark.parametrize(("refusals", "content"), [(3, b"new"), (100, b"old")])
def test_a_rename_that_is_refused_for_a_moment_is_tried_again(tmp_path, monkeypatch, refusals, content):
    (file := storage.locate(tmp_path / "file")).write_bytes(b"old")
    replace, waits = os.replace, []

    def held_open(source, target):
        if len(waits) < refusals:
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        replace(source, target)

    monkeypatch.setattr(os, "replace", held_open)
    monkeypatch.setattr(storage.time, "sleep", waits.append)
    if content == b"new":
        storage.write_bytes(file, b"new")
    else:
        with pytest.raises(PermissionError, match="file"):
            storage.write_bytes(file, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [content]
