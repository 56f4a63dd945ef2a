"""Runs one function over many shards: in this process, in a pool of processes, or on Dask."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass
from typing import Any, TypeVar

from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.network import require_reachable
from ccaudit_core.progress import log, progress

Task = TypeVar("Task")
Result = TypeVar("Result")

MAX_POOL_RESTARTS = 2
# One thread each, since every core already has a worker.
_WORKER_ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Execution:
    """Where shards run. No result depends on it."""

    workers: int | None = None
    """None means the cores that this process may use; 1 means this process itself."""
    scheduler: Any = None
    """A Dask scheduler's address, or a Dask client."""
    offline: bool = False

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InputError(f"--workers is {self.workers}. Give 1 or more.")

    @property
    def worker_count(self) -> int:
        from loky import cpu_count

        return self.workers or int(cpu_count())

    def run(
        self,
        function: Callable[[Task], Result],
        tasks: Sequence[Task],
        label: str,
        weights: Sequence[float] | None = None,
    ) -> list[Result]:
        """The results in the order of the tasks; the first failure stops the rest and is raised.

        A task may run twice when a worker dies. It should write its output atomically and return little.
        `weights` are the tasks' sizes, for the time left.
        """
        if not tasks:
            return []
        if self.scheduler is not None:
            finished = self._on_dask(function, tasks)
        elif self.worker_count == 1 or len(tasks) == 1:
            finished = ((number, function(task)) for number, task in enumerate(tasks))
        else:
            finished = self._in_pool(function, tasks)
        weights = weights or [1] * len(tasks)
        results = {}
        with progress(label, sum(weights)) as advance:
            for number, result in finished:
                results[number] = result
                advance(weights[number])
        return [results[number] for number in range(len(tasks))]

    def _in_pool(
        self, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Result]]:
        # loky's workers need no `__main__` guard in the caller's script, on any system.
        from loky import BrokenProcessPool, get_reusable_executor

        waiting = dict(enumerate(tasks))
        for _ in range(MAX_POOL_RESTARTS + 1):
            ours = {name: value for name, value in os.environ.items() if name.startswith("CCAUDIT_")}
            pool = get_reusable_executor(
                self.worker_count,
                timeout=60,
                initializer=_follow_driver,
                initargs=(os.getpid(),),
                env=_WORKER_ENVIRONMENT | ours,
            )
            try:
                futures = {pool.submit(function, task): number for number, task in waiting.items()}
                for future in as_completed(futures):
                    yield futures[future], future.result()
                    del waiting[futures[future]]
                return
            except BrokenProcessPool:
                log.warning("A worker died. Starting new ones for the %d shards left.", len(waiting))
            finally:
                if waiting:
                    pool.shutdown(wait=True, kill_workers=True)
        raise CcauditError(
            "Workers keep dying, perhaps for lack of memory. "
            "Run again with fewer --workers; finished shards are kept."
        )

    def _on_dask(
        self, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Result]]:
        try:
            import distributed
        except ImportError:
            raise CcauditError("--scheduler needs Dask. Install ccaudit with its [cluster] extra.") from None

        client = self.scheduler
        if isinstance(client, str):
            require_reachable(client, self.offline)
            client = distributed.Client(client, set_as_default=False)
        futures = {client.submit(function, task, pure=False): number for number, task in enumerate(tasks)}
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield futures[future], future.result()
        finally:
            client.cancel(list(futures))
            if client is not self.scheduler:
                client.close()


def _follow_driver(driver: int) -> None:
    """Leave Ctrl-C to the driver, and end when it does, even if it is killed."""
    import psutil

    def watch() -> None:
        try:
            process = psutil.Process(driver)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
