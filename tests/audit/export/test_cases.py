"""The small inputs in ../shared/cases, which were once copied or counted wrongly."""

import orjson
import pandas as pd
import pyarrow.parquet as pq
import pytest

import ccaudit
from tests.support.readers import read


@pytest.fixture
def export(shared, tmp_path):
    def run(case, ending):
        ccaudit.export(shared.parent / "cases" / case, out := tmp_path / f"out.{ending}", workers=1)
        return out

    return run


@pytest.mark.parametrize("name", ["class-names-lost/labels", "class-names-lost/frame", "fields-lost/hf"])
def test_parquet_loads_as_its_source_does(export, shared, name):
    source, out = (
        shared.parent / f"cases/exporting/{name}.parquet",
        export(f"exporting/{name}.parquet", "parquet"),
    )
    assert pq.read_schema(out).metadata.get(b"huggingface") == pq.read_schema(source).metadata.get(
        b"huggingface"
    )
    pd.testing.assert_frame_equal(pd.read_parquet(out), pd.read_parquet(source))


@pytest.mark.parametrize(
    ("case", "field", "values"),
    [
        ("fields-lost/hive", "lang", ["de", "en"]),
        ("jsonl-to-parquet-refused/surrogate.jsonl", "text", ["a cut emoji \ufffd here", "a whole page"]),
        ("jsonl-to-parquet-refused/unsigned.jsonl", "simhash", [2**64 - 1, 5]),
    ],
)
def test_values_in_both_formats(export, case, field, values):
    assert pq.read_table(export(f"exporting/{case}", "parquet"))[field].to_pylist() == values
    lines = export(f"exporting/{case}", "jsonl").read_bytes().splitlines()
    assert [orjson.loads(line)[field] for line in lines] == values


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("exporting/fields-lost/flags.jsonl", "line 2: the field 'v'"),
        ("folders/longer-copy/data", "one holds more"),
        ("gate/mixed-text-fields/data", "in 'content'"),
    ],
)
def test_refusals(export, case, message):
    with pytest.raises(ccaudit.InputError, match=message):
        export(case, "parquet")


@pytest.mark.parametrize(
    ("case", "documents"),
    [
        ("other-pipelines/juicer-trace", 5),
        ("other-pipelines/juicer-stats", 5),
        ("other-pipelines/curator", 4),
        ("other-pipelines/curator/*.part", 4),
        ("dolma-one-level-down/corpus", 3),
    ],
)
def test_other_tools_folders(export, case, documents):
    assert len(read(export(f"folders/{case}", "jsonl")).texts) == documents
