import gzip
import json
import socket
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccaudit_collect.crawl.failures import BadReply
from ccaudit_collect.crawl.index import (
    IndexLine,
    blocks_holding,
    captures_in,
    inflate_block,
    own_captures,
    parse_cluster,
    parse_line,
)
from ccaudit_collect.crawl.index_keys import index_keys
from ccaudit_collect.crawl.listing import stays_inside
from ccaudit_core.readers.records import DamagedFile

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)
LINE = b'org,a)/ 20190101000000 {"url": "a.org", "filename": "w/a.gz", "offset": "5", "length": "9"}'
CLUSTER_LINE = b"org,a)/ 20190101000000\tcdx-00000.gz\t0\t900\t1\n"


def mutated(line):
    """The line with a stretch replaced, which gets further into a parser than noise does."""
    place = st.integers(0, len(line))
    filling = st.binary(max_size=8) | st.sampled_from(
        [b"../", b"-1", b"\t", b"null", b"[]", b"9" * 30, b"\n"]
    )
    return st.builds(
        lambda at, cut, new: line[:at] + new + line[at + cut :], place, st.integers(0, 6), filling
    )


@pytest.fixture(scope="module")
def real_lines(shared):
    names = ("cdx-CC-MAIN-2024-30.gz", "cdx-CC-MAIN-2021-43-api.gz")
    lines = [
        line
        for name in names
        for line in gzip.decompress((shared / "index" / name).read_bytes()).splitlines()
    ]
    with gzip.open(shared / "index/cdx-CC-MAIN-2020-16-api.jsonl.gz") as entries:
        for entry in map(json.loads, entries):
            lines.append(f"{entry.pop('urlkey')} {entry.pop('timestamp')} {json.dumps(entry)}".encode())
    return sorted(lines)


def test_every_real_line_is_found_from_its_url(real_lines):
    blocks = [b"\n".join(real_lines[start : start + 40]) for start in range(0, len(real_lines), 40)]
    first_lines = [block.partition(b" {")[0] for block in blocks]
    by_url = {}
    for capture in map(parse_line, real_lines):
        by_url.setdefault(capture.url, []).append(capture)
    assert len(real_lines) == 1140 + 1285 + 1561
    for url, captures in by_url.items():
        places = [(number, key) for key in index_keys(url) for number in blocks_holding(first_lines, key)]
        found = [each for number, key in places for each in captures_in(blocks[number], key)]
        assert set(captures) <= set(found)
        own = captures[-1]
        assert own_captures(found, own.filename, url, own.timestamp)[0][:3] == own[:3]


def test_a_real_cluster_file_is_read_however_it_is_chunked(shared):
    content = (shared / "index/cluster-CC-MAIN-2017-34.idx").read_bytes()
    rows = list(parse_cluster(content[start : start + 7] for start in range(0, len(content), 7)))
    assert len(rows) == 100 and rows == sorted(rows) == list(parse_cluster([content]))
    assert all(a.offset + a.length == b.offset for (_, a), (_, b) in pairwise(rows))


@quick
@given(
    st.lists(st.text("ab/!", min_size=1, max_size=3), min_size=1),
    st.text("ab/!", min_size=1, max_size=3),
    st.integers(1, 4),
)
def test_the_blocks_of_a_key_hold_all_its_lines(keys, sought, per_block):
    lines = sorted(f"{key} {number:014}".encode() for number, key in enumerate(keys))
    holding = {number // per_block for number, line in enumerate(lines) if line.split()[0] == sought.encode()}
    blocks = set(blocks_holding(lines[::per_block], sought))
    assert holding <= blocks and len(blocks - holding) <= 1


def test_the_own_capture_is_preferred_to_an_earlier_one_and_to_a_redirect():
    own = IndexLine("http://a.org/", "20190102000000", "warc/1.warc.gz", 50, 9)
    others = [
        own._replace(timestamp="20190101000000", offset=1),
        own._replace(timestamp="20190101000000", filename="warc/0.warc.gz"),
        own._replace(url="https://a.org/", filename="crawldiagnostics/1.warc.gz"),
    ]
    assert own_captures([*others, own], own.filename, own.url, "2019-01-02T00:00:00Z") == [own, others[0]]


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://WWW.Example.org:443/A/B/?b=2&a=1#x", "org,example)/a/b?a=1&b=2"),
        ("http://www.www2.example.org:8080/", "org,example:8080)/"),
        ("http://example.org/caf%E9", "org,example)/caf%25e9"),
        ("http://example.org/caf%E9", "org,example)/caf%e9"),
        ("http://bücher.example/é", "example,xn--bcher-kva)/%c3%a9"),
        ("http://192.0.2.1/a", "1,2,0,192)/a"),
        ("http://%31.2/a", "2,1)/a"),
    ],
)
def test_index_keys_need_no_name_server(monkeypatch, url, key):
    monkeypatch.setattr(socket, "gethostbyname_ex", lambda host: pytest.fail("asked DNS"))
    assert key in index_keys(url)


@quick
@given(mutated(b"http://u:p@www.1.2.org:80/a%e9/?q=1"))
def test_any_url_has_a_list_of_keys(url):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "gethostbyname_ex", lambda host: pytest.fail("asked DNS"))
        assert all(key.encode() for key in index_keys(url.decode(errors="replace")))


@quick
@given(mutated(LINE))
def test_a_damaged_line_is_sound_or_passed_over(line):
    for capture in filter(None, [parse_line(line), *captures_in(line, "org,a)/")]):
        assert stays_inside(capture.filename) and capture.offset >= 0 and capture.length > 0


@quick
@given(mutated(CLUSTER_LINE))
def test_a_damaged_cluster_file_is_sound_or_refused(content):
    with suppress(BadReply):
        for _, block in parse_cluster([content]):
            assert stays_inside(block.shard) and "/" not in block.shard and block.length > 0


@quick
@given(mutated(gzip.compress(LINE, mtime=0)))
def test_a_damaged_block_is_whole_or_refused(stored):
    with suppress(BadReply, DamagedFile):
        assert inflate_block(stored) == LINE
