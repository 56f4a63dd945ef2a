import random
from functools import partial

import pandas as pd
import pytest

import ccaudit
from ccaudit_audit.engine import subject
from ccaudit_core.errors import InputError
from ccaudit_core.readers import batching
from ccaudit_core.runtime.workers import Execution
from ccaudit_core.text import documents
from tests.support.made_up_resources import varied_pages
from tests.support.samples import json_lines, measure, write_corpus


def assert_same_tables(first, second):
    assert list(first.tables) == list(second.tables)
    for name, table in first.tables.items():
        pd.testing.assert_frame_equal(table, second.tables[name], check_exact=True, obj=name)


@pytest.fixture(params=["made up", "real"])
def records(request):
    if request.param == "made up":
        request.getfixturevalue("made_up_resources")
        return varied_pages()
    real = json_lines(request.getfixturevalue("resources") / "other-corpora/dolma-cccc.jsonl.gz")
    return real + real[:20]


def test_workers_shards_batches_and_order_change_no_table(records, tmp_path, monkeypatch):
    run = partial(measure, sample=200, filters=["c4"])
    whole = run(write_corpus(tmp_path / "one/all.jsonl", records))
    assert whole.tables["exclusions"].set_index("reason").loc["blocklist", "documents"] > 0

    random.Random(1).shuffle(records)
    for shard in range(7):
        write_corpus(tmp_path / f"seven/{shard}.jsonl", records[shard::7])
    assert_same_tables(whole, run(tmp_path / "seven", workers=2))

    monkeypatch.setattr(batching, "BATCH_BYTES", documents.BATCH_BYTES // 25)
    assert_same_tables(whole, run(write_corpus(tmp_path / "shuffled.jsonl", records)))


def test_a_what_ifs_variants_are_those_that_build_makes(resources, tmp_path):
    source = resources / "other-corpora/fineweb-edu.jsonl.gz"
    ccaudit.build(source, tmp_path / "corpus", rules="paper", workers=1)
    columns = ["variant", "documents", "tokens", "bytes"]
    built = measure(tmp_path / "corpus", "overview").tables["overview"][columns].values.tolist()
    assert (
        measure(source, "what_if_variants", rules="paper")
        .tables["what_if_variants"][columns]
        .values.tolist()[1:]
        == built
    )
    assert built[0][1] > built[1][1] > built[2][1] > 0


def test_supplied_removals_are_not_counted_as_included(tmp_path):
    kept, gone = (
        write_corpus(tmp_path / "a.jsonl", ["one", "two"]),
        write_corpus(tmp_path / "b.jsonl", ["x y z"]),
    )
    results = measure(kept, "exclusions", excluded=gone)
    assert results.tables["overview"][["documents", "tokens"]].values.tolist() == [[2, 2]]
    assert results.tables["exclusions"][["reason", "documents"]].values.tolist() == [["excluded", 1]]
    with pytest.raises(InputError, match="holds these files too"):
        measure(tmp_path, excluded=gone)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variant": "en"}, "--variant needs a corpus folder"),
        ({"workers": 0}, "--workers is 0"),
        ({"blocklist": "nowhere.txt"}, "nowhere.txt: no such file"),
        ({"sections": ["nonesuch"]}, "no such section"),
        ({"sample": 0}, "--sample is 0"),
    ],
)
def test_wrong_options_are_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        ccaudit.datasheet(write_corpus(tmp_path / "c.jsonl", ["x"]), None, **options)


def test_workers_start_early_only_for_a_pass_that_will_need_them(tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(Execution, "warm_up", lambda self, load: started.append(load))
    for name in "ab":
        write_corpus(tmp_path / f"corpus/{name}.jsonl", [f"Page {name}."])

    def starts(work, workers):
        started.clear()
        options = {"sections": "lengths", "work": tmp_path / work, "workers": workers}
        ccaudit.datasheet(tmp_path / "corpus", tmp_path / "out", **options)
        return bool(started)

    assert not starts("small", 2)
    monkeypatch.setattr(subject, "BYTES_FOR_ONE_PROCESS", 0)
    assert [starts("alone", 1), starts("shared", 2), starts("shared", 2)] == [False, True, False]
