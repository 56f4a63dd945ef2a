"""One attempt at one read, over HTTP or from a file system. Only the bytes asked for are accepted."""

import re
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager

import httpx
from upath import UPath

from ccaudit_collect.crawl.failures import BadReply, Forbidden, NoSuchFile, ReadFailed, SourceDown, Throttled
from ccaudit_core.net.network import http_client, retry_after_seconds

CHUNK_BYTES = 1 << 20
MIN_BYTES_PER_SECOND = 10_000
# Common Crawl answers 403 as well as 503 to a client that asks too often.
SLOW_DOWN_STATUSES = (403, 429, 503, 509)
# By name, since botocore comes with an extra.
_NO_CREDENTIALS = ("NoCredentialsError", "PartialCredentialsError", "ProfileNotFound", "SSOTokenLoadError")
_CONTENT_RANGE = re.compile(r"bytes (\d{1,18})-(\d{1,18})/(?:\d+|\*)")


class Http:
    def __init__(self, root: str, user_agent: str, timeout: float, offline: bool) -> None:
        self._timeout = timeout
        self._client = http_client(
            root,
            offline,
            base_url=root,
            headers={"User-Agent": user_agent, "Accept-Encoding": "identity"},
            timeout=timeout,
            follow_redirects=True,
        )

    def size(self, path: str) -> int | None:
        """None where the server does not say."""
        # Some servers send a body even so, which would be taken for the next reply on the connection.
        with self._request("HEAD", path, {"Connection": "close"}) as reply:
            if reply.status_code in (405, 501):
                return None
            _require_status(reply, 200)
            return _stated_length(reply) or None

    def whole(self, path: str, size: int | None, start: int) -> Generator[bytes, None, None]:
        """From the byte `start` on."""
        rest = {"Range": f"bytes={start}-{size - 1}"} if start and size else None
        with self._request("GET", path, rest) as reply:
            if start and size and reply.status_code == 206:
                yield from self._range(reply, start, size - start)
                return
            _require_status(reply, 200)
            stated = _stated_length(reply)
            if size is not None and stated not in (None, size):
                raise BadReply(f"the reply has {stated:,} bytes, but the file has {size:,}")
            if size is None and stated is None and reply.headers.get("Transfer-Encoding") != "chunked":
                raise BadReply("the server states no length, so a cut download could not be noticed")
            for chunk in self._body(reply, stated if size is None else size):
                # A server without byte ranges sends again what we have already.
                if chunk[start:]:
                    yield chunk[start:]
                start = max(0, start - len(chunk))

    def part(self, path: str, offset: int, length: int) -> bytes:
        with self._request("GET", path, {"Range": f"bytes={offset}-{offset + length - 1}"}) as reply:
            return b"".join(self._range(reply, offset, length))

    def _range(self, reply: httpx.Response, offset: int, length: int) -> Iterator[bytes]:
        _require_status(reply, 206)
        stated = _CONTENT_RANGE.fullmatch(reply.headers.get("Content-Range", ""))
        if not stated or (int(stated[1]), int(stated[2])) != (offset, offset + length - 1):
            raise BadReply("the reply holds another range than the one asked for")
        return self._body(reply, length)

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _request(
        self, method: str, path: str, headers: Mapping[str, str] | None = None
    ) -> Iterator[httpx.Response]:
        try:
            with self._client.stream(method, path, headers=headers) as reply:
                yield reply
        except httpx.HTTPError as error:
            raise BadReply(str(error) or type(error).__name__) from None

    def _body(self, reply: httpx.Response, expected: int | None) -> Iterator[bytes]:
        started, received = time.monotonic(), 0
        for chunk in reply.iter_raw():
            received += len(chunk)
            if expected is not None and received > expected:
                break
            if time.monotonic() - started > self._timeout + received / MIN_BYTES_PER_SECOND:
                raise BadReply("the download is too slow")
            yield chunk
        if expected is not None and received != expected:
            raise BadReply(f"{received:,} bytes came instead of {expected:,}")


def _require_status(reply: httpx.Response, wanted: int) -> None:
    status, pause = reply.status_code, retry_after_seconds(reply.headers.get("Retry-After")) or 0.0
    if status in SLOW_DOWN_STATUSES:
        raise (Forbidden if status == 403 else Throttled)(f"HTTP {status}, which means slow down", pause)
    if status in (404, 410):
        raise NoSuchFile(f"HTTP {status}, no such file")
    if status in (401, 416):
        raise ReadFailed(f"HTTP {status}")
    if status == 200 and wanted == 206:
        raise BadReply("the server ignored the byte range")
    if status != wanted:
        raise Throttled(f"HTTP {status}", pause)
    if reply.headers.get("Content-Type", "").startswith("text/html"):
        raise BadReply("a web page came instead of the file")


def _stated_length(reply: httpx.Response) -> int | None:
    stated = reply.headers.get("Content-Length", "")
    return int(stated) if stated.isdecimal() else None


class Files:
    """A folder, or object storage."""

    def __init__(self, root: UPath) -> None:
        self._root = root

    def size(self, path: str) -> int | None:
        with _as_failures():
            return int((self._root / path).stat().st_size)

    def whole(self, path: str, size: int | None, start: int) -> Generator[bytes, None, None]:
        received = start
        with _as_failures(), (self._root / path).open("rb") as file:
            file.seek(start)
            while chunk := file.read(CHUNK_BYTES):
                received += len(chunk)
                yield chunk
        if received != size:
            raise BadReply(f"{received:,} bytes came instead of {size:,}")

    def part(self, path: str, offset: int, length: int) -> bytes:
        location = self._root / path
        with _as_failures():
            data: bytes = location.fs.cat_file(location.path, start=offset, end=offset + length)
        if len(data) != length:
            raise BadReply("the file ends before the range does")
        return data

    def close(self) -> None:
        """Nothing stays open."""


@contextmanager
def _as_failures() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise NoSuchFile("no such file") from None
    except PermissionError:
        raise ReadFailed("access is denied, so check the permissions or credentials") from None
    except Exception as error:  # Each storage library has exceptions of its own.
        if type(error).__name__ in _NO_CREDENTIALS:
            raise SourceDown(
                "The source is a bucket, and no AWS credentials were found",
                "Set them up, or leave out --source: Common Crawl's https:// address needs no account.",
            ) from None
        raise Throttled(str(error) or type(error).__name__) from None
