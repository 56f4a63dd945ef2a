"""Downloads of known benchmarks, all from loopback servers."""

import gzip
import io
import json
import logging
import random
import zipfile
from dataclasses import replace

import pandas as pd
import pytest

import ccaudit
from ccaudit_audit.measures.included.contamination import downloads
from ccaudit_audit.measures.included.contamination.known import KNOWN
from ccaudit_core.net.resources import find, obtain
from tests.support.hub import COMMIT, serving_hub
from tests.support.readers import serving

SENTENCE = "The quick brown fox was seen by the old mill at dawn."
ONE_FILE = "-00000-of-00001.parquet"
PAIR = {"sentence1": SENTENCE, "sentence2": SENTENCE, "label": -1, "idx": 0}
ALONE = {"sentence": SENTENCE, "label": -1, "idx": 0}
# The Hub's real paths and columns, with made-up rows.
TABLES = {
    f"nyu-mll/glue/cola/test{ONE_FILE}": ALONE,
    f"nyu-mll/glue/sst2/test{ONE_FILE}": ALONE,
    **{f"nyu-mll/glue/{name}/test{ONE_FILE}": PAIR for name in ("mrpc", "rte", "stsb", "wnli")},
    f"nyu-mll/glue/qnli/test{ONE_FILE}": {"question": SENTENCE, **ALONE},
    f"nyu-mll/glue/mnli/test_mismatched{ONE_FILE}": {
        "premise": SENTENCE,
        "hypothesis": SENTENCE,
        "label": -1,
    },
    f"aps/super_glue/boolq/test{ONE_FILE}": {
        "question": SENTENCE,
        "passage": SENTENCE,
        "idx": 0,
        "label": -1,
    },
    f"EdinburghNLP/xsum/data/test{ONE_FILE}": {"document": "An article.", "summary": SENTENCE, "id": "1"},
    f"openai/gsm8k/main/test{ONE_FILE}": {"question": SENTENCE, "answer": SENTENCE},
    f"cais/mmlu/all/test{ONE_FILE}": {"question": SENTENCE, "choices": ["a", "b", "c", "d"], "answer": 1},
    f"Rowan/hellaswag/data/validation{ONE_FILE}": {"ctx": SENTENCE, "endings": ["a", "b"], "label": "1"},
    f"truthfulqa/truthful_qa/generation/validation{ONE_FILE}": {
        "question": SENTENCE,
        "best_answer": SENTENCE,
    },
    "EleutherAI/lambada_openai/en/test/en.parquet": {"text": SENTENCE},
}
OTHER_SPLITS = (
    f"nyu-mll/glue/mnli/test_matched{ONE_FILE}",
    f"Rowan/hellaswag/data/test{ONE_FILE}",
    f"EdinburghNLP/xsum/data/train{ONE_FILE}",
    "EleutherAI/lambada_openai/de/test/de.parquet",
)
BY_NAME = {each.name: each for each in KNOWN}


def made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def downloaded(name):
    return list(map(json.loads, obtain(BY_NAME[name].resource, True).read_bytes().splitlines()))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    for path, row in (TABLES | dict.fromkeys(OTHER_SPLITS, ALONE)).items():
        pd.DataFrame([row]).to_parquet(made(tmp_path / "hub" / path))
    monkeypatch.setenv("CCAUDIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CCAUDIT_RESOURCES", raising=False)
    monkeypatch.setattr(logging.getLogger("ccaudit"), "propagate", True)
    with serving_hub(tmp_path / "hub") as running:
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        yield running


def test_the_total_comes_first_each_file_comes_once_and_its_revision_is_recorded(hub, caplog):
    options = {"out": None, "sections": ["contamination"], "benchmarks": ["cola", "sst2"], "workers": 1}
    with caplog.at_level("INFO", "ccaudit"):
        runs = [ccaudit.datasheet(pd.DataFrame({"text": [SENTENCE]}), **options).run for _ in range(2)]
    said = [line for line in caplog.messages if "ownload" in line]
    assert said[0].startswith("2 resources are not on this machine") and len(said) == 3
    assert "0.2 MB in all" in said[0] and "not known" not in caplog.text
    assert sum(name.endswith(".parquet") for name, _ in hub.sent) == 2
    for run in runs:
        assert [each["revision"] for each in run["resources"]] == [COMMIT] * 2


def test_each_table_on_the_hub_gives_its_own_split_with_every_field(hub):
    tables = [
        each for each in KNOWN if each.fetched_unasked and isinstance(each.resource.fetch, downloads.FromHub)
    ]
    assert len(tables) == len(TABLES)
    for benchmark in tables:
        [row] = downloaded(benchmark.name)
        for field in benchmark.fields:
            assert row[field.name].startswith(SENTENCE), benchmark.name
            assert not field.answer or row.keys() & set(field.answer), benchmark.name


def test_tifu_is_read_from_its_posts(hub):
    posts = [
        {
            "title": "TIFU by rowing",
            "trimmed_title": "rowing ",
            "selftext_without_tldr": "I",
            "tldr": " sank",
        },
        {"title": "TIFU by baking", "trimmed_title": "baking", "selftext_without_tldr": "It", "tldr": None},
        {"title": "TIFU by typing", "trimmed_title": "typing", "selftext_without_tldr": " ", "tldr": "lost"},
        {"title": "TIFU", "trimmed_title": "", "selftext_without_tldr": "We", "tldr": "late"},
    ]
    path = made(hub.root / "ctr4si/reddit_tifu/data/tifu_all_tokenized_and_filtered.json.gz")
    path.write_bytes(gzip.compress("".join(json.dumps(post) + "\n" for post in posts).encode()))
    assert downloaded("tifu_short") == [{"title": "rowing"}, {"title": "baking"}]
    assert downloaded("tifu_long") == [{"tldr": "sank"}, {"tldr": "late"}]


def test_of_wikibio_only_the_test_sentences_are_fetched(hub):
    path = made(hub.root / "michaelauli/wiki_bio/data/wikipedia-biography-dataset.zip")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("wikipedia-biography-dataset/test/test.nb", "2\n1\n")
        archive.writestr(
            "wikipedia-biography-dataset/test/test.sent", "zoë sang .\nshe\u2028left .\nbo ran .\n"
        )
        archive.writestr("wikipedia-biography-dataset/train/train.sent", random.Random(0).randbytes(500_000))
    assert [row["target_text"] for row in downloaded("wikibio")] == [
        "zoë sang .\nshe\u2028left .\n",
        "bo ran .\n",
    ]
    assert hub.bytes_sent < 5_000


def test_a_file_that_has_left_the_hub_is_named(hub):
    (hub.root / f"cais/mmlu/all/test{ONE_FILE}").unlink()
    [status] = ccaudit.resources(["mmlu"], fetch=True)
    assert "cais/mmlu no longer has all/test-*" in status.failure


def test_every_download_has_a_size():
    assert all(each.resource.megabytes for each in KNOWN if each.resource.fetch)


def test_after_one_429_the_hub_is_left_alone(hub):
    hub.fault = lambda path, first: 429 if path.startswith("/api") else None
    statuses = ccaudit.resources(["cola", "sst2", "gsm8k"], fetch=True)
    assert all("HF_TOKEN" in each.failure for each in statuses)
    assert sum(path.startswith("/api") for path in hub.asked) == 1


def test_both_parts_of_lama_come_from_one_download(hub):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("data/relations.jsonl", '{"relation": "P1", "template": "[X] lies in [Y] ."}\n')
        archive.writestr("data/TREx/P1.jsonl", '{"sub_label": "Oslo", "obj_label": "Norway"}\n')
        archive.writestr(
            "data/Google_RE/place_of_birth_test.jsonl", '{"sub_label": "Ann", "obj_label": "Oslo"}'
        )
    with serving(lambda _: (200, {}, content.getvalue())) as (address, asked):
        parts = [
            replace(each.resource, url=address, fetch=replace(each.resource.fetch, url=f"{address}/data.zip"))
            for each in KNOWN
            if isinstance(each.resource.fetch, downloads.FromLama)
        ]
        texts = [json.loads(obtain(part, True).read_bytes())["text"] for part in parts]
    assert texts == ["Oslo lies in Norway .", "Ann was born in Oslo ."] and asked == ["/data.zip"]
    assert find(parts[0]).revision.startswith("sha256:")
