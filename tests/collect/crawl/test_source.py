"""Reply handling and politeness."""

import base64
import gzip
import json
import os
import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest
from upath import UPath

from ccaudit_collect.crawl.failures import NoSuchFile, ReadFailed, SourceDown
from ccaudit_collect.crawl.read_ahead import MAX_FAILURES_IN_A_ROW, read_ahead
from ccaudit_collect.crawl.source import source_at
from ccaudit_collect.crawl.transports import Files
from ccaudit_collect.stages.fetch import response_record
from ccaudit_collect.study.reading import load_study
from ccaudit_core.errors import Unavailable
from tests.support.crawl_replica import QUICK, wet_path
from tests.support.file_server import FAULTS, RANGE_FAULTS, Reply

WET = wet_path(2019, 0)


def source_of(server, contact=None, **pacing):
    return source_at(server.url, load_study(None).requests.model_copy(update=QUICK | pacing), contact)


def fail_once(server, fault):
    faults = [fault]
    server.fault = lambda method, path, byte_range: faults.pop() if faults and method == "GET" else None


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_download_is_never_accepted(server, crawl, fault):
    fail_once(server, fault)
    with source_of(server).open() as reader:
        assert reader.whole(WET, b"".join) == (crawl / WET).read_bytes()
    assert [each.fault for each in server.requests if each.method == "GET"] == [fault, None]


@pytest.mark.parametrize("fault", FAULTS + RANGE_FAULTS[:2])
def test_a_faulty_range_is_never_accepted(server, crawl, fault):
    fail_once(server, fault)
    with source_of(server).open() as reader:
        assert reader.part(WET, 10, 100, bytes) == (crawl / WET).read_bytes()[10:110]
    assert len(server.requests) == 2


def test_a_server_without_head_requests_still_has_its_lengths_checked(server, crawl):
    faults = [None, "cut", "cut_unstated"]
    server.fault = lambda method, path, byte_range: "501" if method == "HEAD" else faults.pop()
    with source_of(server).open() as reader:
        assert reader.whole(WET, b"".join) == (crawl / WET).read_bytes() and not faults


@pytest.mark.parametrize("status", ["403", "429", "503"])
def test_throttling_never_means_missing(server, status):
    server.fault = lambda *request: status
    with source_of(server, attempts=3).open() as reader:
        with pytest.raises(ReadFailed, match="slow down") as failure:
            reader.size(WET)
        assert not isinstance(failure.value, NoSuchFile) and len(server.requests) == 3


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_back_other_workers_too(server, as_date):
    source = source_of(server, attempts=1)
    with source.open() as first, source.open() as second:
        until = int(time.time()) + 2 if as_date else time.time() + 0.3
        fail_once(server, Reply(503, {"Retry-After": formatdate(until, usegmt=True) if as_date else "0.3"}))
        with pytest.raises(ReadFailed):
            first.part(WET, 0, 1, bytes)
        second.part(WET, 0, 1, bytes)
    assert time.time() >= until


def test_a_very_long_retry_after_stops_the_run(server):
    fail_once(server, Reply(429, {"Retry-After": "86400"}))
    with source_of(server).open() as reader, pytest.raises(SourceDown, match="1,440 minutes"):
        reader.part(WET, 0, 1, bytes)


def test_waits_double_between_attempts(server):
    server.fault = lambda *request: "500"
    pacing = {"attempts": 4, "first_wait_seconds": 0.03}
    with source_of(server, **pacing).open() as reader, pytest.raises(ReadFailed):
        reader.size(WET)
    gaps = [later.time - earlier.time for earlier, later in pairwise(server.requests)]
    assert all(gap >= least for gap, least in zip(gaps, (0.03, 0.06, 0.12), strict=True))


def test_a_silent_server_times_out(server):
    server.fault = lambda *request: time.sleep(0.5)
    pacing = {"attempts": 1, "timeout_seconds": 0.05}
    with (
        source_of(server, **pacing).open() as reader,
        pytest.raises(ReadFailed, match="timed out"),
    ):
        reader.size(WET)


def test_all_readers_share_one_budget_and_say_who_they_are(server):
    def read_five():
        with source.open() as reader:
            for _ in range(5):
                reader.size(WET)

    source = source_of(server, contact="me@example.org", per_second=40)
    threads = [threading.Thread(target=read_five) for _ in range(4)]
    started = time.monotonic()
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(server.requests) == 20 and server.requests[-1].time - started >= 19 / 40
    assert all(
        each.user_agent.startswith("ccaudit/") and "me@example.org" in each.user_agent
        for each in server.requests
    )


def test_reads_are_given_up_after_many_failures_in_a_row():
    tried = []

    def read(item):
        tried.append(item)
        raise ReadFailed("gone")

    outcomes = dict(read_ahead(read, range(100), connections=1))
    assert len(tried) == MAX_FAILURES_IN_A_ROW and sorted(outcomes) == list(range(100))


def test_recorded_replies_of_common_crawl(server, shared):
    with gzip.open(shared / "index/http-replies.jsonl.gz") as lines:
        replies = [reply for reply in map(json.loads, lines) if "commoncrawl.org/" in reply["url"][:35]]
    ranges = 0
    with source_of(server, attempts=1).open() as reader:
        for recorded in replies:
            status, text = recorded["response_status_code"], recorded["response_text"]
            headers = {
                key: value
                for key, value in recorded["response_headers"].items()
                if key in ("Content-Type", "Content-Range")
            }
            fail_once(
                server, Reply(status, headers, base64.b64decode(text) if status == 206 else text.encode())
            )
            if status != 206:
                with pytest.raises(Unavailable) as failure:
                    reader.part(WET, 0, 10, response_record)
                assert isinstance(failure.value, NoSuchFile) == (status == 404)
                continue
            first, last = map(int, headers["Content-Range"].split()[1].split("/")[0].split("-"))
            record = reader.part(WET, first, last - first + 1, response_record)
            assert record.type == "response" and record.body.startswith(b"HTTP/1.1 ") and record.address
            ranges += 1
    assert ranges == 3 and len(replies) > 25


def test_a_pause_too_long_to_wait_for_stops_the_next_run_too(server):
    fail_once(server, Reply(429, {"Retry-After": "86400"}))
    for _ in range(2):
        with source_of(server).open() as reader, pytest.raises(SourceDown, match="asks for a pause"):
            reader.size(WET) and reader.part(WET, 0, 1, bytes)
    assert [each.method for each in server.requests] == ["HEAD", "GET"]


@pytest.mark.parametrize("next_reply", [None, "503", "ignored_range"])
def test_a_download_cut_at_nine_tenths_goes_on_from_there(server, crawl, next_reply):
    content, starts = (crawl / WET).read_bytes(), []
    cut = len(content) * 9 // 10
    faults = [
        None,
        next_reply,
        Reply(200, {"Content-Length": len(content), "Connection": "close"}, content[:cut]),
    ]
    server.fault = lambda method, path, byte_range: faults.pop() if method == "GET" else None
    with source_of(server).open() as reader:
        assert reader.whole(WET, lambda chunks: starts.append(1) or b"".join(chunks)) == content
    ranges = [each.range for each in server.requests if each.method == "GET"]
    assert len(starts) == 1 and set(ranges[1:]) == {f"bytes={cut}-{len(content) - 1}"}


def test_a_bucket_without_credentials_is_named_at_once(monkeypatch, tmp_path, server):
    pytest.importorskip("s3fs")
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
    for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    bucket = Files(UPath("s3://no-credentials", skip_instance_cache=True))
    with pytest.raises(SourceDown, match="no AWS credentials"):
        bucket.size(WET)
    assert not server.requests
