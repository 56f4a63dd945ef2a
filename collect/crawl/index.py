"""Common Crawl's ZipNum index: `cluster.idx` names blocks, and a block's lines say where captures lie."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import orjson

from ccaudit_collect.crawl.failures import BadReply
from ccaudit_collect.crawl.listing import stays_inside
from ccaudit_core.readers.limits import MAX_RECORD_BYTES
from ccaudit_core.readers.streams import inflated, is_compressed, joined, whole_lines

MAX_CAPTURES_TRIED = 5
_NUMBER = re.compile(r"[0-9]{1,18}")
_CLUSTER_LINE = re.compile(rb"([^\t]+)\t([\w-][\w.-]{0,99})\t(\d{1,18})\t([1-9]\d{0,7})(?:\t\d+)?\r?")


class Block(NamedTuple):
    shard: str
    offset: int
    length: int


class IndexLine(NamedTuple):
    """One line of the index."""

    url: str
    timestamp: str
    filename: str
    offset: int
    length: int


def index_file(crawl: str, name: str = "cluster.idx") -> str:
    return f"cc-index/collections/{crawl}/indexes/{name}"


def parse_cluster(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, Block]]:
    """Each block, with the key and timestamp of its first line."""
    number = 0
    for lines in whole_lines(chunks):
        if lines is None:
            raise BadReply(f"line {number + 1} has no end")
        for line in filter(bytes.strip, lines.split(b"\n")):
            number += 1
            if not (found := _CLUSTER_LINE.fullmatch(line)):
                raise BadReply(f"line {number} does not name an index block")
            yield found[1], Block(found[2].decode(), int(found[3]), int(found[4]))
    if not number:
        raise BadReply("the file is empty")


def blocks_holding(first_lines: Sequence[bytes], key: str) -> range:
    """A key's lines can start in the block before the first that opens with it, and can span many."""
    start = bisect_left(first_lines, key.encode() + b" ")
    return range(max(0, start - 1), bisect_left(first_lines, key.encode() + b"!"))


def inflate_block(stored: bytes) -> bytes:
    if not is_compressed(stored):
        raise BadReply("the range is not an index block")
    return joined(inflated([stored], "index block"), MAX_RECORD_BYTES, "index block")


def captures_in(block: bytes, key: str) -> Iterator[IndexLine]:
    """The lines of one key. A line that points nowhere is passed over, so its page counts as not indexed."""
    lines, opening, at = b"\n" + block + b"\n", b"\n" + key.encode() + b" ", 0
    while (start := lines.find(opening, at)) >= 0:
        at = lines.index(b"\n", start + 1)
        if capture := parse_line(lines[start + 1 : at]):
            yield capture


def parse_line(line: bytes) -> IndexLine | None:
    try:
        _key, timestamp, stated = line.decode(errors="replace").split(" ", 2)
        fields = orjson.loads(stated)
        url, filename, offset, length = (
            str(fields[name]) for name in ("url", "filename", "offset", "length")
        )
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    if not (stays_inside(filename) and _NUMBER.fullmatch(offset) and _NUMBER.fullmatch(length)):
        return None
    capture = IndexLine(url, timestamp, filename, int(offset), int(length))
    return capture if 0 < capture.length <= MAX_RECORD_BYTES else None


def own_captures(captures: Iterable[IndexLine], warc: str, url: str, captured: str) -> list[IndexLine]:
    """The lines that may be a WET record's own capture, best first. Fetching one settles it.

    A key also covers redirects, repeat captures and other spellings, so two of file, URL and time must agree.
    """
    timestamp = re.sub(r"\D", "", captured)

    def disagreements(capture: IndexLine) -> tuple[bool, bool, bool]:
        return capture.filename != warc, capture.timestamp != timestamp, capture.url != url

    likely = {each for each in captures if sum(disagreements(each)) <= 1}
    return sorted(likely, key=lambda each: (disagreements(each), each))[:MAX_CAPTURES_TRIED]
