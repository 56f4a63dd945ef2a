"""Documents that a user lists by id, URL or domain, to find them or to leave them out of a copy."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ccaudit_core.errors import InputError
from ccaudit_core.files.spreadsheets import as_written
from ccaudit_core.files.storage import PathLike
from ccaudit_core.readers.fields import is_blank, listing, plain_name
from ccaudit_core.readers.formats import Format, format_by_name
from ccaudit_core.readers.user_files import existing_file, read_entries, read_records, read_text
from ccaudit_core.runtime.progress import log
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.urls import site_of

COLUMNS = ("id", "record_id", "url", "domain", "site", "host")
"""A table is read by the first of these that it has. The earlier ones name fewer documents."""
HEADER_LINES = 20
_OUR_ID = re.compile(r"[0-9a-fA-F]{16}")
_AFTER_THE_HOST = re.compile(r"(?:[A-Za-z][\w+.-]*://)?[^/?#]*([^#]*)")
Key = tuple[str, str]
"""What is compared (`id`, `record_id`, `url`, `site` or `domain`), and the value."""


class ListEntry(NamedTuple):
    typed: str
    keys: tuple[Key, ...]
    """A document that has any of these is meant."""


@dataclass(frozen=True)
class DocumentList:
    entries: tuple[ListEntry, ...] = ()

    @classmethod
    def read(cls, paths: Iterable[PathLike], unique_record_ids: bool = False) -> "DocumentList":
        """`unique_record_ids` holds for a corpus folder of ours. Elsewhere, two files may number alike."""
        entries = (entry for path in paths for entry in _entries(path, unique_record_ids))
        return cls(tuple(dict.fromkeys(entries)))

    @classmethod
    def of_ids(cls, ids: Iterable[str], source: str) -> "DocumentList":
        """Ours, or the records' own."""
        return cls(tuple(ListEntry(each, _keys(_unmangled(each.strip(), source), "id")) for each in ids))

    @cached_property
    def _numbers(self) -> dict[Key, list[int]]:
        numbers: dict[Key, list[int]] = {}
        for number, entry in enumerate(self.entries):
            for key in entry.keys:
                numbers.setdefault(key, []).append(number)
        return numbers

    @cached_property
    def _has_urls(self) -> bool:
        return any(kind not in ("id", "record_id") for kind, _ in self._numbers)

    def judge(
        self, record_ids: Sequence[str | None], urls: Sequence[str | None], *ids: Sequence[int]
    ) -> tuple[Mask, set[int]]:
        """Which documents are listed, and the numbers of the entries that named any.

        `ids` are ours: one sequence for each form of the documents' text, since an id depends on the text.
        """
        listed, used = np.zeros(len(urls), np.bool_), set()
        for row, (record_id, url, *own) in enumerate(zip(record_ids, urls, *ids, strict=True)):
            for key in (
                _document_keys(record_id, url if self._has_urls else None, own) if self.entries else ()
            ):
                if numbers := self._numbers.get(key):
                    listed[row] = True
                    used.update(numbers)
        return listed, used

    def unmatched(self, used: set[int]) -> list[str]:
        return [entry.typed for number, entry in enumerate(self.entries) if number not in used]


def _document_keys(record_id: str | None, url: str | None, ids: Iterable[int]) -> Iterator[Key]:
    yield from (("id", f"{each:016x}") for each in ids)
    if record_id:
        yield "record_id", record_id.strip()
    if url and (site := site_of(url)):
        yield "url", _plain_url(url, site)
        yield "site", site
        labels = site.split(".")
        yield from (("domain", ".".join(labels[start:])) for start in range(len(labels) - 1))


def _plain_url(url: str, site: str) -> str:
    """Without the scheme, the fragment and a last slash, in which two spellings of one page differ."""
    rest = _AFTER_THE_HOST.match(url.strip())
    return site + (rest[1] if rest else "").rstrip("/")


def _entries(path: PathLike, unique_record_ids: bool) -> Iterator[ListEntry]:
    kind = format_by_name(existing_file(path).name)
    if kind in (None, Format.TEXT, Format.TABLE) and not _has_header(path):
        lines = [line for line in read_entries(path) if not line.startswith("#")]
        # A URL may hold a comma. Anywhere else in a table, it parts columns that we cannot tell apart.
        for line in lines[:HEADER_LINES] if kind is Format.TABLE else ():
            if re.search("[,; ]", line) and not re.fullmatch(r"https?://\S+", line):
                raise _no_column(path, line[:200])
        yield from (ListEntry(line, _keys(_unmangled(line, str(path)), "")) for line in lines)
        return
    records = [
        {plain_name(str(name)): cell for name, cell in row.items()} for row in read_records(path, COLUMNS)
    ]
    if records and not any(name in row for row in records for name in COLUMNS):
        raise _no_column(path, listing(records))
    yield from _table_entries(path, records, unique_record_ids)


def _has_header(path: PathLike) -> bool:
    """It can stand under a title."""
    if not (text := read_text(path).strip()):
        raise InputError(
            f"{path}: the file is empty. If a search wrote it, that search failed: run it again."
        )
    opening = "\n".join(text.split("\n", HEADER_LINES)[:HEADER_LINES])
    return any(plain_name(cell.strip(' "')) in COLUMNS for cell in re.split(r"[,;\t|\n]", opening))


def _table_entries(
    path: PathLike, records: Sequence[Mapping[str, object]], unique_record_ids: bool
) -> Iterator[ListEntry]:
    """Each row by the first of `COLUMNS` that it fills."""
    filled = [[name for name in COLUMNS if not is_blank(row.get(name))] for row in records]
    rows = [(row, names[0]) for row, names in zip(records, filled, strict=True) if names]
    cells = as_written(pd.Series([str(row[name]) for row, name in rows], dtype="str")).str.strip()
    if rows:
        log.info("%s: read by its column %s.", path, " or ".join(dict.fromkeys(name for _, name in rows)))
    for (row, name), cell in zip(rows, cells, strict=True):
        also = [("record_id", str(row["record_id"]))] if unique_record_ids and row.get("record_id") else []
        yield ListEntry(cell, (*_keys(_unmangled(cell, str(path)), name), *also))


def _unmangled(cell: str, source: str) -> str:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell):
        raise InputError(
            f"{source}: {cell} is no id: a spreadsheet has taken one for a number. Use the file as it was "
            "written, or import its ids as text."
        )
    return cell


def _keys(cell: str, column: str) -> tuple[Key, ...]:
    """Under no heading, an entry may be anything. A bare name then stands for the hosts under it too."""
    keys = []
    if column in ("", "id") and _OUR_ID.fullmatch(cell):
        keys.append(("id", cell.lower()))
    if column in ("", "id", "record_id"):
        keys.append(("record_id", cell))
    if column not in ("id", "record_id") and (site := site_of(cell.removeprefix("*.").removeprefix("."))):
        is_page = column == "url" or (not column and ("://" in cell or _plain_url(cell, site) != site))
        keys.append(
            ("url", _plain_url(cell, site))
            if is_page
            else ("site" if column in ("site", "host") else "domain", site)
        )
    return tuple(keys)


def _no_column(path: PathLike, found: str) -> InputError:
    return InputError(
        f"{path}: no column is named {', '.join(COLUMNS[:-1])} or {COLUMNS[-1]}; the file has {found}. "
        "Name one so, or give one entry a line."
    )
