import errno
import json
from pathlib import Path

import pytest

from ccaudit_audit.render import destination
from ccaudit_audit.render.destination import RECORD, check_destination, publish
from ccaudit_audit.render.output import write_datasheet
from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.files.storage import locate
from tests.support.planted_results import planted_results

FIRST = {"datasheet.md": b"first", "tables/old.csv": b"old"}


def contents(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_our_stale_files_go_and_the_users_stay(tmp_path):
    publish(tmp_path, FIRST)
    (tmp_path / "tables/mine.csv").write_bytes(b"mine")
    publish(tmp_path, {"datasheet.md": iter([b"sec", b"ond"])})
    assert contents(tmp_path) == {"datasheet.md": b"second", "tables/mine.csv": b"mine"}


def test_anothers_file_is_refused_before_and_after_the_pass(tmp_path):
    (tmp_path / "datasheet.md").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"datasheet\.md: ccaudit did not write"):
        check_destination(tmp_path)
    with pytest.raises(InputError, match="did not write"):
        publish(tmp_path, FIRST)
    with pytest.raises(InputError, match="this is a file"):
        check_destination(tmp_path / "datasheet.md" / "below")
    assert contents(tmp_path) == {"datasheet.md": b"mine"}


def test_an_edit_to_our_file_is_not_lost(tmp_path):
    publish(tmp_path, FIRST)
    (tmp_path / "tables/old.csv").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"old\.csv: edited"):
        publish(tmp_path, {"datasheet.md": b"second"})
    assert contents(tmp_path) == FIRST | {"tables/old.csv": b"edited"}


def test_a_full_disk_leaves_the_earlier_output_whole(tmp_path):
    def too_long():
        yield b"half"
        raise OSError(errno.ENOSPC, "No space left on device")

    publish(tmp_path, FIRST)
    with pytest.raises(CcauditError, match="No space left"):
        publish(tmp_path, {"datasheet.md": b"second", "tables/new.csv": too_long()})
    assert contents(tmp_path) == FIRST


def test_a_run_stopped_among_the_moves_is_mended_by_the_next(tmp_path, monkeypatch):
    def move_then_stop(source, target):
        Path(source).replace(target)
        raise KeyboardInterrupt

    publish(tmp_path, FIRST)
    second = dict.fromkeys(FIRST, b"second")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(destination, "move_file", move_then_stop)
        publish(tmp_path, second)
    publish(tmp_path, second)
    assert contents(tmp_path) == second


@pytest.mark.parametrize("name", ["../outside", "/outside", "C:outside", "a\\..\\..\\outside"])
def test_the_record_cannot_lead_outside(tmp_path, name):
    (tmp_path / RECORD).write_text(json.dumps({"files": {name: []}}))
    with pytest.raises(InputError, match="damaged"):
        publish(tmp_path, FIRST)


def test_object_storage(tmp_path):
    out = locate(f"memory://{tmp_path.name}/out")
    publish(out, FIRST)
    check_destination(out)
    publish(out, {"datasheet.md": b"second"})
    assert (out / "datasheet.md").read_bytes() == b"second"
    assert not (out / "tables/old.csv").exists()


def test_the_same_input_gives_the_same_bytes(sheet, tmp_path, templates):
    out = tmp_path / sheet.name  # Printed commands name the folder.
    write_datasheet(planted_results(), out, sheet / "answers.yaml", templates)
    again, first = contents(out), contents(sheet)
    assert [name for name in first if first[name] != again.get(name)] == ["answers.yaml"]
