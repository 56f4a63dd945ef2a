"""Each kind of fault, and what must hold after it."""

import os
import shutil
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from random import Random

import psutil

import ccaudit
from benchmarks.faults_commands import OUT, TEMPORARY, Command, Files
from benchmarks.faults_driver import Driver, Trap, require

KILLS_IN_A_CHAIN = 8
"""Then a run is left to finish, and is compared."""
POOL_EVERY = 10
"""Starting a pool costs more than all the rest, so of so many kills one hits its driver and one a worker."""
SECONDS_TO_STOP = 5
DISK_BYTES = 200_000_000  # py3langid unpacks its model into the temporary folder.


class NotTried(Exception):
    """This machine cannot stage the fault."""


class Trials:
    """Starts with a clean run, to which all later ones are held."""

    def __init__(self, command: Command, inputs: Path, seed: int) -> None:
        self._command, self._inputs, self._random = command, inputs, Random(seed)
        self._folders = (inputs / f"{command.arguments[0]}-{number}" for number in count())
        clean = self._start(folder := next(self._folders))
        require(clean.wait() == 0, clean.output)
        self._result, self._seconds, self._steps = command.result(folder), clean.seconds, clean.steps
        self._bytes = sum(file.stat().st_blocks * 512 for file in folder.rglob("*"))
        require(self._result and command.finished(folder), "A clean run left nothing to compare.")

    def kills(self, wanted: int, in_pools: bool = True) -> Counter[str]:
        """Kills a run, starts it again and kills that. A signal that came too late is not counted."""
        tally: Counter[str] = Counter()
        while (sent := tally["driver"] + tally["worker"]) < wanted:
            folder, finished = next(self._folders), {}
            for _ in range(min(KILLS_IN_A_CHAIN, wanted - sent)):
                turn = (tally["driver"] + tally["worker"]) % POOL_EVERY
                pooled = in_pools and self._command.has_workers and turn < 2
                # A pool starts only where shards are left, as they are at the start of a chain.
                if pooled and finished:
                    break
                driver, victim = self._kill_in_pool(folder, turn) if pooled else self._kill_alone(folder)
                status = driver.wait()
                require(status in (0, -signal.SIGKILL), driver.output)
                finished = self._kept(folder, finished)
                if victim == "worker" or status:
                    tally[victim] += 1
                if not status:
                    break
            else:
                status = None
            if status != 0:
                self._finish(folder)
            self._require_clean(folder)
            self._kept(folder, finished)
            tally["compared"] += 1
            shutil.rmtree(folder)
        return tally

    def _kill_alone(self, folder: Path) -> tuple[Driver, str]:
        """At a random time, or at a random one of the moments when a file is about to take its name."""
        if self._random.random() < 0.5 and self._steps > 1:
            trap = Trap(int(self._steps * self._random.random() ** 2), signal.SIGKILL)
            return self._start(folder, trap=trap), "driver"
        driver = self._start(folder)
        if driver.runs_after(self._seconds * self._random.random() ** 2):
            _send(driver.pid, signal.SIGKILL)
        return driver, "driver"

    def _kill_in_pool(self, folder: Path, hit_worker: int) -> tuple[Driver, str]:
        driver = self._start_pool(folder)
        if driver.runs_after(0) and (workers := driver.workers()):
            victim = self._random.choice(workers).pid if hit_worker else driver.pid
            if _send(victim, signal.SIGKILL) and hit_worker:
                return driver, "worker"
        return driver, "driver"

    def _start_pool(self, folder: Path) -> Driver:
        """Returns while the workers are starting, or else a moment after they have begun to write."""
        driver, late = self._start(folder, workers=2), self._random.random() < 0.7
        while driver.runs_after(0.05) and not (self._is_writing(folder) if late else driver.workers()):
            pass
        driver.runs_after(self._random.random() / (20 if late else 1))
        return driver

    def _is_writing(self, folder: Path) -> bool:
        return any(name.endswith((".parquet", ".pack")) for _, _, names in os.walk(folder) for name in names)

    def ctrl_c(self, times: int) -> float:
        """The longest that it took to stop. A terminal signals the whole group, workers included."""
        folder, longest, sent = next(self._folders), 0.0, 0
        while sent < times:
            if sent == 0 and self._command.has_workers:
                driver = self._start_pool(folder)
            else:
                driver = self._start(folder)
                while driver.runs_after(0.02) and not driver.output:
                    pass
                driver.runs_after(self._seconds * self._random.uniform(0, 0.5))
            with suppress(ProcessLookupError):
                os.killpg(driver.pid, signal.SIGINT)
            pressed = time.monotonic()
            if (status := driver.wait()) == 0:
                shutil.rmtree(folder)
                continue
            sent, longest = sent + 1, max(longest, driver.started + driver.seconds - pressed)
            require(status == 130 and "same command again" in driver.output, f"{status}: {driver.output}")
            require("Traceback" not in driver.output, driver.output)
        require(longest < SECONDS_TO_STOP, f"Ctrl-C took {longest:.1f} s.")
        self._finish(folder)
        self._require_clean(folder)
        return longest

    def second_run(self) -> None:
        """The first is frozen in its first write, so the two are sure to meet."""
        first = self._start(folder := next(self._folders), trap=Trap(0, signal.SIGSTOP))
        try:
            while first.runs_after(0.05) and not first.is_stopped():
                pass
            second = self._start(folder)
            require(second.wait() == 1 and "another ccaudit run" in second.output, second.output)
        finally:
            _send(first.pid, signal.SIGCONT)
        require(first.wait() == 0, first.output)
        self._require_clean(folder)

    def bad_disk(self, times: int) -> None:
        """It fills up during a first run; then it is full, and then read-only, under a finished result."""
        with _small_disk(folder := next(self._folders)):
            (folder / TEMPORARY).mkdir()
            for share in sorted(self._random.uniform(0, 0.8) / times for _ in range(times)):
                with _room_for(int(share * self._bytes), folder):
                    self._require_refusal(self._start(folder), "space")
            self._finish(folder)
            self._require_clean(folder)
            with _room_for(0, folder):
                if (driver := self._start(folder)).wait():
                    self._require_refusal(driver, "space")
            require(self._command.result(folder) == self._result, "A full disk harmed the earlier result.")
            _mount("-t", "tmpfs", "tmpfs", folder / TEMPORARY)
            try:
                _mount("-o", "remount,ro", folder)
                self._require_refusal(self._start(folder), "read-only")
            finally:
                subprocess.run(["umount", folder / TEMPORARY], check=True)
            self._require_clean(folder)

    def damage(self) -> int:
        """Removes one shard, or partial result, and flips a bit in another. Returns how many were harmed."""
        driver = self._start(folder := next(self._folders), workers=2)  # So that there are two packs.
        require(driver.wait() == 0, driver.output)
        shards = sorted((folder / OUT / "ledger").glob("*.parquet"))
        if not (files := shards or sorted(folder.glob("**/partials/**/*.pack"))):
            return 0
        gone, flipped = self._random.sample(files, 2)
        gone.unlink()
        content = bytearray(flipped.read_bytes())
        content[self._random.randrange(len(content))] ^= 1
        flipped.write_bytes(content)
        if shards:
            report = str(ccaudit.verify(folder / OUT, workers=1))
            require(f"{gone.name} is missing" in report and f"{flipped.name} is damaged" in report, report)
        self._finish(folder)
        self._require_clean(folder)
        is_mended = gone.exists() and flipped.read_bytes() != content if shards else not flipped.exists()
        require(is_mended, "The damage was not mended.")
        return 2

    def _start(self, folder: Path, workers: int = 1, trap: Trap | None = None) -> Driver:
        return Driver(self._command.line(workers), folder, self._inputs, trap)

    def _finish(self, folder: Path) -> None:
        driver = self._start(folder)
        require(driver.wait() == 0, driver.output)

    def _kept(self, folder: Path, earlier: Files) -> Files:
        now = self._command.finished(folder)
        require(
            not (redone := [name for name in earlier if now.get(name) != earlier[name]]), f"Redone: {redone}"
        )
        return now

    def _require_clean(self, folder: Path) -> None:
        result = self._command.result(folder)
        names = [name for name in result | self._result if result.get(name) != self._result.get(name)]
        require(not names, f"Unlike a clean run's: {names}")
        litter = [
            *folder.rglob("*.unfinished"),
            *folder.rglob(".ccaudit-staging"),
            *(folder / TEMPORARY).iterdir(),
        ]
        require(not litter, f"Left behind: {litter}")
        if (folder / OUT / "ledger").exists():
            require((report := ccaudit.verify(folder / OUT, workers=1)).ok, str(report))

    def _require_refusal(self, driver: Driver, cause: str) -> None:
        status, last_line = driver.wait(), driver.output.strip().rpartition("\n")[2]
        is_clear = last_line.startswith("Error: ") and cause in last_line.lower()
        require(status == 1 and is_clear and "Traceback" not in driver.output, f"{status}: {driver.output}")


def _send(pid: int, number: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(pid).send_signal(number)
        return True
    return False


def _mount(*arguments: object) -> None:
    try:
        subprocess.run(["mount", *map(str, arguments)], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        raise NotTried("needs the right to mount a tmpfs") from None


@contextmanager
def _small_disk(folder: Path) -> Iterator[None]:
    folder.mkdir()
    _mount("-t", "tmpfs", "-o", f"size={DISK_BYTES}", "tmpfs", folder)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def _room_for(size: int, disk: Path) -> Iterator[None]:
    ballast = disk / "ballast"
    with ballast.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - size)
    try:
        yield
    finally:
        ballast.unlink()
