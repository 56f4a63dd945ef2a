"""What every format's reader yields, and the two ways in which input can be bad."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from ccaudit_core.errors import InputError
from ccaudit_core.readers.limits import MAX_RECORD_BYTES, megabytes

IMPOSSIBLE_VALUE = "impossible value"
"""Stands for one that has no form in Python, such as a date in the year 50,000."""

Item = TypeVar("Item")
Record = dict[str, Any]
ChooseColumns = Callable[[Sequence[str]], list[str]]


@dataclass(frozen=True)
class Fault:
    """Why something cannot be read. It never quotes the content."""

    what: str
    remedy: str = ""
    harmless: bool = False
    """A sound record that is no document, such as an image in a WARC file: counted, never an error."""
    is_of_encoding: bool = False
    """How an encoding is stated differs between a corpus and other files, and so does the remedy."""

    def at(self, place: str) -> str:
        return f"{place}: {self.what}. {self.remedy}"


class Original(Record):
    """A record together with the form in which its file stores it, for writing it out unchanged."""

    stored: Any
    """The bytes of a JSON line, without its end; a Parquet or Arrow row, as a batch of one; or, as a dict,
    the texts that the file spells otherwise."""
    added: tuple[str, ...] = ()
    """The fields that `stored` lacks."""

    def __init__(self, record: Record, stored: Any) -> None:
        super().__init__(record)
        self.stored = stored


def add_field(record: Record, name: str, value: Any) -> None:
    """Gives a record a field that it lacks, so that a copy of it holds that too."""
    record[name] = value
    if isinstance(record, Original):
        record.added += (name,)


def drop_added_field(record: Record, name: str) -> None:
    if isinstance(record, Original) and name in record.added:
        del record[name]
        record.added = tuple(each for each in record.added if each != name)


def as_spelt(record: Record) -> Record:
    """With the line ends that its file has."""
    return record | spelt if isinstance(spelt := getattr(record, "stored", None), dict) else record


class RepeatedKeys(dict[Any, Any]):
    """A Parquet map that has a key twice, with that key's last value."""


class Joined(Record):
    """A record to which fields from other files are added."""

    def __init__(self, own: Record) -> None:
        super().__init__(own)
        self.own = own


Numbered = tuple[int, Record | Fault]
"""A record, or the reason why there is none, with its line or row number."""

CUT_OFF = Fault("the file is cut off", "Download or copy it again.")
TOO_LARGE = Fault(f"the record is over the limit of {megabytes(MAX_RECORD_BYTES)}", "Split it.")
WRONG_ENCODING = Fault(
    "the text is not UTF-8",
    "Save it as UTF-8, or state its encoding with --encoding (from Windows: cp1252 or utf-16).",
    is_of_encoding=True,
)


class DamagedFile(InputError):
    """Nothing past this place can be read."""

    def __init__(self, place: str, fault: Fault) -> None:
        super().__init__(place, fault)
        self.place, self.fault = place, fault

    def __str__(self) -> str:
        return self.fault.at(self.place)


def grouped(
    items: Iterable[Item], size_of: Callable[[Item], int], full_size: float, full_count: float = math.inf
) -> Iterator[list[Item]]:
    """A group ends once it has reached either limit. All that precedes any damage is yielded first."""
    group, size = [], 0
    try:
        for item in items:
            group.append(item)
            if (size := size + size_of(item)) >= full_size or len(group) >= full_count:
                yield group
                group, size = [], 0
    except DamagedFile:
        if group:
            yield group
        raise
    if group:
        yield group


@dataclass(frozen=True)
class Part:
    """One of `count` parts of a file, which together hold each record once."""

    index: int = 0
    count: int = 1
    is_drawn: bool = False
    """`--read` drew it as a sample, so it must hold its share of the records, whatever that costs."""

    def stripe(self, items: Iterable[Item]) -> Iterator[Item]:
        return islice(items, self.index, None, self.count)

    def span(self, total: int) -> range:
        return range(total * self.index // self.count, total * (self.index + 1) // self.count)

    def name_in(self, file: str) -> str:
        """That of the unit which `--read` draws: this part, or else the whole file."""
        return f"{file}#{self.index}" if self.is_drawn else file


WHOLE = Part()
