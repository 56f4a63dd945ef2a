"""A distinct marker stands in every place that a corpus's text can come from. No published file holds one."""

import json
import re

import pandas as pd
import pypdf
import pytest

import ccaudit
from ccaudit_audit.render import gallery, style
from tests.support.made_up_resources import TEST_ITEM, varied_pages, write_resources

PHONE, PHONE_IN_A_NAME = "202-555-0143", "202-555-0178"
MARKER = re.compile(rf"zq[a-z]+|{PHONE[-8:]}|{PHONE_IN_A_NAME[-8:]}|555\W{{0,2}}01(?:43|78)", re.IGNORECASE)
OWN_PASSAGE = "My autistic son zqpassage lives with a lesbian woman at zqstreet and we were happy there."


def write(path, records, more=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in records) + more, encoding="utf-8")


def marked(number, page):
    """What every page has: its own path, id and author, and contact details that all sites share."""
    site = page["url"].split("/")[2]
    own = "".join("abcdefghij"[int(digit)] for digit in str(number))
    return page | {
        "text": f"{page['text']}\nWrite to zqmailbox@zqhost.org or call {PHONE}, see https://x.org/zqlinked?k=zqkey.",
        "url": f"https://zquser:zqpassword@{site}/zqpath/{number}?token=zqquery#zqfragment",
        "id": f"zqrecord{own}",
        "author": f"zqauthor{own}",
        "contact": f"zqcontact{'abc'[number % 3]}@example.org",
        "came_from": f"https://forum.example.org/zqreferrer{'abc'[number % 3]}",
        "zqkeyname@example.org": 1,
        "score": number % 5,
    }


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The user's own folders are personal too."""
    home = tmp_path_factory.mktemp("private") / "zqhome"
    pages = [marked(number, page) for number, page in enumerate(varied_pages(300))]
    # One page in many copies and forms, on one site.
    diary = [
        pages[5]
        | {"text": f"{pages[5]['text']}\n{OWN_PASSAGE * 3}{'!' * (n % 4)}", "author": "zqdiarist"}
        | {"url": f"https://diary.example.org/zqdiary/{n}", "timestamp": f"{2015 + n % 3}-01-02T00:00:00Z"}
        for n in range(24)
    ]
    odd = [pages[6] | {"timestamp": "zqbaddate", "ip": "zqbadaddress"}, {"text": None, "note": "zqnotext"}]
    write(home / "kept" / "zqmailfile@example.org.jsonl", [*pages[:120], *diary[:12], *odd], '{"zqbroken\n')
    write(home / "kept" / "zqmailfolder@example.org" / f"call {PHONE_IN_A_NAME}.jsonl", pages[120:200])
    (home / "kept" / "zqtextfile.txt").write_text(f"{pages[7]['text']} {TEST_ITEM}", encoding="utf-8")
    (home / "kept" / "zqemptyfile.txt").write_text(" ")
    (home / "kept" / "zqphoto.jpg").write_bytes(b"\xff\xd8\xff\x00")
    reasons = ["too short", "asked by zqasker@example.org", "copy of https://a.example.org/zqoriginal"]
    removed = [page | {"filter_reason": reasons[n % 3]} for n, page in enumerate([*pages[200:], *diary[12:]])]
    write(home / "removed" / "1_first" / "zqremovedfile@example.org.jsonl", removed[::2])
    write(home / "removed" / "2_second" / "a.jsonl", removed[1::2])

    write(home / "kept" / "zqfamily" / "zqshardname-77.jsonl", diary[:12], "[zqbroken\n")
    write(home / "kept" / "zqwhole.zqending", [])
    (home / "kept" / "README.md").write_text("Ask zqcolleague about these.")
    write(home / "zqquiz.jsonl", [{"question": OWN_PASSAGE, "answer": "zqanswer"}])
    (home / "opted-out.txt").write_text("diary.example.org\nb.example.org\n")
    (home / "lexicon.csv").write_text("word,score\nhappy,1\nsad,-1\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CCAUDIT_RESOURCES", str(write_resources(home / "resources")))
        yield home


def markers_in(folder):
    found = {}
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        text = f"{file.relative_to(folder)} {file.read_bytes().decode(errors='replace')}"
        if file.suffix == ".pdf":
            text = " ".join(page.extract_text() for page in pypdf.PdfReader(file).pages)
        # A picture's bytes hold any letters. What it draws is in the PDF and the CSV file beside it.
        text = "" if file.suffix == ".png" else re.sub(r"base64,[\w+/=]+", "", text)
        for marker in MARKER.findall(text):
            found.setdefault(marker.lower(), str(file.relative_to(folder)))
    return found


def labelled_sheet(home, **options):
    """It holds whole pages, and whatever a coder adds."""
    drawn, sheet = home / "review.csv", home / "zqcoder@example.org.csv"
    ccaudit.review(home / "kept", drawn, excluded=home / "removed", size=12, **options)
    pd.read_csv(drawn, dtype=str).assign(label="harmless", note="zqremark").to_csv(sheet, index=False)
    return sheet


def test_the_markers_can_be_found(home):
    assert len(markers_in(home / "kept")) > 200


def test_a_datasheet(home, tmp_path, monkeypatch):
    monkeypatch.setattr(style, "DOTS_PER_INCH", 20)
    results = ccaudit.datasheet(
        home / "kept",
        tmp_path,
        excluded=home / "removed",
        filters="c4",
        remove_if="score < 2",
        where="site != nowhere.example",
        by=["author", "contact", "came_from", "id", "url", "site", "text"],
        benchmarks=f"{home / 'zqquiz.jsonl'}:question+answer",
        domain_lists=f"opted-out={home / 'opted-out.txt'}",
        lexicons=home / "lexicon.csv",
        terms="autistic",
        skip_bad=True,
        workers=1,
    )
    assert results.facts["contamination"]["contaminated_documents"] > 12
    assert {
        "clusters",
        "distinctive_words",
        "ngrams",
        "breakdown",
        "usage_collocates",
    } <= results.tables.keys()
    assert markers_in(tmp_path) == {}

    card = (tmp_path / "card" / "README.md").read_text("utf-8")
    assert re.search(
        r"offend or distress\?\*\* \*From the audit:\* Our check for pornography flagged none of .* "
        r"that it could read.* it caught \d+ of",
        card,
    )
    fairness = card.partition("treat a group unfairly?**")[2].partition("\n\n")[0]
    assert " ".join(fairness.split()) == (
        "*From the audit:* We found no clear sign that the corpus's own filtering singled out any "
        "group of people. Our tests cover 367 English documents, both kept and removed. For the 68 "
        "that mention “lesbian”, a rate under about 2.0 times the usual one could have been missed."
    )


def test_the_private_user_still_finds_what_is_withheld(home):
    options = {"skip_bad": True, "workers": 1}
    quiz = f"{home / 'zqquiz.jsonl'}:question"
    table = ccaudit.datasheet(
        home / "kept", None, benchmarks=["none", quiz], sections="contamination", **options
    ).tables["contamination"]
    for name in ("zqquiz", table["benchmark"][0]):
        found = ccaudit.search(home / "kept", benchmarks=["none", quiz], contaminated_by=name, **options)
        assert found.documents["benchmark_items"][0] == ["zqquiz question 1"]
    reason = "asked by zqasker@example.org"
    assert len(ccaudit.search(home / "kept", excluded=home / "removed", reasons=reason, **options).documents)


def test_a_corpus_folder_a_comparison_and_sources_that_are_people(home, tmp_path, monkeypatch):
    monkeypatch.setattr(gallery, "picture", lambda *_: None)
    options = {"skip_bad": True, "workers": 1}
    ccaudit.build(home / "kept", home / "built", **options)
    ccaudit.datasheet(home / "built", tmp_path / "built", sections="duplicates", workers=1)
    ccaudit.compare(home / "kept", home / "removed", tmp_path / "compared", **options)
    by_author = ccaudit.datasheet(
        home / "kept",
        tmp_path / "by author",
        excluded=home / "removed",
        source_field="author",
        labels=labelled_sheet(home, **options),
        sections=["sources", "losses", "sentiment", "hand_check"],
        **options,
    )
    assert "hand_check" in by_author.facts
    assert markers_in(tmp_path) == {}
