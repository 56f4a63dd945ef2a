"""Reads each output back with a parser that we did not write."""

import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import lxml.html
import pypdf
import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from ccaudit.cli import app
from ccaudit_audit.render import gallery
from ccaudit_audit.render.body import lay_out
from ccaudit_audit.render.composer import Composer
from ccaudit_audit.render.templates import Templates
from ccaudit_audit.render.writers.markdown import MarkdownWriter


def sections_text(results):
    """Every section as Markdown. Figures are left out, since saving them is slow."""
    with patch.object(gallery, "picture", lambda *_: None):
        composer = Composer(results, Templates())
    sections = (composer.document("section.md.j2", text=text) for text in composer.sections.values())
    return "\n".join(map(MarkdownWriter().write, sections))


def html_tree(path):
    return lxml.html.fromstring(path.read_text(encoding="utf-8")).find(".//main")


def markdown_tree(path):
    """With raw HTML on, as on the sites where the file is posted."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return lxml.html.fromstring(f"<main>{parser.render(path.read_text(encoding='utf-8'))}</main>")


def squeezed(text):
    return "".join(text.split())


def pdf_text(path):
    """Without white space, which a PDF does not record, or page numbers, which can split a sentence."""
    pages = pypdf.PdfReader(path).pages
    return squeezed("".join(re.sub(r"\n\d+$", "", page.extract_text()) for page in pages))


def compile_example(sheet, folder, engine):
    """The kit's example document, and TeX's log."""
    if not (shutil.which(engine) and shutil.which("bibtex")):
        pytest.skip(f"{engine} is not installed")
    methods = shutil.copytree(sheet, folder / "copy") / "methods"
    tex = [engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "example"]
    for command in (tex, ["bibtex", "example"], tex, tex):
        done = subprocess.run(command, cwd=methods, capture_output=True, encoding="utf-8", errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    return methods / "example.pdf", done.stdout


def as_read(composer, finding):
    return " ".join(composer.tickets.parse(finding.sentence).plain.split())


def sentences(results, section):
    """A section's findings and notes as a reader sees them, by kind. Those of one kind are joined."""
    with patch.object(gallery, "picture", lambda *_: None):
        composer = Composer(results, Templates())
    text, worded = composer.sections[section], {}
    for finding in (*text.findings, *text.notes):
        worded.setdefault(finding.kind, []).append(as_read(composer, finding))
    return {kind: " ".join(each) for kind, each in worded.items()}


def body_sentences(results):
    """The findings that the datasheet's body gives, apart from null results, each as a reader sees it."""
    with patch.object(gallery, "picture", lambda *_: None):
        composer = Composer(results, Templates())
    body = lay_out(composer.sections, results.run)
    findings = (*body.main_findings, *(each for entry in body.entries for each in entry.findings))
    return [as_read(composer, finding) for finding in findings]


def listed(corpus, finding, *options):
    """How many documents the finding's own search lists, through the command line."""
    arguments = ["--corpus", str(corpus), "--count", "--workers", "1", *options, *finding.search.arguments]
    done = CliRunner().invoke(app, ["search", *arguments])
    assert done.exit_code == 0, done.output
    return int(done.stdout)


def listed_by_table(corpus, results, kind):
    """As `listed`, for a search that reads its ids from one of the datasheet's tables."""
    finding = finding_of(results, kind)
    with TemporaryDirectory() as folder:
        search = finding.search.within(folder)
        path = Path(dict(search.options)["ids"])
        path.parent.mkdir()
        results.tables[path.stem].to_csv(path, index=False)
        return listed(corpus, replace(finding, search=search))


def finding_of(results, kind):
    return next(each for each in results.findings if each.kind == kind)


def whole_text(sheet):
    """The Markdown of a datasheet's body and appendix."""
    return "\n".join((sheet / name).read_text(encoding="utf-8") for name in ("datasheet.md", "appendix.md"))


def require_a_short_body(sheet, words, pages):
    assert len(markdown_tree(sheet / "datasheet.md").text_content().split()) <= words
    assert len(pypdf.PdfReader(sheet / "datasheet.pdf").pages) <= pages
