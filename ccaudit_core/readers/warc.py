"""WET and WARC records from a stream, each checked against its stated length.

FastWARC and warcio both end a cut-off file in silence, after a short last record, so we cut the records out
ourselves. Only a cut exactly between two records cannot be seen from the inside: compare the size for that.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from ccaudit_core.readers import limits
from ccaudit_core.readers.records import CUT_OFF, TOO_LARGE, DamagedFile, Fault
from ccaudit_core.readers.streams import inflated

_BLANK_LINE = b"\r\n\r\n"
_GAP = re.compile(rb"[\r\n]*")
_NOT_WARC = Fault("no WARC record starts here", "Download or copy the file again, unchanged.")
_WRONG_LENGTH = Fault("the record's length is not the one it states", _NOT_WARC.remedy)


@cache
def _header_pattern(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"\n" + re.escape(name.encode()) + rb":([^\r\n]*)", re.IGNORECASE)


def header_value(head: bytes, name: str) -> str | None:
    """One header of a WARC or HTTP header block, by its name in any case."""
    found = _header_pattern(name).search(head)
    return found[1].strip().decode(errors="replace") if found else None


class WarcRecord(NamedTuple):
    head: bytes
    """The header block. It is searched only for the headers that are asked for."""
    body: bytes
    """A WET record's text; a response's HTTP headers and payload."""

    def header(self, name: str) -> str | None:
        return header_value(self.head, name)

    @property
    def type(self) -> str | None:
        """`conversion` for a WET page, `response` for a WARC one."""
        return self.header("WARC-Type")

    @property
    def url(self) -> str | None:
        return (self.header("WARC-Target-URI") or "").strip("<>") or None

    @property
    def date(self) -> str | None:
        return self.header("WARC-Date")

    @property
    def address(self) -> str | None:
        return self.header("WARC-IP-Address")


def read_warc(content: Iterable[bytes], name: str) -> Iterator[WarcRecord]:
    """Every record of a file's content, compressed or not.

    Raises `DamagedFile`, after the sound records, where the data is empty, cut off, damaged or no WARC.
    """
    blocks = inflated(content, name)
    data, at, number = b"", 0, 1

    def hold(size: int) -> bool:
        """Whether `size` bytes from the record's start could be had."""
        nonlocal data, at
        held, have = [data[at:]], len(data) - at
        while have < size and (block := next(blocks, b"")):
            held.append(block)
            have += len(block)
        data, at = b"".join(held), 0
        return have >= size

    def damaged(fault: Fault) -> DamagedFile:
        return DamagedFile(f"{name}, record {number}", fault)

    while True:
        if not data.startswith(b"WARC/", at):
            at = _GAP.match(data, at).end()  # type: ignore[union-attr]
            if not b"WARC/".startswith(data[at : at + 5]):
                raise damaged(_NOT_WARC)
        head_end = data.find(_BLANK_LINE, at, at + limits.MAX_WARC_HEADER_BYTES)
        if head_end < 0:
            if len(data) - at >= limits.MAX_WARC_HEADER_BYTES:
                raise damaged(_NOT_WARC)
            if hold(len(data) - at + 1):
                continue
            if data or number == 1:
                raise damaged(_NOT_WARC if b"\n\n" in data else CUT_OFF)
            return
        head = data[at:head_end]
        length = header_value(head, "Content-Length") or ""
        if not (length.isdecimal() and len(length) < 20):
            raise damaged(_WRONG_LENGTH)
        if int(length) > limits.MAX_RECORD_BYTES:
            raise damaged(TOO_LARGE)
        size = len(head) + int(length) + 2 * len(_BLANK_LINE)
        if at + size > len(data) and not hold(size):
            raise damaged(CUT_OFF)
        body_end = at + size - len(_BLANK_LINE)
        if not data.startswith(_BLANK_LINE, body_end):
            raise damaged(_WRONG_LENGTH)
        yield WarcRecord(head, data[body_end - int(length) : body_end])
        at, number = at + size, number + 1
