"""Real pages, against their hand-made truth and against the libraries run plainly."""

import base64
import gzip
import hashlib
import json
from itertools import islice

import pytest
from datatrove.data import Document
from datatrove.pipeline.filters import FineWebQualityFilter, GopherQualityFilter, GopherRepetitionFilter

from ccaudit_collect.pages.examine import examine
from ccaudit_collect.pages.verdict import FetchedPage
from ccaudit_collect.study.reading import load_study
from ccaudit_core.filters.quality.rules import failures
from ccaudit_core.filters.quality.values import measure_quality
from ccaudit_core.text.html import trafilatura

SETTINGS = load_study(None).pages
# The floors below hold for exactly these pages.
SLICE_SHA256 = "94fbe172f4c3f56d"


@pytest.fixture(scope="module")
def examined(shared):
    with gzip.open(shared / "html" / "pages-with-truth.jsonl.gz") as file:
        lines = list(islice(file, 0, None, 14))
    assert hashlib.sha256(b"".join(lines)).hexdigest().startswith(SLICE_SHA256)
    found = []
    for truth in map(json.loads, lines):
        is_utf8 = "html_base64" not in truth
        body = truth["html"].encode() if is_utf8 else base64.b64decode(truth["html_base64"])
        page = FetchedPage(
            truth["url"], "2026-04-01T00:00:00Z", body, "text/html" + "; charset=utf-8" * is_utf8
        )
        found.append((truth, body, examine(page, [], SETTINGS)))
    return found


def test_main_text_is_plain_trafilaturas(examined):
    for _, body, verdict in examined:
        plain = trafilatura.extract(body, favor_precision=True, include_tables=False, include_comments=False)
        assert verdict.text == (plain or "")


def test_main_text_holds_most_words_of_the_truth_and_few_others(examined):
    pairs = [(set(t["main_text"].split()), set(v.text.split())) for t, _, v in examined if t["main_text"]]
    scores = [2 * len(true & ours) / (len(true) + len(ours)) for true, ours in pairs]
    assert sum(scores) / len(scores) >= 0.87


def test_stated_dates_are_mostly_right(examined):
    stated = [
        (t["date"], v.published) for t, _, v in examined if t["date"] and v.published_source == "stated"
    ]
    assert sum(ours.startswith(true) for true, ours in stated) / len(stated) >= 0.95


def test_verdicts_are_datatroves_own(examined):
    filters = {
        "gopher_repetition": GopherRepetitionFilter(),
        "gopher_quality": GopherQualityFilter(),
        "fineweb_quality": FineWebQualityFilter(line_punct_thr=0.0),
    }
    fired = set()
    for text in (verdict.text for _, _, verdict in examined if verdict.text):
        results = {reason: rule.filter(Document(text, id="")) for reason, rule in filters.items()}
        expected = {reason: result[1] for reason, result in results.items() if result is not True}
        assert failures(measure_quality(text), SETTINGS.limits) == expected
        fired |= set(expected)
    assert fired == set(filters)
