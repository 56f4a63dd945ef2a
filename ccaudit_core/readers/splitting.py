"""Cuts files into shards, so that every worker has work and a stopped run loses little."""

import math
from collections.abc import Iterator, Sequence

from ccaudit_core.readers.file_shards import TextFilesShard, has_line_spans
from ccaudit_core.readers.formats import Format, format_by_name
from ccaudit_core.readers.inspection import Inspection
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import Part
from ccaudit_core.readers.shards import ReadOptions, Shard
from ccaudit_core.readers.streams import COMPRESSED_SUFFIXES
from ccaudit_core.runtime.progress import log

# A smaller shard would cost more to start than to read.
MIN_SHARD_BYTES = 2_000_000
SHARD_BYTES = 64_000_000
MAX_SPANS_PER_WORKER = 16
TEXT_FILES_PER_SHARD = 10_000
# `--read` draws from about this many units. Each piece of a remote file costs a look at the file's opening.
DRAWN_UNITS = 500
MIN_PIECE_BYTES, MIN_REMOTE_PIECE_BYTES = 100_000, 16_000_000
MIN_PIECES = 4


def worker_shares(stored: ListedFile, workers: int, corpus_bytes: int) -> int:
    """A file a little over one worker's share is not worth cutting."""
    shares = math.ceil(stored.size * workers / max(corpus_bytes, 1) - 0.25)
    return max(1, min(shares, stored.size // MIN_SHARD_BYTES))


def parts_of(stored: ListedFile, seen: Inspection, options: ReadOptions, shares: int) -> list[Part]:
    has_spans = has_line_spans(stored, seen, options) or (
        seen.format is Format.PARQUET and not seen.is_compressed
    )
    count = shares
    if stored.origin:  # Every stripe would fetch the whole file.
        count = shares if has_spans else 1
        if count < shares and stored.size > SHARD_BYTES:
            log.info("%r is fetched once, so one worker reads it. Download it first to use all.", stored.name)
    elif has_spans and stored.size >= 2 * MIN_SHARD_BYTES:
        count *= min(math.ceil(stored.size / shares / SHARD_BYTES), MAX_SPANS_PER_WORKER)
    return [Part(index, count) for index in range(count)]


def drawable_units(files: Sequence[ListedFile]) -> dict[str, tuple[ListedFile, Part]]:
    """What `--read` draws from, by name: files, and even pieces of large ones. No file is opened."""
    even = min(sum(file.size for file in files) // DRAWN_UNITS, SHARD_BYTES)
    units: dict[str, tuple[ListedFile, Part]] = {}
    for file in files:
        count = file.size // max(even, MIN_REMOTE_PIECE_BYTES if file.origin else MIN_PIECE_BYTES)
        is_plain = not (file.name.lower().endswith(COMPRESSED_SUFFIXES) or file.attached)
        if (
            count >= MIN_PIECES
            and is_plain
            and format_by_name(file.name) in (Format.PARQUET, Format.JSON_LINES)
        ):
            units |= {f"{file.name}#{index}": (file, Part(index, count)) for index in range(count)}
        else:
            units[file.name] = file, Part()
    return units


def text_shards(files: Sequence[ListedFile], options: ReadOptions, workers: int) -> Iterator[Shard]:
    share = sum(file.size for file in files) / workers
    target = min(max(share, MIN_SHARD_BYTES), SHARD_BYTES)
    group: list[ListedFile] = []
    size = 0
    for file in files:
        group.append(file)
        size += file.size
        if size >= target or len(group) == TEXT_FILES_PER_SHARD:
            yield TextFilesShard(tuple(group), options)
            group, size = [], 0
    if group:
        yield TextFilesShard(tuple(group), options)
