"""Runs one function over many shards: in this process, in a pool of processes, or on Dask."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import psutil

from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.files.scratch import temporary_folder
from ccaudit_core.runtime.cluster import on_cluster
from ccaudit_core.runtime.machine import default_workers
from ccaudit_core.runtime.memory import tune_memory
from ccaudit_core.runtime.progress import counting, log, progress

Task = TypeVar("Task")
Result = TypeVar("Result")

MAX_POOL_RESTARTS = 2
"""In a row, with no shard finished between them."""
_WORKER_ENVIRONMENT = {
    # One thread each, since every core already has a worker.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # loky replaces a worker that grows by 300 MB, which loading spaCy and filling our caches can do.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1.5e9",
}


def use_new_workers() -> None:
    """From the next task on. loky keeps its workers for as long as their environment is the same."""
    _WORKER_ENVIRONMENT["CCAUDIT_POOL"] = uuid4().hex


@dataclass(frozen=True)
class Execution:
    """Where shards run. No result depends on it."""

    workers: int | None = None
    """None means as many as the cores and the free memory allow; 1 means this process itself."""
    scheduler: Any = None
    """A Dask scheduler's address, or a Dask client or cluster."""
    offline: bool = False
    work: Any = None
    """`--work`: the folder for partial results, which every worker can reach."""
    cut_for: int | None = None
    """The number of workers for which the corpus was cut into shards, where that was another."""

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InputError(f"--workers is {self.workers}. Give 1 or more.")
        if isinstance(self.scheduler, str) and not self.scheduler.strip():
            raise InputError("--scheduler is empty. Give an address, as tcp://127.0.0.1:8786.")

    @property
    def worker_count(self) -> int:
        return self.workers or default_workers()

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
        calls = [partial(function, task) for task in tasks]
        weights = weights or [1] * len(tasks)
        results = {}
        with temporary_folder() as counts, progress(label, sum(weights), counts) as advance:
            counted = [partial(counting, call, counts / str(number)) for number, call in enumerate(calls)]
            if self.scheduler is not None:
                finished = on_cluster(calls, self.scheduler, self.offline)
            elif self.worker_count == 1 or len(tasks) == 1:
                finished = ((number, call()) for number, call in enumerate(counted))
            else:
                finished = self._in_pool(counted)
            with closing(finished):
                for number, result in finished:
                    results[number] = result
                    advance(weights[number])
        return [results[number] for number in range(len(tasks))]

    def warm_up(self, load: Callable[[], None]) -> None:
        """Starts this machine's workers on `load`, and does not wait. If it fails, so will a later task."""
        pool = self._pool()
        with ctrl_c_held_back():
            for _ in range(self.worker_count):
                pool.submit(load)

    def _pool(self) -> Any:
        # loky's workers need no `__main__` guard in the caller's script, on any system.
        from loky import get_reusable_executor

        ours = {name: value for name, value in os.environ.items() if name.startswith("CCAUDIT_")}
        return get_reusable_executor(
            self.worker_count,
            timeout=60,
            initializer=_follow_driver,
            initargs=(os.getpid(),),
            env=_WORKER_ENVIRONMENT | ours,
        )

    def _in_pool(self, calls: Sequence[Callable[[], Result]]) -> Generator[tuple[int, Result], None, None]:
        from loky import BrokenProcessPool

        waiting, deaths = dict(enumerate(calls)), 0
        while waiting:
            pool = self._pool()
            try:
                with ctrl_c_held_back():
                    futures = {pool.submit(call): number for number, call in waiting.items()}
                for future in as_completed(futures):
                    yield futures[future], future.result()
                    del waiting[futures[future]]
                    deaths = 0
            except BrokenProcessPool:
                deaths += 1
                if deaths > MAX_POOL_RESTARTS:
                    raise CcauditError(
                        "Workers keep dying, perhaps for lack of memory. Run again with fewer --workers."
                    ) from None
                log.warning("A worker died. Starting new ones for the %d shards left.", len(waiting))
            finally:
                if waiting:
                    pool.shutdown(wait=True, kill_workers=True)


@contextmanager
def ctrl_c_held_back() -> Iterator[None]:
    """Child processes inherit this, so one that is still starting prints no traceback on Ctrl-C."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_driver(driver: int) -> None:
    """Leave Ctrl-C to the driver, and end when it does, even if it is killed."""

    def watch() -> None:
        try:
            process = psutil.Process(driver)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    tune_memory()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
