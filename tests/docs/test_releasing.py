"""The whole way from an audit to a release, by the commands of docs/publishing.md."""

import gzip
import json
import re
import shlex
import shutil
from pathlib import Path

import yaml
from huggingface_hub import DatasetCard
from typer.testing import CliRunner

from ccaudit.cli import app
from tests.docs.command_reference import PROGRAM
from tests.docs.pages import ROOT, listings
from tests.support.corpora import english_page, random_texts

PAGE = ROOT / "docs" / "publishing.md"
# A whole datasheet takes long, so only what the gate needs is measured.
SECTIONS = [f"--section={name}" for name in ("by_language", "adult", "opt_outs")]


def lines_of(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def run_listings(start, stop):
    done = list(map(run, "".join(listings(PAGE, "sh")[start:stop]).replace("\\\n", "").splitlines()))
    assert not [each.output for each in done if getattr(each, "exit_code", 0)]
    return done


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


def test_a_multilingual_run_is_cleaned_gated_and_loaded_by_language(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "hub")
    shutil.copytree(shared / "multilingual-run", "run")
    shutil.copy(shared / "robots" / "made-up-answers.warc.gz", "robots.warc.gz")
    (gate,) = listings(PAGE, "text")
    Path("gate.txt").write_text(gate)

    _, export, _, check, _ = run_listings(0, 4)
    exec(*listings(PAGE, "python"), example := {})

    assert "328 meet 'opted_out = no,unknown'" in export.stdout  # 98 are known to be barred.
    assert [line[:4] for line in check.stdout.splitlines()] == ["pass"] * 6
    assert (
        "FAIL  opt_outs.any.documents = 0: 98"
        in run("ccaudit check before --require-file gate.txt --against before").stdout
    )
    Path("gate.txt").write_text(gate.partition("#")[0])
    assert run("ccaudit check after --require-file gate.txt --against before").stdout.count("FAIL") == 2
    name = "deu_Latn/train/00000.jsonl.gz"
    german, source = lines_of(f"release/{name}"), lines_of(f"run/output/{name}")
    assert german == [each for each in source if each in german] and 0 < len(german) < len(source)
    assert list(example["german"]["text"]) == [each["text"] for each in german]
    folders = sorted(each.name for each in Path("release").iterdir() if each.is_dir())
    card = DatasetCard.load("release/README.md")
    assert [each["config_name"] for each in card.data.configs] == ["default", *folders]
    assert len(card.data.language) == len(folders) and all(f"`{each}`" in card.text for each in folders)
    assert "and leave 54 documents not judged." in card.text
    assert "The check reads only English and Chinese, so it skipped 42.4% of the documents." in card.text
    assert re.search(
        rf"- German \(`deu_Latn`\): {len(german)} documents, \S+ kB; not judged for adult", card.text
    )
    body = Path("before/datasheet.md").read_text("utf-8")
    assert body.index("| Chinese |") < body.index("## Where it comes from")


def test_the_pages_that_hold_a_test_set_are_left_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = [{"text": english_page(n), "url": f"https://site{n}.example.org/"} for n in range(100)]
    items = [{"question": text, "answer": f"{n}"} for n, text in enumerate(random_texts(40, 16))]
    for page, item in zip(pages[::20], items, strict=False):
        page["text"] += f"\n{item['question']}\nAnswer: {item['answer']}"
    Path("data").mkdir()
    for name, records in (("data/pages.jsonl", pages), ("quiz.jsonl", items)):
        Path(name).write_text("".join(json.dumps(each) + "\n" for each in records))
    assert "Left out 5 listed documents.\n0 list entries matched nothing." in run_listings(5, 6)[1].stdout
    assert lines_of("clean.jsonl.gz") == [page for row, page in enumerate(pages) if row % 20]


def test_the_ci_jobs_commands_parse():
    steps = yaml.safe_load(listings(PAGE, "yaml")[0])["jobs"]["gate"]["steps"]
    typed = [shlex.split(step["run"]) for step in steps if step.get("run", "").startswith("ccaudit")]
    assert [PROGRAM.commands[words[1]].make_context(words[1], words[2:]).info_name for words in typed] == [
        "datasheet",
        "check",
    ]
