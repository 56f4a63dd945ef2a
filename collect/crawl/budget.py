"""One request budget for all workers: in a locked file on one machine, on the scheduler in a cluster."""

import json
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

SLOWDOWN_STEP = 1.5
MAX_SLOWDOWN = 10.0
RECOVERY_PER_REQUEST = 0.9


@dataclass
class Pace:
    """What the workers share. Times are by the clock of the machine that keeps it."""

    not_before: float = 0.0
    slowdown: float = 1.0

    def take(self, interval: float) -> float:
        """Zero if a request may start now, or else the seconds to wait before asking again."""
        now = time.time()
        if now < self.not_before:
            return self.not_before - now
        self.not_before = now + interval * self.slowdown
        self.slowdown = max(1.0, self.slowdown * RECOVERY_PER_REQUEST)
        return 0.0

    def hold(self, seconds: float) -> float:
        self.not_before = max(self.not_before, time.time() + seconds)
        self.slowdown = min(MAX_SLOWDOWN, self.slowdown * SLOWDOWN_STEP)
        return 0.0


Change = Callable[[Pace, float], float]


@dataclass(frozen=True)
class BudgetPlace:
    """Where a run keeps its `Pace`."""

    file: Path
    on_scheduler: bool = False
    """If so, the file's name only tells one run from another."""


class Budget:
    """Create it in the thread that runs the task; any thread may then use it."""

    def __init__(self, place: BudgetPlace, per_second: float) -> None:
        self._file = place.file
        self._interval = 1 / per_second
        self._queue = threading.Lock()
        self._client = None
        if place.on_scheduler:
            from distributed import get_client

            self._client = get_client()

    def wait_for_turn(self) -> None:
        # No turn is booked ahead, so that a `Retry-After` also holds back those already waiting.
        with self._queue:
            while seconds := self._apply(Pace.take, self._interval):
                time.sleep(seconds)

    def slow_down(self, pause_seconds: float) -> None:
        """Stops every worker for a time, and widens the gaps between requests for a while after."""
        self._apply(Pace.hold, pause_seconds)

    def _apply(self, change: Change, seconds: float) -> float:
        if self._client is not None:
            return float(self._client.run_on_scheduler(_on_scheduler, str(self._file), change, seconds))
        with FileLock(self._file.with_suffix(".lock"), poll_interval=0.002):
            pace = Pace(**json.loads(self._file.read_bytes())) if self._file.exists() else Pace()
            wait = change(pace, seconds)
            # Replaced whole, since a worker can be killed at any moment.
            draft = self._file.with_suffix(".draft")
            draft.write_text(json.dumps(asdict(pace)), encoding="utf-8")
            draft.replace(self._file)
        return wait


def _on_scheduler(run: str, change: Change, seconds: float, dask_scheduler: Any) -> float:
    """The scheduler runs one such call at a time, so it needs no lock."""
    pace = Pace(**dask_scheduler.get_metadata(["ccaudit", run], default={}))
    wait = change(pace, seconds)
    dask_scheduler.set_metadata(["ccaudit", run], asdict(pace))
    return wait
