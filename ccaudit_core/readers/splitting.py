"""Cuts files into shards, so that every worker has work and a stopped run loses little."""

import math
from collections.abc import Sequence

from ccaudit_core.readers.columnar import row_groups_in
from ccaudit_core.readers.file_shards import TextFilesShard
from ccaudit_core.readers.formats import Format, format_by_name
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import Part, grouped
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
# A row group is fetched whole, so a piece costs about one group more than it holds.
MIN_GROUPS_IN_A_PIECE = 10
FOOTERS_READ = 8


def worker_shares(stored: ListedFile, workers: int, corpus_bytes: int) -> int:
    """A file a little over one worker's share is not worth cutting."""
    shares = math.ceil(stored.size * workers / max(corpus_bytes, 1) - 0.25)
    return max(1, min(shares, stored.size // MIN_SHARD_BYTES))


def parts_of(stored: ListedFile, has_spans: bool, shares: int) -> list[Part]:
    count = shares
    if stored.origin:  # Every stripe would fetch the whole file.
        count = shares if has_spans else 1
        if count < shares and stored.size > SHARD_BYTES:
            log.info("%r is fetched once, so one worker reads it. Download it first to use all.", stored.name)
    elif has_spans and stored.size >= 2 * MIN_SHARD_BYTES:
        count *= min(math.ceil(stored.size / shares / SHARD_BYTES), MAX_SPANS_PER_WORKER)
    return [Part(index, count) for index in range(count)]


def pieces_to_draw(files: Sequence[ListedFile]) -> dict[str, int]:
    """By name, the files that `--read` draws in even pieces, and their number of pieces."""
    even = min(sum(file.size for file in files) // DRAWN_UNITS, SHARD_BYTES)

    def count(file: ListedFile, least_bytes: int = 0) -> int:
        return file.size // max(even, least_bytes, MIN_REMOTE_PIECE_BYTES if file.origin else MIN_PIECE_BYTES)

    large = [
        file
        for file in files
        if count(file) >= MIN_PIECES
        and not (file.name.lower().endswith(COMPRESSED_SUFFIXES) or file.attached)
        and format_by_name(file.name) in (Format.PARQUET, Format.JSON_LINES)
    ]
    remote_parquet = [file for file in large if file.origin and format_by_name(file.name) is Format.PARQUET]
    least_bytes = MIN_GROUPS_IN_A_PIECE * _largest_row_group(remote_parquet)
    counts = {file.name: count(file) for file in large}
    counts |= {file.name: count(file, least_bytes) for file in remote_parquet}
    return {name: pieces for name, pieces in counts.items() if pieces >= MIN_PIECES}


def _largest_row_group(files: Sequence[ListedFile]) -> int:
    """Its stored bytes, from the footers of a few files. A larger one elsewhere costs only more fetching."""
    largest = 0
    for stored in files[:: max(1, math.ceil(len(files) / FOOTERS_READ))]:
        with stored.for_a_look().open() as file:
            largest = max(largest, stored.size // row_groups_in(file))
    return largest


def text_shards(files: Sequence[ListedFile], options: ReadOptions, workers: int) -> list[Shard]:
    share = sum(file.size for file in files) / workers
    target = min(max(share, MIN_SHARD_BYTES), SHARD_BYTES)
    groups = grouped(files, lambda file: file.size, target, TEXT_FILES_PER_SHARD)
    return [TextFilesShard(group, options) for group in groups]
