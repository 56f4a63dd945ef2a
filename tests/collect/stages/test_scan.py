"""The scan's fast paths against their plain definitions, and triage."""

import re
import sys
from random import Random

import pytest
from warcio import ArchiveIterator

from ccaudit_collect.stages.scan import scan
from ccaudit_collect.stages.whitespace_tokens import count_tokens
from ccaudit_collect.study.reading import load_study
from ccaudit_core.errors import InputError
from ccaudit_core.text import user_patterns
from ccaudit_core.text.user_patterns import Prefilter, UserPattern
from tests.support.crawl_replica import Page, wet_path, write_crawl

STUDY = load_study(None)


def test_every_character_splits_tokens_as_str_split_does():
    for point in range(0x3100):
        assert count_tokens(f"a{chr(point)}b".encode()) == 1 + chr(point).isspace()
    assert not any(chr(point).isspace() for point in range(0x3100, sys.maxunicode + 1))


def test_tokens_of_any_bytes_are_those_of_the_decoded_text():
    random = Random(1)
    pieces = [each.encode() for each in "a é\n\x1c\x85\xa0\u1680\u2003\u200b\u2028\u205f\u3000語😀"]
    pieces += [b"\xc2", b"\xe2", b"\xe2\x80", b"\x80", b"\x85", b"\xa0", b"\xe3\x80", b"\xf0"]
    for _ in range(3000):
        data = b"".join(random.choices(pieces, k=random.randrange(60)))
        assert count_tokens(data) == len(data.decode(errors="replace").split())


def test_the_prefilter_never_hides_a_match():
    patterns = [term.pattern for term in STUDY.terms]
    patterns += [r"caf[ée]s?", r"(?<!no )k\w{1,3}t", r"(a|dh)\1", r"straße|σ", r"a.{0,30}d", r"d\W+(?=a)"]
    prefilter = Prefilter([UserPattern(pattern) for pattern in patterns])
    assert prefilter.possible(b"xyz") == set()
    pieces = (
        "ADHD adhd autism AUTİSM autıstic autiſm attention deficit spectrum aſd CAFÉ K t STRAẞE Σ ς é - a d"
    )
    random, matched = Random(2), set()
    for _ in range(3000):
        text = "".join(
            random.choices([*pieces.split(), " ", "\xa0", "\n", "frustration", "ſadneſs", "lonelİness"], k=4)
        )
        found = {number for number, pattern in enumerate(patterns) if re.search(pattern, text, re.IGNORECASE)}
        assert found <= prefilter.possible(text.encode())
        matched |= found
    assert len(matched) == len(patterns)


def test_a_pattern_that_backtracks_without_end_is_stopped(monkeypatch):
    monkeypatch.setattr(user_patterns, "MAX_SECONDS_PER_PAGE", 0.05)
    assert list(UserPattern(r"autis\w+").spans("so Autistic")) == [(3, 11)]
    with pytest.raises(InputError, match=r"pattern \(a\|aa\)\+\$ took over 0.05 seconds"):
        UserPattern("(a|aa)+$").occurs("a" * 60 + "b")


def test_real_files_give_the_counts_of_warcio_re_and_split(shared):
    for file in sorted((shared / "wet").glob("*.gz")):
        with file.open("rb") as stream:
            records = (each for each in ArchiveIterator(stream) if each.rec_type == "conversion")
            texts = [record.content_stream().read().decode(errors="replace") for record in records]
        long_enough = [text for text in texts if len(text) >= 500]
        totals = {}
        rows = list(scan([file.read_bytes()], file.name, STUDY, totals))
        assert (totals["docs_scanned"], totals["docs_minlen"]) == (len(texts), len(long_enough))
        assert totals["tokens_scanned"] == sum(len(text.split()) for text in texts)
        assert totals["tokens_minlen"] == sum(len(text.split()) for text in long_enough)
        terms = sorted(STUDY.terms, key=lambda term: term.name)
        plain = [term.name for text in long_enough for term in terms if any(term.spans(text))]
        assert [hit["term"] for row in rows for hit in row["hits"]] == plain


def test_length_is_in_characters_and_asd_needs_autism_nearby(tmp_path):
    far = "ASD" + "." * 195 + "autism" + "." * 300
    texts = [
        "adhd " + "é" * 494,
        "adhd " + "é" * 495,
        "éadhd " * 100,
        far,
        far.replace(".", "", 1) + ".",
        far + " autism ASD",
    ]
    write_crawl(tmp_path, 2019, [[Page(f"http://a.org/{n}", text) for n, text in enumerate(texts)]])
    rows = scan([(tmp_path / wet_path(2019, 0)).read_bytes()], "file", STUDY, {})
    assert {
        row["url"][-1]: {hit["term"]: hit["start"] for hit in row["hits"]} for row in rows if row["hits"]
    } == {
        "1": {"adhd": 0},
        "3": {"autism": 198},
        "4": {"autism": 197, "asd": 0},
        "5": {"autism": 198, "asd": 512},
    }


@pytest.mark.parametrize("space", [" ", "\xa0", "\u2003", "\u3000"])
def test_a_space_counts_wherever_it_falls_in_a_long_text(space):
    texts = [f"{'a' * before}{space}b c" for before in range(300)]
    assert [count_tokens(text.encode()) for text in texts] == [len(text.split()) for text in texts]
