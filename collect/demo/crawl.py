"""Writes made-up pages in Common Crawl's layout: listings, WET and WARC files, and the index."""

import gzip
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from uuid import NAMESPACE_URL, uuid5
from zlib import crc32

from ccaudit_collect.crawl.index_keys import index_keys
from ccaudit_collect.demo.web import MadeUpPage, pages_of

FILES_PER_CRAWL = 30  # Enough for intervals that resample files.
PAGES_PER_FILE = 7
_LINES_PER_BLOCK = 40
_YEAR_2001 = 10**9  # In seconds.
_WARCINFO = b"description: a made-up crawl, written by the ccaudit demo\r\n"


def write_crawls(root: Path, crawls: Mapping[int, str], seed: int) -> None:
    """One crawl for each year and id. The same seed gives the same bytes."""
    for year, crawl in crawls.items():
        pages = pages_of(year, FILES_PER_CRAWL * PAGES_PER_FILE, Random(f"{seed} {year}"))
        stems = [f"crawl-data/{crawl}/segments/0/{{}}/MADE-UP-{n:05}" for n in range(FILES_PER_CRAWL)]
        index: list[str] = []
        for number, stem in enumerate(stems):
            captured = datetime(year, 4, 10) + timedelta(hours=7 * number)
            index += _write_files(root, stem, pages[number::FILES_PER_CRAWL], captured)
        for kind, name in (("wet", _wet_name), ("warc", _warc_name)):
            listing = "".join(f"{name(stem)}\n" for stem in stems)
            _write(root / f"crawl-data/{crawl}/{kind}.paths.gz", _member(listing.encode()))
        _write_index(root / f"cc-index/collections/{crawl}/indexes", sorted(index))


def _wet_name(stem: str) -> str:
    return stem.format("wet") + ".warc.wet.gz"


def _warc_name(stem: str) -> str:
    return stem.format("warc") + ".warc.gz"


def _write(path: Path, content: bytes) -> None:
    """Its time follows from its content, so that a rerun of `collect` knows the file and reuses its work."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    modified = _YEAR_2001 + crc32(content) % 10**8
    os.utime(path, (modified, modified))


def _member(content: bytes) -> bytes:
    return gzip.compress(content, mtime=0)


def _record_id(kind: str, name: str) -> str:
    return f"<{uuid5(NAMESPACE_URL, f'{kind} {name}').urn}>"


def _record(kind: str, name: str, headers: Mapping[str, str], block: bytes) -> bytes:
    fields = {"WARC-Type": kind, "WARC-Record-ID": _record_id(kind, name), **headers}
    head = "".join(f"{field}: {value}\r\n" for field, value in fields.items())
    return _member(f"WARC/1.0\r\n{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n")


def _write_files(root: Path, stem: str, pages: Sequence[MadeUpPage], captured: datetime) -> Iterator[str]:
    """Writes a WARC file and its WET file, and yields their index lines."""
    dated = {"WARC-Date": f"{captured.isoformat()}Z"}
    warc = wet = _record("warcinfo", stem, dated | {"Content-Type": "application/warc-fields"}, _WARCINFO)
    for page in pages:
        common = dated | {"WARC-Target-URI": page.url}
        address = f"192.0.2.{crc32(page.site.encode()) % 254 + 1}"  # A range reserved for documentation.
        response = _record(
            "response",
            page.url,
            common | {"WARC-IP-Address": address, "Content-Type": "application/http; msgtype=response"},
            f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset={page.charset}\r\n\r\n".encode()
            + page.html,
        )
        place = {"length": str(len(response)), "offset": str(len(warc)), "filename": _warc_name(stem)}
        entry = {"url": page.url, "mime": "text/html", "status": "200"} | place
        yield f"{index_keys(page.url)[0]} {captured:%Y%m%d%H%M%S} {json.dumps(entry)}\n"
        warc += response
        wet += _record(
            "conversion",
            page.url,
            common | {"WARC-Refers-To": _record_id("response", page.url), "Content-Type": "text/plain"},
            page.wet_text.encode(),
        )
    _write(root / _warc_name(stem), warc)
    _write(root / _wet_name(stem), wet)


def _write_index(folder: Path, lines: Sequence[str]) -> None:
    shard, blocks, cluster = "cdx-00000.gz", b"", ""
    for number, start in enumerate(range(0, len(lines), _LINES_PER_BLOCK), 1):
        block = _member("".join(lines[start : start + _LINES_PER_BLOCK]).encode())
        cluster += f"{lines[start].partition(' {')[0]}\t{shard}\t{len(blocks)}\t{len(block)}\t{number}\n"
        blocks += block
    _write(folder / shard, blocks)
    _write(folder / "cluster.idx", cluster.encode())
