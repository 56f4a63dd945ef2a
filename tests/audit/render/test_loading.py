import json

import pandas as pd
import pytest

import ccaudit
from ccaudit_audit.engine.results import Section
from ccaudit_audit.engine.run_record import blank_run
from ccaudit_audit.render import data_files
from ccaudit_core.errors import InputError

TABLE = pd.DataFrame(
    {
        "id": ["0012", "1e5", "NA", "=1+1", "a;-b"],
        "gaps": pd.array([1, None, 3, 2**60 + 1, 5], "Int64"),
        "count": [1, 2, 3, 4, 5],
        "share": [0.25, None, 1.0, -2.0, 0.0],
        "flag": [True, False, True, False, True],
        "unknown": [float("nan")] * 5,
    }
)


def write(folder, rows_in_json, monkeypatch):
    monkeypatch.setattr(data_files, "MAX_JSON_ROWS", rows_in_json)
    findings = ccaudit.Findings({"full": TABLE, "none": TABLE[:0]}, {"median": 3})
    results = ccaudit.Results(blank_run("c"), {"own": Section("own", "metadata", findings)})
    (folder / "results.json").write_bytes(data_files.results_json(results))
    (folder / "tables").mkdir()
    for name, table in results.tables.items():
        (folder / f"tables/{name}.csv").write_bytes(b"".join(data_files.csv_blocks(table)))


def change(folder, edit):
    stored = json.loads((folder / "results.json").read_bytes())
    edit(stored)
    (folder / "results.json").write_text(json.dumps(stored))


@pytest.mark.parametrize("rows_in_json", [2, 1000])
@pytest.mark.parametrize("has_types", [True, False])
def test_tables_come_back_whole_with_their_types(tmp_path, monkeypatch, rows_in_json, has_types):
    write(tmp_path, rows_in_json, monkeypatch)
    if not has_types:
        change(tmp_path, lambda stored: [table.pop("columns") for table in stored["tables"].values()])
        change(tmp_path, lambda stored: stored["run"].update(exclusion="what_if"))  # As release 0.1.0 wrote.
    loaded = ccaudit.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.tables["full"], TABLE, check_exact=True)
    pd.testing.assert_frame_equal(loaded.tables["none"], TABLE[:0], check_dtype=has_types)
    assert loaded.facts == {"own": {"median": 3}}


def test_findings_come_back_as_they_were_concluded(tmp_path):
    texts = ["The same text as another."] * 13 + [f"Text number {n}." for n in range(30)]
    made = ccaudit.datasheet(pd.DataFrame({"text": texts}), None, sections=["duplicates"], workers=1)
    (tmp_path / "results.json").write_bytes(data_files.results_json(made))
    first, again = (
        next(each for each in results.findings if each.is_concern)
        for results in (made, ccaudit.load(tmp_path))
    )
    assert (again.kind, again.population, again.search) == (first.kind, (43, "document"), first.search)
    assert again.weight.size == pytest.approx(12 / 43)
    assert again.numbers == pytest.approx(first.numbers)


def test_what_cannot_be_loaded_whole_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="there is no results"):
        ccaudit.load(tmp_path)
    write(tmp_path, 2, monkeypatch)
    (tmp_path / "tables/full.csv").write_bytes(b"".join(data_files.csv_blocks(TABLE[:3])))
    with pytest.raises(InputError, match="has 3 rows, not 5"):
        ccaudit.load(tmp_path)
    change(tmp_path, lambda stored: stored["tables"]["full"].update(csv="../elsewhere.csv"))
    with pytest.raises(InputError, match="leads outside"):
        ccaudit.load(tmp_path)
    change(tmp_path, lambda stored: stored.update(format_version=99))
    with pytest.raises(InputError, match="Upgrade ccaudit"):
        ccaudit.load(tmp_path)
