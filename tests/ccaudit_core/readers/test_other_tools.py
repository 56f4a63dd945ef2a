"""The folders that Data-Juicer, NeMo Curator and Dolma leave."""

import gzip
import json

import pandas as pd
import pytest

from ccaudit_core.errors import InputError
from tests.support.readers import RECORDS, ROWS, lines, read, saved

REMOVED = lines([{"text": "A stub.", "__dj__stats__": {"num_words": 2}}])
LOG = "export_result.jsonl_time_20250804143022"
# Of Data-Juicer 1.0, which works beside its result, and 1.6, which works in a folder for each job.
JUICER_WORK = {
    "": {
        f"log/{LOG}.txt": "Loading the data set.",
        "trace/filter-words_num_filter.jsonl": REMOVED,
        "trace/mapper-clean_email_mapper.jsonl": lines([{"original text": "A b", "processed_text": "A c"}]),
        "trace/duplicate-document_deduplicator.jsonl": lines([{"dup1": RECORDS[0], "dup2": RECORDS[0]}]),
        "monitor/monitor.json": json.dumps([{"time": 1}, {"time": 2}]),
        "ckpt/latest/data.jsonl": REMOVED,
        "analysis/overall.csv": ",num_words\ncount,3\n",
    },
    "20250804_143022_abc123/": {
        f"logs/{LOG}.txt.gz": gzip.compress(b"Loading the data set."),
        f"logs/{LOG}_DEBUG.txt": lines([{"text": "A line of the log.", "record": {}}] * 2),
        "events_20250804_143022.jsonl": lines([{"event_type": "job_start", "message": "Job started"}] * 2),
        "job_summary.json": json.dumps({"status": "completed", "error_message": "None at all"}),
        "cli.yaml": "arguments: []",
    },
    "job/": {"trace/sample_trace-words_num_filter.jsonl": REMOVED},
}


@pytest.mark.parametrize("above", ["", "runs/first/"])
@pytest.mark.parametrize("work", JUICER_WORK)
def test_data_juicer(tmp_path, work, above):
    saved(tmp_path / above / "result.jsonl", lines(RECORDS))
    saved(tmp_path / above / "result_stats.jsonl", lines([{"__dj__meta__": {"topic": "Of ferries"}}] * 3))
    for name, content in JUICER_WORK[work].items():
        saved(tmp_path / above / work / name, content)
    reading = read(tmp_path)
    assert (reading.rows, reading.corpus.doubtful) == (ROWS, [])


def test_such_names_in_other_corpora_are_read(tmp_path):
    for name in ("trace/filter-2020.jsonl", "logs/a.jsonl", "football_stats.jsonl", "events.jsonl"):
        saved(tmp_path / name, lines(RECORDS))
    assert read(tmp_path).rows == ROWS * 4


@pytest.mark.parametrize("writer", ["to_json", "to_csv"])
def test_the_parts_that_dask_writes(tmp_path, writer):
    frames = pytest.importorskip("dask.dataframe")
    frame = frames.from_pandas(pd.DataFrame(RECORDS * 4), npartitions=12)
    getattr(frame, writer)(str(tmp_path), compute_kwargs={"scheduler": "synchronous"})
    saved(tmp_path / "more.jsonl.part", lines(RECORDS[:1]))
    assert (tmp_path / "00.part").exists() and read(tmp_path).rows == ROWS * 4


def test_a_glob_can_ask_for_side_files_by_their_ending(tmp_path):
    saved(tmp_path / "a.jsonl.bak", lines(RECORDS))
    saved(tmp_path / "._a.jsonl.bak", b"\0\5")
    assert read(tmp_path / "*.bak").rows == ROWS


def test_dolma_at_any_depth(tmp_path):
    for score, root in enumerate(("v1", "wiki/v2")):
        saved(tmp_path / root / "documents/en/0.jsonl", lines([{"id": "a", "text": root}]))
        saved(tmp_path / root / "attributes/q/en/0.jsonl", lines([{"id": "a", "attributes": {"q": score}}]))
    saved(tmp_path / "x/documents/en/0.jsonl", lines([{"text": "x"}]))
    reading = read(tmp_path, fields=["q"])
    assert (reading.texts, reading.field("q")) == (["v1", "wiki/v2", "x"], [0, 1, None])
    assert read(tmp_path / "v*", fields=["q"]).field("q") == [0]


def test_rows_that_a_delta_table_has_only_marked_as_deleted(tmp_path):
    pd.DataFrame(RECORDS).to_parquet(tmp_path / "a.parquet")
    marked = {"path": "a.parquet", "deletionVector": {"cardinality": 1}}
    saved(tmp_path / "_delta_log/0.json", lines([{"add": marked}, {"remove": {"path": "a.parquet"}}]))
    with pytest.raises(InputError, match="deleted some of its rows"):
        read(tmp_path)
