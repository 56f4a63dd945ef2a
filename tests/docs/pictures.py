"""Remakes the manual's pictures from real runs of its guides: `python -m tests.docs.pictures`.

It needs Chromium, and the samples and resources in ../shared/data.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import ccaudit
from tests.docs.pages import ROOT, commands, listings
from tests.support.browser import QUIET

DOCS = ROOT / "docs"
SCREEN = {"width": 1200, "height": 820}


def typed(*lines):
    for words in lines:
        subprocess.run([sys.executable, "-m", "ccaudit", *words, "--workers=1"], check=True)


def save(name, png):
    """With few colours, to keep the repository small."""
    picture = Image.open(BytesIO(png)).convert("RGB")
    picture.thumbnail((SCREEN["width"], 2000), Image.Resampling.LANCZOS)
    picture = picture.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    picture.save(DOCS / "pictures" / f"{name}.png", optimize=True)


def remake(shared, page):
    def first_screen(name, address):
        page.goto(address if "://" in address else Path(address, "datasheet.html").absolute().as_uri())
        save(name, page.screenshot())

    shutil.copytree(ROOT / "data" / "demo", "data/demo")
    typed(["demo"])
    save("dissertation", Path("datasheet/figures/usage_overview.png").read_bytes())

    typed(*commands(DOCS / "auditing.md")[:2])
    first_screen("auditing", "audit")
    explorer = ccaudit.explore("pages.jsonl", sections=["funnel"], workers=1)
    first_screen("explorer", f"{explorer.address}search?q=ADHD")
    explorer.close()

    subprocess.run([sys.executable, "-c", listings(DOCS / "filters.md", "python")[0]], check=True)
    typed(commands(DOCS / "filters.md")[1])
    first_screen("filters", "audit")

    shutil.rmtree("run")
    shutil.copytree(shared / "multilingual-run", "run")
    shutil.copy(shared / "robots" / "made-up-answers.warc.gz", "robots.warc.gz")
    typed(commands(DOCS / "publishing.md")[0])
    page.set_viewport_size(SCREEN | {"height": 1160})  # Down to the end of its table.
    first_screen("publishing", "before")
    page.set_viewport_size(SCREEN)

    shutil.copytree(shared / "pipeline-run", "pipeline")
    typed(["datasheet", "--corpus=pipeline/output", "--excluded=pipeline/removed", "--out=pipeline-audit"])
    first_screen("datasheet", "pipeline-audit")


if __name__ == "__main__":
    resources = os.environ.setdefault("CCAUDIT_RESOURCES", str(ROOT.parent / "shared" / "data"))
    os.environ["CCAUDIT_OFFLINE"] = "1"
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        remake(Path(resources), browser.new_page(viewport=SCREEN))
