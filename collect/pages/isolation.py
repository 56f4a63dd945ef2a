"""Examines pages in a child process, so that one that hangs or crashes a parser costs that page only.

It is a plain subprocess: a Dask worker is a daemon, and `multiprocessing` lets no daemon have children.
"""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from ccaudit_collect.pages.verdict import FetchedPage, PageVerdict
from ccaudit_collect.study.page_settings import PageSettings
from ccaudit_collect.study.terms import Term
from ccaudit_core.errors import CcauditError
from ccaudit_core.filters.study import EXTRACTION_FAILED
from ccaudit_core.runtime.memory import tune_memory
from ccaudit_core.runtime.workers import ctrl_c_held_back

# The libraries' caches only grow, so a child is replaced after this many pages.
PAGES_PER_CHILD = 20_000
_ATTEMPTS = 2  # A child can also die of something other than its page, or be held up by a paused machine.
_STARTED = "started"


class _Child:
    def __init__(self) -> None:
        self.pages = 0
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as isolation; isolation.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )

    def send(self, *request: object) -> None:
        assert self._process.stdin
        self.pages += 1
        with suppress(OSError):  # Then it has died, which `receive` reports.
            self._process.stdin.write(pickle.dumps(request))
            self._process.stdin.flush()

    def receive(self) -> object:
        """None if the child has died."""
        assert self._process.stdout
        try:
            return pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            return None

    def stop(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


_idle: deque[_Child] = deque()


@atexit.register
def _stop_idle_children() -> None:
    while _idle:
        _idle.pop().stop()


def examine_isolated(page: FetchedPage, terms: Sequence[Term], settings: PageSettings) -> PageVerdict:
    """As `examine`, but a page that fails or takes too long gets a verdict that says so. Safe in threads."""
    deaths = 0
    for _ in range(_ATTEMPTS + len(_idle)):
        try:
            child = _idle.pop()
        except IndexError:
            with ctrl_c_held_back():
                child = _Child()
        reply = None
        try:
            child.send(page, terms, settings)
            if child.receive() != _STARTED:
                continue
            started = time.monotonic()
            reply = child.receive()
        finally:
            if reply is None or child.pages >= PAGES_PER_CHILD:
                child.stop()
            else:
                _idle.append(child)
        if isinstance(reply, PageVerdict):
            return reply
        deaths += 1
        if deaths == _ATTEMPTS:
            limit = settings.seconds_per_page
            # The child starts its clock a moment before we start ours.
            hung = time.monotonic() - started > 0.9 * limit
            return _failed(f"took more than {limit:g} seconds" if hung else "crashed the extractor")
    raise CcauditError(
        "The extractor keeps dying, perhaps for lack of memory. Run again with fewer --workers."
    )


def _failed(what: str) -> PageVerdict:
    return PageVerdict((EXTRACTION_FAILED,), {EXTRACTION_FAILED: what})


def serve() -> None:
    """The child's life: it answers requests until its parent ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a library prints must not pass for a reply.

    tune_memory()

    from ccaudit_collect.pages.examine import examine

    def reply(value: object) -> None:
        replies.write(pickle.dumps(value))
        replies.flush()

    with suppress(EOFError, BrokenPipeError), replies, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        while True:
            page, terms, settings = pickle.load(sys.stdin.buffer)
            reply(_STARTED)
            # This watchdog needs no interpreter lock, so it also ends a child that is stuck in C.
            faulthandler.dump_traceback_later(settings.seconds_per_page, exit=True, file=nowhere)
            try:
                verdict = examine(page, terms, settings)
            except Exception as error:  # Parsers fail on real pages in more ways than can be listed.
                verdict = _failed(f"raised {type(error).__name__}")
            faulthandler.cancel_dump_traceback_later()
            reply(verdict)
