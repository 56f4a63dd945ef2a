"""A loopback Hugging Face Hub: its listings, and files that it redirects to a store. It counts what it sends.

Each folder `OWNER/NAME` under its root is a data set.
"""

import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote, unquote, urlsplit

from tests.support.loopback import running

COMMIT = "c0ffee" * 6 + "1234"
ENTRIES_A_PAGE = 100
_API = re.compile(r"/api/datasets/([^/]+/[^/]+)(?:/(revision|tree)/([^/]+)(?:/(.*))?)?")
_FILE = re.compile(r"/(?:datasets/([^/]+/[^/]+)/resolve/[^/]+|store/([^/]+/[^/]+))/(.*)")


class Hub(ThreadingHTTPServer):
    """Set `fault` to a function from a request's path and first byte to None, a status, or "cut"."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root, self.url = root, f"http://127.0.0.1:{self.server_port}"
        self.fault = lambda path, first: None
        self.honours_ranges = True
        self.asked, self.sent, self.tokens = [], [], set()
        """Every path; the path and size of each piece of a file; every `Authorization`."""

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    @property
    def bytes_sent(self):
        return sum(size for _, size in self.sent)


def serving_hub(root):
    """Set `HF_ENDPOINT` to its `url`."""
    return running(Hub(root))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        address, hub = urlsplit(self.path), self.server
        wanted = (
            re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "") if hub.honours_ranges else None
        )
        hub.asked.append(unquote(address.path))
        hub.tokens.add(self.headers["Authorization"])
        fault = hub.fault(unquote(address.path), int(wanted[1]) if wanted else 0)
        if isinstance(fault, int):
            self._send(fault)
        elif asked := _API.fullmatch(address.path):
            self._answer(*asked.groups(), parse_qs(address.query))
        elif asked := _FILE.fullmatch(address.path):
            self._file(asked[1] or asked[2], unquote(asked[3]), bool(asked[1]), wanted, fault == "cut")
        else:
            self._send(404)

    do_HEAD = do_GET

    def _answer(self, repository, kind, revision, inside, query):
        root = self.server.root / repository
        folder = root / unquote(inside or "")
        if not root.is_dir():
            return self._send(401, {"X-Error-Code": "RepoNotFound"})
        if revision not in (None, "main", "v1", COMMIT):
            return self._send(404, {"X-Error-Code": "RevisionNotFound"})
        if kind != "tree":
            return self._send(200, body=json.dumps({"id": repository, "sha": COMMIT}).encode())
        if not folder.is_dir():
            return self._send(404, {"X-Error-Code": "EntryNotFound"})
        recursive, start = query.get("recursive", [""])[0].lower() == "true", int(query.get("cursor", [0])[0])
        paths, stop = sorted(folder.glob("**/*" if recursive else "*")), start + ENTRIES_A_PAGE
        following = f"{self.server.url}{urlsplit(self.path).path}?recursive={recursive}&cursor={stop}"
        entries = [
            {
                "type": "file" if path.is_file() else "directory",
                "path": path.relative_to(root).as_posix(),
                "size": path.stat().st_size,
                "oid": _object_id(path),
            }
            for path in paths[start:stop]
        ]
        headers = {"Link": f'<{following}>; rel="next"'} if stop < len(paths) else {}
        return self._send(200, headers, json.dumps(entries).encode())

    def _file(self, repository, name, at_the_hub, wanted, is_cut):
        path = self.server.root / repository / name
        if not path.is_file():
            return self._send(404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": COMMIT})
        size, headers = path.stat().st_size, {"X-Repo-Commit": COMMIT, "ETag": f'"{_object_id(path)}"'}
        if at_the_hub and name != "README.md":
            stored = f"{self.server.url}/store/{repository}/{quote(name)}"
            return self._send(302, headers | {"Location": stored, "X-Linked-Size": size})
        first, last = (int(wanted[1]), min(int(wanted[2] or size), size - 1)) if wanted else (0, size - 1)
        with path.open("rb") as file:
            file.seek(first)
            body = file.read(last + 1 - first)
        if self.command == "GET":
            self.server.sent.append((name, len(body)))
        if wanted:
            headers["Content-Range"] = f"bytes {first}-{last}/{size}"
        if is_cut:
            headers["Content-Length"], body, self.close_connection = len(body), body[: len(body) // 2], True
        return self._send(206 if wanted else 200, headers, body)

    def _send(self, status, headers=None, body=b""):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


def _object_id(path):
    return hashlib.sha1(f"{path} {path.stat().st_mtime_ns}".encode()).hexdigest()
