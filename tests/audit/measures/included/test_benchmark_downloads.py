"""Downloads of known benchmarks, all from loopback servers."""

import io
import json
import logging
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


@pytest.fixture
def hub(tmp_path, monkeypatch):
    glue = tmp_path / "hub/nyu-mll/glue"
    configs = []
    for name in ("cola", "sst2"):
        (glue / name).mkdir(parents=True)
        pd.DataFrame({"sentence": [SENTENCE, name]}).to_parquet(glue / name / "test-00000.parquet")
        configs.append({"config_name": name, "data_files": [{"split": "test", "path": f"{name}/test-*"}]})
    (glue / "README.md").write_text(f"---\n{json.dumps({'configs': configs})}\n---\n", encoding="utf-8")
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


def test_every_download_has_a_size():
    assert all(each.resource.megabytes for each in KNOWN if each.fetch)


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
            replace(each.resource, url=address, fetch=replace(each.fetch, url=f"{address}/data.zip"))
            for each in KNOWN
            if isinstance(each.fetch, downloads.FromLama)
        ]
        texts = [json.loads(obtain(part, True).read_bytes())["text"] for part in parts]
    assert texts == ["Oslo lies in Norway .", "Ann was born in Oslo ."] and asked == ["/data.zip"]
    assert find(parts[0]).revision.startswith("sha256:")
