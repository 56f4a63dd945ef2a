import logging

from ccaudit_audit.engine import forecast
from tests.support.samples import measure, write_corpus


def test_a_long_run_says_its_time_once_and_names_a_quicker_way(tmp_path, monkeypatch, caplog):
    size = sum(write_corpus(tmp_path / f"c/{n}.jsonl", [f"Page {n}."]).stat().st_size for n in range(4))
    caplog.set_level(logging.INFO, "ccaudit")
    measure(tmp_path / "c", "overview")
    assert "--read" not in caplog.text

    monkeypatch.setattr(forecast, "TEXT_BYTES_A_SECOND", size / 30_000)
    for _ in range(2):
        measure(tmp_path / "c", "overview", work=tmp_path / "work")
    assert caplog.text.count("about 8 hours on one core") == 1
    assert "in about 10 minutes, add --read 2%" in caplog.text
