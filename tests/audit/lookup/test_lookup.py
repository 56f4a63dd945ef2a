import gzip
import json
import logging
import shutil
import socket
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest

import ccaudit
from ccaudit_audit.lookup import dns
from ccaudit_audit.lookup.run import LookupSummary
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.net import pacing
from tests.support.wayback_replica import NEVER, SILENCE, Replica, archived, measure, pages, write_corpus


def years(corpus):
    table = measure(corpus, "first_archived").tables["first_archived"]
    return {year: count for year, count in zip(table["year"], table["documents"], strict=True) if count}


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only by sleeping."""
    fake = SimpleNamespace(now=1000.0)
    fake.time = lambda: fake.now
    fake.sleep = lambda seconds: setattr(fake, "now", fake.now + seconds)
    monkeypatch.setattr(pacing, "time", fake)
    return fake


def test_recorded_replies_through_every_fault(shared, wayback, tmp_path, clock):
    recorded = {}
    with gzip.open(shared / "index/wayback-cdx.jsonl.gz", "rt", encoding="utf-8") as file:
        for reply in map(json.loads, file):
            url = parse_qs(urlsplit(reply["url"]).query)["url"][0]
            recorded.setdefault(url, (reply["status"], reply["body"]))
    wayback.reply = lambda url: recorded.get(url, NEVER)
    wayback.faults = [
        (403, "Forbidden"),
        (429, "Slow down"),
        (503, "Busy"),
        (200, "<html>Oops</html>"),
        SILENCE,
    ]
    urls = [*recorded, "https://example.org/unknown"]
    corpus = write_corpus(tmp_path / "c.jsonl", [{"text": "A page.", "url": url} for url in urls])

    assert wayback.look_up(corpus, timeout=1) == LookupSummary(7, 5, 1, 1, 0, 0)
    assert years(corpus) == {"1996": 1, "2001": 1, "2019": 1, "2020": 1, "2022": 1, "never": 1, "blocked": 1}
    assert len(wayback.asked) == 7 + 5


def test_it_announces_itself_keeps_the_pace_and_pauses_on_429(wayback, tmp_path, clock, caplog):
    replies = [NEVER, (429, ""), NEVER, (429, "", {"Retry-After": "90"}), NEVER, NEVER]
    times = []

    def reply(url):
        times.append(clock.now - 1000)
        assert "Sending 4 URLs to " + wayback.endpoint in caplog.text and "0:00:10" in caplog.text
        return replies.pop(0)

    wayback.reply = reply
    with caplog.at_level(logging.INFO, "ccaudit"):
        ccaudit.lookup(write_corpus(tmp_path / "c.jsonl", pages(4)), wayback_url=wayback.endpoint, workers=1)
    assert times == pytest.approx([0, 2.5, 62.5, 66.175, 156.175, 161.469], abs=0.001)


def test_a_failure_is_pending_and_is_asked_again(wayback, tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", pages(5))
    wayback.reply = lambda url: (503, "Busy") if url.endswith("/3") else archived("20150601")
    assert wayback.look_up(corpus).could_not_ask == 1
    assert years(corpus) == {"2015": 4, "pending": 1}

    wayback.reply, wayback.queries = lambda url: archived("20160601"), []
    wayback.look_up(corpus)
    assert wayback.asked == ["https://site3.example.org/3"]
    assert years(corpus) == {"2015": 4, "2016": 1}


@pytest.mark.parametrize(
    ("reply", "requests", "message"),
    [((503, ""), 12, "failed 12 times in a row"), ((429, "", {"Retry-After": "3600"}), 1, "60 minutes")],
)
def test_it_stops_when_the_server_is_down(wayback, tmp_path, reply, requests, message):
    corpus = write_corpus(tmp_path / "c.jsonl", pages(40))
    wayback.reply = lambda url: reply
    with pytest.raises(Unavailable, match=message):
        wayback.look_up(corpus)
    assert len(wayback.asked) == requests
    assert measure(corpus, "first_archived").sections["first_archived"].not_measured


def test_a_larger_sample_extends_the_smaller_and_a_smaller_loses_nothing(wayback, tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", pages(100))
    for sample in (10, 25, 5):
        wayback.look_up(corpus, sample=sample)
    assert len(wayback.asked) == len(set(wayback.asked)) == 25
    assert years(corpus) == {"2015": 25}
    wayback.look_up(corpus, sample=25, seed=7)
    assert len(wayback.asked) > 35


def test_answers_follow_a_corpus_that_is_moved_split_and_reordered(wayback, tmp_path):
    records = pages(30)
    original = write_corpus(tmp_path / "old/c.jsonl", records)
    wayback.look_up(original.parent, sample=10)
    assert list(original.parent.iterdir()) == [original]
    shutil.rmtree(original.parent)
    write_corpus(tmp_path / "new/a.jsonl", records[:11:-1])
    write_corpus(tmp_path / "new/b.jsonl", records[:12])
    assert years(tmp_path / "new") == {"2015": 10}
    wayback.look_up(tmp_path / "new", sample=10)
    assert len(wayback.asked) == 10


def test_answers_about_another_corpus_do_not_enter_the_estimate(wayback, tmp_path):
    part = write_corpus(tmp_path / "part.jsonl", pages(20))
    whole = write_corpus(tmp_path / "whole.jsonl", pages(60))
    wayback.look_up(part)
    assert (
        "ccaudit lookup" in measure(whole, "first_archived").sections["first_archived"].not_measured.command
    )

    wayback.faults = [archived("20100601")] * 3 + [(429, "", {"Retry-After": "3600"})]
    with pytest.raises(Unavailable):
        wayback.look_up(whole)
    found = years(whole)
    assert found["2010"] == 3 and found.get("2015", 0) < 10


def test_endpoints_are_kept_apart_and_the_latest_with_answers_is_used(wayback, tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", pages(3))
    wayback.look_up(corpus)
    mirror = Replica()
    try:
        mirror.reply = lambda url: (404, "Not found")
        with pytest.raises(Unavailable, match="gave no answer"):
            mirror.look_up(corpus)
        assert years(corpus) == {"2015": 3}
        mirror.reply = lambda url: NEVER
        mirror.look_up(corpus)
    finally:
        mirror.close()
    assert years(corpus) == {"never": 3}


def test_what_is_sent_and_stored(wayback, tmp_path):
    sent_for = {
        "https://ann:s3cret@a.org/p?id=1&limit=9#top": "https://a.org/p?id=1&limit=9",
        "ann:s3cret@x@b.org/": "b.org/",
        "https://c.org/@ann/*": "https://c.org/@ann/%2A",
        "https://d.org/é a": "https://d.org/é%20a",
    }
    urls = [*sent_for, "doc-17", "https://ann:s3cret/x@e.org/", None]
    corpus = write_corpus(tmp_path / "c.jsonl", [{"text": "A page.", "url": url} for url in urls])
    wayback.look_up(corpus)
    assert sorted(wayback.asked) == sorted(sent_for.values())
    assert all((q["limit"], q["filter"]) == (["1"], ["statuscode:200"]) for q in wayback.queries)
    assert not any(b"s3cret" in file.read_bytes() for file in (tmp_path / "cache/lookups").rglob("*.jsonl"))


def test_a_redirect_is_not_followed(wayback, tmp_path):
    wayback.reply = lambda url: (302, "", {"Location": f"{wayback.endpoint}?url=elsewhere"})
    with pytest.raises(Unavailable):
        wayback.look_up(write_corpus(tmp_path / "c.jsonl", pages(1)))
    assert "elsewhere" not in wayback.asked


def test_dns_is_skipped_offline(wayback, tmp_path, monkeypatch):
    hosts = []
    monkeypatch.setattr(dns, "system_resolver", hosts.append)
    assert wayback.look_up(write_corpus(tmp_path / "c.jsonl", pages(3))).archived == 3
    assert hosts == []


def test_the_system_resolver_tells_no_such_host_from_no_answer(monkeypatch):
    def getaddrinfo(host, *_, **__):
        if host != "known":
            raise socket.gaierror({"gone": socket.EAI_NONAME, "slow": socket.EAI_AGAIN}[host], "")
        families = {
            "2001:db8::1": socket.AF_INET6,
            "203.0.113.9": socket.AF_INET,
            "203.0.113.2": socket.AF_INET,
        }
        return [(family, 0, 0, "", (address, 0)) for address, family in families.items()]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    assert (dns.system_resolver("known"), dns.system_resolver("gone")) == ("203.0.113.2", None)
    with pytest.raises(socket.gaierror):
        dns.system_resolver("slow")


@pytest.mark.parametrize("options", [{"rate": 0}, {"rate": float("nan")}, {"sample": 0}, {"timeout": -1}])
def test_impossible_options_are_refused(wayback, tmp_path, options):
    with pytest.raises(InputError, match=f"--{next(iter(options))} is"):
        wayback.look_up(write_corpus(tmp_path / "c.jsonl", pages(1)), **options)


def test_a_corpus_without_urls_is_refused(wayback, tmp_path):
    with pytest.raises(InputError, match="--url-field"):
        wayback.look_up(write_corpus(tmp_path / "c.jsonl", [{"text": "A page."}]))


def test_a_url_that_requires_authorization_is_blocked_and_not_asked_about_again(wayback, tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", pages(20))
    wayback.reply = lambda url: (403, "This type of CDX query requires authorization")
    assert [wayback.look_up(corpus).blocked for _ in range(2)] == [20, 20] and len(wayback.asked) == 20


def test_a_restarted_look_up_waits_out_the_pause(wayback, tmp_path, clock):
    def stop_in_the_pause(seconds):
        clock.now += 10
        raise KeyboardInterrupt

    corpus, times, sleep = write_corpus(tmp_path / "c.jsonl", pages(1)), [], clock.sleep
    wayback.reply = lambda url: times.append(clock.now) or ((429, "") if len(times) == 1 else NEVER)
    clock.sleep = stop_in_the_pause
    with pytest.raises(KeyboardInterrupt):
        wayback.look_up(corpus)
    clock.sleep = sleep
    assert wayback.look_up(corpus).never_archived == 1 and times[1] - times[0] == pytest.approx(60)
