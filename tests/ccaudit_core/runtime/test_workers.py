import logging
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from ccaudit_audit.engine.partials import Merged, database
from ccaudit_core.errors import CcauditError, InputError, Unavailable
from ccaudit_core.runtime import progress
from ccaudit_core.runtime.workers import MAX_POOL_RESTARTS, Execution
from ccaudit_core.text.arrays import compiled

UNGUARDED = """
import os
from ccaudit_core.runtime.workers import Execution

def grow(megabytes):
    import builtins, time
    builtins.ballast = getattr(builtins, "ballast", b"") or b"x" * megabytes * 1_000_000
    time.sleep(0.3)
    return os.getpid()

print("started")
print(len(set(Execution(2).run(grow, [0] * 4 + [320] * 10, "Growing"))))
"""


def die_once(marker):
    time.sleep(0.1)  # So that shards finish between two deaths.
    if not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGTERM)
    return marker.name


def test_workers_that_were_warmed_up_take_the_tasks(tmp_path):
    def sign():
        (tmp_path / str(os.getpid())).touch()
        while len(list(tmp_path.iterdir())) < 2:  # So that one worker does not take both turns.
            time.sleep(0.01)

    execution = Execution(2)
    execution.warm_up(sign)
    workers = execution.run(lambda _: str(os.getpid()), range(4), "Asking")
    assert set(workers) <= {file.name for file in tmp_path.iterdir()}


def test_a_script_needs_no_guard_and_warm_workers_are_kept(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED, encoding="utf-8")
    run = subprocess.run(
        [sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=120
    )
    assert run.stdout.split() in (["started", "2"], ["started", "1"]) and not run.stderr


def test_deaths_far_apart_do_not_add_up(tmp_path):
    markers = [tmp_path / str(number) for number in range(6 * (MAX_POOL_RESTARTS + 1))]
    for number, marker in enumerate(markers):
        if number % 6 != 5:
            marker.touch()
    assert Execution(2).run(die_once, markers, "Dying") == [marker.name for marker in markers]


def test_workers_that_always_die_end_the_run():
    with pytest.raises(CcauditError, match="Workers keep dying"):
        Execution(2).run(os._exit, [1, 1], "Dying")


@pytest.mark.parametrize(
    ("address", "error", "message"),
    [(" ", InputError, "is empty"), ("tcp://cluster.invalid:8786", Unavailable, "offline")],
)
def test_a_scheduler_that_cannot_be_used_is_named(address, error, message):
    with pytest.raises(error, match=message):
        Execution(scheduler=address).run(abs, [1], "Nothing")


def test_progress_moves_within_a_shard(caplog, monkeypatch):
    def read(documents):
        progress.report_documents(documents)
        deadline = time.monotonic() + 30
        while "documents read" not in caplog.text and time.monotonic() < deadline:
            time.sleep(0.01)

    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.01)
    monkeypatch.setattr(progress.log, "propagate", True)
    with caplog.at_level(logging.INFO, "ccaudit"):
        Execution(1).run(read, [1234], "Reading")
    line = next(line for line in caplog.messages if "documents read" in line)
    assert line.startswith("Reading: going for") and line.endswith(", 1,234 documents read")


def test_loops_compile_where_no_folder_can_hold_their_cache(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    assert compiled(lambda number: number + 1)(1) == 2


def test_ctrl_c_in_a_merge_is_an_interrupt():
    press = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), database() as connection:
            press.start()
            Merged(connection, {}, {}).query("SELECT sum(hash(n)) FROM range(100_000_000_000) t(n)")
    finally:
        signal.signal(signal.SIGINT, before)
