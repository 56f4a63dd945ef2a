from types import SimpleNamespace

import pytest

from ccaudit_core.net import pacing
from ccaudit_core.net.pacing import PacePlace, Pacer


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only by sleeping."""
    fake = SimpleNamespace(now=1e6)
    fake.time = lambda: fake.now
    fake.sleep = lambda seconds: setattr(fake, "now", fake.now + max(seconds, 1e-6))
    monkeypatch.setattr(pacing, "time", fake)
    monkeypatch.setattr(pacing, "random", SimpleNamespace(uniform=lambda *_: 0))
    return fake


@pytest.fixture
def worker(tmp_path):
    """Each call is another worker, or the same command started again."""
    return lambda: Pacer("the server", PacePlace(tmp_path / "pace.json"), 2, longest_pause=900)


def wait_of(pacer, clock):
    before = clock.now
    pacer.wait_for_turn()
    return round(clock.now - before, 2)


def test_a_ban_pauses_every_worker_once_and_each_further_pause_is_longer(worker, clock):
    pauses = []
    for number in range(1, 7):
        assert (worker().sit_out_ban(60), worker().sit_out_ban(60)) == (number, 0)
        pauses.append(wait_of(worker(), clock))
    assert pauses == [60, 120, 240, 480, 900, 900]


def test_the_lower_rate_after_a_ban_outlasts_many_requests_and_a_restart_but_not_a_day(worker, clock):
    for gap in (1, 2):
        worker().sit_out_ban(60)
        worker().end_ban()
        waits = [wait_of(worker(), clock) for _ in range(100)]
        assert waits[0] == 60 and waits[-1] == pytest.approx(gap, rel=0.02)
    clock.now += 24 * 3600
    assert [wait_of(worker(), clock) for _ in range(2)] == [0, 0.5]


def test_a_damaged_pace_file_is_started_anew(worker, clock, tmp_path):
    (tmp_path / "pace.json").write_bytes(b"\0\0")
    assert [wait_of(worker(), clock) for _ in range(2)] == [0, 0.5]
