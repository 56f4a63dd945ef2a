"""Files that hold the same documents as another of the same name, as `a.jsonl.gz` beside `a.jsonl`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

import xxhash

from ccaudit_core.errors import InputError
from ccaudit_core.readers.file_shards import FileShard
from ccaudit_core.readers.formats import Format, format_by_name, stem_of
from ccaudit_core.readers.inspection import inspect
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import DamagedFile
from ccaudit_core.readers.shards import ReadLog, ReadOptions
from ccaudit_core.readers.streams import BLOCK_BYTES, COMPRESSED_SUFFIXES

SAME_BYTES = "a copy of a file that is read"
SAME_TEXTS = "a file with the same texts as one that is read"
SAME_OPENING = "a file that starts with the same texts as one that is read"
MAX_BYTES_COMPARED = 64_000_000
"""For remote files and under `--read`. Otherwise files of any size are compared whole."""
# Of copies in two formats, the one that keeps its types best is read.
_BEST_FIRST = (Format.PARQUET, Format.ARROW, Format.JSON_LINES, Format.JSON, Format.TABLE, Format.EXCEL)
# What browsers, Windows and macOS add to the name of a second copy.
_COPY_MARK = re.compile(r"( ?\(\d+\)| - copy| copy( \d+)?)+(?=\.|$)", re.IGNORECASE)


def copies(files: Sequence[ListedFile], options: ReadOptions) -> Iterator[tuple[ListedFile, str]]:
    """Each file to leave out, with how it is like another. Their names differ only in an ending or mark."""
    alike = defaultdict(list)
    for file in files:
        if format_by_name(file.name):
            alike[stem_of(_COPY_MARK.sub("", file.name))].append(file)
    for group in (sorted(group, key=_preference) for group in alike.values() if len(group) > 1):
        originals: list[tuple[ListedFile, Sequence[int]]] = []
        for file in group:
            if not (opening := _opening(file, options)):
                continue
            for original, theirs in originals:
                if all(one == other for one, other in zip(opening, theirs, strict=False)):
                    yield file, _likeness(file, original, options)
                    break
            else:
                originals.append((file, opening))


def _opening(file: ListedFile, options: ReadOptions) -> Sequence[int]:
    """Hashes of its first texts, or else of its first bytes. One that is refused is so in its turn."""
    with suppress(InputError):
        if (seen := inspect(file, options)).format and file.size:
            return seen.opening or [hash(file.for_a_look().first_block()[:BLOCK_BYTES])]
    return ()


def _preference(file: ListedFile) -> tuple[int, bool, bool]:
    kind = format_by_name(file.name)
    rank = _BEST_FIRST.index(kind) if kind in _BEST_FIRST else len(_BEST_FIRST)
    return rank, file.name.lower().endswith(COMPRESSED_SUFFIXES), bool(_COPY_MARK.search(file.name))


def _likeness(file: ListedFile, original: ListedFile, options: ReadOptions) -> str:
    """Of two files that start alike."""
    if (file.origin or options.read) and max(file.size, original.size) > MAX_BYTES_COMPARED:
        return SAME_OPENING
    with suppress(DamagedFile):
        if _digest(file) == _digest(original):
            return SAME_BYTES
    if all(one == other for one, other in zip_longest(_texts(file, options), _texts(original, options))):
        return SAME_TEXTS
    raise InputError(
        f"{original.name} and {file.name} start with the same documents, but one holds more or other ones. "
        "Move one away, or name the files to read with a glob."
    )


def _digest(stored: ListedFile) -> bytes:
    digest = xxhash.xxh3_128()
    for block in stored.blocks():
        digest.update(block)
    return digest.digest()


def _texts(file: ListedFile, options: ReadOptions) -> Iterator[str]:
    for documents in FileShard(file, replace(options, skip_bad=True)).read(ReadLog()):
        yield from documents.text
