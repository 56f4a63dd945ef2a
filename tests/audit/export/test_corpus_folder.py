import pyarrow.parquet as pq
import pytest

import ccaudit
from ccaudit_core.errors import InputError
from tests.support.made_up_pages import read_lines, rows_of, snapshot


@pytest.mark.parametrize(
    ("name", "variant", "column"),
    [("a.jsonl", None, "text"), ("a.json.gz", "NoClean", "raw_text"), ("a.parquet", "noblocklist", "text")],
)
def test_a_variant_comes_out_in_c4s_layout(ledger, corpus, tmp_path, name, variant, column):
    expected = [
        {"text": row[column], "timestamp": row["captured"], "url": row["url"]}
        for row in rows_of(ledger)
        if row[f"in_{(variant or 'en').lower()}"]
    ]
    out = tmp_path / "new folder" / name
    assert ccaudit.export(corpus, out, variant=variant) == len(expected) > 0
    assert (pq.read_table(out).to_pylist() if out.suffix == ".parquet" else read_lines(out)) == expected


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_the_ledgers_columns_come_along_without_its_other_texts(ledger, corpus, tmp_path, name):
    rows = [row for row in rows_of(ledger) if row["in_en"]]
    (tmp_path / "ids.txt").write_text(rows[0]["id"])
    written = ccaudit.export(
        corpus, out := tmp_path / name, ledger_columns=True, without=tmp_path / "ids.txt"
    )
    found = pq.read_table(out).to_pylist() if out.suffix == ".parquet" else read_lines(out)
    assert (written, written.left_out) == (len(rows) - 1, 1)
    assert [(row["id"], row["judged"], row["text"]) for row in found] == [
        (row["id"], row["judged"], row["text"]) for row in rows[1:]
    ]
    assert "raw_text" not in found[0]


def test_an_existing_file_is_replaced_only_when_told(ledger, corpus, tmp_path):
    (out := tmp_path / "en.jsonl").write_bytes(b"mine")
    with pytest.raises(InputError, match="--overwrite"):
        ccaudit.export(corpus, out)
    assert out.read_bytes() == b"mine"
    assert ccaudit.export(corpus, out, overwrite=True) == len(read_lines(out))


@pytest.mark.parametrize(
    ("name", "variant", "message"),
    [
        ("en.csv", "en", r"\.jsonl"),
        ("en.jsonl", "study", "noclean, noblocklist, en"),
        ("manifest.json", "en", "own files"),
        ("ledger/en.parquet", "en", "own files"),
    ],
)
def test_a_bad_request_names_the_remedy(ledger, corpus, name, variant, message):
    before = snapshot(corpus)
    with pytest.raises(InputError, match=message):
        ccaudit.export(corpus, corpus / name, variant=variant, overwrite=True)
    assert snapshot(corpus) == before
