import json
from dataclasses import replace

import numpy as np
import pandas as pd

from ccaudit_audit.engine.results import Findings, Section
from ccaudit_audit.render import data_files
from tests.support.planted_results import planted_results


def csv_of(table):
    return b"".join(data_files.csv_blocks(table)).decode()


def test_cells_follow_the_format():
    table = pd.DataFrame(
        {
            "count": pd.array([2**60 + 1, None], "Int64"),
            "mixed": [3, None],
            "flag": [True, None],
            "plain_flag": [False, True],
            "pmi": [-0.1 - 0.2, -np.inf],
            "zero": [-0.0, np.nan],
            "text": ["-é", None],
            "year": [2019, "never"],
        },
        index=[5, 5],
    )
    assert csv_of(table).splitlines() == [
        "count,mixed,flag,plain_flag,pmi,zero,text,year",
        "1152921504606846977,3,true,false,-0.3,0,'-é,2019",
        ",,,true,,,,never",
    ]
    assert csv_of(table.head(0)) == "count,mixed,flag,plain_flag,pmi,zero,text,year\n"


def test_numbers_beside_words_are_not_taken_for_formulas():
    assert csv_of(pd.DataFrame({"value": [-1.5, "-x"]})) == "value\n-1.5\n'-x\n"


def test_blocks_make_no_difference(monkeypatch):
    table = planted_results().tables["planted"]
    whole = csv_of(table)
    monkeypatch.setattr(data_files, "ROWS_AT_ONCE", 1)
    assert csv_of(table) == whole


def test_results_json_says_where_it_cut():
    sites = pd.DataFrame({"site": range(1001), "share": np.nan})
    section = Section("sources", "metadata", Findings({"sites": sites}, {"top": np.int64(3), "gap": np.nan}))
    stored = json.loads(data_files.results_json(replace(planted_results(), sections={"sources": section})))
    table = stored["tables"]["sites"]
    assert (table["total_rows"], table["complete"], len(table["rows"])) == (1001, False, 1000)
    assert table["rows"][0] == {"site": 0, "share": None}
    assert stored["sections"]["sources"]["facts"] == {"top": 3, "gap": None}
