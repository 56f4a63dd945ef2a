"""Tells the user how far a long job has come: a bar on a terminal, plain lines elsewhere.

The share counts only finished tasks, so it is given once there is one. Within a task,
the number of documents read shows that work goes on.
"""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

log = logging.getLogger("ccaudit")
SECONDS_BETWEEN_LINES = 15.0
SECONDS_BETWEEN_REDRAWS = 1.0

_own_count: ContextVar[Path | None] = ContextVar("own_count", default=None)


@cache
def say_once(message: str, level: int = logging.INFO) -> None:
    log.log(level, "%s", message)


def counting(call: Callable[[], Result], file: Path) -> Result:
    """Runs a task on this machine. It keeps the number of documents that it has read in the file."""
    token = _own_count.set(file)
    try:
        return call()
    finally:
        _own_count.reset(token)


def report_documents(so_far: int) -> None:
    """For a task to call after each batch."""
    if file := _own_count.get():
        with suppress(OSError):
            file.write_bytes(b"%d" % so_far)


@contextmanager
def progress(label: str, total: float, counts: Path | None = None) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with each amount of work done. `counts` holds the files of `counting`."""
    if not log.isEnabledFor(logging.INFO):
        yield lambda amount: None
        return
    started = last_advance = time.monotonic()
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done, last_advance
        done, last_advance = done + amount, time.monotonic()

    def state() -> str:
        now = time.monotonic()
        share = f"{done / (total or 1):.0%} done after" if done else "going for"
        words = f"{share} {_clock(now - started)}"
        if documents := counts and sum(int(file.read_bytes() or 0) for file in counts.iterdir()):
            words += f", {documents:,} documents read"
        left = (last_advance - started) * total / done - (now - started) if done else 0
        return f"{words}, about {_clock(left)} left" if left >= 1 else words

    if not sys.stderr.isatty():
        log.info("%s", label)
        with _every(SECONDS_BETWEEN_LINES, lambda: log.info("%s: %s", label, state())):
            yield advance
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

    before = TextColumn("{task.description}", markup=False)
    after = TextColumn("{task.fields[state]}", markup=False)
    with Progress(SpinnerColumn(), before, BarColumn(20), after, console=Console(stderr=True)) as bar:
        task = bar.add_task(label, total=total, state="")

        def redraw() -> None:
            bar.update(task, completed=done, state=state())

        with _every(SECONDS_BETWEEN_REDRAWS, redraw):
            yield advance
        redraw()


@contextmanager
def silence() -> Iterator[None]:
    """For a step that is done a second time, and has said all that it has to say."""
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))


@contextmanager
def _every(seconds: float, act: Callable[[], None]) -> Iterator[None]:
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(seconds):
            act()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
