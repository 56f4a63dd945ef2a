"""Asks a Wayback CDX server about many URLs, slowly, and stores each answer as it comes."""

from collections.abc import Sequence
from functools import partial

from ccaudit_audit.lookup import store
from ccaudit_audit.lookup.cdx import Fetch, NoAnswer, fetch, first_capture
from ccaudit_audit.lookup.settings import LookupSettings
from ccaudit_core.errors import Unavailable
from ccaudit_core.net.network import http_client, retry_after_seconds
from ccaudit_core.net.pacing import PacePlace, Pacer, back_off
from ccaudit_core.runtime.progress import log, progress

TRIES = 3
MAX_FAILURES_IN_A_ROW = 12
MAX_SLOWDOWN = 8
# A client that goes on through a minute of 429s is shut out for an hour.
PAUSE_SECONDS = 60
MAX_PAUSE_SECONDS = 900


def _slow_down(pacer: Pacer, failure: NoAnswer, in_a_row: int, settings: LookupSettings) -> None:
    """Raises `Unavailable` where going on is of no use. The pause holds for the next run too."""
    interval = 60 / settings.rate
    own_pause = min(back_off(in_a_row, 2 * interval, MAX_SLOWDOWN * interval), MAX_PAUSE_SECONDS)
    pacer.slow_down(pause := max(_pause_asked_for(failure), own_pause))
    if in_a_row >= MAX_FAILURES_IN_A_ROW:
        raise Unavailable(
            f"{settings.endpoint} failed {in_a_row} times in a row, last with {failure}",
            "The answers so far are kept; run the same command later.",
        )
    log.warning("Could not ask: %s. Pausing for %.0f s.", failure, pause)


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
    pacer = Pacer(settings.endpoint, PacePlace.of(settings.endpoint), settings.rate / 60, MAX_PAUSE_SECONDS)
    failures_in_a_row = 0
    with (
        http_client(settings.endpoint, offline=False) as client,
        progress("Asking for first captures", len(urls)) as advance,
    ):
        get: Fetch = partial(fetch, client, timeout=settings.timeout)
        for _ in range(TRIES):
            failed = []
            for url in urls:
                pacer.wait_for_turn()
                try:
                    journal.append([first_capture(url, settings.endpoint, get)])
                except NoAnswer as failure:
                    journal.append([store.Capture(url, "failed", None, store.today())])
                    failed.append(url)
                    failures_in_a_row += 1
                    _slow_down(pacer, failure, failures_in_a_row, settings)
                else:
                    failures_in_a_row = 0
                    advance(1)
            urls = failed
