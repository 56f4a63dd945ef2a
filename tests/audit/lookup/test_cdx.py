import gzip
import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccaudit_audit.lookup.cdx import NoAnswer, Reply, first_capture
from tests.support.wayback_replica import BLOCKED, archived

ROW = archived("20150601")[1]
FUZZ = settings(derandomize=True, max_examples=200, deadline=None)


def read(status, text):
    """The outcome, with the day for an archived URL."""
    try:
        capture = first_capture("example.org", "http://127.0.0.1/cdx", lambda _: Reply(status, text))
    except NoAnswer:
        return "could not ask"
    return capture.first or capture.outcome


@pytest.mark.parametrize(
    ("status", "text", "expected"),
    [
        (200, ROW, date(2015, 6, 1)),
        (200, ROW.replace(" 200 ", " - ").replace(" 512", " -"), date(2015, 6, 1)),
        (200, ROW.replace("example.org/", "example.org/RobotAccessControlException"), date(2015, 6, 1)),
        (200, ROW + "\norg%2Cexample%29%2F+20150601120001\n", date(2015, 6, 1)),
        (200, "", "never"),
        (200, "[]\n", "never"),
        (*BLOCKED, "blocked"),
        (200, BLOCKED[1], "blocked"),
        (403, "Forbidden", "could not ask"),
        (403, "<html>RobotAccessControlException</html>", "could not ask"),
        (429, "", "could not ask"),
        (503, ROW, "could not ask"),
        (503, BLOCKED[1], "could not ask"),
        (302, "", "could not ask"),
        (200, "<html>\n<h1>Offline</h1>\n</html>", "could not ask"),
        (200, ROW[:50], "could not ask"),
        (200, ROW.replace("20150601", "20151301"), "could not ask"),
        (200, ROW.replace("20150601", "19700101"), "could not ask"),
        (200, "a 20150601120000 b c 200 d 1", "could not ask"),
    ],
)
def test_each_kind_of_reply(status, text, expected):
    assert read(status, text) == expected


def test_every_recorded_reply(shared):
    with gzip.open(shared / "index/wayback-cdx.jsonl.gz", "rt", encoding="utf-8") as file:
        replies = [json.loads(line) for line in file]
    assert len(replies) == 25
    for reply in replies:
        days = [line.split()[1][:8] for line in reply["body"].splitlines() if line.count(" ") == 6]
        expected = "blocked" if reply["status"] == 403 else date.fromisoformat(min(days)) if days else "never"
        assert read(reply["status"], reply["body"]) == expected


@FUZZ
@given(st.sampled_from([200, 204, 403, 404, 429, 503]), st.text())
def test_arbitrary_text_is_no_answer(status, text):
    is_empty = status == 200 and text.strip() in ("", "[]")
    assert read(status, text) == ("never" if is_empty else "could not ask")


@FUZZ
@given(st.integers(0, len(ROW)), st.integers(0, 5), st.text(" \n\r\x85-09a<é", max_size=4))
def test_a_damaged_row_gives_the_day_that_it_states_or_nothing(place, cut, inserted):
    text = ROW[:place] + inserted + ROW[place + cut :]
    found = read(200, text)
    assert found == "could not ask" or f" {found:%Y%m%d}" in text


@FUZZ
@given(st.lists(st.dates(date(1996, 1, 1), date(2025, 1, 1)), min_size=1), st.sampled_from(["\n", "\r\n"]))
def test_the_earliest_of_many_rows(days, line_end):
    text = "".join(archived(f"{day:%Y%m%d}")[1] for day in days).replace("\n", line_end)
    assert read(200, text) == min(days)
