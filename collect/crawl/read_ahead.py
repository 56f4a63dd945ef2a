"""Keeps several reads in flight while the caller works on those that have come."""

import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from queue import SimpleQueue
from typing import TypeVar

from ccaudit_collect.crawl.failures import ReadFailed

Item = TypeVar("Item")
Result = TypeVar("Result")

# A task's reads are of one file or a few. When this many fail in a row, the rest would too.
MAX_FAILURES_IN_A_ROW = 10


def read_ahead(
    read: Callable[[Item], Result], items: Iterable[Item], connections: int
) -> Iterator[tuple[Item, Result | ReadFailed]]:
    """Every item with its result or its failure, in the order in which they finish."""
    finished: SimpleQueue[tuple[Item, Result | Exception]] = SimpleQueue()
    waiting = iter(items)

    def work(item: Item) -> None:
        try:
            finished.put((item, read(item)))
        except Exception as error:
            finished.put((item, error))

    def start(count: int) -> int:
        # Not a thread pool, which would hold up Ctrl-C until each read has timed out.
        started = list(islice(waiting, count))
        for item in started:
            threading.Thread(target=work, args=(item,), daemon=True).start()
        return len(started)

    running, failures = start(connections), 0
    while running:
        item, result = finished.get()
        if isinstance(result, Exception) and not isinstance(result, ReadFailed):
            raise result
        failures = failures + 1 if isinstance(result, ReadFailed) else 0
        running += start(1 if failures < MAX_FAILURES_IN_A_ROW else 0) - 1
        yield item, result
    for item in waiting:
        yield item, ReadFailed(f"not tried, after {MAX_FAILURES_IN_A_ROW} reads in a row had failed")
