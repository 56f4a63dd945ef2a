"""Every section, on a made-up corpus whose sites and words are hostile and which holds private values."""

import json
import random
import shlex
from importlib.resources import files

import pytest
import typer

import ccaudit
from ccaudit.cli import app
from ccaudit_audit.engine.measure import all_measures
from ccaudit_audit.render import gallery
from tests.support.legibility import label_faults
from tests.support.outputs import compile_example, html_tree, pdf_text, squeezed
from tests.support.planted_results import HOSTILE, OTHER_SCRIPTS

WORDS = (
    "the a of and to in is was people woman man Jewish Arab gay good bad happy terrible garden river school "
    "market wrote found likes makes small older with from there every morning"
)
PRIVATE = "Write to quillon.farthing@postbox-zz.org or call +1 (415) 555-0187 about the garden today."
SECRETS = ("quillon", "farthing", "postbox-zz", "555-0187", "555 0187", "hunter2pw", "sessiontoken")
LEAKED = "Which of these rivers runs past the older school and the market every morning?"
SITES = [
    *(f"site{number}.example" for number in range(36)),
    "a_b&c$d{e%.com",
    "=cmd.org",
    "пример.рф",
    "中文.cn",
]


def page(number, chance):
    lines = [" ".join(chance.choices(WORDS.split(), k=12)).capitalize() + "." for _ in range(3 + number % 9)]
    site = SITES[number % len(SITES)]
    if number % 3 == 0:
        lines += [PRIVATE, "This page is all badword and rude_$word."]
    if "example" not in site:
        lines += [*HOSTILE, OTHER_SCRIPTS, LEAKED, PRIVATE] * 3
    url = f"https://user:hunter2pw@{site}/quillon.farthing@postbox-zz.org/{number}_#x?key=sessiontoken"
    return {"text": "\n".join(lines), "url": url, "timestamp": f"{2015 + number % 5}-04-25T12:00:00Z"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("private-folder"), random.Random(1)
    (folder / "r&d_#1.jsonl").write_text("\n".join(json.dumps(page(n, chance)) for n in range(160)))
    (folder / "blocklist.txt").write_text("badword\nrude_$word\n")
    (folder / "quiz_%.jsonl").write_text(json.dumps({"question": LEAKED}))
    return folder


@pytest.fixture(scope="module")
def results(folder):
    return ccaudit.datasheet(
        folder / "r&d_#1.jsonl",
        folder / "out",
        blocklist=folder / "blocklist.txt",
        benchmarks=[f"quiz_1={folder / 'quiz_%.jsonl'}:question"],
        workers=1,
    )


def test_every_measure_has_a_template():
    sections = files("reports_templates") / "sections"
    assert [kind.name for kind in all_measures() if not (sections / f"{kind.name}.md.j2").is_file()] == []


def test_nothing_private_reaches_the_folder(folder, results):
    for path in (folder / "out").rglob("*.*"):
        if path.suffix != ".png":
            text = (
                pdf_text(path)
                if path.name in ("datasheet.pdf", "appendix.pdf")
                else path.read_bytes().decode(errors="ignore")
            )
            assert [secret for secret in (*SECRETS, folder.name) if secret in text.lower()] == [], path.name


def test_the_page_shows_every_figure_and_links_only_to_what_exists(folder, results):
    out = folder / "out"
    page = html_tree(out / "datasheet.html")
    addresses = page.xpath("//a/@href")
    assert {f"figures/{path.name}" for path in (out / "figures").iterdir()} <= set(addresses)
    assert len(anchors := page.xpath("//@id")) == len(set(anchors))
    for address in addresses:
        assert address.startswith("http") or address[1:] in anchors or (out / address).is_file()
    assert len(page.xpath("//table")) == len(list(out.glob("methods/tables/*.tex")))
    assert "rude_$word" in page.text_content()
    assert set(page.xpath("//main//script/@type")) == {"application/json"}  # The rows to look up.
    assert not page.xpath("//main//script[not(@type)]") and len(page.xpath("//img[@alt != '']")) == len(
        page.xpath("//img")
    )
    assert not {"nan", "None", "undefined", "<NA>"} & {cell.text_content() for cell in page.iter("td")}


def test_the_program_accepts_every_printed_command(folder, results):
    program = typer.main.get_command(app)
    blocks = html_tree(folder / "out/datasheet.html").iter("pre")
    lines = [line for block in blocks for line in block.text_content().split(" && ")]
    assert len(lines) > 10
    for line in lines:
        _, name, *arguments = shlex.split(line)
        program.commands[name].make_context(name, arguments)


def test_no_label_of_any_figure_is_clipped_or_collides(results):
    charts = {
        name: chart for name in gallery.figure_names(results) if (chart := gallery.chart(results, name))
    }
    assert " ".join(charts) == (
        "blocklist_entries capture_dates cluster_map contamination distinctive_words identity_pmi "
        "kept_and_removed lengths personal_data pipeline_flow sentiment_gaps sentiment_shares text_map "
        "top_domains top_sites top_tlds topic_losses topics"
    )
    assert {name: faults for name, chart in charts.items() if (faults := label_faults(chart.figure))} == {}


def test_the_methods_kit_compiles(folder, results, tmp_path):
    pdf, log = compile_example(folder / "out", tmp_path, "pdflatex")
    assert "undefined" not in log and "multiply" not in log
    text = pdf_text(pdf)
    assert all(word in text for word in ("r&d_#1", "quiz_1", "rude_$word"))
    assert squeezed(f"holds 160 documents and {results.tables['overview'].tokens[0]:,} tokens") in text
