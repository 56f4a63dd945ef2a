"""Saving a label changes that cell and nothing else."""

import pytest
from upath import UPath

import ccaudit
from ccaudit_audit.explore.labelling import Sheet, review_page, save_label


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_one_cell_changes(what_if_options, tmp_path, name):
    path = UPath(tmp_path / name)
    ccaudit.review(out=path, size=300, **what_if_options)
    before = Sheet(path).pages
    assert any("=1+1" in row["text"] for row in before)

    assert save_label(path, before[1]["item"], "junk") == 3
    assert Sheet(path).pages == [before[0], before[1] | {"label": "junk"}, *before[2:]]
    assert review_page(path, None)["number"] == 1
    with pytest.raises(ccaudit.InputError, match="no such item or label"):
        save_label(path, before[0]["item"], "=1+1")


def test_another_file_is_refused_and_left_alone(tmp_path):
    (tmp_path / "notes.csv").write_text("item;label\n1;x\n", encoding="utf-8")
    with pytest.raises(ccaudit.InputError, match="only a sheet in the form"):
        save_label(UPath(tmp_path / "notes.csv"), "1", "junk")
    assert (tmp_path / "notes.csv").read_text(encoding="utf-8") == "item;label\n1;x\n"
