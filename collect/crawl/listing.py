"""A crawl's list of WET files, and the seeded draw from it."""

import re
from collections.abc import Iterable, Sequence

import xxhash

from ccaudit_collect.crawl.failures import BadReply
from ccaudit_core.errors import InputError
from ccaudit_core.readers.streams import inflated, joined

MAX_LISTING_BYTES = 100_000_000
# No step is empty or starts with a dot, and nothing has a meaning in a URL or on Windows.
_PLAIN_PATH = re.compile(r"[\w=+-][\w.=+-]*(?:/[\w=+-][\w.=+-]*)*", re.ASCII)


def stays_inside(path: str) -> bool:
    """Whether a path from a listing or an index can lead nowhere but below the source's root."""
    return len(path) < 1000 and _PLAIN_PATH.fullmatch(path) is not None


def wet_listing(crawl: str) -> str:
    return f"crawl-data/{crawl}/wet.paths.gz"


def warc_listing(crawl: str) -> str:
    return f"crawl-data/{crawl}/warc.paths.gz"


def warc_of(wet_path: str) -> str:
    """By name, because the two listings do not pair up line by line."""
    return wet_path.replace("/wet/", "/warc/").replace(".warc.wet.gz", ".warc.gz")


def parse_listing(chunks: Iterable[bytes], name: str) -> list[str]:
    """Each path once, in order of name."""
    content = joined(inflated(chunks, name), MAX_LISTING_BYTES, name)
    if not content.strip() or content.lstrip().startswith(b"<"):
        raise BadReply("it is not a list of files")
    lines = [line.strip() for line in content.decode("utf-8-sig", "replace").split("\n")]
    for number, path in enumerate(lines, 1):
        if path and not stays_inside(path):
            raise InputError(
                f"{name}, line {number}: {path[:200]!r} is not a plain path inside the source. "
                "Use a sound copy of the listing."
            )
    return sorted(set(filter(None, lines)))


def shuffled(paths: Sequence[str], seed: int, track: str) -> list[str]:
    """The order in which a track reads files. Any sample is its start, so a larger one holds a smaller."""
    return sorted(paths, key=lambda path: (xxhash.xxh3_64_intdigest(f"{track} {path}".encode(), seed), path))
