"""Every section and figure on the corpora that take a template's rarer branches.

A fault in a template shows only after the whole pass, so it must be found here.
"""

import json
import re
from dataclasses import replace

import pytest

import ccaudit
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.measures.excluded import losses
from ccaudit_audit.render import gallery, output
from tests.support import planted_removals as planted
from tests.support.outputs import sections_text, whole_text
from tests.support.samples import write_corpus

PAGES = [
    page | {"timestamp": f"{2015 + number % 3}-04-25T12:00:00Z"}
    for number, page in enumerate(planted.pages(240))
]
TEXTS = [page["text"] for page in PAGES[:40]]
LEAKED = "the people of this town said that they would like to know more"
GARBLED = re.compile(r"\b(nan|inf|NA|undefined(?! where))\b|\{[{%]|[%}]\}")
NO_FINDING = re.compile(r"too few documents|too few sites to|unknown for 100%|\(0%\) were|of (the )?0 ")


def foreign(records, **options):
    return lambda folder, _: (write_corpus(folder / "pages.jsonl", records), options)


def built(records, rules="paper", **options):
    def make(folder, _):
        pages = write_corpus(folder / "pages.jsonl", records)
        ccaudit.build([pages], folder / "built", rules=rules, blocklist=folder / "list.txt", workers=1)
        return folder / "built", {"blocklist": None, **options}

    return make


def supplied(kept, removed):
    return lambda folder, _: (
        write_corpus(folder / "kept.jsonl", kept),
        {"excluded": write_corpus(folder / "removed.jsonl", removed)},
    )


def collected(**options):
    return lambda _, request: (request.getfixturevalue("demo_corpus"), {"blocklist": None, **options})


CASES = {
    "one document": foreign(PAGES[:1]),
    "only empty documents": foreign([{"text": " " * (n % 2), "url": f"http://s{n}.org"} for n in range(40)]),
    "no URLs": foreign(TEXTS, terms=["arab", "jewish"]),
    "one site": foreign([{"text": text, "url": "https://one.example/"} for text in TEXTS]),
    "no blocklist": foreign(PAGES[:40], blocklist=None),
    "released rules": foreign(PAGES[:40], rules="released"),
    "larger than its samples": foreign([*PAGES, {"text": f"{LEAKED} " * 1000}], sample=35),
    "excluded text": supplied(PAGES[:60], PAGES[60:100]),
    "one excluded document": supplied(PAGES[:40], PAGES[40:41]),
    "a variant with no documents": built(["Too short to keep."]),
    "built by the released rules": built(PAGES[:60], rules="released", variant="noclean"),
    "built, with another blocklist": built(PAGES[:60], blocklist="other.txt"),
    "a target group": collected(group="adhd"),
    "a baseline group": collected(group="baseline_negative", variant="en"),
}


@pytest.mark.parametrize("case", CASES)
def test_every_section_renders(case, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    # Figures are drawn, and the pages composed. Only the slow saving is left out.
    monkeypatch.setattr(gallery, "picture", lambda results, name: gallery.chart(results, name) and None)
    monkeypatch.setattr(output, "pdf_document", lambda document, templates: b"")
    monkeypatch.setattr(losses, "MAX_SITES_LISTED", 12)
    if case != "no blocklist":
        request.getfixturevalue("made_up_resources")
    (tmp_path / "list.txt").write_text("\n".join(planted.BLOCKLIST), encoding="utf-8")
    (tmp_path / "other.txt").write_text("tulip", encoding="utf-8")
    (tmp_path / "quiz.jsonl").write_text(json.dumps({"question": LEAKED}), encoding="utf-8")
    corpus, options = CASES[case](tmp_path, request)
    usual = {"blocklist": tmp_path / "list.txt", "benchmarks": ["none", "quiz.jsonl:question"], "workers": 1}

    ccaudit.datasheet(corpus, "out", **usual | options)

    page = whole_text(tmp_path / "out")
    methods, results = (
        (tmp_path / "out" / name).read_text(encoding="utf-8")
        for name in ("methods/methods.md", "results.json")
    )
    prose = re.sub(r"```.*?```|\$\$.*?\$\$", "", page + methods, flags=re.DOTALL)
    assert [line for line in prose.splitlines() if GARBLED.search(line)] == []
    first_screen = page.split("## Main findings")[1].split("\n## ")[0]
    main_findings = [line for line in first_screen.splitlines() if "[More]" in line]
    assert len(main_findings) <= 7 and [line for line in main_findings if NO_FINDING.search(line)] == []
    assert ("Another blocklist" in page) == ("another blocklist" in case)
    assert ("was not applied to this corpus" in page) == (
        case in ("a target group", "built by the released rules")
    )
    assert tmp_path.name not in page + methods + results


@pytest.mark.parametrize(
    ("section", "facts", "columns", "saying"),
    [
        ("overview", {"approximate_documents": 2}, {}, "In 2 documents, a run of punctuation"),
        ("ngrams", {"cut": 4}, {}, "were read of 4 longer documents"),
        (
            "identity_pmi",
            {},
            {"finding": "more", "adjusted_ratio": None, "adjusted_low": 2.0},
            "at least 2.00 times",
        ),
    ],
)
def test_what_only_a_huge_or_unfinished_corpus_would_say(demo_corpus, section, facts, columns, saying):
    """The demo's results, with some facts and columns overwritten."""
    results = ccaudit.datasheet(demo_corpus, None, sections=[section], workers=1)
    found = results.sections[section].findings
    tables = {
        name: table.assign(**{column: value for column, value in columns.items() if column in table})
        for name, table in found.tables.items()
    }
    changed = replace(results.sections[section], findings=Findings(tables, {**found.facts, **facts}))
    assert saying in sections_text(replace(results, sections={section: changed}))
