"""What the readers' tests share."""

import json
import pickle
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ccaudit.arguments import audit_settings
from ccaudit_core.readers.corpus import open_corpus
from ccaudit_core.readers.shards import Corpus, ReadLog
from tests.support.loopback import running

RECORDS = [
    {
        "text": 'Café, a "quoted" word; more.',
        "url": "https://a.example/1",
        "timestamp": "2019-04-25T12:57:54Z",
    },
    {"text": "Two lines\n\nof text.", "url": "https://b.example/2", "timestamp": "2020-01-02T03:04:05Z"},
    {"text": "NA", "url": "https://c.example/3", "timestamp": "2021-12-31T00:00:00Z"},
]
ROWS = [tuple(record.values()) for record in RECORDS]


@dataclass
class Reading:
    corpus: Corpus
    batches: list
    log: ReadLog

    def column(self, name):
        return [value for batch in self.batches for value in getattr(batch, name)]

    def field(self, name):
        return [value for batch in self.batches for value in batch.field(name)]

    @property
    def texts(self):
        return self.column("text")

    @property
    def rows(self):
        return list(zip(self.texts, self.column("url"), self.column("captured"), strict=True))


def read(source, workers=1, fields=(), **options):
    """Shards are pickled first, as they are on their way to a worker."""
    corpus, log = open_corpus(source, audit_settings(options).reading, workers), ReadLog()
    shards = pickle.loads(pickle.dumps(corpus.shards))
    return Reading(corpus, [batch for shard in shards for batch in shard.read(log, fields)], log)


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@contextmanager
def serving(answer):
    """A loopback server. `answer(path)` gives status, headers and body. Yields its address and GETs."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            status, headers, body = answer(self.path)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            return body

        def do_GET(self):
            asked.append(self.path)
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with running(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as server:
        yield f"http://127.0.0.1:{server.server_port}", asked
