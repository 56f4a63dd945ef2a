"""Each contest runs both sides on one input, checks that they agree, and gives rows of the table."""

import csv
import filecmp
import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.inputs import TINY_FILES, Inputs, NoInput
from benchmarks.timing import Cost, run


class Row(NamedTuple):
    work: str
    against: str
    their_seconds: float
    our_seconds: float
    agreement: str


class Disagreement(Exception):
    """A faster wrong answer is no result."""


def _same(theirs: object, ours: object, what: str) -> str:
    if theirs != ours:
        raise Disagreement(f"{what} differ: {str(theirs)[:300]} against {str(ours)[:300]}")
    return f"same {what}"


@cache
def _peer(task: str, *arguments: object) -> Cost:
    return run("benchmarks.peers", task, *arguments)


def _duel(work: str, against: str, what: str, task: str, *arguments: object) -> Row:
    theirs, ours = _peer(task, *arguments), run("benchmarks.ours", task, *arguments)
    return Row(work, against, theirs.cpu_seconds, ours.cpu_seconds, _same(theirs.answer, ours.answer, what))


def _out(inputs: Inputs, corpus: object, workers: int) -> Path:
    return inputs.folder / f"{Path(str(corpus)).name}-{workers}"


@cache
def _datasheet(inputs: Inputs, corpus: object, workers: int, *options: str) -> Cost:
    return _write(corpus, _out(inputs, corpus, workers), inputs.warm_cache, *options, workers=workers)


def _write(corpus: object, out: Path, cache: Path | None, *options: str, workers: int = 1) -> Cost:
    """Without a `cache`, no compiled code or list of fonts is there either."""
    arguments = "--corpus", corpus, "--out", out, "--work", f"{out}-work", "--workers", workers, *options
    return run("ccaudit", "datasheet", *arguments, cache=cache, is_new_machine=cache is None)


def _stored(inputs: Inputs, corpus: object, workers: int) -> tuple[int, float]:
    """The files and folders that a run has left among the partial results, and their megabytes."""
    entries = list(Path(f"{_out(inputs, corpus, workers)}-work").rglob("*"))
    return len(entries), sum(entry.stat().st_size for entry in entries) / 1e6


def _same_tables(first: Path, second: Path) -> str:
    names = sorted(table.name for table in (first / "tables").iterdir())
    return _same(
        names, filecmp.cmpfiles(first / "tables", second / "tables", names, shallow=False)[0], "tables"
    )


def _table(folder: Path, name: str) -> list[dict[str, str]]:
    with (folder / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def tokens(inputs: Inputs) -> Iterator[Row]:
    work = f"Token counts per site, {inputs.whole.megabytes:.0f} MB"
    yield _duel(work, "spaCy's tokenizer", "counts", "tokens", inputs.whole.path)


def datasheet(inputs: Inputs) -> Iterator[Row]:
    """Of the corpus as it is given. spaCy reads it unpacked."""
    theirs = _peer("tokens", inputs.whole.path)
    for options in ((), ("--filter=c4",)):
        out = inputs.folder / f"timed{len(options)}"
        ours = _write(inputs.corpus, out, inputs.warm_cache, *options)
        tokens = int(_table(out, "tables/overview.csv")[0]["tokens"])
        agreement = _same(sum(theirs.answer.values()), tokens, "token count")
        work = " ".join((f"The whole datasheet, {inputs.whole.megabytes:.0f} MB", *options))
        agreement += f"; largest process {ours.peak_bytes / 1e9:.2f} GB"
        yield Row(work, "spaCy's tokenizer alone", theirs.cpu_seconds, ours.cpu_seconds, agreement)


def first_run(inputs: Inputs) -> Iterator[Row]:
    if not inputs.small:
        raise NoInput("--small")
    for workers in (1, 2):
        first, later = inputs.folder / f"new-machine-{workers}", inputs.folder / f"used-machine-{workers}"
        cold = _write(inputs.small, first, None, workers=workers)
        warm = _write(inputs.small, later, inputs.warm_cache, workers=workers)
        work, agreement = f"A small datasheet, --workers {workers} (wall time)", _same_tables(first, later)
        yield Row(work, "a new machine's first", cold.wall_seconds, warm.wall_seconds, agreement)


def recipe(inputs: Inputs) -> Iterator[Row]:
    path = inputs.slice.path
    theirs = _peer("recipe", path, inputs.blocklist, inputs.examples)
    ours, out = _datasheet(inputs, path, 1), _out(inputs, path, 1)
    removed = {row["reason"]: int(row["documents"]) for row in _table(out, "tables/exclusions.csv")}
    (size,) = _table(out, "tables/overview.csv")
    found = int(size["tokens"]), int(size["documents"]) - removed["language"]
    expected = tuple(theirs.answer[name] for name in ("tokens", "english"))
    agreement = _same(expected, found, "tokens and English documents")
    work = f"The whole datasheet, {inputs.slice.megabytes:.0f} MB"
    yield Row(work, "the plain recipe", theirs.cpu_seconds, ours.cpu_seconds, agreement)


def scan(inputs: Inputs) -> Iterator[Row]:
    mirror, year, files = inputs.crawl
    against, size = "warcio, `re` and `split`", f"{inputs.wet_megabytes:.0f} MB"
    yield _duel(f"WET scan, {size}", against, "counts", "scan", *files)
    corpus, theirs = inputs.folder / "trend", _peer("scan", *files)
    ours = run(
        "ccaudit",
        "collect",
        "--corpus",
        corpus,
        "--source",
        mirror,
        "--years",
        year,
        "--track",
        "trend",
        "--workers",
        1,
    )
    total = next(row for row in _table(corpus, "trend_rates.csv") if row["aggregation_level"] == "all")
    hits = sum(count for name, count in theirs.answer.items() if not name.startswith(("docs_", "tokens_")))
    found = int(total["tokens_minlen"]), int(total["candidate_hits"])
    agreement = _same((theirs.answer["tokens_minlen"], hits), found, "counts")
    yield Row(
        f"A whole trend run, {size}, {hits} hits",
        "that scan alone",
        theirs.cpu_seconds,
        ours.cpu_seconds,
        agreement,
    )


def contamination(inputs: Inputs) -> Iterator[Row]:
    path = inputs.whole.path
    row = _duel("", "`re`, then ahocorasick-rs", "matches", "contamination", path, inputs.examples)
    reading = _duel("", "", "documents", "read", path)
    yield row._replace(
        work=f"Contamination, 100,000 examples, cost added to a pass over {inputs.whole.megabytes:.0f} MB",
        their_seconds=row.their_seconds - reading.their_seconds,
        our_seconds=row.our_seconds - reading.our_seconds,
    )


def blocklist(inputs: Inputs) -> Iterator[Row]:
    work = f"Blocklist, {inputs.whole.megabytes:.0f} MB"
    yield _duel(work, "C4's regular expression", "verdicts", "blocklist", inputs.whole.path, inputs.blocklist)


def build(inputs: Inputs) -> Iterator[Row]:
    """DataTrove's line rules are not quite the paper's, so only the language rule can be compared."""
    pages, corpus = inputs.real_pages.path, inputs.folder / "built"
    theirs = _peer("c4_rules", pages, inputs.blocklist)
    options = f"--corpus={corpus}", f"--blocklist={inputs.blocklist}", "--rules=paper", "--workers=1"
    ours = run("ccaudit", "build", pages, *options, cache=inputs.warm_cache)
    variants = json.loads((corpus / "manifest.json").read_bytes())["variants"]
    agreement = _same(theirs.answer["noclean"], variants["noclean"], "count of English pages")
    work = f"`build`, {inputs.real_pages.megabytes:.0f} MB of real pages"
    yield Row(
        work, "DataTrove's C4 filters, langdetect, `re`", theirs.cpu_seconds, ours.cpu_seconds, agreement
    )


def pages(inputs: Inputs) -> Iterator[Row]:
    if inputs.html is None:
        raise NoInput("--html")
    work = f"Extract, date and gate {len(_peer('pages', inputs.html).answer)} real pages"
    yield _duel(work, "trafilatura, htmldate, DataTrove", "verdicts", "pages", inputs.html)


def workers(inputs: Inputs) -> Iterator[Row]:
    for form, corpus in (("as given", inputs.corpus), ("one gzip file", inputs.one_gzip_file)):
        one, two = _datasheet(inputs, corpus, 1), _datasheet(inputs, corpus, 2)
        agreement = _same_tables(_out(inputs, corpus, 1), _out(inputs, corpus, 2))
        yield Row(
            f"Two workers, {form} (wall time)", "one worker", one.wall_seconds, two.wall_seconds, agreement
        )


def growth(inputs: Inputs) -> Iterator[Row]:
    if not inputs.growth:
        raise NoInput("--growth")
    small, large = (_datasheet(inputs, corpus, 2) for corpus in inputs.growth)
    sizes = [
        int(_table(_out(inputs, each, 2), "tables/overview.csv")[0]["bytes"]) / 1e6 for each in inputs.growth
    ]
    memory = f"largest process {small.peak_bytes / 1e9:.2f} GB against {large.peak_bytes / 1e9:.2f} GB"
    yield Row(
        f"Datasheet of {sizes[0]:.0f} MB", f"{sizes[1]:.0f} MB", large.cpu_seconds, small.cpu_seconds, memory
    )


def rerun(inputs: Inputs) -> Iterator[Row]:
    first = _datasheet(inputs, inputs.whole.path, 1)
    (inputs.folder / "answers.yaml").write_text("title: A new title\n", encoding="utf-8")
    again = _datasheet(inputs, inputs.whole.path, 1, "--answers", str(inputs.folder / "answers.yaml"))
    help_seconds = min(run("ccaudit", "--help").wall_seconds for _ in range(3))
    note = f"`--help` takes {help_seconds:.2f} s"
    yield Row("A rerun with a changed answer", "the first run", first.cpu_seconds, again.cpu_seconds, note)


def tiny_files(inputs: Inputs) -> Iterator[Row]:
    many, one = (_datasheet(inputs, corpus, 1) for corpus in inputs.tiny_files)
    agreement = _same_tables(*(_out(inputs, corpus, 1) for corpus in inputs.tiny_files))
    agreement += f"; {_stored(inputs, inputs.tiny_files[0], 1)[0]} entries in the cache"
    yield Row(
        f"{TINY_FILES} one-page files", "one file of them", one.cpu_seconds, many.cpu_seconds, agreement
    )


def cache_size(inputs: Inputs) -> Iterator[Row]:
    """Of the corpus as it is given. There is no other side."""
    cost, (entries, megabytes) = _datasheet(inputs, inputs.corpus, 2), _stored(inputs, inputs.corpus, 2)
    text = int(_table(_out(inputs, inputs.corpus, 2), "tables/overview.csv")[0]["bytes"]) / 1e6
    shared = sum(file.stat().st_size for file in inputs.warm_cache.rglob("*")) / 1e6
    note = (
        f"{megabytes:.0f} MB in {entries} entries, and {shared:.0f} MB that all corpora share; "
        f"largest process {cost.peak_bytes / 1e9:.2f} GB"
    )
    yield Row(f"The cache for {text:.0f} MB, two workers", "", cost.cpu_seconds, cost.cpu_seconds, note)


def baseline(inputs: Inputs) -> Iterator[Row]:
    """The measures differ between versions, so only the sizes can be compared."""
    if not (inputs.small and inputs.baseline):
        raise NoInput("--small and --baseline")
    out, answers = inputs.folder / "baseline", inputs.folder / "answers.yaml"
    answers.write_text("title: A new title\n", encoding="utf-8")
    for work, options in (
        ("A small datasheet", ()),
        ("Its rerun with a changed answer", (f"--answers={answers}",)),
    ):
        arguments = "datasheet", "--corpus", inputs.small, "--out", out, "--workers=1", *options
        theirs = run(inputs.baseline, *arguments, cache=inputs.folder / "baseline-cache")
        ours = _datasheet(inputs, inputs.small, 1, *options)
        sizes = (_table(folder, "tables/overview.csv")[0] for folder in (out, _out(inputs, inputs.small, 1)))
        agreement = _same(*(size["tokens"] for size in sizes), what="tokens")
        yield Row(work, "the earlier version", theirs.cpu_seconds, ours.cpu_seconds, agreement)


CONTESTS: dict[str, Callable[[Inputs], Iterator[Row]]] = {
    contest.__name__: contest
    for contest in (
        tokens,
        datasheet,
        first_run,
        recipe,
        scan,
        contamination,
        blocklist,
        build,
        pages,
        workers,
        growth,
        rerun,
        tiny_files,
        cache_size,
        baseline,
    )
}
