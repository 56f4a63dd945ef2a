import pytest

import ccaudit
from tests.support.outputs import finding_of, listed, sentences
from tests.support.samples import measure, write_corpus


def page(url, words):
    return {"text": " ".join(["word"] * words), "url": url}


def test_a_domain_gathers_its_sites_and_the_largest_tenth_goes_by_bytes(tmp_path):
    pages = [page(f"https://{host}.wiki.co.uk/", 4) for host in ("en", "fr", "de")]
    pages += [page("https://solo.org/", 10), {"text": "x" * 500, "url": "https://long.org/"}]
    pages += [page(f"https://small-{number}.org/", 1) for number in range(8)]
    results = measure(write_corpus(tmp_path / "pages.jsonl", pages), "sources")
    assert results.tables["domains"].iloc[0].to_dict() == {
        **{"domain": "wiki.co.uk", "documents": 3, "tokens": 12},
        **{"bytes": 57, "share": 12 / 31, "sites": 3},
    }
    assert results.facts["sources"]["top_site"] == "solo.org"
    assert results.tables["domains_largest_tenth"]["domain"].tolist() == ["long.org", "wiki.co.uk"]


def test_a_list_gives_its_share_of_kept_and_of_removed_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kept = [page("https://news.paper.com/", 4), page("https://paper.com/", 3), "none"]
    kept += [page("https://notpaper.com/", 1)] * 2
    removed = [page("https://blog.host.org/", 1)] * 3 + [page("https://host.org/", 3)] * 3
    (tmp_path / "list.txt").write_text("paper.com\nblog.host.org\nabsent.net\n")
    (tmp_path / "other.txt").write_text("absent.net\nThe Paper\n")
    corpus, gone = write_corpus(tmp_path / "kept.jsonl", kept), write_corpus(tmp_path / "gone.jsonl", removed)
    results = measure(
        corpus, "domain_lists", excluded=gone, domain_lists=["opted out=list.txt", "x=other.txt"]
    )
    columns = ["text", "documents", "tokens", "share_of_documents", "share_of_tokens", "entries_found"]
    assert results.tables["domain_lists"][columns].values.tolist()[:2] == [
        ["kept", 2, 7, 0.4, 0.7, 1],
        ["removed", 3, 3, 0.5, 0.25, 1],
    ]
    assert sentences(results, "domain_lists") == {
        "listed": (
            "The list opted out covers 2 of the 5 documents (40.0%). Those documents hold 70.0% of all "
            "tokens."
        ),
        "none_listed": "The list x covers none of the 4 documents with a URL.",
        "without_url": "The shares are lower bounds, since no listed site can match the 1 document with "
        "no URL.",
        "passed_over": "On the list x, we passed over 1 line that named no whole page or site.",
    }
    assert listed(corpus, finding_of(results, "listed"), "--excluded", str(gone)) == 2
    assert finding_of(results, "listed").search.within("out") == finding_of(results, "listed").search


def test_pages_paths_and_ids_are_counted_and_never_named(tmp_path):
    pages = [page(f"https://diary.org/{path}", 2) for path in ("jo/1", "jo/2", "sam", "other")]
    pages += [{"text": "A letter.", "id": "jo-smith.pdf"}, {"text": "A note.", "id": "n7"}]
    (tmp_path / "list.txt").write_text("diary.org/jo/\nhttps://diary.org/sam\njo-smith.pdf\nn7\nadult\n")
    corpus = write_corpus(tmp_path / "pages.jsonl", pages)
    results = measure(corpus, "domain_lists", domain_lists=[f"x={tmp_path / 'list.txt'}"])
    found = results.tables["domain_list_matches"].query("text == 'kept'")
    assert found.set_index("domain")["documents"].to_dict() == {"diary.org": 3, "(by id)": 2}
    kept = results.facts["domain_lists"]["x"]["kept"]
    assert (kept["entries_found"], kept["entries"], kept["passed_over"]) == (4, 4, 1)


def test_a_list_that_names_nothing_gives_no_zero(tmp_path):
    corpus = write_corpus(tmp_path / "pages.jsonl", [page("https://paper.com/", 2)])
    lists = [f"x={tmp_path / 'list.txt'}"]
    (tmp_path / "list.txt").write_text("The Paper\n")
    lack = measure(corpus, "domain_lists", domain_lists=lists).sections["domain_lists"].not_measured
    assert lack.reason == "No line of the list x names a site, a page or a record."
    (tmp_path / "list.txt").write_text("# nothing yet\n")
    with pytest.raises(ccaudit.InputError, match="holds no domain"):
        measure(corpus, "domain_lists", domain_lists=lists)
