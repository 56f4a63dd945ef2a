import pytest

import ccaudit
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


def test_a_list_gives_its_share_of_kept_and_of_removed_text(tmp_path):
    kept = [
        page("https://news.paper.com/", 6),
        page("https://notpaper.com/", 2),
        page("https://paper.com/", 1),
        "none",
    ]
    removed = [page("https://blog.host.org/", 3), page("https://host.org/", 9)]
    (tmp_path / "list.txt").write_text("paper.com\nblog.host.org\nabsent.net\n")
    results = ccaudit.datasheet(
        write_corpus(tmp_path / "kept.jsonl", kept),
        tmp_path / "out",
        excluded=write_corpus(tmp_path / "removed.jsonl", removed),
        domain_lists=[f"opted out={tmp_path / 'list.txt'}"],
        sections=["domain_lists"],
        workers=1,
    )
    columns = ["text", "documents", "tokens", "share_of_documents", "share_of_tokens", "entries_found"]
    assert results.tables["domain_lists"][columns].values.tolist() == [
        ["kept", 2, 7, 0.5, 0.7, 1],
        ["removed", 1, 3, 0.5, 0.25, 1],
    ]
    assert "supply 2 of the 4 documents" in (tmp_path / "out/datasheet.md").read_text()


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
