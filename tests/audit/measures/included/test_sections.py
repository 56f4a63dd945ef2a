"""What the sections on a corpus's content have in common."""

import re
import shlex

import pandas as pd
import pytest
from typer.testing import CliRunner

import ccaudit
from ccaudit.cli import app
from ccaudit_audit.render import gallery
from ccaudit_audit.render.output import write_datasheet
from tests.support.corpora import english_page, measure, random_texts, write_corpus
from tests.support.legibility import label_faults
from tests.support.outputs import whole_text

SECTIONS = ("personal_data", "duplicates", "near_duplicates", "languages", "ngrams")
SECRETS = "Mail janeroe@hiddenhost.org, ring +1 202 555 0143, see http://u:hunter2@198.51.100.77/?key=sesame"


def test_results_ignore_the_files_hold_no_secret_and_print_working_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [f"{english_page(0)}\n{text}\n{SECRETS}" for text in random_texts(60, words=60)]
    texts += [text + " again" for text in texts[:20]] + texts[:10] + random_texts(10, seed=1)
    records = [{"text": text, "url": f"https://site{i % 70}.org/"} for i, text in enumerate(texts)]
    results = measure(write_corpus(tmp_path / "one", records), *SECTIONS, sample=80)
    others = measure(write_corpus(tmp_path / "seven", records[::-1], files=7), *SECTIONS, sample=80)
    assert results.facts == others.facts
    for name, table in results.tables.items():
        pd.testing.assert_frame_equal(table, others.tables[name])
    for name in ("personal_data", "duplicate_group_sizes", "near_duplicates", "languages", "ngrams"):
        chart = gallery.chart(results, name)
        assert label_faults(chart.figure) == []
        assert ("intervals" in chart.caption) == bool(chart.figure.axes[0].collections)

    write_datasheet(results, "datasheet")
    for file in (tmp_path / "datasheet").rglob("*.*"):
        assert not re.search(rb"janeroe|hiddenhost|555.0143|hunter2|sesame|51.100.77", file.read_bytes())
    page = whole_text(tmp_path / "datasheet")
    commands = re.findall(r"^ *ccaudit (search .*)$", page, re.MULTILINE)
    assert len(commands) >= len(SECTIONS)
    for command in commands:
        assert int(CliRunner().invoke(app, [*shlex.split(command), "--count", "--workers", "1"]).stdout) > 0


@pytest.mark.parametrize("texts", [[""], ["too short to keep"]])
def test_an_empty_variant_or_text_gives_no_finding(tmp_path, blocklist, texts):
    corpus = write_corpus(tmp_path / "raw", texts)
    if texts[0]:
        ccaudit.build([corpus], corpus := tmp_path / "built", blocklist=blocklist, workers=1)
    measure(corpus, *SECTIONS, out=tmp_path / "out")
    page = whole_text(tmp_path / "out")
    assert len(re.findall(r"With only [01] ", page)) >= len(SECTIONS)
    assert not re.search(r"\b(nan|inf|undefined)\b", page, re.IGNORECASE)


def test_what_a_part_cannot_scale_is_given_as_at_least(tmp_path):
    texts = random_texts(40, words=60)
    quiz = write_corpus(tmp_path / "quiz", [{"q": texts[0]}]) / "part-0.jsonl"
    records = [text + ending for text in texts for ending in ("", " again") for _ in range(20)]
    options = {"read": "50%", "benchmarks": ["none", f"{quiz}:q"], "out": tmp_path / "out"}
    corpus = write_corpus(tmp_path / "corpus", records, files=20)
    measure(corpus, "contamination", "duplicates", "near_duplicates", **options)
    page = whole_text(tmp_path / "out")
    assert "at least 1 of its 1 test item (100%)" in page
    assert "Leaving exact copies aside, at least 80 of 80 documents (100%)" in page
    assert re.search(r"At least \d+ of \d+ documents", page)
