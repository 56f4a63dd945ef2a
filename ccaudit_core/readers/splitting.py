"""Cuts files into shards, so that every worker has work and a stopped run loses little."""

import math
from collections.abc import Iterator, Sequence

from ccaudit_core.readers.discovery import ListedFile
from ccaudit_core.readers.file_shards import FileShard, SpanShard, TextFilesShard
from ccaudit_core.readers.formats import Format
from ccaudit_core.readers.inspection import Inspection
from ccaudit_core.readers.records import Part
from ccaudit_core.readers.shards import ReadOptions, Shard
from ccaudit_core.readers.streams import is_compressed, is_utf8

# A smaller shard would cost more to start than to read.
MIN_SHARD_BYTES = 2_000_000
SHARD_BYTES = 64_000_000
MAX_SPANS_PER_WORKER = 16
TEXT_FILES_PER_SHARD = 10_000


def file_shards(
    stored: ListedFile, seen: Inspection, options: ReadOptions, workers: int, corpus_bytes: int
) -> list[Shard]:
    # A file a little over one worker's share is not worth cutting.
    shares = math.ceil(stored.size * workers / max(corpus_bytes, 1) - 0.25)
    count = max(1, min(shares, stored.size // MIN_SHARD_BYTES))
    kind = FileShard
    if stored.size >= 2 * MIN_SHARD_BYTES:
        with stored.path.open("rb") as file:
            seekable = not is_compressed(file.read(10))
            spans = count * min(math.ceil(stored.size / count / SHARD_BYTES), MAX_SPANS_PER_WORKER)
            if seekable and seen.file.format is Format.JSON_LINES and is_utf8(options.encoding):
                kind, count = SpanShard, spans
            elif seekable and seen.file.format is Format.PARQUET:
                count = spans
    return [kind(stored, seen.file, seen.layout, options, Part(index, count)) for index in range(count)]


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
