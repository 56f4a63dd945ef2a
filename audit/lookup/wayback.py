"""Asks a Wayback CDX server about many URLs, slowly, and stores each answer as it comes."""

import time
from collections.abc import Sequence
from functools import partial

from ccaudit_audit.lookup import store
from ccaudit_audit.lookup.cdx import Fetch, NoAnswer, fetch, first_capture
from ccaudit_audit.lookup.settings import LookupSettings
from ccaudit_core.errors import Unavailable
from ccaudit_core.net.network import http_client, retry_after_seconds
from ccaudit_core.runtime.progress import log, progress

TRIES = 3
MAX_FAILURES_IN_A_ROW = 12
MAX_SLOWDOWN = 8
# A client that goes on through a minute of 429s is shut out for an hour.
PAUSE_SECONDS = 60
MAX_PAUSE_SECONDS = 900


class Pace:
    """Spaces the requests, retries among them, and slows down while they fail."""

    def __init__(self, settings: LookupSettings) -> None:
        self._endpoint, self._interval = settings.endpoint, 60 / settings.rate
        self._next = time.monotonic()
        self._failures = 0

    def wait(self) -> None:
        time.sleep(max(0, self._next - time.monotonic()))
        self._next = time.monotonic() + self._interval

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self, failure: NoAnswer) -> None:
        self._failures += 1
        asked_for = _pause_asked_for(failure)
        if asked_for > MAX_PAUSE_SECONDS:
            raise self._stop(f"asks for a pause of {asked_for / 60:.0f} minutes")
        if self._failures >= MAX_FAILURES_IN_A_ROW:
            raise self._stop(f"failed {self._failures} times in a row, last with {failure}")
        pause = max(asked_for, self._interval * min(2**self._failures, MAX_SLOWDOWN))
        log.warning("Could not ask: %s. Pausing for %.0f s.", failure, pause)
        self._next = time.monotonic() + pause

    def _stop(self, why: str) -> Unavailable:
        return Unavailable(
            f"{self._endpoint} {why}. The answers so far are kept; run the same command later."
        )


def _pause_asked_for(failure: NoAnswer) -> float:
    if failure.reply is None:
        return 0
    if (seconds := retry_after_seconds(failure.reply.retry_after)) is not None:
        return seconds
    return PAUSE_SECONDS if failure.reply.status == 429 else 0


def ask_wayback(urls: Sequence[str], settings: LookupSettings) -> None:
    """A URL that fails goes to the back of the queue, so that it holds up no other."""
    journal = store.wayback_journal(settings.endpoint)
    if journal.header() is None:
        journal.write({"endpoint": settings.endpoint})
    pace = Pace(settings)
    with (
        http_client(settings.endpoint, offline=False) as client,
        progress("Asking for first captures", len(urls)) as advance,
    ):
        get: Fetch = partial(fetch, client, timeout=settings.timeout)
        for _ in range(TRIES):
            failed = []
            for url in urls:
                pace.wait()
                try:
                    journal.append([first_capture(url, settings.endpoint, get)])
                except NoAnswer as failure:
                    journal.append([store.Capture(url, "failed", None, store.today())])
                    failed.append(url)
                    pace.failed(failure)
                else:
                    pace.succeeded()
                    advance(1)
            urls = failed
