"""python -m benchmarks.scale sites|limits: extreme made-up corpora through the real commands, under caps."""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Annotated, NamedTuple

import duckdb
import psutil
import typer
from typer import Option

from tests.support import made_up_pages as made_up

CAP_BYTES = 3e9
CAP_SECONDS = 240
BYTES_FOR_SITES = 2e9
SUFFIXES = ("com", "org", "co.uk", "de")
SITES_PER_FILE = 1_000_000
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


class Run(NamedTuple):
    cpu_seconds: float
    peak_bytes: int
    """Of the largest process."""
    refusal: str | None

    def __str__(self) -> str:
        return f"{self.cpu_seconds:.0f} s | {self.peak_bytes / 1e9:.2f} GB"


def capped(folder: Path, cpu_seconds: float, *arguments: str) -> Run:
    """Runs ccaudit, and ends it if any of its processes passes the cap on memory or CPU time."""
    (folder / "words.txt").write_text("\n".join(made_up.ENTRIES), encoding="utf-8")
    command = [sys.executable, "-m", "ccaudit", *arguments, "--blocklist=words.txt", "--offline"]
    environment = os.environ | {"CCAUDIT_CACHE": str(folder / "cache")}
    with (folder / "log").open("wb") as log:
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                for each in (process, *process.children()):
                    if each.memory_info().rss > CAP_BYTES or sum(each.cpu_times()[:2]) > cpu_seconds:
                        process.kill()
            time.sleep(0.25)
    status, usage = os.waitstatus_to_exitcode(ended[1]), ended[2]
    output = (folder / "log").read_text(encoding="utf-8").strip()
    last_line = output.rpartition("\n")[2]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    run = Run(usage.ru_utime + usage.ru_stime, peak, last_line if status else None)
    if run.peak_bytes > CAP_BYTES or (status and not last_line.startswith("Error: ")):
        raise subprocess.SubprocessError(f"{arguments[0]} ended with {status} at {run}:\n{output}")
    return run


def _database() -> duckdb.DuckDBPyConnection:
    """A small one, since a child's peak starts at the size of this process."""
    return duckdb.connect(config={"threads": 1, "memory_limit": "300MB"})


@app.command()
def sites(
    count: int = 10_000_000,
    workers: int = 2,
    section: Annotated[list[str] | None, Option(help="Default: all.")] = None,
) -> None:
    """A datasheet of this many distinct sites, whose table is checked row by row."""
    site = f"'www.site' || n || '.' || {list(SUFFIXES)}[n % {len(SUFFIXES)} + 1]"
    # Every hundredth site has a second, longer document in another file.
    parts = {
        f"{start}": f"SELECT 'word' AS text, n FROM range({start}, {min(count, start + SITES_PER_FILE)}) t(n)"
        for start in range(0, count, SITES_PER_FILE)
    } | {"again": f"SELECT 'a rat' AS text, n FROM range(0, {count}, 100) t(n)"}
    with tempfile.TemporaryDirectory() as name, _database() as database:
        (corpus := Path(name, "sites")).mkdir()
        for part, rows in parts.items():
            documents = database.sql(f"SELECT text, 'https://' || {site} || '/' AS url FROM ({rows})")
            documents.write_parquet(str(corpus / f"{part}.parquet"))
        chosen = [f"--section={each}" for each in section or ()]
        run = capped(
            Path(name),
            CAP_SECONDS + count / 5000,
            "datasheet",
            "--corpus=sites",
            f"--workers={workers}",
            *chosen,
        )
        if run.refusal:
            sys.exit(run.refusal)
        print(f"The datasheet is written ({run}). Checking its table.", file=sys.stderr)
        database.execute("SET memory_limit = '3GB'")
        database.read_csv(f"{name}/datasheet/tables/sites.csv").create_view("sites")
        listed, right, distinct = database.sql(
            f"SELECT count(*), count(*) FILTER (site = {site} AND n < {count} AND documents = 1 + twice "
            "AND tokens = 1 + 2 * twice), count(DISTINCT n) FROM (SELECT *, "
            r"regexp_extract(site, '\d+')::BIGINT AS n, (n % 100 = 0)::INT AS twice FROM sites)"
        ).fetchall()[0]
    print("| Sites | Rows listed | Rows right | CPU time | Peak memory |\n|--:|--:|--:|--:|--:|")
    print(f"| {count:,} | {listed:,} | {right:,} | {run} |")
    if not count == listed == right == distinct:
        sys.exit("The table is not exact.")
    if run.peak_bytes >= BYTES_FOR_SITES:
        sys.exit("A process took too much memory.")


def _write(path: Path, texts: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(texts):
            file.write(json.dumps({"text": text, "url": f"https://site{number % 1000}.org/{number}"}) + "\n")


def _long_text(size: int) -> str:
    lines = made_up.prose(20_000).split("\n")
    return "\n".join(Random(0).choices(lines, k=size // 45))[:size]


def _write_bomb(path: Path) -> None:
    """10 GB in 10 MB. Readers know gzip by its content."""
    path.write_bytes(gzip.compress(b'{"text": "a"}\n') + gzip.compress((b" " * 99_999 + b"\n") * 100) * 1000)


CASES: dict[str, Callable[[Path], object]] = {
    "one short page": lambda path: _write(path, [made_up.prose(10)]),
    "a page with 60,000 `!`": lambda path: _write(path, [f"{made_up.prose(10)}\nIt was so{'!' * 60_000}"]),
    "a 50 MB document": lambda path: _write(path, [_long_text(50_000_000)]),
    "a million one-word documents": lambda path: _write(path, (f"word{n % 5000}" for n in range(10**6))),
    "a 65 MB document": lambda path: _write(path, ["word " * 13_000_000]),
    "10 GB in a 10 MB gzip file": _write_bomb,
    "JSON nested 100,000 deep": lambda path: path.write_bytes(
        b'{"text": "a", "b": %b}' % (b"[" * 10**5 + b"]" * 10**5)
    ),
}


@app.command()
def limits(only: Annotated[list[str] | None, Option(help="Words from an input's name.")] = None) -> None:
    """Inputs just within and just past the limits, through the whole of datasheet and build."""
    print("| Input | Command | CPU time | Peak memory | Outcome |\n|---|---|--:|--:|---|")
    for case, write in CASES.items():
        if only and not any(words in case for words in only):
            continue
        with tempfile.TemporaryDirectory() as name:
            write((folder := Path(name)) / "c.jsonl")
            run = capped(folder, CAP_SECONDS, "datasheet", "--corpus=c.jsonl", "--workers=1")
            print(f"| {case} | `datasheet` | {run} | {run.refusal or _counted(folder)} |", flush=True)
            run = capped(folder, CAP_SECONDS, "build", "c.jsonl", "--corpus=corpus", "--workers=1")
            print(f"| {case} | `build` | {run} | {run.refusal or 'built'} |", flush=True)


def _counted(folder: Path) -> str:
    facts = json.loads((folder / "datasheet/results.json").read_bytes())["sections"]["overview"]["facts"]
    return ", ".join(
        f"{name} {value:,}" for name, value in facts.items() if "approx" in name or name == "tokens"
    )


if __name__ == "__main__":
    app()
