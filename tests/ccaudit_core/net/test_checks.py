"""`ccaudit resources --check`. The tests run offline, so only services with a loopback replica are asked."""

import gzip
import hashlib
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from ccaudit.cli import app
from ccaudit_core.net.checks import ask_each, download_question
from ccaudit_core.net.resources import BLOCKLIST, GEOIP
from tests.support import file_server, readers
from tests.support.crawl_replica import Page, prose, write_crawl
from tests.support.hub import serving_hub
from tests.support.wayback_replica import Replica


@pytest.fixture
def replicas(tmp_path, monkeypatch):
    write_crawl(tmp_path, 2024, [[Page("https://a.example/", prose(1))]])
    (tmp_path / "openai/gsm8k/main").mkdir(parents=True)
    (tmp_path / "openai/gsm8k/main/test-0.jsonl").write_text('{"question": "Why?"}\n', encoding="utf-8")
    monkeypatch.setenv("CCAUDIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    wayback = Replica()
    with file_server.serving(tmp_path) as crawl, serving_hub(tmp_path) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        yield crawl, wayback, hub
    wayback.close()


def check(crawl, wayback):
    source = crawl.url.replace("//", "//me:secret@")
    words = ["resources", "--check", "--offline", "--source", source, "--wayback-url", wayback.endpoint]
    result = CliRunner().invoke(app, words)
    assert "secret" not in result.output and "HF_TOKEN: set" in result.output
    return result.exit_code, [" ".join(line.split()) for line in result.output.splitlines()]


def test_it_says_what_works(replicas):
    crawl, wayback, _ = replicas
    status, lines = check(crawl, wayback)
    assert status == 0 and sum(" works " in line for line in lines) == 3
    assert sum(" skipped " in line for line in lines) == 4
    assert len(wayback.asked) == 1 and len(crawl.served(".warc.gz")) == 1


def test_it_says_what_fails_and_asks_no_second_time(replicas):
    crawl, wayback, hub = replicas
    crawl.fault, wayback.reply = lambda *request: "403", lambda url: (200, "<html>Sorry</html>")
    hub.fault = lambda path, first: 429
    status, lines = check(crawl, wayback)
    failures = "\n".join(line for line in lines if " FAILS " in line)
    assert status == 1 and all(cause in failures for cause in ("HTTP 403", "no list of captures", "429"))
    assert len(crawl.requests) == len(wayback.asked) == 1


@pytest.mark.parametrize(
    ("resource", "opening", "reply", "outcome"),
    [
        (replace(BLOCKLIST, sha256=hashlib.sha256(b"words").hexdigest()), b"", (200, {}, b"words"), "works"),
        (BLOCKLIST, b"", (200, {}, b"Please log in"), "FAILS"),
        (GEOIP, b"\x1f\x8b", (200, {}, gzip.compress(b"data", mtime=0)), "works"),
        (GEOIP, b"\x1f\x8b", (200, {}, b"Please log in"), "FAILS"),
        (GEOIP, b"\x1f\x8b", (404, {}, b""), "FAILS"),
    ],
)
def test_a_download_must_be_the_expected_file(resource, opening, reply, outcome):
    with readers.serving(lambda _: reply) as (address, _):
        question = download_question("A host", replace(resource, url=f"{address}/file"), opening, True)
        assert ask_each([question], offline=True)[0].outcome == outcome
