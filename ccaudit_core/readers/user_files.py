"""Small files that users bring: benchmarks, blocklists, lexicons, labels and settings. Compressed or not."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.readers.expected import Expected
from ccaudit_core.readers.formats import MARK_BYTES, Format, RecordFile, find_format, refuse_pointer
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import DamagedFile, Fault, Record
from ccaudit_core.readers.remote import reaching
from ccaudit_core.readers.streams import UnknownEncoding, as_utf8, decoded, whole_lines
from ccaudit_core.runtime.progress import say_once

_WITH_ENCODING = re.compile(r"(?P<path>.+)@(?P<encoding>[\w-]+)")


def stated_encoding(path: PathLike) -> str | None:
    """These files come from many hands, so each states its own, as `list.txt@cp1252`."""
    typed = _WITH_ENCODING.fullmatch(str(path))
    return typed["encoding"] if typed and not locate(path).exists() else None


@contextmanager
def _with_own_remedy(path: PathLike) -> Iterator[None]:
    """The readers that we share with corpora advise `--encoding`, which is for the corpus alone."""
    try:
        yield
    except (DamagedFile, UnknownEncoding) as error:
        if isinstance(error, UnknownEncoding):
            cause = f"{path}: its stated encoding is not known"
        elif error.fault.is_of_encoding:
            cause = f"{error.place}: {error.fault.what}"
        else:
            raise
        raise InputError(
            f"{cause}. Save it as UTF-8, or put its encoding after its name, as "
            f"{existing_file(path).name}@cp1252 (from Windows: cp1252 or utf-16)."
        ) from None


def existing_file(path: PathLike) -> UPath:
    return _listed(path).path


def _listed(path: PathLike) -> ListedFile:
    with reaching(path, offline=False):
        location = locate(str(path).rpartition("@")[0] if stated_encoding(path) else path)
        if location.protocol in ("http", "https"):
            stored = ListedFile.on_the_web(location, offline=False)
        elif location.is_dir():
            raise InputError(f"{path}: this is a folder. Name a file in it.")
        elif not location.exists():
            raise InputError(f"{path}: no such file. Check the path.")
        else:
            stored = ListedFile.at(location, str(path))
    refuse_pointer(stored.head(MARK_BYTES), stored.name)
    return stored


def read_content(path: PathLike) -> bytes:
    """The file's bytes, decompressed."""
    return _listed(path).content()


def first_line(path: PathLike) -> bytes:
    """Empty where it is past the limit of a record."""
    return (next(whole_lines(_listed(path).blocks(to_the_end=False)), None) or b"").partition(b"\n")[0]


def text_of(content: bytes, encoding: str | None, name: str) -> str:
    """With every kind of line end as a newline."""
    return with_newlines(spelt_text(content, encoding, name))


def spelt_text(content: bytes, encoding: str | None, name: str) -> str:
    """With no byte-order mark."""
    return "".join(decoded(as_utf8(iter([content]), encoding, name), None, name))


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: PathLike, encoding: str | None = None) -> str:
    with _with_own_remedy(path):
        return text_of(read_content(path), encoding or stated_encoding(path), str(path))


def read_list_text(path: PathLike, encoding: str | None = None) -> str:
    if _listed(path).head(4) == b"PK\x03\x04":
        raise InputError(f"{path}: this is a spreadsheet or archive. Save it as text, one entry a line.")
    return read_text(path, encoding)


def read_entries(path: PathLike, encoding: str | None = None) -> list[str]:
    """A word list, one entry a line: in order and in its own case, with no blank lines."""
    return [entry for line in read_list_text(path, encoding).split("\n") if (entry := entry_in(line))]


def entry_in(line: str) -> str:
    """Without stray spaces."""
    cell = unicodedata.normalize("NFC", line).replace("\ufeff", "").strip()
    # A spreadsheet leaves separators where the sheet had other columns, and quotes some cells.
    cell = cell.rstrip(",;\t ")
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        cell = cell[1:-1].replace('""', '"')
    return " ".join(cell.split())


def read_records(path: PathLike, expected: Collection[str] = (), encoding: str | None = None) -> list[Record]:
    """JSON, JSON Lines, CSV, TSV, Excel or Parquet. `expected` names help to find a header.

    Keys are spelt as in the file, so take values with `fields.field_values`. An empty cell is `""`.
    """
    stored, encoding, records = _listed(path), encoding or stated_encoding(path), []
    hints = Expected(tuple(expected), say=lambda choice: say_once(f"{stored.name}: {choice}."))
    with _with_own_remedy(path):
        found = find_format(stored, encoding)
        kind = Format.TABLE if found is None or found is Format.TEXT else found
        file = RecordFile(stored, kind, encoding, hints, pads_rows=True)
        for number, record in file.records():
            if isinstance(record, Fault):
                raise DamagedFile(file.place(number), record)
            records.append(record)
    return records
