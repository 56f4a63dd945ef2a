"""The `ccaudit` program as a process to be killed. Each is forked from one with its libraries loaded."""

import importlib
import multiprocessing
import os
import signal
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import loky.process_executor
import psutil

from benchmarks.faults_commands import CACHE, TEMPORARY, scripted_model

PATIENCE_SECONDS = 600
SECONDS_FOR_CHILDREN_TO_END = 60
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["benchmarks.faults_preload"])


class Failed(AssertionError):
    """A fault was not survived."""


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise Failed(complaint)


@dataclass(frozen=True)
class Trap:
    """The driver sends itself a signal just before it renames or removes a file for the `step`th time."""

    step: int
    signal: int


class Driver:
    def __init__(self, arguments: list[str], folder: Path, inputs: Path, trap: Trap | None = None) -> None:
        descriptor, name = tempfile.mkstemp(dir=inputs, suffix=".log")
        os.close(descriptor)
        self._log = Path(name)
        for part in (folder, folder / TEMPORARY):
            with suppress(FileExistsError):
                part.mkdir()
        self._process = _FORKS.Process(target=_drive, args=(arguments, folder, inputs, self._log, trap))
        self._process.start()
        self.pid = self._process.pid
        self.started = time.monotonic()

    @property
    def output(self) -> str:
        return self._log.read_text(encoding="utf-8", errors="replace")

    @property
    def steps(self) -> int:
        """The renames and removals of a run that has ended by itself."""
        return int(self._log.with_suffix(".steps").read_bytes())

    def runs_after(self, seconds: float) -> bool:
        self._process.join(seconds)
        return self._process.is_alive()

    def is_stopped(self) -> bool:
        return bool(psutil.Process(self.pid).status() == psutil.STATUS_STOPPED)

    def family(self) -> list[psutil.Process]:
        """The living processes of its session, orphans included."""
        members = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == self.pid and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    members.append(psutil.Process(pid))
        return members

    def workers(self) -> list[psutil.Process]:
        found = []
        for member in self.family():
            with suppress(psutil.Error):
                found += [member] * ("LokyProcess" in " ".join(member.cmdline()))
        return found

    def wait(self) -> int | None:
        """Its exit status. It must not hang, nor leave a process behind."""
        hangs = self.runs_after(PATIENCE_SECONDS)
        self.seconds = time.monotonic() - self.started
        deadline = time.monotonic() + SECONDS_FOR_CHILDREN_TO_END * (not hangs)
        while (strays := self.family()) and time.monotonic() < deadline:
            time.sleep(0.1)
        for stray in strays:
            with suppress(psutil.Error):
                stray.kill()
        require(not hangs, f"It hangs:\n{self.output}")
        require(not strays, f"Processes were left behind: {strays}")
        return self._process.exitcode


def _drive(arguments: list[str], folder: Path, inputs: Path, log: Path, trap: Trap | None) -> None:
    importlib.import_module("benchmarks.faults_preload")
    from ccaudit.cli import main
    from ccaudit_audit.probe import model, run

    os.setsid()
    os.chdir(folder)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with log.open("ab") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder / TEMPORARY)
    os.environ.update(CCAUDIT_CACHE=str(folder / CACHE), CCAUDIT_RESOURCES=str(inputs), CCAUDIT_OFFLINE="1")
    run.load_model = lambda name, offline: model.load_model(scripted_model, offline)
    steps = count()

    def watch(event: str, details: tuple[object, ...]) -> None:
        ours = event in ("os.rename", "os.remove") and _is_lasting(str(details[0]), folder)
        if ours and next(steps) == (trap and trap.step) and trap:
            os.kill(os.getpid(), trap.signal)

    sys.addaudithook(watch)
    sys.argv = ["ccaudit", *arguments]
    try:
        main()
    finally:
        # A real program does this as it ends. A forked one would wait for its idle workers to time out.
        loky.process_executor._python_exit()
        log.with_suffix(".steps").write_bytes(b"%d" % next(steps))


def _is_lasting(path: str, folder: Path) -> bool:
    return path.startswith(str(folder)) and not path.startswith(str(folder / TEMPORARY))
