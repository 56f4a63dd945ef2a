"""Chooses a run's benchmarks: the known ones that can be had, and the user's own."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from ccaudit_audit.measures.included.contamination.known import (
    INPUT_AND_LABEL,
    INPUT_ONLY,
    KNOWN,
    KnownBenchmark,
)
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.files.storage import locate
from ccaudit_core.net.resources import ResourceFile, find, obtain, user_file
from ccaudit_core.readers.fields import MISSING, field_values, value_of
from ccaudit_core.readers.records import Record
from ccaudit_core.readers.user_files import read_records

RESOURCES = tuple(benchmark.resource for benchmark in KNOWN)
NO_KNOWN_BENCHMARKS = "none"
_FILE_AND_FIELD = re.compile(r"(?P<file>.+):(?P<field>[^:/\\=]+)(?P<label>=label)?")
_SUFFIXES = re.compile(r"(\.(jsonl?|ndjson|[ct]sv|txt|xlsx|parquet|gz|zst))+$", re.IGNORECASE)


@dataclass(frozen=True)
class BenchmarkField:
    file: ResourceFile
    name: str
    kind: str
    paper_rate: float | None = None

    @property
    def is_own(self) -> bool:
        """The user's, and so with no licence that we know."""
        return self.file.licence is None

    @property
    def benchmark(self) -> str:
        return _SUFFIXES.sub("", self.file.path.name)

    def examples(self) -> list[str]:
        """One for each record. A record without the field gives an empty one, which never matches."""
        return list(map(_as_text, field_values(_records(self.file, self.name), self.name, self.file.name)))


@lru_cache(maxsize=1)
def _records(file: ResourceFile, field: str) -> list[Record]:
    return read_records(file.path, [field], file.encoding)


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_as_text, value))
    return "" if value is None else str(value).encode(errors="replace").decode()


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())


def choose_benchmarks(
    typed: Sequence[str], offline: bool
) -> tuple[tuple[BenchmarkField, ...], tuple[dict[str, str], ...]]:
    """The fields to search for, and the known benchmarks that cannot be had, each with reason and command.

    A file adds to the known benchmarks. A name narrows them to those named.
    """
    files = [parts for each in typed if (parts := _FILE_AND_FIELD.fullmatch(each))]
    names = [each for each in typed if not _FILE_AND_FIELD.fullmatch(each)]
    own = [
        BenchmarkField(
            user_file(each["file"]), each["field"], INPUT_AND_LABEL if each["label"] else INPUT_ONLY
        )
        for each in files
    ]
    named = [benchmark for name in names for benchmark in _called(name)]
    fields, missing = list(own), []
    for benchmark in dict.fromkeys(named) if names else KNOWN:
        try:
            fields += _known_fields(benchmark, offline, bool(names))
        except Unavailable as lack:
            command = f"ccaudit datasheet --corpus CORPUS --benchmark {benchmark.name}"
            missing.append({"benchmark": benchmark.name, "reason": str(lack), "command": command})

    chosen: dict[tuple[str, str], BenchmarkField] = {}
    for field in fields:
        if chosen.setdefault((field.benchmark, field.name), field).file.sha256 != field.file.sha256:
            raise InputError(f"Two benchmark files are named {field.benchmark}. Rename yours.")
    return tuple(chosen.values()), tuple(missing)


def _called(name: str) -> list[KnownBenchmark]:
    """`lama` and `tifu` each stand for two."""
    found = [each for each in KNOWN if _plain(name) in (_plain(each.name), each.name.split("_")[0])]
    if not found and name.lower() != NO_KNOWN_BENCHMARKS:
        raise InputError(
            f"--benchmark {name}: give FILE:FIELD, or one of {', '.join(each.name for each in KNOWN)}."
        )
    return found


def _known_fields(benchmark: KnownBenchmark, offline: bool, asked: bool) -> Iterator[BenchmarkField]:
    file = find(benchmark.resource) or _supplied_copy(benchmark)
    if file is None and not (asked or benchmark.fetched_unasked):
        raise Unavailable("It is a large download, which is made only when it is named.")
    file = file or obtain(benchmark.resource, offline)
    first = _records(file, benchmark.fields[0].name)[:1]
    present = [each for each in benchmark.fields if any(value_of(r, each.name) is not MISSING for r in first)]
    # With none present, reading the first one reports the fields that the file does have.
    for field in present or benchmark.fields[:1]:
        yield BenchmarkField(file, *field)


def _supplied_copy(benchmark: KnownBenchmark) -> ResourceFile | None:
    """Another split or a part, under a name such as `boolq_validation`. The datasheet shows that name."""
    folder = os.environ.get("CCAUDIT_RESOURCES")
    copies = sorted(locate(folder).glob(f"benchmarks/{benchmark.name}_*.jsonl*")) if folder else []
    return find(replace(benchmark.resource, path=f"benchmarks/{copies[0].name}")) if copies else None
