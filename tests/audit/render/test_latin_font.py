import subprocess
import sys

from ccaudit_audit.render.latin_font import latin_first
from tests.ccaudit_core.files.test_scratch import DIES_WHILE_WRITING


def test_the_draft_of_a_killed_run_is_cleared_when_the_font_is_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("CCAUDIT_CACHE", str(tmp_path))
    fonts = tmp_path / "fonts"
    subprocess.run([sys.executable, "-c", DIES_WHILE_WRITING, fonts], check=False)
    assert list(fonts.glob("*.unfinished"))
    latin_first("DejaVu Sans")
    assert [file.suffix for file in fonts.iterdir() if file.is_file()] == [".ttf"]
