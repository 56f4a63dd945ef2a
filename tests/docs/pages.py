"""The manual's pages, and what they hold."""

import re
import shlex
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def tokens(page):
    """Blocks, and the inline parts within them."""
    blocks = MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def listings(page, *languages):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info in languages]


def commands(page):
    """The words after `ccaudit` in each command of the page's shell listings."""
    lines = "".join(listings(page, "sh", "bash")).replace("\\\n", " ").replace("&&", "\n").splitlines()
    return [
        shlex.split(re.sub(r" > \S+$", "", line), comments=True)[1:]
        for line in lines
        if line.strip().startswith("ccaudit ")
    ]
