"""Tells the user how far a long job has come: a bar on a terminal, plain lines elsewhere."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

log = logging.getLogger("ccaudit")
SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with each amount of work done."""
    if sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), speed_estimate_period=3600) as bar:
            task = bar.add_task(escape(label), total=total)
            yield lambda amount: bar.advance(task, amount)
        return

    started = last_line = time.monotonic()
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done, last_line
        done, now = done + amount, time.monotonic()
        if now - last_line >= SECONDS_BETWEEN_LINES and 0 < done < total:
            last_line = now
            left = timedelta(seconds=round((now - started) * (total - done) / done))
            log.info("%s: %.0f%%, about %s left", label, 100 * done / total, left)

    log.info("%s", label)
    yield advance
