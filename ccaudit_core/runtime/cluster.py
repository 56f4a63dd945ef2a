"""Runs calls on Dask workers, under the conditions that they would meet in a local pool."""

import logging
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from ccaudit_core.errors import CcauditError, Unavailable
from ccaudit_core.net.network import require_reachable
from ccaudit_core.runtime.libraries import library_versions
from ccaudit_core.runtime.progress import log, say_once

Result = TypeVar("Result")

_GO_ON = "then run the command again; finished work is kept."

# Our caches, spaCy's vocabulary and Hyperscan's scratch space belong to the process and are not thread-safe.
_one_at_a_time = threading.Lock()


def on_cluster(
    calls: Sequence[Callable[[], Result]], scheduler: Any, offline: bool
) -> Generator[tuple[int, Result], None, None]:
    """Each call's number and result, as they finish."""
    try:
        import distributed
    except ImportError:
        raise CcauditError("--scheduler needs Dask. Install ccaudit with its [cluster] extra.") from None

    with _connected(scheduler, offline) as client:
        if not (threads := client.nthreads().values()):
            log.warning("The Dask scheduler has no worker yet. Waiting for one.")
        elif max(threads) > 1:
            advice = "To use all cores, start one a core: --nthreads 1."
            say_once(f"A Dask worker runs one shard at a time. {advice}", logging.WARNING)
        # As a `partial`, a call is opaque to Dask, which would search plain arguments for its own tasks.
        waiting = {
            client.submit(partial(_run_alone, call, library_versions()), pure=False): number
            for number, call in enumerate(calls)
        }
        try:
            for future in distributed.as_completed(waiting, loop=client.loop):
                yield waiting[future], future.result()
                # Dask would compute a result that is still wanted again, should its worker die.
                del waiting[future]
                future.release()
        except distributed.KilledWorker:
            raise CcauditError(
                f"Dask workers keep dying on one shard. Give each 2 GB of memory or more, {_GO_ON}"
            ) from None
        except CancelledError:
            raise Unavailable(f"The Dask scheduler has gone. Start it, {_GO_ON}") from None
        finally:
            for future in waiting:
                future.release()


@contextmanager
def _connected(scheduler: Any, offline: bool) -> Iterator[Any]:
    import distributed

    if isinstance(scheduler, distributed.Client):
        yield scheduler
        return
    if isinstance(scheduler, str):
        require_reachable(scheduler, offline)
    try:
        client = distributed.Client(scheduler, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise Unavailable(
            f"--scheduler {scheduler}: cannot connect ({error}). Check the address and Dask's TLS settings."
        ) from None
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close()


def _run_alone(call: Callable[[], Result], drivers: Mapping[str, str]) -> Result:
    # The driver records its own versions in manifests and datasheets, so the workers' must be the same.
    for name, own in library_versions().items():
        if drivers.get(name) != own:
            raise CcauditError(
                f"A Dask worker has {name} {own}, and this machine {drivers.get(name)}. "
                f"Install the same on all, {_GO_ON}"
            )
    with _one_at_a_time:
        return call()
