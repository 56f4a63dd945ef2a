import shutil

import pyarrow as pa
from typer.testing import CliRunner

import ccaudit
from ccaudit.cli import app
from ccaudit_core.ledger.files import store
from ccaudit_core.ledger.writing import Contents, Recipe, writing
from tests.support.made_up_pages import edit_manifest


def run(corpus):
    return CliRunner().invoke(app, ["verify", "--corpus", str(corpus), "--workers", "1"])


def test_the_exit_status_tells_a_whole_corpus_from_a_damaged_one(ledger, corpus):
    whole = run(corpus)
    assert (whole.exit_code, "Documents: 60" in whole.stdout) == (0, True)
    for shard in ledger.shards[:2]:
        (corpus / shard.stored.path).unlink()
    damaged = run(corpus)
    assert damaged.exit_code == 1
    assert [shard.stored.path in damaged.stdout for shard in ledger.shards] == [True, True, False]


def test_a_copy_without_the_hidden_files_is_whole(ledger, corpus, tmp_path):
    copy = shutil.copytree(corpus, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    assert ccaudit.verify(copy, workers=1).ok


def test_counts_that_differ_from_the_shards_are_a_fault(ledger, corpus):
    edit_manifest(corpus, lambda manifest: manifest["variants"].update(en=61))
    assert "gives 61 for en" in str(ccaudit.verify(corpus, workers=1))


def test_a_shard_that_other_programs_would_count_twice_is_a_fault(ledger, corpus):
    shutil.copy(corpus / ledger.shards[0].stored.path, corpus / "ledger/copy.parquet")
    (fault,) = ccaudit.verify(corpus, workers=1).faults
    assert fault.startswith("ledger/copy.parquet is not in the manifest")


def test_side_tables_must_be_whole_and_exports_may_be_edited(corpus):
    table = pa.table({"hits": [1, 2]})
    with writing(corpus, Recipe("collect", {})) as writer:
        hits, mine = (
            store(writer.folder, name, [table], table.schema) for name in ("hits.parquet", "mine.parquet")
        )
        writer.finish(Contents([], ["noclean"], [], [], {"hits": [hits]}, exports=[mine]))
    (corpus / "mine.parquet").write_bytes(b"edited")
    result = ccaudit.verify(corpus, workers=1)
    assert (result.faults, result.changed_exports) == ([], ["mine.parquet"])
    (corpus / "hits.parquet").unlink()
    assert ccaudit.verify(corpus, workers=1).faults == ["hits.parquet is missing"]
