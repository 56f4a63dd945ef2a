"""The corpus folder opens in other programs, without ccaudit."""

import datasets
import duckdb
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from ccaudit_core.ledger.writing import Contents, Recipe, writing
from tests.support.made_up_pages import build, rows_of


@pytest.fixture
def load(corpus, tmp_path):
    return lambda name, **options: datasets.load_dataset(
        str(corpus), name, split="train", cache_dir=str(tmp_path / "cache"), **options
    )


def test_datasets_loads_each_variant(ledger, load):
    rows = rows_of(ledger)
    for variant, column in [("en", "text"), ("noblocklist", "text"), ("noclean", "raw_text")]:
        expected = [row[column] for row in rows if row[f"in_{variant}"]]
        assert [row[column] for row in load(variant)] == expected
        assert [row[column] for row in load(variant, streaming=True)] == expected
    assert (len(load(None)), len(load("ledger"))) == (ledger.manifest["variants"]["en"], 60)


def test_datasets_sees_a_rebuilt_corpus_and_not_its_own_cache(ledger, source, corpus, load):
    before = len(load("en"))
    rebuilt = build(source, corpus, min_sentences=1, overwrite=True)
    assert len(load("en")) == rebuilt.manifest["variants"]["en"] > before


def test_datasets_does_not_pass_over_a_missing_shard(ledger, corpus, load):
    (corpus / ledger.shards[0].stored.path).unlink()
    with pytest.raises(FileNotFoundError):
        load("en")


def test_pandas_and_duckdb_count_the_same(ledger, corpus):
    query = "select count(*) from read_parquet(?) where in_en"
    (count,) = duckdb.connect().execute(query, [str(corpus / "ledger/*.parquet")]).fetchone()
    assert count == pd.read_parquet(corpus / "ledger").in_en.sum() == ledger.manifest["variants"]["en"]


def test_a_studys_note_is_shown_as_text(corpus):
    with writing(corpus, Recipe("collect", {})) as writer:
        writer.finish(
            Contents(
                [], ["noclean"], [], [], extra={"collection": {"study": {"note": "<b>Made</b>\n\n*up*"}}}
            )
        )
    card = (corpus / "README.md").read_text(encoding="utf-8")
    assert "&lt;b&gt;Made&lt;/b&gt; *up*" in MarkdownIt().render(card)
