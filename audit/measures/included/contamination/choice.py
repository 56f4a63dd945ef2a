"""Chooses a run's benchmarks: the known ones that can be had, and the user's own."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from upath import UPath

from ccaudit_audit.measures.included.contamination.items import Item, companion_fields, read_items
from ccaudit_audit.measures.included.contamination.known import (
    INPUT_AND_LABEL,
    INPUT_ONLY,
    KNOWN,
    WHOLE_ITEM,
    KnownBenchmark,
)
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.files.storage import locate
from ccaudit_core.net.resources import Resource, ResourceFile, find, obtain, user_file
from ccaudit_core.readers.fields import MISSING, as_record, value_of
from ccaudit_core.readers.records import Record
from ccaudit_core.readers.user_files import first_line, read_records
from ccaudit_core.runtime.progress import log
from ccaudit_core.text.words import plain_words

RESOURCES = tuple(benchmark.resource for benchmark in KNOWN)
NO_KNOWN_BENCHMARKS = "none"
_FILE_AND_FIELD = re.compile(r"(?:(?P<given>[\w.-]+)=)?(?P<file>.+):(?P<field>[^:/\\=]+)(?P<label>=label)?")
_SUFFIXES = re.compile(r"(\.(jsonl?|ndjson|[ct]sv|txt|xlsx|parquet|gz|zst))+$", re.IGNORECASE)


@dataclass(frozen=True)
class BenchmarkField:
    file: ResourceFile
    name: str
    kind: str
    question: str
    """The field that is searched for."""
    answer: str | None = None
    """For a whole item, the field of its answer."""
    paper_rate: float | None = None
    """The share that the paper found in C4.en, where this file holds the same items."""
    known: KnownBenchmark | None = field(default=None, repr=False, compare=False)
    given_name: str | None = None
    """What the user calls a benchmark of their own in public."""

    @property
    def benchmark(self) -> str:
        """For the user's own eyes. Results have `public_name`."""
        return self.given_name or _SUFFIXES.sub("", self.file.path.name)

    @property
    def public_name(self) -> str:
        """Without a given name it follows the content, so that two datasheets never confuse two files."""
        return self.benchmark if self.known or self.given_name else f"private_{self.file.sha256[:6]}"

    @property
    def public_file(self) -> ResourceFile:
        return self.file if self.known else replace(self.file, name=self.public_name)

    @property
    def title(self) -> str:
        return self.known.title if self.known else self.public_name

    def source(self) -> dict[str, str | None]:
        """What a methods text needs to name and cite it."""
        known = self.known
        is_usual = known and self.file.path.name == Path(known.resource.path).name
        return {
            "title": self.title,
            "reference": known.reference if known else None,
            "split": known.split.replace("_", " ") if known and is_usual else None,
            "file": self.file.path.name if known and not is_usual else None,
        }

    def items(self) -> list[Item]:
        """One for each record. A record without the field gives an empty one, which never matches."""
        return read_items(_records(self.file, self.question), self.file.name, self.question, self.answer)


@lru_cache(maxsize=1)
def _records(file: ResourceFile, name: str) -> list[Record]:
    return read_records(file.path, [name], file.encoding)


def _own_field(typed: re.Match[str]) -> BenchmarkField:
    """Reads the file now, so that a wrong field stops the run before the corpus is read."""
    file, name = user_file(typed["file"]), typed["field"]
    question, _, answer = map(str.strip, name.partition("+"))
    if not answer or any(value_of(record, name) is not MISSING for record in _records(file, question)):
        chosen = BenchmarkField(file, name, INPUT_AND_LABEL if typed["label"] else INPUT_ONLY, name)
    else:
        chosen = BenchmarkField(file, name, WHOLE_ITEM, question, answer)
        passage, choices = companion_fields(_records(file, question), question, answer)
        sources = passage or "no field", ", ".join(choices) or "no field"
        log.info("%s: passage from %s, choices from %s.", file.name, *sources)
    items = chosen.items()
    if not any(plain_words(item.question) for item in items):
        raise InputError(f"{file.name}: the field {chosen.question} holds no text. Name another.")
    if chosen.answer and not any(item.has_answer for item in items):
        raise InputError(
            f"{file.name}: the field {answer} holds no answer. Name another, or only {question}."
        )
    return replace(chosen, given_name=typed["given"])


def without_file(typed: str) -> str:
    """A value of `--benchmark` as a datasheet may print it."""
    parts = _FILE_AND_FIELD.fullmatch(typed)
    return f"{typed[: parts.start('file')]}FILE{typed[parts.end('file') :]}" if parts else typed


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())


def choose_benchmarks(
    typed: Sequence[str], offline: bool
) -> tuple[tuple[BenchmarkField, ...], tuple[dict[str, str], ...]]:
    """The fields to search for, and the known benchmarks that cannot be had, each with reason and command.

    A file adds to the known benchmarks. A name narrows them to those named.
    """
    files = [parts for each in typed if (parts := _FILE_AND_FIELD.fullmatch(each))]
    fields, missing, named = list(map(_own_field, files)), [], _named(typed)
    for benchmark in KNOWN if named is None else named:
        try:
            fields += _known_fields(benchmark, offline, asked=named is not None)
        except Unavailable as lack:
            command = f"ccaudit datasheet --corpus CORPUS --benchmark {benchmark.name}"
            missing.append({"benchmark": benchmark.name, "reason": str(lack), "command": command})

    chosen: dict[tuple[str, str], BenchmarkField] = {}
    for each in fields:
        if chosen.setdefault((each.benchmark, each.name), each).file.sha256 != each.file.sha256:
            raise InputError(
                f"Two benchmarks are named {each.benchmark}. Give yours another name, as NAME=FILE:FIELD."
            )
    return tuple(chosen.values()), tuple(missing)


def benchmarks_to_download(typed: Sequence[str]) -> list[Resource]:
    """Those that `choose_benchmarks` will fetch unless they are on this machine."""
    named = _named(typed)
    wanted = [each for each in KNOWN if each.fetched_unasked] if named is None else named
    return [each.resource for each in wanted if not _other_copies(each)]


def _named(typed: Sequence[str]) -> list[KnownBenchmark] | None:
    """None if only files were given, and no name."""
    names = [each for each in typed if not _FILE_AND_FIELD.fullmatch(each)]
    return list(dict.fromkeys(each for name in names for each in _called(name))) if names else None


def _called(name: str) -> list[KnownBenchmark]:
    """`lama` and `tifu` each stand for two."""
    found = [each for each in KNOWN if _plain(name) in (_plain(each.name), each.name.split("_")[0])]
    if not found and name.lower() != NO_KNOWN_BENCHMARKS:
        raise InputError(
            f"--benchmark {name}: give FILE:FIELD, FILE:QUESTION+ANSWER, "
            f"or one of {', '.join(each.name for each in KNOWN)}."
        )
    return found


def _known_fields(benchmark: KnownBenchmark, offline: bool, asked: bool) -> Iterator[BenchmarkField]:
    usual = find(benchmark.resource)
    file = usual or _supplied_copy(benchmark)
    is_other_copy = file is not usual
    if file is None and not (asked or benchmark.fetched_unasked):
        raise Unavailable("It is large, so it is downloaded only when it is named.")
    file = file or obtain(benchmark.resource, offline)
    # Known files are JSON Lines, and parsing all of each would slow every run.
    opening = as_record(first_line(file.path).decode(errors="replace"))
    first = [opening] if opening else _records(file, benchmark.fields[0].name)[:1]

    def is_present(name: str) -> bool:
        return any(value_of(record, name) is not MISSING for record in first)

    # With none present, reading the first one reports the fields that the file does have.
    for each in [each for each in benchmark.fields if is_present(each.name)] or benchmark.fields[:1]:
        answer = next(filter(is_present, each.answer), None)
        kind = INPUT_ONLY if each.kind == WHOLE_ITEM and not answer else each.kind
        paper_rate = None if is_other_copy else each.paper_rate
        yield BenchmarkField(file, each.name, kind, each.name, answer, paper_rate, benchmark)


def _supplied_copy(benchmark: KnownBenchmark) -> ResourceFile | None:
    """Another split or a part, under a name such as `boolq_validation`. The datasheet shows that name."""
    copies = _other_copies(benchmark)
    return find(replace(benchmark.resource, path=f"benchmarks/{copies[0].name}")) if copies else None


def _other_copies(benchmark: KnownBenchmark) -> list[UPath]:
    folder = os.environ.get("CCAUDIT_RESOURCES")
    return sorted(locate(folder).glob(f"benchmarks/{benchmark.name}_*.jsonl*")) if folder else []
