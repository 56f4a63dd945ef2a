"""The whole way from leaks to a release, by the commands of docs/releasing.md."""

import gzip
import json
import re
import shlex
import shutil
from pathlib import Path

import datasets
import pytest
import yaml
from huggingface_hub import DatasetCard
from typer.testing import CliRunner

from ccaudit.cli import app
from tests.docs.command_reference import PROGRAM
from tests.docs.pages import ROOT, listings
from tests.support.corpora import english_page, random_texts

PAGE = ROOT / "docs" / "releasing.md"
# A whole datasheet takes long, so only what the gate needs is measured.
SECTIONS = [f"--section={name}" for name in ("contamination", "personal_data", "duplicates", "languages")]


def lines_of(path, count=None):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file][:count]


@pytest.fixture(params=["made up", "real"])
def pages_and_items(request):
    if request.param == "real":
        shared = request.getfixturevalue("shared")
        items = lines_of(shared / "benchmarks" / "gsm8k_test.jsonl.gz", 40)
        return lines_of(shared / "c4" / "en-train-head.jsonl.gz", 250), items
    pages = [
        {"text": english_page(n), "url": f"https://site{n}.example.org/", "own": [n]} for n in range(250)
    ]
    return pages, [{"question": text, "answer": f"{n}"} for n, text in enumerate(random_texts(40, 16))]


def run(line):
    name, *words = shlex.split(line)
    if name == "cp":
        return [shutil.copy(file, words[-1]) for file in words[:-1]]
    words, target = (words[:-2], words[-1]) if ">" in words else (words, None)
    takes_workers = any(each.name == "workers" for each in PROGRAM.commands[words[0]].params)
    added = ["--workers=1"] * takes_workers + SECTIONS * (words[0] == "datasheet")
    done = CliRunner().invoke(app, [*words, *added], catch_exceptions=False)
    if target:
        Path(target).write_bytes(done.stdout_bytes)
    return done


def test_leaks_are_found_left_out_gated_and_the_rest_is_published(pages_and_items, tmp_path, monkeypatch):
    pages, items = pages_and_items
    leaky = range(0, len(pages), 20)
    for row, item in zip(leaky, items, strict=False):
        pages[row]["text"] += f"\n{item['question']}\nAnswer: {item['answer']}"
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    for name, records in (("data/pages.jsonl", pages), ("quiz.jsonl", items)):
        (tmp_path / name).write_text("".join(json.dumps(each) + "\n" for each in records))
    (tmp_path / "release").mkdir()
    (tmp_path / "release" / "README.md").write_text("---\nlicense: mit\n---\n# Mine\n\nMy words.\n")
    (tmp_path / "gate.txt").write_text(*listings(PAGE, "text"))

    _, before, _, export, _, after, compare, _ = map(run, "".join(listings(PAGE, "sh")).splitlines())

    assert (before.exit_code, before.stdout) == (1, "FAIL  contamination.contaminated_documents = 0: 13\n")
    assert "Left out 13 listed documents.\n0 list entries matched nothing." in export.stdout
    assert after.exit_code == 0 and [line[:4] for line in after.stdout.splitlines()] == ["pass"] * 6
    assert compare.exit_code == 0
    comparison = (tmp_path / "comparison" / "comparison.md").read_text("utf-8")
    assert re.search(
        r"A holds 13 test items of the benchmark private_\w{6} \(32.5% of its items\), and B holds 0 \(0%\)",
        comparison,
    )
    assert "| A | 13 |\n| B | 0 |" in comparison
    clean = [page for row, page in enumerate(pages) if row not in leaky]
    assert lines_of(tmp_path / "release" / "train.jsonl.gz") == clean
    loaded = datasets.load_dataset("release", cache_dir=str(tmp_path / "hub"))
    assert list(loaded) == ["train"] and list(loaded["train"]["text"]) == [page["text"] for page in clean]
    card = DatasetCard.load(tmp_path / "release" / "README.md")
    assert (card.data.language, card.data.license) == (["en"], "mit")
    assert "My words." in card.text and "Main findings" in card.text


def test_the_ci_jobs_commands_parse():
    steps = yaml.safe_load(*listings(PAGE, "yaml"))["jobs"]["gate"]["steps"]
    typed = [shlex.split(step["run"]) for step in steps if step.get("run", "").startswith("ccaudit")]
    assert [PROGRAM.commands[words[1]].make_context(words[1], words[2:]).info_name for words in typed] == [
        "datasheet",
        "check",
    ]
