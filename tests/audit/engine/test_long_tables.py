import pandas as pd

import ccaudit
from ccaudit_audit.engine import long_tables, partials
from tests.support.samples import write_corpus


def test_a_table_on_disk_gives_the_same_datasheet_as_one_in_memory(tmp_path, monkeypatch):
    pages = [
        {"text": "word " * (1 + n % 7), "url": f"https://{'www.' * (n % 2)}site{n // 2}.org"}
        for n in range(200)
    ]
    corpus, options = write_corpus(tmp_path / "c.jsonl", pages), {"sections": ["sources"], "workers": 1}
    in_memory = ccaudit.datasheet(corpus, tmp_path / "a/datasheet", work=tmp_path / "work-a", **options)
    monkeypatch.setattr(long_tables, "LONG_ROWS", 50)
    monkeypatch.setattr(partials, "ROWS_AT_ONCE", 30)
    on_disk = ccaudit.datasheet(corpus, tmp_path / "b/datasheet", work=tmp_path / "work-b", **options)

    assert len(long_tables._mapped) == len(on_disk.tables["sites"].columns) + len(
        on_disk.tables["domains"].columns
    )
    for name, table in in_memory.tables.items():
        pd.testing.assert_frame_equal(on_disk.tables[name], table)
    for name in ("tables/sites.csv", "tables/domains.csv", "datasheet.md"):
        assert (tmp_path / "a/datasheet" / name).read_bytes() == (
            tmp_path / "b/datasheet" / name
        ).read_bytes()

    sites = on_disk.tables["sites"]
    sites.loc[0, "tokens"] = -1
    long_tables.release_rows()
    assert sites["tokens"][0] == -1
