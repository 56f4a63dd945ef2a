"""A file on a server, read by byte ranges. A failure to fetch is `Unavailable`, never damage."""

import io
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import IO, TYPE_CHECKING, Any, TypeVar

from upath import UPath

from ccaudit_core.errors import CcauditError, Unavailable
from ccaudit_core.net.network import http_client, retry_after_seconds
from ccaudit_core.net.pacing import back_off
from ccaudit_core.runtime.progress import log

if TYPE_CHECKING:
    import httpx

TRIES = 6
FIRST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 330
"""The Hub's limits run for five minutes."""
TIMEOUT_SECONDS = 60
_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")
_RESET = re.compile(r"\bt=(\d+)")
_TRY_AGAIN = "Run the command again; finished work is kept."

Result = TypeVar("Result")


class Refused(Unavailable):
    """The server's last word: there is no such thing, or it is not ours to read."""


class RateLimited(Unavailable):
    pass


class _PassingFailure(Exception):
    def __init__(self, what: str, wait_seconds: float | None = None, advice: str = "") -> None:
        super().__init__(what)
        self.wait_seconds, self.advice = wait_seconds, advice


def with_retries(name: str, attempt: Callable[[], Result]) -> Result:
    """`name` is what a message calls the thing asked for. It must hold no credentials."""
    failures, waited = 0, 0.0
    while True:
        try:
            return attempt()
        except _PassingFailure as failure:
            failures += 1
            wait = failure.wait_seconds or back_off(failures, FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS)
            if failures == TRIES or (waited := waited + wait) > LONGEST_WAIT_SECONDS:
                advice = f"{failure.advice} {_TRY_AGAIN}".strip()
                raise Unavailable(f"{name} could not be fetched ({failure})", advice) from None
            if wait > 10:
                log.warning("The server asks us to wait %d seconds. %s", wait, failure.advice)
            time.sleep(wait)


@dataclass(frozen=True)
class Server:
    address: str
    offline: bool
    is_hub: bool = False
    waits_for_limit: bool = True
    """If not, a 429 raises `RateLimited` at once."""

    @contextmanager
    def reply(self, url: str, name: str, **headers: str) -> Iterator["httpx.Response"]:
        """One try, for `with_retries`. The body is still to be read."""
        import httpx

        if self.is_hub and url.startswith(f"{self.address.rstrip('/')}/"):
            from huggingface_hub import get_token

            headers |= {"Authorization": f"Bearer {token}"} if (token := get_token()) else {}
        try:
            with _client(self).stream("GET", url, headers=headers) as reply:
                self._require_success(reply, name)
                yield reply
        except httpx.HTTPError as error:
            raise _PassingFailure(f"the connection failed: {type(error).__name__}") from None

    def _require_success(self, reply: "httpx.Response", name: str) -> None:
        status = reply.status_code
        if status in (401, 404) or (status == 403 and reply.headers.get("X-Error-Code")):
            advice = " If it is private or gated, set HF_TOKEN to a token that may read it." * self.is_hub
            raise Refused(
                f"{name}: not found, or not open to you (status {status})", f"Check the address.{advice}"
            )
        if status == 429 and not self.waits_for_limit:
            raise RateLimited(f"{name}: too many requests (status 429)")
        if not reply.is_success:
            reset = _RESET.search(reply.headers.get("RateLimit", "")) if status == 429 else None
            wait = retry_after_seconds(reply.headers.get("Retry-After") or (reset and reset[1]))
            advice = "Setting HF_TOKEN raises the Hub's limit." if status == 429 and self.is_hub else ""
            raise _PassingFailure(f"the server answered with status {status}", wait, advice)


@cache
def _client(server: Server) -> "httpx.Client":
    return http_client(server.address, server.offline, timeout=TIMEOUT_SECONDS, follow_redirects=True)


@dataclass
class WebOrigin:
    server: Server
    url: str
    name: str
    size: int
    _found_at: str | None = None
    """Where the last request was sent on to. Going there directly spares the Hub's limit on requests."""
    _is_reusable: bool = True
    _was_reused: bool = False

    @classmethod
    def at(cls, url: str, name: str, offline: bool) -> tuple["WebOrigin", str]:
        """Also gives a text that changes when the file does."""
        server = Server(url, offline)

        def probe() -> tuple[WebOrigin, str]:
            with server.reply(url, name, **_range_headers(0, 1)) as reply:
                stated = _RANGE.fullmatch(reply.headers.get("Content-Range", ""))
                length = stated[2] if stated else reply.headers.get("Content-Length")
                version = reply.headers.get("ETag") or reply.headers.get("Last-Modified") or str(time.time())
            size = int(length) if length else _whole_file(server, url, name, None).seek(0, io.SEEK_END)
            return cls(server, url, name, size), version

        _whole_file.cache_clear()
        _without_ranges.discard(url)
        return with_retries(name, probe)

    def fetch(self, start: int, stop: int) -> bytes:
        """One try, for `with_retries`."""
        if self._found_at and self._is_reusable:
            with suppress(Refused, _PassingFailure):
                if (content := self._range_from(self._found_at, start, stop)) is not None:
                    self._was_reused = True
                    return content
            # It has expired or, if it never served twice, it was signed for one range alone.
            self._found_at, self._is_reusable = None, self._was_reused
        if self.url not in _without_ranges:
            if (content := self._range_from(self.url, start, stop)) is not None:
                return content
            _without_ranges.add(self.url)
        whole = _whole_file(self.server, self.url, self.name, self.size)
        whole.seek(start)
        return whole.read(stop - start)

    def _range_from(self, url: str, start: int, stop: int) -> bytes | None:
        """None where the server would send the whole file."""
        with self.server.reply(url, self.name, **_range_headers(start, stop)) as reply:
            if reply.status_code != 206 and stop - start != self.size:
                return None
            stated = _RANGE.fullmatch(reply.headers.get("Content-Range", ""))
            if stated and (int(stated[1]), int(stated[2])) != (start, self.size):
                raise _PassingFailure(
                    "the server sent other bytes than were asked for, or the file has changed"
                )
            if len(content := b"".join(reply.iter_raw())) != stop - start:
                raise _PassingFailure("the reply was cut short")
        self._found_at = None if reply.url == self.url else str(reply.url)
        return content


_without_ranges: set[str] = set()
"""Addresses whose server sends only whole files."""


def _range_headers(start: int, stop: int) -> dict[str, str]:
    return {"Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity"}


@lru_cache(maxsize=2)
def _whole_file(server: Server, url: str, name: str, size: int | None) -> IO[bytes]:
    """A copy with no name, which goes when it is no longer used."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        with server.reply(url, name, **{"Accept-Encoding": "identity"}) as reply:
            copy.writelines(reply.iter_raw())
        if size not in (None, copy.tell()):
            raise _PassingFailure("the reply was cut short, or the file has changed")
    except BaseException:
        copy.close()
        raise
    return copy


@dataclass(frozen=True)
class StorageOrigin:
    """S3, or anything else that fsspec reaches."""

    path: UPath
    name: str

    def fetch(self, start: int, stop: int) -> bytes:
        """One try, for `with_retries`."""
        try:
            content: bytes = self.path.fs.cat_file(self.path.path, start=start, end=stop)
        except CcauditError:
            raise
        except Exception as error:  # Each kind of storage has errors of its own.
            raise _PassingFailure(in_one_line(error)) from None
        if len(content) != stop - start:
            raise _PassingFailure("the reply was cut short, or the file has changed")
        return content


def in_one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:400].removesuffix(".") or type(error).__name__


class RemoteFile(io.RawIOBase):
    """Fetches what is read and no more. What is in `fetched`, by its first byte, is not fetched again."""

    def __init__(
        self, origin: WebOrigin | StorageOrigin, size: int, fetched: dict[int, bytes], keeps: bool
    ) -> None:
        self._origin, self._size, self._fetched, self._position = origin, size, fetched, 0
        self.keeps = keeps
        """Whether what is read is added to `fetched`."""
        self.failure: Unavailable | None = None
        """For a caller whose library hides the errors of the file that it reads."""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        stop = self._size if size < 0 else min(self._size, self._position + size)
        pieces = []
        while self._position < stop:
            pieces.append(self._next_piece(self._position, stop))
            self._position += len(pieces[-1])
        return b"".join(pieces)

    def readinto(self, buffer: Any) -> int:
        content = self.read(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def _next_piece(self, start: int, stop: int) -> bytes:
        for first, content in self._fetched.items():
            if first <= start < first + len(content):
                return content[start - first : stop - first]
        stop = min([stop, *(first for first in self._fetched if first > start)])
        try:
            content = with_retries(self._origin.name, lambda: self._origin.fetch(start, stop))
        except Unavailable as failure:
            self.failure = failure
            raise
        if self.keeps:
            self._fetched[start] = content
        return content
