"""A quick part of `python -m benchmarks.faults`."""

import sys

import pytest

from benchmarks.faults_commands import commands
from benchmarks.faults_trials import NotTried, Trials

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the suite forks, signals and mounts")


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    with commands(folder) as known:
        yield {name: Trials(known[name], folder, seed=1) for name in ("build", "lookup", "probe")}


@pytest.mark.parametrize("command", ["build", "lookup", "probe"])
def test_killed_drivers(trials, command):
    assert trials[command].kills(4, in_pools=False)["driver"] == 4


def test_a_killed_pool(trials):
    tally = trials["lookup"].kills(2)
    assert tally["driver"] + tally["worker"] == 2


def test_ctrl_c_a_second_run_and_damage(trials):
    trials["build"].ctrl_c(1)
    trials["build"].second_run()
    assert trials["build"].damage() == 2


def test_a_full_or_read_only_disk(trials):
    try:
        trials["build"].bad_disk(1)
    except NotTried as lack:
        pytest.skip(str(lack))
