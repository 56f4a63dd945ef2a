"""A list names the same documents in `export --without`, `search --ids` and `datasheet --domain-list`."""

import json
import random

import pandas as pd
import pytest

import ccaudit
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.readers.list_notation import line_entries
from tests.support.made_up_pages import read_lines
from tests.support.samples import measure

URLS = [
    "https://www.paper.com/",
    "https://paper.com/premium/a",
    "http://m.paper.com/Premium/b?page=2",
    "https://paper.com/premium-wines",
    "https://notpaper.com/premium/a",
    "https://bücher.de/é",
    "https://www.agency.gov/z",
    "https://www.gov.uk/x",
    "https://leeds.gov.uk/x",
    "https://shop.xxx/a,1",
]
IDS = ["1", "2", "3", "4", "-r5", "report.pdf", "wiki:7", "a b", "/data/9", "10"]
PAPER = [0, 1, 2, 3]


def write_list(folder, content, name="list.txt"):
    (folder / name).write_bytes(content.encode())
    return folder / name


def listed(path):
    return DocumentList.read([path]).judge(IDS, URLS)[0].nonzero()[0].tolist()


def write_corpus(folder, urls=URLS, ids=IDS):
    records = (
        {"text": f"Page {n}.", "id": own, "url": url}
        for n, (own, url) in enumerate(zip(ids, urls, strict=False))
    )
    (folder / "in.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    return folder / "in.jsonl"


def left_out(corpus, *lists, **options):
    out = corpus.with_name("out.jsonl")
    ccaudit.export(corpus, out, without=lists, workers=1, overwrite=True, **options)
    return [n for n, record in enumerate(read_lines(corpus)) if record not in read_lines(out)]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        *(
            (line, PAPER)
            for line in ("paper.com", "www.paper.com", "*.paper.com", " Paper.COM. ", "paper.com/*")
        ),
        *(
            (line, PAPER)
            for line in ("https://paper.com", "https://www.paper.com/  # since May", '"paper.com",')
        ),
        ("m.paper.com", [2]),
        ("*://*.paper.com/*", PAPER),
        ("//paper.com/premium/a", [1]),
        (".gov\n*.XXX", [6, 9]),
        ("xxx\ngov\ncom", []),
        ("www.gov.uk", [7]),
        ("gov.uk", [7, 8]),
        ("xn--bcher-kva.de", [5]),
        *(
            (line, [1, 2])
            for line in ("paper.com/premium/", "paper.com/premium", "https://paper.com/premium/")
        ),
        ("https://paper.com/premium/*\nhttps://www.gov.uk/x", [1, 2, 7]),
        ("https://paper.com/premium", []),
        ("<HTTP://www.paper.com/premium/a/#top>", [1]),
        ("https://paper.com/#!/premium", [0]),
        ("https://bücher.de/%C3%A9\nm.paper.com/Premium/b?page=2\nhttps://shop.xxx/a,1", [2, 5, 9]),
        ("1\n# A note\n\n-r5\nreport.pdf\nwiki:7\na b\n/data/9\nxxx:1", [0, 4, 5, 6, 7, 8]),
        # Hosts files.
        ("127.0.0.1 localhost\nfe80::1%lo0 localhost\n0.0.0.0 0.0.0.0\n0.0.0.0\tpaper.com # x", PAPER),
        ("0.0.0.0 m.paper.com shop.xxx\n#0.0.0.0 notpaper.com", [2, 9]),
        # Adblock.
        ("[Adblock Plus 2.0]\n! Title: notpaper.com\n||paper.com^", PAPER),
        ("paper.com##.ad\npaper.com,shop.xxx#@#.ad\npaper.com#?#a:has(b)\n###top", []),
        ("||paper.com^$third-party\n||shop.xxx^$script\n||gov.uk^$doc,domain=a.org\n/(paper.com|b.org)/", []),
        ("||paper.com/premium/$document,popup\n||shop.xxx^$all\n||agency.gov^$domain=~a.org", [1, 2, 6, 9]),
        ("||paper.com^\n@@||m.paper.com^\n@@||paper.com^$image", [0, 1, 3]),
        ("||paper.com^$important\n@@||m.paper.com^", PAPER),
        ("||paper.com^\n||paper.com^$badfilter", []),
        # Tables.
        ("\ufeffDomain\r\n Paper.COM \r\n\r\n", PAPER),
        ("Sites that opted out\nwebsite\nhttps://www.paper.com/", PAPER),
        ("Our report\n\ndomain,owner\npaper.com,Paper\n,Nobody", PAPER),
        ("name;Domain\nThe Paper;paper.com", PAPER),
        ("site,documents\npaper.com,3", [0, 1, 3]),
        ("url\nhttps://shop.xxx/a,1\npaper.com/premium/", [1, 2, 9]),
        ("Page URL,note\nhttps://paper.com/,x", [0]),
        ("id,url\n'-r5,\n,https://www.gov.uk/x", [4, 7]),
        ("id,url\nT-1,https://www.gov.uk/x", [7]),
        ("id,domain\nT-1,paper.com", PAPER),
        ("id,url\n2,https://paper.com/premium/a", [1]),
        ("record_id,link\n2,https://tickets.example.org/9", [1]),
        ("id,url,match\n", []),
    ],
)
def test_what_a_list_names(tmp_path, content, named):
    path = write_list(tmp_path, content)
    assert listed(path) == named
    listing = DocumentList.read([path])
    listing.require_one_meaning(listing.judge(IDS, URLS)[1])


@pytest.mark.parametrize("name", ["l.jsonl", "l.xlsx", "l.parquet", "l.tsv.gz"])
def test_a_table_in_any_format(tmp_path, name):
    table, path = pd.DataFrame({"id": [10, None], "URL": [None, URLS[7]]}), tmp_path / name
    {
        "l.jsonl": lambda: table.to_json(path, orient="records", lines=True),
        "l.xlsx": lambda: table.to_excel(path, index=False),
        "l.parquet": lambda: table.to_parquet(path),
        "l.tsv.gz": lambda: table.to_csv(path, sep="\t"),
    }[name]()
    assert listed(path) == [7, 9]


def test_every_option_counts_the_same_documents(tmp_path):
    corpus = write_corpus(tmp_path)
    ours = ccaudit.search(corpus, "Page 4", workers=1).documents["id"].item()
    path = write_list(tmp_path, f"paper.com/premium/\n.gov\n0.0.0.0 shop.xxx\n{ours}\na b\nadult\nx.org##.ad")
    named = [1, 2, 4, 6, 7, 9]
    assert left_out(corpus, path) == named
    assert sorted(ccaudit.search(corpus, id_file=path, workers=1).documents["url"]) == sorted(
        URLS[n] for n in named
    )
    kept = measure(corpus, "domain_lists", domain_lists=[f"x={path}"]).facts["domain_lists"]["x"]["kept"]
    assert (kept["documents"], kept["entries"], kept["passed_over"]) == (6, 5, 2)


def test_what_is_passed_over_or_matches_nothing_is_reported(tmp_path, caplog):
    path = write_list(tmp_path, "adult\npaper.com\nsex\ngone.org\ngone.org\nx.org##.ad\n@@||y.org^")
    written = ccaudit.export(write_corpus(tmp_path), tmp_path / "out.jsonl", without=path, workers=1)
    assert (written, written.left_out, written.unmatched) == (6, 4, ["adult", "sex", "gone.org"])
    assert "list.txt: passed over 2 (no site or page), such as 'adult'." in caplog.messages
    assert "list.txt: passed over 1 (hiding a part of a page), such as 'x.org##.ad'." in caplog.messages


def test_one_lists_exception_does_not_undo_another_list(tmp_path):
    rules, takedowns = write_list(tmp_path, "@@||paper.com^"), write_list(tmp_path, "paper.com", "b.txt")
    assert left_out(write_corpus(tmp_path), rules, takedowns) == PAPER


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,url\n1,https://www.gov.uk/x", "its id and its address name different documents"),
        ("ID,Domain\n1,shop.xxx", "its id and its address name different documents"),
        ("id,domain\n2,paper.com", "its id and its address name different documents"),
        ("id,url\n90,https://www.gov.uk/x\n1,", "this row has no address"),
        ("id,link\n1,https://www.gov.uk/x", "the column link holds an address"),
        ("id,url\n0123456789abcdef,https://www.gov.uk/x", "no document has this id, but one has its URL"),
        ("url\nhttps://paper.com/", "one page or all under it"),
        ("https://www.gov.uk/x\nhttps://paper.com/premium/", "one page or all under it"),
        ("domain,url\npaper.com,https://paper.com/robots.txt", "one page or its whole site"),
        ("website\nhttps://paper.com/index.html", "one page or its whole site"),
        ("paper.com/prem*", r"a \* can stand only"),
        ("https://www.gov.uk/x,2026-01-02", "a comma follows"),
        *(
            (line, "line 1: .* holds more than an address")
            for line in ("paper.com, a.org", "paper.com;a.org")
        ),
        ("a.org\npaper.com asked in May", "line 2: .* holds more than an address"),
        ("https://a.org/x,https://a.org/y", "holds more than an address"),
        ("url,note\nhttps://a.org/x https://a.org/y,x", "holds more than an address"),
        ("page,note\n-r5,x", "no column is named id"),
        ("id\n1.2E+15", "a spreadsheet has taken one for a number"),
        ("", "is empty"),
    ],
)
def test_export_stops_where_it_would_have_to_guess(tmp_path, content, message):
    with pytest.raises(ccaudit.InputError, match=message):
        left_out(write_corpus(tmp_path), write_list(tmp_path, content, "list.csv"))
    assert not (tmp_path / "out.jsonl").exists()


def test_of_two_captures_of_a_page_only_the_one_with_the_id_may_be_meant(tmp_path):
    corpus, row = write_corpus(tmp_path, [URLS[1]] * 2), f"\n{{}},{URLS[1]}"
    with pytest.raises(ccaudit.InputError, match="to go by the ids, remove the addresses"):
        left_out(corpus, write_list(tmp_path, "id,url" + row.format(2)))
    assert left_out(corpus, write_list(tmp_path, "id,url" + row.format(1) + row.format(2))) == [0, 1]
    ours = ccaudit.search(corpus, "Page 1", workers=1).documents["id"].item()
    assert left_out(corpus, write_list(tmp_path, "id,url" + row.format(ours))) == [1]


@pytest.mark.parametrize(("content", "option"), [("paper.com", "--url-field"), ("n1\nn2", "--id-field")])
def test_a_list_that_cannot_apply_to_the_corpus_stops_the_export(tmp_path, content, option):
    with pytest.raises(ccaudit.InputError, match=option):
        left_out(write_corpus(tmp_path, [None], [None]), write_list(tmp_path, content))


def test_the_index_and_the_fast_path_agree_with_a_plain_search(tmp_path):
    draw = random.Random(0)

    def host(least):
        return ".".join(draw.choices(["a", "b", "c-1", "ab"], k=draw.randint(least, 4))) + ".org"

    def path():
        return "".join(draw.choices(["/x", "/y", "/xy"], k=draw.randint(0, 2)))

    entries, pages = [(host(2), path()) for _ in range(40)], [(host(1), path()) for _ in range(500)]
    expected = [
        any(
            f".{site}".endswith(f".{domain}") and f"{own}/".startswith(f"{start}/")
            for domain, start in entries
        )
        for site, own in pages
    ]
    listing = DocumentList.read([write_list(tmp_path, "\n".join(map("".join, entries)))])
    found, _ = listing.judge([None] * 500, [f"http://{site}{own}" for site, own in pages])
    assert found.tolist() == expected and 20 < sum(expected) < 480
    for domain, _ in entries:
        assert next(line_entries(domain, "", False, ())).keys[0] == ("domain", domain)
