"""WET and WARC records."""

import gzip
import io

import pytest
from warcio.archiveiterator import ArchiveIterator

from ccaudit_core.errors import InputError
from ccaudit_core.readers import batching, responses, streams
from ccaudit_core.readers.records import DamagedFile
from ccaudit_core.readers.warc import read_warc
from tests.support.readers import read, saved


def record(body, kind="conversion", length=None):
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <http://a.example/>\r\n"
        "WARC-IP-Address: 192.0.2.1\r\n"
        f"WARC-Date: 2019-04-25T12:57:54Z\r\ncontent-length: {length or len(body)}\r\n\r\n"
    )
    return head.encode() + body + b"\r\n\r\n"


BODIES = [b"one", b"", record(b"a record that is only quoted")]


def test_real_files_equal_warcio(shared):
    paths = [*shared.glob("wet/*.gz"), *shared.glob("warc/*.gz")]
    assert len(paths) > 10
    for path in paths:
        theirs = [
            (each.rec_type, each.rec_headers["WARC-Target-URI"], each.raw_stream.read())
            for each in ArchiveIterator(io.BytesIO(path.read_bytes()), no_record_parse=True)
        ]
        assert [(each.type, each.url, each.body) for each in read_warc([path.read_bytes()], "")] == theirs


@pytest.mark.parametrize("block_bytes", [16, 17, 1000])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_cut_is_seen_but_between_records(monkeypatch, pack, block_bytes):
    monkeypatch.setattr(streams, "BLOCK_BYTES", block_bytes)
    members = [pack(record(body)) for body in BODIES]
    whole, passed = b"".join(members), []
    for cut in range(len(whole) + 1):
        bodies = []
        try:
            bodies.extend(each.body for each in read_warc(streams.blocks_of(io.BytesIO(whole[:cut])), "a"))
            passed.append((cut, len(bodies)))
        except DamagedFile:
            pass
        assert bodies == BODIES[: len(bodies)]
    assert passed == [(len(b"".join(members[:count])), count) for count in (1, 2, 3)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<?xml version='1.0'?><Error>SlowDown</Error>", "record 1: no WARC record"),
        (record(b"a") + record(b"four", length=2), "record 2: the record's length"),
        (record(b"a", length=-1), "record 1: the record's length"),
        (record(b"a", length=10**12), "record 1: the record is over the limit"),
    ],
)
def test_what_is_not_sound(content, message):
    with pytest.raises(DamagedFile, match=message):
        list(read_warc([content], "a"))


def test_the_real_cut_off_file(shared):
    with pytest.raises(InputError, match=r"CC-MAIN-2017-30.warc.wet.gz.*cut off"):
        read(shared / "wet" / "cut-off")
    reading = read(shared / "wet" / "cut-off", skip_bad=True)
    assert (len(reading.texts), reading.log.counts.total()) == (43, 1)


def test_wet_as_a_corpus(tmp_path):
    reading = read(saved(tmp_path / "a.wet", record(b"about", "warcinfo") + record(b"caf\xc3\xa9 \xff")))
    assert reading.rows == [("café \ufffd", "http://a.example/", "2019-04-25T12:57:54Z")]
    assert reading.log.counts == {batching.MENDED: 1}


def test_warc_as_a_corpus(tmp_path):
    text = " ".join(["The café by the river opens early, and the baker is always there first."] * 4)
    page = f"<html><body><article><p>{text}</p></article></body></html>".encode("cp1252")
    packed = gzip.compress(page)
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(each), each) for each in (packed[:20], packed[20:], b""))
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=windows-1252\r\n"
    coded = head + b"Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n"
    replies = [
        head + b"\r\n" + page,
        coded + chunks,
        coded + page,
        head.replace(b"200", b"404") + b"\r\n" + page,
        head.replace(b"text/html", b"image/png") + b"\r\n\x89PNG",
    ]
    content = record(b"GET /", "request") + b"".join(record(reply, "response") for reply in replies)
    reading = read(saved(tmp_path / "a.warc", content))
    assert (reading.texts, reading.column("address")) == ([text] * 3, ["192.0.2.1"] * 3)
    assert reading.log.counts == {f"{responses.NO_PAGE.what}, skipped": 2}
