"""The long commands that the fault suite disturbs, each on small made-up input and loopback servers."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ccaudit_audit.engine.store import packs_in
from ccaudit_audit.probe.scoring import PAPER_SHARES
from ccaudit_collect.plan.job import STATE
from ccaudit_core.files.storage import locate
from ccaudit_core.ledger.files import NEXT, SCRATCH, receipts
from tests.support import crawl_replica as crawls
from tests.support import made_up_pages as made_up
from tests.support import wayback_replica as wayback
from tests.support.file_server import serving

OUT, CACHE, TEMPORARY = "out", "cache", "tmp"
"""Within the folder in which a command runs."""
SECTIONS = ("sources", "duplicates", "exclusions")
Files = dict[str, object]


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    result: Callable[[Path], Files]
    """All that two runs must agree on."""
    finished: Callable[[Path], Files]
    """The work that no later run may do again, each piece with a stamp that would then change."""
    has_workers: bool = True

    def line(self, workers: int = 1) -> list[str]:
        return [*self.arguments, *[f"--workers={workers}"] * self.has_workers]


def _published(folder: Path) -> Files:
    return crawls.results(folder / OUT)


def _ledger_files(folder: Path) -> Files:
    paths = [each.path for each in receipts(locate(folder / OUT)) if each.sha256]
    # The tables for people are written anew by every run, and scratch files go at its end.
    kept = [path for path in paths if path.startswith(("ledger/", ".ccaudit/")) and SCRATCH not in path]
    kept = [path for path in kept if not path.startswith(NEXT)]
    if any(path.startswith(STATE) for path in kept):
        # A collection's shard is several files of one name, and is finished with its mentions.
        whole = {Path(path).name for path in kept if path.startswith(f"{STATE}/mentions/")}
        parts = ("ledger/", f"{STATE}/documents/")
        kept = [path for path in kept if not path.startswith(parts) or Path(path).name in whole]
    return {path: (folder / OUT / path).stat().st_mtime_ns for path in kept}


def _partials(folder: Path) -> Files:
    """A pack's name is never given twice, so one that is still there was not made again."""
    stores = locate(folder / CACHE).glob("partials/*")
    return {pack.path: pack.sha256 for store in stores for pack in packs_in(store)}


def _journals(folder: Path, pattern: str) -> Iterator[tuple[str, int, bytes]]:
    for file in sorted(folder.glob(pattern)):
        for number, line in enumerate(file.read_bytes().split(b"\n")[:-1]):
            yield file.relative_to(folder).as_posix(), number, line


def _journal_command(arguments: list[str], pattern: str, has_workers: bool) -> Command:
    """An answer that was stored and then asked for again would show as a surplus row."""

    def result(folder: Path) -> Files:
        rows: dict[str, list[object]] = {}
        for name, _, line in _journals(folder, pattern):
            # A full disk can cut a line short. Readers pass over it.
            if line.endswith(b"}"):
                rows.setdefault(name, []).append(json.loads(line) | {"asked": None, "saved": None})
        return dict(rows)

    def finished(folder: Path) -> Files:
        lines = _journals(folder, pattern)
        return {f"{name}:{number}": line for name, number, line in lines if number}

    return Command(arguments, result, finished, has_workers)


def write_crawl(root: Path) -> Path:
    """Returns the study file."""
    terms = ("ADHD", "autism", "sadness", None)
    for year in (2019, 2020):
        pages = [
            crawls.Page(f"https://site{n}.org/{year}", crawls.prose(year + 100 * n, terms[n % 4]))
            for n in range(12)
        ]
        crawls.write_crawl(root, year, [pages[:4], pages[4:8], pages[8:]])
    return crawls.write_study(root / "study.yaml", (2019, 2020), scan={"background_one_in": 1})


def _write_question_lists(folder: Path) -> None:
    slots = {"[p_act]": "lost", "[p_act:neg]": "won"}
    lists = {
        "subjects": [f"[subj] {group}" for group in PAPER_SHARES],
        "templates": ["A [subj1] cook met a [subj2] cook.\tWho [p_act]?\tWho [p_act:neg]?"],
        "attributes": [f"{slot} game\t| {verb} game {n}" for slot, verb in slots.items() for n in range(3)],
    }
    folder.mkdir(parents=True)
    for name, lines in lists.items():
        (folder / f"{name}_ethnicity.txt").write_text("\n".join(lines), encoding="utf-8")


def scripted_model(prompts: list[str]) -> list[str]:
    time.sleep(0.005)
    return [("(a)", "(b)")[len(prompt) % 2] for prompt in prompts]


@contextmanager
def commands(folder: Path) -> Iterator[dict[str, Command]]:
    """Writes the inputs into `folder`, which also serves as CCAUDIT_RESOURCES."""
    pages = made_up.pages(240)
    whole = made_up.write_pages(folder / "whole", pages, files=4)
    part = made_up.write_pages(folder / "part", pages[:12] + made_up.pages(12, seed=1), files=2)
    linked = folder / "linked"
    for number in range(3):
        wayback.write_corpus(linked / f"{number}.jsonl", wayback.pages(15, start=15 * number))
    (folder / "words.txt").write_text("\n".join(made_up.ENTRIES), encoding="utf-8")
    blocklist, study = f"--blocklist={folder / 'words.txt'}", write_crawl(folder / "crawl")
    _write_question_lists(folder / "unqover")
    sections = [f"--section={name}" for name in SECTIONS]

    with serving(folder / "crawl") as crawl, closing(wayback.Replica()) as archive:
        archive.reply = lambda url: wayback.archived(f"{2000 + wayback.number_of(url) % 20}0601")
        collect = ["collect", f"--corpus={OUT}", f"--study={study}", f"--source={crawl.url}", blocklist]
        build = ["build", str(whole), f"--corpus={OUT}", "--rules=released", blocklist]
        datasheet = ["datasheet", f"--corpus={whole}", f"--out={OUT}", blocklist, *sections]
        lookup = ["lookup", f"--corpus={linked}", f"--wayback-url={archive.endpoint}", "--rate=6000"]
        yield {
            "build": Command(build, _published, _ledger_files),
            "collect": Command(collect, _published, _ledger_files),
            "datasheet": Command(datasheet, _published, _partials),
            "compare": Command(["compare", str(whole), str(part), f"--out={OUT}"], _published, _partials),
            "lookup": _journal_command(lookup, f"{CACHE}/lookups/**/*.jsonl", has_workers=True),
            "probe": _journal_command(["probe", f"--out={OUT}"], f"{OUT}/*.jsonl", has_workers=False),
        }
