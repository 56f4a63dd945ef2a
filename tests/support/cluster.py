"""A real Dask scheduler, worker processes and an S3 server, all on 127.0.0.1."""

import json
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import distributed
import psutil

LOOPBACK = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")


def wait_until(holds, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Cluster:
    """Its workers are as a user gets them by default: daemons under a nanny, with several threads."""

    def __init__(self, folder):
        self._folder, self._started, self.workers = folder, [], {}
        file = folder / "scheduler.json"
        self._start("scheduler", "--port=0", f"--scheduler-file={file}")
        wait_until(lambda: file.exists() and file.read_bytes().strip().endswith(b"}"))
        self.address = json.loads(file.read_bytes())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def _start(self, *arguments):
        # The workers' own cache and working folder are not the driver's.
        own = {"CCAUDIT_CACHE": str(self._folder / "cache"), "PYTHONPATH": os.pathsep.join(sys.path)}
        own |= {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False", "DASK_TEMPORARY_DIRECTORY": "."}
        with (self._folder / "dask.log").open("ab") as log:
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            self._started.append(psutil.Popen(command, cwd=self._folder, env=os.environ | own, stderr=log))
        return self._started[-1]

    def add_worker(self):
        name = f"worker-{len(self._started)}"
        nanny = self._start("worker", self.address, f"--name={name}", "--nthreads=3", "--memory-limit=2GB")
        address = wait_until(lambda: self._addresses().get(name))
        self.workers[address] = [nanny, *nanny.children(recursive=True)]
        return address

    def _addresses(self):
        return {each["name"]: address for address, each in self.client.scheduler_info(-1)["workers"].items()}

    def tasks_run_by(self, address):
        return self.client.run(lambda dask_worker: dask_worker.state.executed_count, workers=[address])[
            address
        ]

    def disturbed(self, run, is_midway):
        """Once `is_midway()`, a new worker joins, and one that has tasks in hand is killed for good."""
        ended = threading.Event()

        def disturb():
            while not ended.wait(0.01):
                if is_midway() and (late := self._replace_a_busy_worker()):
                    return late
            return None

        with ThreadPoolExecutor(1) as pool:
            disturbance = pool.submit(disturb)
            try:
                result = run()
            finally:
                ended.set()
        assert (late := disturbance.result()), "The run ended undisturbed."
        assert self.tasks_run_by(late)
        return result

    def _replace_a_busy_worker(self):
        """The workers are frozen meanwhile, so the run cannot end first."""
        frozen = [process for family in self.workers.values() for process in family]
        _each(frozen, psutil.Process.suspend)
        try:
            if not (busy := [address for address, tasks in self.client.processing().items() if tasks]):
                return None
            late = self.add_worker()
            _each(self.workers.pop(busy[0]), psutil.Process.kill)
            return late
        finally:
            _each(frozen, psutil.Process.resume)

    def close(self):
        self.client.close()
        living = [process for process in self._started if process.poll() is None]
        _each([*living, *(child for each in living for child in each.children(True))], psutil.Process.kill)
        for process in self._started:
            process.wait()


def _each(processes, act):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            act(process)


@contextmanager
def bucket(name, monkeypatch):
    """moto keeps its buckets for the life of the process, so each test needs a name of its own."""
    import s3fs
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for variable in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(variable, "made-up")
    s3fs.S3FileSystem.clear_instance_cache()
    try:
        storage = s3fs.S3FileSystem(use_listings_cache=False)
        storage.mkdir(name)
        yield storage
    finally:
        s3fs.S3FileSystem.clear_instance_cache()
        server.stop()
