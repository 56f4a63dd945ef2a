"""A loopback web server that serves a folder with byte ranges, logs each request, and injects faults."""

import re
import socket
import struct
import time
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from typing import NamedTuple

from ccaudit_core.net.pacing import PacePlace
from tests.support.loopback import running

FAULTS = ("403", "429", "500", "503", "reset", "cut", "cut_unstated", "cut_restated", "error_page")
RANGE_FAULTS = ("ignored_range", "shifted_range", "garbled")
_ERROR_PAGE = b"<html><body>Please try again later.</body></html>"


class Request(NamedTuple):
    time: float
    method: str
    path: str
    range: str | None
    user_agent: str
    fault: object


class Reply(NamedTuple):
    """A fault that is a reply of one's own making."""

    status: int
    headers: dict
    body: bytes = b""


class CrawlServer(ThreadingHTTPServer):
    """Set `fault` to a function from (method, path, range) to None, a fault's name or a `Reply`."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root, self.requests = root, []
        self.fault = lambda method, path, byte_range: None
        self.url = f"http://127.0.0.1:{self.server_port}"

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def served(self, suffix=""):
        """The (path, range) of each sound reply to a GET."""
        sound = (each for each in self.requests if each.method == "GET" and not each.fault)
        return [(each.path, each.range) for each in sound if each.path.endswith(suffix)]

    def fail_at_random(self, share, seed):
        random = Random(seed)

        def fault(method, path, byte_range):
            kinds = FAULTS + RANGE_FAULTS if byte_range else FAULTS
            return random.choice(kinds) if random.random() < share else None

        self.fault = fault


@contextmanager
def serving(root):
    with running(CrawlServer(root)) as server:
        PacePlace.of(server.url).file.unlink(missing_ok=True)  # An earlier server may have had this port.
        yield server


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        path, byte_range = self.path.lstrip("/"), self.headers["Range"]
        fault = self.server.fault(self.command, path, byte_range)
        request = Request(time.monotonic(), self.command, path, byte_range, self.headers["User-Agent"], fault)
        self.server.requests.append(request)
        file = self.server.root / path
        if isinstance(fault, Reply):
            self._send(*fault)
        elif fault == "error_page":
            self._send(200, {"Content-Type": "text/html"}, _ERROR_PAGE)
        elif fault and fault.isdigit():
            self._send(int(fault), {"Content-Type": "text/html"}, _ERROR_PAGE)
        elif not file.is_file():
            self._send(404, {}, b"")
        else:
            self._send_file(file.read_bytes(), byte_range, fault)

    do_HEAD = do_GET

    def _send_file(self, body, byte_range, fault):
        status, headers = 200, {}
        if byte_range and fault != "ignored_range":
            first, last = (int(each) + (fault == "shifted_range") for each in re.findall(r"\d+", byte_range))
            status, headers = 206, {"Content-Range": f"bytes {first}-{last}/{len(body)}"}
            body = body[first : last + 1]
        if fault == "garbled":
            body = body[:20] + bytes(len(body) - 20)
        if fault not in ("reset", "cut", "cut_unstated", "cut_restated"):
            return self._send(status, headers, body)
        part = body[: len(body) // 2] if fault == "reset" else _first_members(body)
        stated = {"cut_unstated": None, "cut_restated": len(part)}.get(fault, len(body))
        self._send(status, headers | {"Content-Length": stated}, part)
        self.close_connection = True
        if fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        return None

    def _send(self, status, headers, body):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


def _first_members(body):
    """All but the last gzip member, so that what is left is a sound gzip file; else half of the bytes."""
    start, rest = 0, body
    with suppress(zlib.error):
        while rest:
            start, member = len(body) - len(rest), zlib.decompressobj(31)
            member.decompress(rest)
            rest = member.unused_data
    return body[: start or len(body) // 2]
