"""When the next request to a server may start, for all workers together.

The pace is kept in a locked file in the cache, so that it outlasts a run, or by a cluster's scheduler.
"""

import json
import random
import threading
import time
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from ccaudit_core.files.storage import cache_folder, key_of

SLOWDOWN_STEP = 1.5
MAX_SLOWDOWN = 10.0
RECOVERY_PER_REQUEST = 0.9


@dataclass
class Pace:
    """What the workers share. Times are by the clock of the machine that keeps it."""

    last_request: float = 0.0
    paused_until: float = 0.0
    slowdown: float = 1.0

    def take(self, interval: float) -> float:
        """Zero if a request may start now, or else the seconds to wait before asking again."""
        now = time.time()
        self.last_request = min(self.last_request, now)  # The clock may have been put back.
        if (wait := max(self.paused_until, self.last_request + interval * self.slowdown) - now) > 0:
            return wait
        self.last_request = now
        self.slowdown = max(1.0, self.slowdown * RECOVERY_PER_REQUEST)
        return 0.0

    def hold(self, seconds: float) -> float:
        self.paused_until = max(self.paused_until, time.time() + seconds)
        self.slowdown = min(MAX_SLOWDOWN, self.slowdown * SLOWDOWN_STEP)
        return 0.0


_CHANGES = {"take": Pace.take, "hold": Pace.hold}


@dataclass(frozen=True)
class PacePlace:
    """Where a server's `Pace` is kept."""

    file: Path
    on_scheduler: bool = False
    """If so, the file's name only tells one server from another."""

    @classmethod
    def of(cls, address: str) -> "PacePlace":
        return cls(Path(cache_folder().path, "pace", f"{key_of(address)}.json"))


def back_off(failures: int, first_wait: float, longest_wait: float) -> float:
    """The seconds to wait after so many failures in a row. Each wait is twice the last."""
    return min(first_wait * 2.0 ** (failures - 1), longest_wait)


class Pacer:
    """Create it in the thread that runs the task; any thread may then use it."""

    def __init__(self, place: PacePlace, per_second: float) -> None:
        self._file = place.file
        self._interval = 1 / per_second
        self._queue = threading.Lock()
        self._client = None
        if place.on_scheduler:
            from distributed import get_client

            self._client = get_client()
            self._client.run_on_scheduler(_offer_pace)

    def wait_for_turn(self) -> None:
        # No turn is booked ahead, so that a `Retry-After` also holds back those already waiting.
        with self._queue:
            refusals = 0
            while seconds := self._apply("take", self._interval):
                # Workers that keep losing the race ask less often, or hundreds would all ask at every turn.
                time.sleep(seconds + random.uniform(0, refusals * self._interval))
                refusals += 1

    def slow_down(self, pause_seconds: float) -> None:
        """Stops every worker for a time, and widens the gaps between requests for a while after."""
        self._apply("hold", pause_seconds)

    def _apply(self, change: str, seconds: float) -> float:
        if self._client is not None:
            ask = self._client.scheduler.ccaudit_pace
            return float(self._client.sync(ask, server=str(self._file), change=change, seconds=seconds))
        with FileLock(self._file.with_suffix(".lock"), poll_interval=0.002):
            pace = Pace(**json.loads(self._file.read_bytes())) if self._file.exists() else Pace()
            wait = _CHANGES[change](pace, seconds)
            # Replaced whole, since a worker can be killed at any moment.
            draft = self._file.with_suffix(".draft")
            draft.write_text(json.dumps(asdict(pace)), encoding="utf-8")
            draft.replace(self._file)
        return wait


def _offer_pace(dask_scheduler: Any) -> None:
    """The scheduler answers one call at a time, by its own clock, so it needs no lock."""
    paces: dict[str, Pace] = defaultdict(Pace)

    def ccaudit_pace(server: str, change: str, seconds: float) -> float:
        return _CHANGES[change](paces[server], seconds)

    dask_scheduler.handlers.setdefault("ccaudit_pace", ccaudit_pace)
