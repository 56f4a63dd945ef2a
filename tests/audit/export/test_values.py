"""A value keeps its type and meaning, or the change is counted, or its record is named."""

import json
from datetime import UTC, datetime

import datasets
import orjson
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

import ccaudit
from ccaudit_core.readers import batching
from tests.support.readers import lines, saved

LABELS = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["junk", "good"]))
FRAME = pd.DataFrame(
    {
        "text": ["One page.", "Two pages.", "Three pages."],
        "post": pd.array([1, None, 2**53 + 1], "Int64"),
        "kind": pd.Categorical(["b", "a", "b"]),
    },
    pd.Index(["x", "y", "z"], name="key"),
)


def export(corpus, out, **options):
    return ccaudit.export(corpus, out, workers=1, **options)


def with_values(tmp_path, values):
    """The first record is on line 2."""
    return saved(tmp_path / "in.jsonl", b"\n" + lines({"text": "A page.", "x": each} for each in values))


def in_files(tmp_path, *arrays):
    (tmp_path / "in").mkdir()
    for name, array in zip("ab", arrays, strict=False):
        pq.write_table(
            pa.table({"text": [name] * len(array), "x": array}), tmp_path / "in" / f"{name}.parquet"
        )
    return tmp_path / "in"


def labelled(labels, features=LABELS):
    return datasets.Dataset.from_dict({"text": ["A page."] * len(labels), "label": labels}, features)


@pytest.fixture(params=[1, 1000], ids=["apart", "together"])
def any_batches(request, monkeypatch):
    monkeypatch.setattr(batching, "BATCH_DOCUMENTS", request.param)


@pytest.mark.parametrize(
    ("values", "written", "said"),
    [
        ([2**63, None, 2**64 - 1], [2**63, None, 2**64 - 1], None),
        ([None, [], [None], [[1]]], [None, [], [None], [[1]]], None),
        ([2, 0.5], [2.0, 0.5], "whole number in 'x', written as a float"),
        ([{"a": [2]}, {"a": [0.5]}], [{"a": [2.0]}, {"a": [0.5]}], "whole number in 'x', written as a float"),
        ([{}, None], [None, None], "empty object in 'x', written as null"),
        (
            [{"a": {}}, {"a": {"b": 1}}],
            [{"a": None}, {"a": {"b": 1}}],
            "empty object in 'x', written as null",
        ),
        ([{"a": 1}, {"b": "c"}], [{"a": 1, "b": None}, {"a": None, "b": "c"}], None),
        ([["a\ud83d"], ["b"]], [["a\ufffd"], ["b"]], "text with broken characters in 'x', written as U+FFFD"),
    ],
)
def test_json_as_parquet(tmp_path, any_batches, values, written, said):
    result = export(with_values(tmp_path, values), tmp_path / "out.parquet")
    assert repr(pq.read_table(tmp_path / "out.parquet")["x"].to_pylist()) == repr(written)
    assert result.irregular_records == ({said: 1} if said else {})


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([0.5, None, True, False], "line 4: the field 'x' holds true or false where it held a number before"),
        ([[0.5, True]], "line 2: the field 'x' holds true or false where it held a number"),
        ([{"a": 1}, {"a": None}, {"a": "1"}], "line 4: the field 'x.a' holds text where it held a number"),
        ([[{"a": [1]}], [{"a": 1}]], "line 3: the field 'x.a' holds a number where it held a list"),
        (["a", {"b": 1}], "line 3: the field 'x' holds an object where it held text"),
        ([0.5, 1, 2**53 + 1], "line 4: the field 'x' holds a value that no column type holds exactly"),
        ([2**63, 1, -1], "line 4: the field 'x' holds a value that no column type holds exactly"),
        ([1, 2**64], "line 3: the field 'x' holds a value that no column type holds exactly"),
        ([None, json.loads("[" * 60 + "]" * 60)], "line 3: the field 'x' nests deeper"),
    ],
)
def test_what_no_column_holds_is_named(tmp_path, any_batches, values, message):
    with pytest.raises(ccaudit.InputError, match=f"^in.jsonl, {message}"):
        export(with_values(tmp_path, values), tmp_path / "out.parquet")
    assert [each.name for each in tmp_path.iterdir()] == ["in.jsonl"]


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        (pa.array([1]), pa.array([2**63], pa.uint64()), pa.uint64()),
        (pa.array([1], pa.int32()), pa.array([2**40]), pa.int64()),
        (pa.array([2**30], pa.int32()), pa.array([0.5], pa.float32()), pa.float64()),
        (pa.array(["a"]).dictionary_encode(), pa.array(["b"]), pa.string()),
        (pa.array([["a"]], pa.large_list(pa.string())), pa.array([["b"], None]), pa.list_(pa.string())),
        (pa.array([1000], pa.timestamp("ms")), pa.array([1], pa.timestamp("us")), pa.timestamp("us")),
    ],
)
def test_files_of_narrower_types_are_widened(tmp_path, first, second, kind):
    result = export(in_files(tmp_path, first, second), tmp_path / "out.parquet")
    assert result.irregular_records or pa.types.is_list(kind)
    column = pq.read_table(tmp_path / "out.parquet")["x"]
    assert (column.type, column.to_pylist()) == (kind, first.to_pylist() + second.to_pylist())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (pa.array(["a"]), pa.array([None, b"a"])),
        (pa.array([1]), pa.array([None, True])),
        (pa.array([datetime(2020, 1, 1)]), pa.array([None, datetime(2020, 1, 1, tzinfo=UTC)])),
    ],
)
def test_files_of_other_types_are_named(tmp_path, first, second):
    with pytest.raises(ccaudit.InputError, match=r"^b\.parquet, row 2: the field 'x' holds"):
        export(in_files(tmp_path, first, second), tmp_path / "out.parquet")


def test_a_type_that_parquet_lacks_is_named(tmp_path):
    table = pa.table({"text": ["A page."], "x": pa.array([(1, 2, 3)], pa.month_day_nano_interval())})
    pa.feather.write_feather(table, tmp_path / "in.arrow")
    with pytest.raises(
        ccaudit.InputError, match=r"in\.arrow, row 1: the field 'x' is of a type that Parquet"
    ):
        export(tmp_path / "in.arrow", tmp_path / "out.parquet")


@pytest.mark.parametrize("out", ["out.jsonl", "out.parquet"])
def test_two_columns_of_one_name_are_refused(tmp_path, out):
    pq.write_table(pa.table([["A page."], [1], [2]], ["text", "x", "x"]), tmp_path / "in.parquet")
    with pytest.raises(ccaudit.InputError, match="columns are named 'x'"):
        export(tmp_path / "in.parquet", tmp_path / out)


def test_only_lines_that_are_not_json_are_written_anew(tmp_path):
    sound = b'{"text": "caf\\u00e9 NaN",  "x": 1.10, "big": 123456789012345678901234567890}'
    odd = [b'"x":[NaN,-Infinity]', b'"x":"\\ud83d"', b'"x":"a\tb"', b'\r"x":1e999', b'\r"x":1']
    content = b"\r\n".join([sound, *(b'{"text":"A page.",' + each + b"}" for each in odd)])
    result = export(saved(tmp_path / "in.jsonl", content), tmp_path / "out.jsonl")
    first, *others = (tmp_path / "out.jsonl").read_bytes().splitlines()
    assert first == sound
    assert [orjson.loads(line)["x"] for line in others] == [[None, None], "\ufffd", "a\tb", None, 1]
    assert result.irregular_records == {
        "NaN or infinity in 'x', written as null": 3,
        "text with broken characters in 'x', written as U+FFFD": 1,
    }


def test_what_json_has_no_type_for_is_counted(tmp_path):
    table = pa.table(
        {
            "text": ["Café".encode()],
            "url": [b"https://a.example/"],
            "hash": [b"abc"],
            "date": [datetime(1900, 1, 2)],
            "counts": pa.array([[(1, 2)]], pa.map_(pa.int8(), pa.int8())),
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    result = export(tmp_path / "in.parquet", tmp_path / "out.jsonl")
    assert list(orjson.loads((tmp_path / "out.jsonl").read_bytes()).values()) == [
        *("Café", "https://a.example/", "YWJj", "1900-01-02T00:00:00", {"1": 2})
    ]
    assert [what.split("'")[1] for what in result.irregular_records] == [
        "hash",
        "text",
        "url",
        "date",
        "counts",
    ]


@pytest.mark.parametrize(
    "array",
    [
        pa.array([0, 2**60], pa.timestamp("us")),
        pa.array([[], [("a", 1), ("a", 2)]], pa.map_(pa.string(), pa.int8())),
    ],
)
def test_what_json_cannot_hold_is_named_and_parquet_keeps_it(tmp_path, array):
    corpus = in_files(tmp_path, array)
    with pytest.raises(ccaudit.InputError, match=r"^a\.parquet, row 2: the field 'x' .* \.parquet\.$"):
        export(corpus, tmp_path / "out.jsonl")
    export(corpus, tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").equals(pq.read_table(corpus / "a.parquet"))


@pytest.mark.parametrize("form", ["parquet", "saved", "object", "stream"])
def test_class_names_are_kept(tmp_path, form):
    corpus = rows = labelled([0, 1, 1])
    if form == "parquet":
        corpus = tmp_path / "in"
        for language, some in (("de", [0]), ("en", [1, 2])):
            (corpus / f"lang={language}").mkdir(parents=True)
            rows.select(some).to_parquet(corpus / f"lang={language}" / "0.parquet")
    elif form == "saved":
        rows.save_to_disk(corpus := tmp_path / "in", num_shards=2)
    elif form == "stream":
        corpus = rows.to_iterable_dataset()
    export(corpus, tmp_path / "out.parquet")
    copy = datasets.Dataset.from_parquet(str(tmp_path / "out.parquet"), cache_dir=str(tmp_path / "cache"))
    assert (copy.features["label"], list(copy["label"])) == (LABELS["label"], [0, 1, 1])
    said = export(corpus, tmp_path / "out.jsonl").irregular_records
    assert said == {"class in 'label', written as its number, without its name": 3}


@pytest.mark.parametrize("other", [datasets.ClassLabel(names=["good", "junk"]), datasets.Value("int64")])
def test_one_number_for_two_classes_is_refused(tmp_path, other):
    (tmp_path / "in").mkdir()
    labelled([0]).to_parquet(tmp_path / "in" / "a.parquet")
    labelled([0], datasets.Features(LABELS | {"label": other})).to_parquet(tmp_path / "in" / "b.parquet")
    with pytest.raises(ccaudit.InputError, match=r"'label' do not stand for the same classes as in a\.parq"):
        export(tmp_path / "in", tmp_path / "out.parquet")


def test_pandas_reads_the_copy_as_it_does_the_source(tmp_path):
    (tmp_path / "in").mkdir()
    FRAME[:2].to_parquet(tmp_path / "in" / "a.parquet")
    FRAME[2:].to_parquet(tmp_path / "in" / "b.parquet")
    export(tmp_path / "in", tmp_path / "files.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "files.parquet"), FRAME, check_categorical=False)
    export(FRAME.assign(tags=[["a"], [], None]), tmp_path / "frame.parquet")
    copy = pd.read_parquet(tmp_path / "frame.parquet").set_index("key")
    pd.testing.assert_frame_equal(copy.drop(columns="tags"), FRAME, check_categorical=False)
    FRAME.assign(n=pd.array([1, 1, 2], "Int64")).to_parquet(tmp_path / "parts", partition_cols=["n", "kind"])
    export(tmp_path / "parts", tmp_path / "parts.parquet", where="post > 0")
    copy = pd.read_parquet(tmp_path / "parts.parquet")
    assert copy.loc["z"].tolist() == ["Three pages.", 2**53 + 1, 2, "b"]


def test_other_metadata_stays_where_it_is_true_of_the_whole(tmp_path):
    spark = json.dumps({"fields": [{"name": "text"}]})
    for name in "ab":
        (folder := tmp_path / "in" / f"lang={name}").mkdir(parents=True)
        metadata = {"licence": "CC0", "shard": name, "org.apache.spark.sql.parquet.row.metadata": spark}
        schema = pa.schema([pa.field("text", pa.string(), False, {"about": "The page"})], metadata)
        pq.write_table(pa.table({"text": ["A page."]}, schema), folder / "0.parquet")
    assert len(export(tmp_path / "in", tmp_path / "out.parquet").irregular_records) == 2
    stored = pq.read_schema(tmp_path / "out.parquet")
    assert stored.metadata == {b"licence": b"CC0"} and stored[0].equals(schema[0], check_metadata=True)
    export(folder, tmp_path / "one.parquet")
    assert pq.read_schema(tmp_path / "one.parquet").equals(schema, check_metadata=True)


def test_ids_that_pandas_stores_only_as_a_range_stay_with_their_records(tmp_path):
    frame = FRAME.set_axis(pd.RangeIndex(11, 14, name="id"))
    frame.to_parquet(tmp_path / "in.parquet", row_group_size=2)
    for out in ("out.parquet", "out.jsonl"):
        export(tmp_path / "in.parquet", tmp_path / out, without=saved(tmp_path / "list.txt", "11"))
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), frame[1:])
    assert pd.read_json(tmp_path / "out.jsonl", lines=True)["id"].tolist() == [12, 13]


@pytest.mark.parametrize("out", ["out.jsonl", "out.parquet"])
@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", 'id,text\r\n1,"{}"\r\n'), ("a.tsv", 'id\ttext\r\n1\t"{}"\r\n'), ("a.txt", "{}")],
)
def test_a_text_keeps_its_line_ends_and_its_id(tmp_path, name, content, out):
    text = "One line.\r\nAnother."
    corpus = saved(tmp_path / "in" / "lang=en" / name, content.format(text)).parents[1]
    export(corpus, tmp_path / out)
    copy = pd.read_parquet(tmp_path / out) if "parquet" in out else pd.read_json(tmp_path / out, lines=True)
    assert copy[["text", "lang"]].values.tolist() == [[text, "en"]]
    listed = saved(tmp_path / "ids.txt", ccaudit.search(corpus, "line", workers=1).documents["id"].item())
    assert export(corpus, tmp_path / "none.jsonl", without=listed).left_out == 1


def test_nanoseconds_are_kept_or_counted(tmp_path):
    both = pa.array(
        [{"at": 10**9 + 1, "on": 1}], pa.struct({"at": pa.time64("ns"), "on": pa.timestamp("ns")})
    )
    written = export(in_files(tmp_path, both), tmp_path / "out.jsonl")
    kept = json.loads((tmp_path / "out.jsonl").read_text())["x"]
    assert kept == {"at": "00:00:01", "on": "1970-01-01T00:00:00.000000001"}
    assert written.irregular_records["time of day in 'x', written as text without its nanoseconds"] == 1


def test_a_copy_with_no_rows_keeps_its_columns(tmp_path):
    labelled([0, 1]).add_column("id", [7, 8]).to_parquet(tmp_path / "in.parquet")
    listed = saved(tmp_path / "ids.txt", "7\n8")
    assert export(tmp_path / "in.parquet", tmp_path / "out.parquet", without=listed) == 0
    source, copy = (pq.read_schema(tmp_path / name) for name in ("in.parquet", "out.parquet"))
    assert copy == source and copy.metadata[b"huggingface"] == source.metadata[b"huggingface"]
