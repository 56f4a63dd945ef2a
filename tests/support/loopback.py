"""Runs a test's web server in a thread."""

import threading
from contextlib import contextmanager


@contextmanager
def running(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
