"""A Wayback CDX server on loopback, and made-up corpora to ask it about."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import ccaudit

BLOCKED = (403, "org.archive.wayback.exception.RobotAccessControlException: Blocked By Robots\n")
NEVER = (200, "")
SILENCE = None


def archived(day):
    return 200, f"org,example)/ {day}120000 http://example.org/ text/html 200 {'A' * 32} 512\n"


class Replica(ThreadingHTTPServer):
    """`reply` maps a URL to (status, body[, headers]) or `SILENCE`. `faults` are served first."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.endpoint = f"http://127.0.0.1:{self.server_port}/cdx/search/cdx"
        self.reply = lambda url: archived("20150601")
        self.faults, self.queries = [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def asked(self):
        return [query["url"][0] for query in self.queries]

    def look_up(self, corpus, **options):
        return ccaudit.lookup(corpus, wayback_url=self.endpoint, workers=1, **{"rate": 1e6} | options)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        query = parse_qs(urlsplit(self.path).query)
        self.server.queries.append(query)
        reply = self.server.faults.pop(0) if self.server.faults else self.server.reply(query["url"][0])
        if reply is SILENCE:
            self.server.closing.wait()
            return
        status, body, *headers = reply
        self.send_response(status)
        for name, value in dict(*headers, **{"Content-Length": len(body.encode())}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def pages(count, start=0):
    return [
        {"text": f"Page {n}.", "url": f"https://site{n}.example.org/{n}"} for n in range(start, start + count)
    ]


def number_of(url):
    return int(url.rpartition("/")[2])


def write_corpus(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def measure(corpus, section, out=None, **options):
    return ccaudit.datasheet(corpus, out, sections=[section], workers=1, **options)
